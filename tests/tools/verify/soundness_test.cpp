// `verify` proves nothing that a run can show to be false.
#include <fmt/format.h>

#include <random>

#include "support/paths.hpp"
#include "tools/verify/checked.hpp"

namespace tropism::test {
namespace {

/// Two or three agents whose beliefs, desires, intentions and threads come and go, often within one cycle.
class FleetingProgram {
 public:
  explicit FleetingProgram(unsigned seed) : random_(seed) {
    for (int left = 14; left > 0; --left) conditions.push_back(below(3) == 0 ? test() : test() + " & " + test());
    const unsigned agents = 2 + below(2);
    text = R"(
acl chat { performative ask: directive. performative yes, no, note: assertive.
  protocol once { start -> asked : initiator ask. asked -> agreed : participant yes. asked -> denied : participant no.
    asked -> late : after 5s. succeeds at agreed. fails at denied, late. }
  protocol alone exclusive extends once {} }
plan probed speaks chat { action job(N): done(N) & not p(N). action job(N, _): I(wait(2s)) & p(N).
)";
    // Each probe notes a condition that holds, wherever a trigger or a tropism can look.
    for (std::size_t index = 0; index < conditions.size(); ++index) {
      text += fmt::format("  trigger t{0}: {1} -> saw({0}).\n", index, conditions[index]);
      probes_ += fmt::format("({1} -> saw({0})) & ", index, conditions[index]);
    }
    for (const char* head : {"_, ask(_, _)", "_, yes(_, _)", "_, no(_, _)", "_, note(_, _)", "_, timeout(_, _)",
                             "_, ended(_, _)", "self, _"})
      text += fmt::format("  tropism r{}: [{}] {}true.\n", ++names_, head, probes_);
    text += "}\n";
    for (unsigned agent = 0; agent < agents; ++agent) add_agent(agent, agents);
  }

  std::vector<std::string> conditions;
  std::string text;

 private:
  unsigned below(unsigned limit) { return random_() % limit; }
  std::string pick(const std::vector<std::string>& forms) {
    return fmt::format(fmt::runtime(forms[below(forms.size())]), below(2));
  }
  std::string test() {
    return pick({"p({})", "not p({})", "done({})", "D(p({}))", "I(job({}))", "I(yes(_, _))", "DONE(job({}))",
                 "count(p(_), {})", "state(_, _, start)", "state(_, _, asked)", "state(_, _, agreed)",
                 "state(_, _, denied)", "DONE(_, no(_, _))", "DONE(_, note(_, {}))", "not conversation(_, _, _)"});
  }
  std::string change() {
    return pick({"p({})", "not p({})", "set p({})", "D(p({}))", "I(job({}))", "I(job({}, slow))", "not I(job({}))",
                 "(random(0, 1, R) -> p(R))"});
  }
  void add_agent(unsigned agent, unsigned agents) {
    const auto speech = [&] {
      const unsigned peer = (agent + 1 + below(agents - 1)) % agents;
      return fmt::format(
          "I({} @ new)",
          fmt::format(fmt::runtime(below(3) == 0 ? "note(a{}, {})"
                                                 : (below(2) == 0 ? "ask(a{}, {}, once)" : "ask(a{}, {}, alone)")),
                      peer, below(2)));
    };
    text +=
        fmt::format("agent a{} extends probed {{\n  {}. {}.\n", agent, change(), below(3) == 0 ? change() : speech());
    text += fmt::format("  trigger once: {} & not spent -> spent & {} & {}.\n", test(), change(),
                        below(2) == 0 ? change() : speech());
    text += fmt::format("  trigger tidy: p({0}) & done(_) -> not p({0}).\n", below(2));
    text += fmt::format("  tropism answer: [S, ask(self, X)] {} & {}{} & ({} -> I(yes(S, X)) | else -> I(no(S, X))).\n",
                        change(), probes_, change(), test());
    text += fmt::format("  tropism hear: [_, {}(self, _)] {}.\n}}\n", pick({"note", "yes", "no", "ended"}), change());
  }

  std::mt19937 random_;
  std::string probes_;
  int names_ = 0;
};

constexpr std::string_view clock = "agent clock { I(wait(1s)). tropism t: [self, wait(_)] I(wait(1s)). }\n";

}  // namespace

TEST_CASE("whatever a rule of a run has seen, a property sees", "[verify]") {
  int seen = 0;
  for (unsigned seed = 1; seed <= 40; ++seed) {
    const FleetingProgram program(seed);
    std::string unseen;
    for (std::size_t index = 0; index < program.conditions.size(); ++index)
      unseen += fmt::format("expect a0: not saw({}).\n", index);
    const Outcome run = run_source(program.text + unseen, {"--seed", std::to_string(seed)});
    std::string properties;
    for (const Event& event : run.events("unmet")) {
      const std::string text = field(event, "reason");
      properties += fmt::format("property never{0}: AG(not holds(a0, {1})).\nproperty once{0}: EF(holds(a0, {1})).\n",
                                ++seen, program.conditions.at(std::stoul(text.substr(text.rfind('(') + 1))));
    }
    INFO(program.text << properties << run.err);
    REQUIRE(run.status < 2);
    if (properties.empty()) continue;
    const Checked checked = refuted(program.text + properties, {"--max-states", "200000"});
    for (const auto& [name, verdict] : checked.verdict.at("properties").as_object()) {
      INFO(name);
      // Beside a refutation, the other properties get only a short search.
      if (verdict == "inconclusive") {
        --seen;
        continue;
      }
      CHECK(verdict == (name.starts_with("once") ? "proved" : "refuted"));
    }
  }
  CHECK(seen > 100);
}

TEST_CASE("a property sees what lasts for only a part of a cycle", "[verify]") {
  const Checked ended = refuted(R"(
agent c extends request_client { capable(s, j). D(DONE(j)). }
agent s extends request_server { capable(self, j). action j: true. }
property state: AG(not holds(c, state(_, s, refused))).
property message: AG(not holds(c, DONE(s, refuse(self, _)))).)");
  CHECK(ended.property("state") == "refuted");
  CHECK(ended.property("message") == "refuted");
  CHECK_THAT(ended["reason"], contains("within the last step"));
  refuted("agent a { ready. trigger t: ready -> I(launch). action launch: true. } property p: AG(not I(a, launch)).");
  const std::string bank = R"(
agent a speaks moods { I(declare(bank, 5)). }
agent bank speaks moods { balance(0). tropism t: [_, declare(self, N)] balance(B) -> set balance(B - N) & debt(N).
  trigger fix: balance(B) & B < 0 -> set balance(0) & not debt(_). })";
  refuted(bank + "property p: AG(holds(bank, balance(B)) -> B >= 0).");
  // No rule can look between two plain effects, and a step is still a whole cycle.
  CHECK(verify(bank + R"(
property together: AG(holds(bank, balance(-5)) -> holds(bank, debt(5))).
property passing: AF(holds(bank, balance(-5))) & AG(AX(holds(bank, balance(0)))).)")
            .outcome.status == 0);
}

TEST_CASE("a refutation does not wait for the other properties", "[verify]") {
  const Checked checked = refuted(R"(
agent a { n(0). trigger up: n(N) -> set n(N + 1). }
property soon: AG(not holds(a, n(2))). property next: EF(holds(a, n(50))). property never: AG(not holds(a, n(-1))).)");
  CHECK(checked.property("next") == "proved");
  CHECK(checked.property("never") == "inconclusive");
}

TEST_CASE("an exclusive conversation may begin at once, as in a run", "[verify]") {
  const std::string program = R"(
agent a speaks exclusive_moods { I(declare(b, x, talk)).
  trigger first: conversation(_, self, talk) -> begun.
  trigger second: begun & state(C, b, S) & not found(_) -> found(S).
  trigger last: found(_) & conversation(C, self, talk) -> I(close(b, x) @ C). }
agent b speaks exclusive_moods {}
)";
  CHECK(run_source(program + "expect a: found(talking).").status == 0);
  refuted(program + "property p: AG(not holds(a, found(talking))).");
}

TEST_CASE("a ticking clock hides no owed reply, deadlock or expect", "[verify]") {
  const std::string request = std::string(clock) + "agent c speaks fipa { I(request(s, j, fipa_request)). }\n";
  const Checked owed = refuted(request + "agent s speaks fipa {}");
  CHECK_THAT(owed["reason"], contains("s owes c a reply"));
  CHECK(owed["loop"] != "null");
  const std::string served =
      request + "agent s extends request_server { capable(self, j). ok_to_do(j). action j: I(wait(3s)). }";
  for (const Arguments& options : {Arguments{}, Arguments{"--race-timeouts"}})
    CHECK(verify(served, options).outcome.status == 0);
  refuted(served, {"--race-timeouts", "--unfair"});
  CHECK(verify(request + "agent s speaks fipa {}", {"--set", "fipa_reply_by=5s"}).outcome.status == 0);

  refuted(std::string(clock) + R"(
class A { var peer: A; method set(p: A) { self.peer := p; } method ping() { skip; }
  activity { answer(set); self.peer.ping(); answer(ping) } }
main { a := new(A); b := new(A); a.set(b); b.set(a); })");
  refuted(R"(
acl nag { performative ask, remind, answer: assertive.
  protocol p { start -> asked : initiator ask. asked -> asked : initiator remind. asked -> done : participant answer. succeeds at done. } }
agent a speaks nag { I(ask(b, x, p)). tropism again: [self, ask(_, _)] I(wait(1s)). tropism more: [self, wait(_)] I(remind(b, x)) & I(wait(1s)). }
agent b speaks nag {})");

  refuted(R"(
agent w(N) for N in 1..2 speaks moods { I(declare(s, N)). }
agent s speaks moods { tropism k: [_, declare(self, N)] not first(_) -> first(N). trigger ok: first(1) -> good.
  trigger spin: first(2) -> I(wait(1s)). tropism t: [self, wait(_)] I(wait(1s)). }
expect s: good.)");
  const Checked untested = verify(std::string(clock) + "agent a { good. } expect a: good.");
  CHECK(untested.outcome.status == 4);
  CHECK(untested["conduct"] == "inconclusive");
}

TEST_CASE("every value of random is tried, and a counter-example keeps its own", "[verify]") {
  const std::string die = "agent a { I(go). action go: random(1, 6, N) -> roll(N) & I(print(N)). }\n";
  for (const std::string seed : {"0", "7"}) {
    const Checked checked = refuted(die + "property p: AG(not holds(a, roll(1))).", {"--seed", seed});
    CHECK(checked["steps"] == "1");
  }
  CHECK(verify(die + "property p for N in 1..6: EF(holds(a, roll(N))). property q: AG(not holds(a, roll(7))).")
            .outcome.status == 0);

  const std::string born = "agent a { random(1, 3, N) -> x(N). } agent b { random(1, 3, N) -> x(N). }\n";
  CHECK(verify(born + R"(
property each_can for N in 1..3: EF(holds(a, x(N)) & holds(b, x(3))) & not AG(holds(a, x(N))).
property each_start: holds(a, x(1)) -> AG(holds(a, x(1))).)")
            .outcome.status == 0);
  const TemporaryFolder folder;
  CHECK(verify_in(folder, born + "property p: AG(not (holds(a, x(3)) & holds(b, x(2)))).").outcome.status == 1);
  CHECK_THAT(run_tropism({"mind", "a"}, folder.path()).out, contains("x(3)"));
  CHECK_THAT(run_tropism({"mind", "b"}, folder.path()).out, contains("x(2)"));

  for (const std::string draw : {"random(0, 1000000, N)", "random(N)"}) {
    const std::string wide =
        fmt::format("agent a {{ I(go). action go: {} -> x(N). }} property p: AG(holds(a, x(N)) -> N ", draw);
    const Checked open = verify(wide + ">= 0).");
    CHECK(open.outcome.status == 4);
    CHECK(open.property("p") == "inconclusive");
    refuted(wide + "< 0.9).");
  }
  CHECK(
      verify("agent a { I(go). action go: random(1, 10000, N) -> (N > 1 -> lucky | else -> true). }").outcome.status ==
      0);
  CHECK(verify("agent a { I(go). action go: random(0, 10000, N) -> true. }").outcome.status == 4);
  CHECK_THAT(verify("agent a { I(go). action go: each (between(1, 40, _) & random(0, 1, _) -> true). }")["reason"],
             contains("100000 ways"));
  refuted(R"(
acl rep { performative report: assertive. feasible report(_, P): knows(P). }
agent coin speaks rep { I(toss). action toss: random(1, 2, N) -> (N = 1 -> heads | else -> tails). }
agent guesser speaks rep { I(g). action g: I(wait(1s)) & I(report(coin, heads)). })");
  CHECK(verify("agent a { I(go). action go: random(1, 2, N) -> (N = 1 -> I(wait(1s)) | else -> lucky).\n"
               "tropism again: [self, go] not lucky -> I(go). } property p: AG(EF(holds(a, lucky))).")
            .outcome.status == 0);
}

TEST_CASE("what a state leaves out is put back when a rule asks for it", "[verify]") {
  // The names 'c:1' to 'c:10', of which a search that uses numbers again would see only the first few.
  const std::string ten = R"(
agent c speaks moods { I(go(1)). action go(N): I(declare(s, N)) & I(wait(1s)). tropism n: [self, go(N)] N < 10 -> I(go(N + 1)). }
agent s speaks moods { tropism note: [_, declare(self, _) @ C] )";
  for (const std::string test :
       {"C = 'c:10'", "text_length(C, 4)", "C > 'c:5'", "to_text(f(C), T) & contains(T, \"10\")"}) {
    const std::string program = fmt::format("{}{} -> odd. }} expect s: not odd.", ten, test);
    CHECK(run_source(program).status == 1);
    refuted(program);
  }
  refuted(R"(
agent c speaks fipa { I(go(1)). action go(N): I(request(s, warm, fipa_request)).
  tropism n: [self, go(N)] N < 8 -> I(go(N + 1)) | else -> I(request(s, first, fipa_request)) & I(request(s, second, fipa_request)). }
agent s speaks fipa {
  tropism note: [_, request(self, J) @ C] J = warm -> I(inform(c, J)) | else -> waiting(C, J).
  trigger serve: count(waiting(_, _), 2) & findall(w(C, J), waiting(C, J), L) & min(L, w(_, Oldest))
    -> served(Oldest) & each (waiting(C2, J2) -> I(refuse(c, J2) @ C2)). }
expect s: served(first).)");
  for (const std::string facts : {"p. q.", "q. p."}) {
    const std::string program =
        fmt::format("agent a {{ {} I(go(self)). action go(R): B(R, X) -> first(X). }} expect a: first(p).", facts);
    CHECK(verify(program).outcome.status == run_source(program).status);
  }
}

TEST_CASE("a property that names what cannot occur is vacuous", "[verify]") {
  const std::string shops = R"(
agent shop(N) for N in 1..2 speaks fipa { status(open). level(1). trigger t: level(2) -> set status(overdrawn) & robbed.
  tropism asked: [_, inform(self, X)] got(X). }
agent boss speaks fipa { I(inform(shop(1), apples)). I(hire(1)). action hire(N): I(spawn(clerk(N), clerk)). }
plan clerk { busy. }
)";
  for (const std::string property : {"property p: AG(not holds(shpo(1), robbed)).",
                                     "property p: AG(not holds(shop(3), robbed)).",
                                     "property p: AG(not holds(shop(1), robed)).",
                                     "property p: AG(not holds(boss, robbed)).",
                                     "property p: AG(not holds(shop(1), status(overdrwan))).",
                                     "property p: AG(not holds(shop(1), status(apples))).",
                                     "property p: AG(not holds(shop(1), level(3))).",
                                     "property p: AG(not holds(shop(1), got(aples))).",
                                     "property p: AG(holds(shop(1), status(S)) -> S != overdrwan).",
                                     "property p: AG(not holds(boss, state(_, _, refsued))).",
                                     "property p: AG(not holds(clerk(2), busy)).",
                                     "property p: AG(not knows(bos, holds(shop(1), robbed))).",
                                     "property p: AG(not common([boss, shpo], holds(shop(1), robbed))).",
                                     "property p: EF(holds(shop(1), robed)).",
                                     "property p: AG(not I(boss, hire)).",
                                     "property p: AG(not I(shop(1), hire(1))).",
                                     "property p: AG(not I(boss, refuse(_, _))).",
                                     "property p: AG(not D(shop(1), robbed)).",
                                     "property p: AG(not holds(boss, state(_, _, refused(_)))).",
                                     "property p: AG(not holds(shop(1), got(\"apples\"))).",
                                     "property p: AG(not holds(boss, B(shop(1), level(1, 2)))).",
                                     "property p: AG(forall(between(3, 1, N), holds(shop(N), robbed))).",
                                     "property p for N in 2..1: AG(not holds(shop(N), robbed))."}) {
    INFO(property);
    const Checked checked = verify(shops + property);
    CHECK(checked.outcome.status == 4);
    CHECK(checked["verdict"] == "vacuous");
    CHECK(checked.property("p") == "vacuous");
    CHECK_THAT(checked.outcome.err, contains("main.mas:6:"));
  }
  CHECK(verify(R"(
agent cook speaks moods { I(urge(host, dry)). }
agent host extends mental_models {}
property p: AF(holds(host, D(cook, dry))).)")
            .outcome.status == 0);
  const std::string classes = R"(
class Counter { var n: int; activity { self.n := 1 } }
class User { activity { skip } }
main { c := new(Counter); u := new(User); }
property p: AG(holds(user(_), field(n, N)) -> N <= 6).)";
  CHECK(verify(classes)["verdict"] == "vacuous");
  CHECK(verify(replaced(classes, "user(_)", "counter(_)"))["verdict"] == "proved");
  CHECK(verify(shops + "fairness f: not holds(shpo, robbed).")["verdict"] == "vacuous");
  CHECK(verify(shops + R"(
property never_runs: AG(not holds(shop(_), robbed | status(overdrawn))).
property not_this_one: AG(not holds(shop(2), got(apples))).
property acts: EF(I(boss, hire(1))) & EF(I(boss, inform(_, apples))) & AG(not holds(boss, state(_, _, refused))).
property spawned: AF(holds(clerk(1), busy)).
property own_terms: AG(findall(pair(S, L), holds(S, level(L)), Pairs) & length(Pairs, 2)).)")
            .outcome.status == 0);
}

TEST_CASE("the dining cryptographers learn whether one of them paid, but not who", "[verify]") {
  const std::string dinner = read_file(source_root() / "examples/dining_cryptographers.mas");
  CHECK(verify(dinner, {"--set", "diners=4"}).outcome.status == 0);
  // Of two, each knows; and with coins that always fall the same way, all do.
  CHECK(verify(dinner, {"--set", "diners=2"}).property("the_first_cannot_tell(2)") == "refuted");
  CHECK(verify(replaced(dinner, "random(0, 1, Coin)", "Coin = 0")).property("the_first_cannot_tell(2)") == "refuted");
  const Checked hasty = verify(replaced(dinner, "I(wait(N * 1m, coffee)) & ", ""));
  CHECK(hasty.property("they_find_out(2)") == "proved");
  CHECK(hasty.property("all_know_that_all_know") == "refuted");
}

TEST_CASE("a counter-example may have one agent read twice before the stores change", "[verify]") {
  refuted(R"(
use commitments.
agent a speaks fipa { I(request(b, u, fipa_request)). trigger s: obliged(c, _, _, _) -> saw. }
agent b speaks fipa { I(request(c, u, fipa_request)). }
agent c speaks fipa { I(job). action job: I(wait(1s)). tropism r: [W, request(self, P)] I(inform(W, DONE(P))). }
expect a: not saw.)",
          {"--set", "fipa_reply_by=1s"});
}

TEST_CASE("a property sees what a stop does to the others", "[verify]") {
  const std::string program = R"(
agent a speaks moods { I(declare(chair, p)). }
agent b { I(stop). }
agent chair extends mental_models { trigger all: B(allother, p) -> unanimous. }
)";
  CHECK(verify(program + "expect chair: unanimous.").outcome.status == 0);
  refuted(program + "property p: AG(not holds(chair, unanimous)).");
  CHECK(verify(R"(
use commitments.
agent buyer speaks fipa { I(request(shop, book, fipa_request)). tropism leave: [shop, agree(self, _)] I(stop). }
agent shop extends request_server { capable(self, book). ok_to_do(book). action book: I(wait(1s)). }
property p: EF(holds(shop, penalty(shop, 1, 0))) & AG(end -> holds(shop, penalty(shop, 0, 0))).)")
            .property("p") == "proved");
}

TEST_CASE("agents that read the commitments may all speak before any sees the others' claims", "[verify]") {
  const std::string program = R"(
use commitments.
plan hasty speaks argumentation { trigger t: not committed(_, _, mine) -> I(assert(j, mine)). }
agent a extends hasty {}
agent b extends hasty {}
agent j speaks argumentation { trigger d: count(committed(_, assert, mine), 2) -> both. }
)";
  CHECK(run_source(program + "expect j: both.").status == 0);
  refuted(program + "property p: AG(not holds(j, both)).");
  refuted(program + "expect j: both.");
  CHECK(verify(program + "property p: AF(holds(j, committed(_, assert, mine))) & AG(holds(j, penalty(a, 0, 0))).")
            .outcome.status == 0);
  const Checked endless = verify(R"(
use commitments.
agent a speaks argumentation { I(wait(1s)). tropism t: [self, wait(_)] I(assert(j, p)) & I(retract(j, p)) & I(wait(1s)). }
agent j speaks argumentation {}
property p: AG(AF(holds(j, committed(a, assert, p))) & AF(holds(j, not committed(a, _, _)))).)",
                                 {"--max-states", "20000"});
  CHECK(endless.outcome.status == 0);
}

}  // namespace tropism::test

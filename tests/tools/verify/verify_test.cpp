#include <fmt/format.h>

#include <map>
#include <random>

#include "engine/naive/generator.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "tools/verify/checked.hpp"

namespace tropism::test {
namespace {

/// Nodes that pass a few messages on, along links of their own, and remember the last that each of them heard.
std::string relay_program(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned limit) { return random() % limit; };
  const unsigned nodes = 4 + below(2);
  std::string program;
  for (unsigned node = 0; node < nodes; ++node) {
    const auto other = [&] { return fmt::format("n{}", (node + 1 + below(below(3) == 0 ? nodes - 1 : 1)) % nodes); };
    program += fmt::format("agent n{} speaks fipa {{\n", node);
    if (below(2) == 0) program += fmt::format("  I(inform({}, hop({}, {}))).\n", other(), node, below(3));
    if (below(5) == 0) program += fmt::format("  I(query_if({}, x, fipa_query)).\n", other());
    if (below(8) == 0) program += "  I(wait(1s)) & [self, wait(_)] I(stop).\n";
    program += fmt::format(
        "  tropism pass: [_, inform(self, hop(From, K))] set last(From) & (K > 0 -> I(inform({}, hop(From, K - 1)) @ "
        "new)).\n",
        other());
    program += fmt::format("  tropism answer: [S, query_if(self, X)] not last({}) -> I(inform(S, X)).\n}}\n",
                           below(3 * nodes));
  }
  const std::string claim = fmt::format("n{}, last({})", below(nodes), below(nodes));
  if (below(2) == 0) return program + "expect " + replaced(claim, ",", ": not") + ".\n";
  return program + fmt::format("property p: AG(not (holds({}) & holds(n{}, not last(_)))).\n", claim, below(nodes));
}

}  // namespace

TEST_CASE("three philosophers are proved, and refuted once their conversations may overlap", "[verify]") {
  const std::string philosophers = read_file(source_root() / "examples/philosophers.mas");
  const Arguments small{"--set", "philosophers=3", "--set", "meals=2"};
  const Checked sound = verify(philosophers, small);
  CHECK(sound.outcome.status == 0);
  CHECK(sound.property("no_fork_held_twice") == "proved");
  CHECK(sound.property("nobody_starves(3)") == "proved");

  const TemporaryFolder folder;
  const Checked broken = verify_in(
      folder, philosophers + replaced(read_file(source_root() / "acl/moods.acl"), "talk exclusive", "talk"), small);
  CHECK(broken.outcome.status == 1);
  CHECK(broken.property("no_fork_held_twice") == "refuted");
  const auto tropism = [&](const Arguments& arguments) { return run_tropism(arguments, folder.path()); };
  CHECK(tropism({"replay", "--format", "jsonl"}).events() == broken.outcome.events("sent"));
  CHECK(tropism({"replay", "--verify"}).status == 0);
  CHECK_THAT(tropism({"why", "3"}).out, contains("by trigger put_down"));
  int holders = 0;
  for (const char* agent : {"philosopher(1)", "philosopher(2)", "philosopher(3)"})
    holders += static_cast<int>(tropism({"mind", agent, "--query", "hold(F)", "--format", "jsonl"}).events().size());
  CHECK(holders > 0);
  CHECK(tropism({"resume"}).out.empty());
}

TEST_CASE("a race that the default schedule hides is found, by a shortest run", "[verify]") {
  const std::string race = R"(
agent a speaks moods { I(declare(c, 1)). }
agent b speaks moods { I(declare(c, 2)). }
agent c speaks moods { tropism store: [_, declare(self, N)] set value(N). }
agent bystander { I(print(1)). I(print(2)). }
)";
  CHECK(run_source(race + "expect c: value(2).").status == 0);
  const Checked ending = verify(race + "expect c: value(2).");
  CHECK(ending.outcome.status == 1);
  CHECK(ending.outcome.events("unmet").size() == 1);
  const Checked invariant = verify(race + "property in_order: AG(holds(c, value(2)) -> not I(a, declare(_, _))).");
  CHECK(invariant["steps"] == "2");
}

TEST_CASE("violations, rule errors and owed replies are refutations; late messages are not", "[verify]") {
  const std::string asker = "agent a speaks fipa { I(request(b, x, fipa_request) @ new C) & I(cancel(b, x) @ C). }\n";
  CHECK_THAT(verify("agent a speaks fipa { I(request(b, x, fipa_request)). } agent b speaks fipa {}")["reason"],
             contains("b owes a a reply"));
  CHECK_THAT(verify("agent a speaks fipa { I(inform(nobody, x)). }")["reason"], contains("no such agent"));
  CHECK_THAT(verify("agent a { x(0). trigger t: x(N) -> y(1 / N). }")["reason"], contains("rule error at a"));
  CHECK_THAT(verify("agent a { y(1 / 0). }")["steps"], contains("0"));
  CHECK(verify(asker + "agent b extends request_server { capable(self, x). ok_to_do(x). action x: true. }")
            .outcome.status == 0);
  CHECK_THAT(verify("agent a speaks exclusive_moods { I(ask(b, x, talk)). I(ask(b, y, talk)). } agent b speaks "
                    "exclusive_moods {}")["reason"],
             contains("owes"));
}

TEST_CASE("timeouts race messages only if asked to", "[verify]") {
  const std::string program = R"(
acl timed { performative ping, pong: assertive.
  protocol p { start -> sent : initiator ping. sent -> back : participant pong. sent -> lost : after 1h. succeeds at back. fails at lost. } }
agent a speaks timed { I(ping(b, x, p)). tropism got: [_, pong(self, _)] answered. }
agent b speaks timed { tropism answer: [S, ping(self, X)] I(wait(1s)) & [self, wait(_)] I(pong(S, X)). }
expect a: answered.)";
  CHECK(verify(program).outcome.status == 0);
  const Checked raced = verify(program, {"--race-timeouts"});
  CHECK(raced.outcome.status == 1);
  CHECK_FALSE(raced.outcome.events("timeout").empty());
}

TEST_CASE("systems that go on for ever have few states", "[verify]") {
  const std::vector<std::string> endless{
      R"(agent a speaks fipa { I(query_if(b, x, fipa_query)). tropism again: [_, inform(self, _) @ C] set last(C) & I(wait(1s)) & [self, wait(_)] I(query_if(b, x, fipa_query)). }
         agent b speaks fipa { tropism answer: [S, query_if(self, X)] I(inform(S, X)). })",
      R"(acl rally { performative hit: assertive. reply hit -> hit. }
         plan player speaks rally { tropism back: [S, hit(self, X)] I(swing) & I(hit(S, X)). action swing: true. }
         agent a extends player { I(hit(b, ball)). } agent b extends player {})",
      R"(agent a extends request_client { capable(b, job). D(DONE(job)). trigger more: DONE(job) -> D(DONE(job)). }
         agent b extends request_server { capable(self, job). ok_to_do(job). action job: true. })"};
  for (const std::string& program : endless) {
    const Checked checked = verify(program, {"--max-states", "20000"});
    INFO(program);
    CHECK(checked["verdict"] == "proved");
    CHECK(checked["ends"] == "0");
  }
}

TEST_CASE("a bound that is hit is inconclusive", "[verify]") {
  const Checked counter = verify("agent a { n(0). trigger up: n(N) -> set n(N + 1). }", {"--max-states", "500"});
  CHECK(counter.outcome.status == 4);
  CHECK_THAT(counter["reason"], contains("--max-states"));
  const Checked flood = verify(
      "agent a speaks moods { I(declare(b, x)). tropism more: [self, declare(_, _)] I(declare(b, x)). } agent b speaks "
      "moods {}",
      {"--max-mail", "3", "--no-reduction"});
  CHECK(flood.outcome.status == 4);
  CHECK_THAT(flood["reason"], contains("--max-mail"));
}

TEST_CASE("spawned agents are explored too", "[verify]") {
  const std::string program = R"(
plan worker speaks moods { I(declare(boss, self)). I(stop). }
agent boss speaks moods { I(spawn(w1, worker)). I(spawn(w2, worker)). tropism hear: [S, declare(self, _)] set last(S) & heard(S). }
)";
  CHECK(verify(program + "expect boss: heard(w1) & heard(w2).").outcome.status == 0);
  CHECK(verify(program + "expect boss: last(w2).").outcome.status == 1);
}

TEST_CASE("each operator of CTL means what it should", "[verify]") {
  const Checked checked = verify(R"(
agent a speaks moods { I(declare(c, 1)). }
agent b speaks moods { I(declare(c, 2)). }
agent c speaks moods { tropism store: [_, declare(self, N)] set last(N) & got(N). }
property yes_ef: EF(end & B(c, last(1))) & EF(end & B(c, last(2))).
property no_af: AF(B(c, last(1)) & B(c, got(2))).
property yes_af: AF(end) & AF(holds(c, count(got(_), 2))).
property yes_ag: AG(B(c, got(1)) -> AG(B(c, got(1)))).
property no_ag: AG(EF(B(c, last(1)))).
property yes_eg: EG(not (B(c, last(1)) & B(c, got(2)))).
property no_eg: EG(not B(c, got(1))).
property yes_eu: EU(not B(c, got(1)), B(c, got(2))).
property no_au: AU(not B(c, got(1)), B(c, got(2))).
property yes_au: AU(not end, B(c, got(2))).
property yes_ax: AX(not B(c, got(_))) & AG(end -> AX(end)).
property no_ex: EX(B(c, got(_))).
property yes_knows: AG(B(c, got(1)) -> knows(c, not I(a, declare(_, _)))).
property no_knows: EF(knows(a, B(c, got(1)))).
property no_certainty: AG(not I(a, declare(_, _)) -> knows(c, not I(a, declare(_, _)))).
)");
  for (const auto& [name, verdict] : checked.verdict.at("properties").as_object()) {
    INFO(name);
    CHECK(verdict == (name.starts_with("yes") ? "proved" : "refuted"));
  }
}

TEST_CASE("liveness depends on the fairness that is stated, and is refuted by a loop", "[verify]") {
  const std::string service = read_file(source_root() / "tests/tools/verify/spin/service.mas");
  CHECK(verify(service).outcome.status == 0);
  CHECK_THAT(verify(service)["assumptions"], contains("weak fairness"));
  const Checked unfair = verify(service, {"--unfair"});
  CHECK(unfair.outcome.status == 1);
  CHECK(std::stoi(unfair["loop"]) <= std::stoi(unfair["steps"]));
  CHECK(verify(service, {"--set", "broken=1"}).outcome.status == 1);
  CHECK(verify(service + "fairness luck: holds(server, I(declare(modest, yes))) | holds(modest, served).",
               {"--set", "broken=1"})
            .outcome.status == 0);
  CHECK(verify(service + "fairness never: holds(server, doing(nothing)).").outcome.status == 4);
}

TEST_CASE("the reduced search gives the verdicts of the full one", "[verify]") {
  std::map<std::string, int> seen;
  for (unsigned seed = 1; seed <= 120; ++seed) {
    const std::string program = relay_program(seed);
    const Checked full = verify(program, {"--no-reduction", "--max-states", "30000"});
    if (full["verdict"] == "inconclusive") continue;
    const Checked reduced = verify(program);
    INFO(program);
    REQUIRE(reduced["verdict"] == full["verdict"]);
    CHECK(reduced["steps"] == full["steps"]);
    if (full["verdict"] == "proved") CHECK(reduced["ends"] == full["ends"]);
    ++seen[full["verdict"]];
    seen["halved"] += 2 * std::stoi(reduced["states"]) < std::stoi(full["states"]) ? 1 : 0;
  }
  CHECK(seen["proved"] > 20);
  CHECK(seen["refuted"] > 10);
  CHECK(seen["halved"] > 10);
}

TEST_CASE("on random programs, what verify finds happens, and what happens it finds", "[verify]") {
  int faults = 0;
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    const std::string program = naive::generate_program(seed);
    const Checked checked = verify(program, {"--max-states", "1500"});
    INFO(program << checked["reason"]);
    if (checked["verdict"] == "proved") CHECK(run_source(program).status == 0);
    for (const std::string kind : {"violation", "error"}) {
      if (!checked["reason"].starts_with(kind == "error" ? "rule error" : kind)) continue;
      ++faults;
      CHECK_FALSE(checked.outcome.events(kind).empty());
    }
  }
  CHECK(faults > 5);
}

TEST_CASE("an act that is insincere in some schedule is refuted", "[verify]") {
  const std::string program = R"(
    acl news { performative tell: assertive. feasible tell(_, seen(P)): CONDITION. }
    agent sun speaks news { I(tell(ann, dawn)). I(tell(bob, dawn)). }
    agent clock speaks news { I(rest). I(rest). I(rest). I(tell(bob, go)). action rest: true. }
    agent ann speaks news { tropism see: [sun, tell(self, P)] B(P). }
    agent bob speaks news {
      tropism see: [sun, tell(self, P)] B(P).
      tropism speak: [clock, tell(self, go)] I(tell(sun, seen(dawn))) & ready.
    })";
  for (const std::string condition : {"B(P)", "knows(B(ann, P))", "knows(B(bob, P))", "knows(P)"}) {
    INFO(condition);
    const std::string source = replaced(program, "CONDITION", condition);
    CHECK(run_source(source).status == 0);
    const Checked checked = verify(source);
    CHECK(checked.outcome.status == 1);
    CHECK(checked.outcome.events("insincere").size() == 1);
  }
  for (const std::string known : {"ready", "B(bob, ready)", "B(ann, P) -> P", "~B(clock, P)"})
    CHECK(verify(replaced(program, "CONDITION", "knows(" + known + ") & P = P"))["verdict"] == "proved");
  CHECK(verify(read_file(source_root() / "examples/grounded_knowledge.mas"))["verdict"] == "proved");
}

TEST_CASE("a range too long to verify does not stop a run", "[verify]") {
  const TemporaryFolder folder;
  folder.write("main.mas",
               "param n = 1. agent a { bad(0). trigger t: bad(K) & K > 0 -> bad(K + 1). }\nproperty p for N in 1..$n: "
               "AG(not holds(a, bad(N))).");
  CHECK(run_tropism({"run", "main.mas", "--no-db", "--set", "n=1000000"}, folder.path()).status == 0);
  CHECK(run_tropism({"verify", "main.mas", "--no-db", "--set", "n=1000"}, folder.path()).status == 0);
  CHECK_THAT(run_tropism({"verify", "main.mas", "--no-db", "--set", "n=1001"}, folder.path()).err,
             contains("main.mas:2:21: `verify` takes a range of at most 1000"));
}

TEST_CASE("SPIN gives the same verdicts on the same small models", "[verify]") {
  for (const std::string name : {"register", "locks", "token", "service"}) {
    const std::filesystem::path model = source_root() / "tests/tools/verify/spin" / name;
    for (const int broken : {0, 1}) {
      const TemporaryFolder folder;
      const std::string command = fmt::format(
          "cd '{}' && cp '{}.pml' m.pml && spin -DBROKEN={} -a m.pml >out && cc -w -DNOREDUCE -DNFAIR=3 -o pan pan.c "
          "&& ./pan -w16 {} >out",
          folder.path().string(), model.string(), broken, name == "service" ? "-a -f" : "");
      REQUIRE(std::system(command.c_str()) == 0);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
      INFO(name << " " << broken);
      CHECK_THAT(read_file(folder.path() / "out"), contains(fmt::format("errors: {}", broken)));
      CHECK(verify(read_file(model.string() + ".mas"), {"--set", fmt::format("broken={}", broken)}).outcome.status ==
            broken);
    }
  }
}

}  // namespace tropism::test

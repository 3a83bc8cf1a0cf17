// The limits in docs/limits.md on logs, clusters, the tools and the API, from both sides.
#include <fmt/core.h>

#include <tropism/tropism.hpp>

#include "limits/capped.hpp"
#include "store/archive.hpp"
#include "store/journal.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

Outcome converted(const std::string& log, const Arguments& options = {}) {
  const Capped files("");
  files.folder.write("log", log);
  return files.tropism(joined({"convert", "log"}, options));
}

std::string line(const char* sender, const char* act, const char* protocol, int conversation = 0,
                 std::string_view content = "x") {
  return fmt::format(
      R"({{"sender": "{}", "receiver": "{}", "performative": "{}", "protocol": "{}", "conversation": "c{}", "content": "{}"}})"
      "\n",
      sender, *sender == 'a' ? 'b' : 'a', act, protocol, conversation, content);
}

Outcome audited(const std::string& log, const Arguments& options, std::string_view source = "") {
  const Capped files(source);
  files.folder.write("log", log);
  return files.tropism(joined({"audit", "log"}, options));
}

std::string warnings_of(const std::string& source) { return Capped(source).tropism({"check", "main.mas"}).err; }

}  // namespace

TEST_CASE("a message in a log has at most 64 MiB", "[limits]") {
  const auto line = [](std::size_t size) {
    return padded(R"({"sender": "a", "receiver": "b", "performative": "inform", "padding": ")", size, "\"}\n");
  };
  CHECK(converted(line(64 * mebibyte)).status == 0);
  check_refused(converted(line((64 * mebibyte) + 10)), "longer than 64 MB");
}

TEST_CASE("JSON in a log nests 200 deep", "[limits]") {
  const auto nesting = [](int depth) {
    return fmt::format(R"({{"sender": "a", "receiver": "b", "performative": "inform", "more": {}{}}})",
                       repeat("[", depth - 1), repeat("]", depth - 1));
  };
  CHECK(converted(nesting(200)).status == 0);
  check_refused(converted(nesting(201)), "deep");
}

TEST_CASE("FIPA resolvers nest 20 deep", "[limits]") {
  const auto nesting = [](int depth) {
    return fmt::format("(inform :receiver b :sender {}(agent-identifier :name a){})",
                       repeat("(agent-identifier :name a :resolvers (sequence ", depth), repeat("))", depth));
  };
  CHECK(converted(nesting(20), {"--from", "fipa"}).status == 0);
  check_refused(converted(nesting(21), {"--from", "fipa"}), "more than 20 deep");
}

TEST_CASE("a snapshot of over 999 MB is left out", "[.large]") {
  const Capped run("agent a { }");
  REQUIRE(run.tropism({"run", "main.mas", "--db", "run.db"}).status == 0);
  const auto path = run.folder.path() / "run.db";
  const std::size_t before = Archive(path).snapshots().size();
  Journal(path).add(Snapshot{{.round = 100}, repeat("xxx", 333'000'000) + 'x'});
  CHECK(Archive(path).snapshots().size() == before);
  Journal(path).add(Snapshot{{.round = 100}, repeat("xxx", 333'000'000)});
  CHECK(Archive(path).snapshots().size() == before + 1);
}

TEST_CASE("an audit remembers the last 430000 threads", "[.large]") {
  const auto cancelled_after = [](int threads) {
    const auto thread = [](int number) {
      return line("a", "request", "fipa_request", number) + line("b", "inform", "fipa_request", number);
    };
    std::string log;
    for (int number = 0; number < threads; ++number) log += thread(number);
    return audited(log + line("a", "cancel", "fipa_request", 0), {"--acl", "fipa"}).out;
  };
  CHECK_THAT(cancelled_after(430'000), contains(" 1 late"));
  CHECK_THAT(cancelled_after(870'000), contains("0 violations, 0 late, 0 owed, 1 not judged"));
}

TEST_CASE("an audit follows a party through 256 places at once", "[limits]") {
  const auto counting_to = [](int most) {
    return audited(
               line("a", "inform", "count") + line("b", "query", "count"), {"--acl", "main.mas"},
               fmt::format(
                   "acl a extends core_sacl {{ protocol count {{ start -> s(0) : initiator inform. "
                   "s(N) -> s(N + 1) : after 1s if N < {}. s(_) -> over : participant inform. succeeds at over. }} }}",
                   most))
        .out;
  };
  CHECK_THAT(counting_to(250), contains(" 1 violation"));
  CHECK_THAT(counting_to(260), contains(" 0 violations"));
}

TEST_CASE("a cluster has at most 1000 nodes, with names of 64 characters", "[limits]") {
  // The server's address is read last, so its refusal shows that the rest was accepted.
  const auto joining = [](int nodes, int letters) {
    Arguments options{"--nats", "none://", "--cluster", repeat("x", letters), "--node", "n1"};
    for (int node = 1; node <= nodes; ++node) options.push_back(fmt::format("--place=a({0})=n{0}", node));
    return Capped("agent a(N) for N in 1..1000 { }").run(options);
  };
  check_refused(joining(1000, 64), "--nats");
  check_refused(joining(1001, 64), "at most 1000 nodes");
  check_refused(joining(1000, 65), "up to 64");
}

TEST_CASE("verify takes at most 1000 agents", "[limits]") {
  const Capped crowd("param n = 1000. agent a(N) for N in 1..$n { }");
  CHECK(crowd.tropism({"verify", "main.mas", "--no-db"}).status == 0);
  check_refused(crowd.tropism({"verify", "main.mas", "--no-db", "--set", "n=1001"}), "at most 1000");
}

TEST_CASE("verify keeps to its memory", "[limits]") {
  const Capped counter("param n = 100. agent a { n(0). trigger up: n(N) & N < $n -> set n(N + 1). }");
  const Arguments command{"verify", "main.mas", "--no-db", "--max-memory", "5"};
  CHECK(counter.tropism(command).status == 0);
  const Outcome outcome = counter.tropism(joined(command, {"--set", "n=1000000000"}));
  CHECK(outcome.status == 4);
  CHECK_THAT(outcome.out + outcome.err, contains("--max-memory"));
}

TEST_CASE("a weakest precondition has at most 20000 parts", "[limits]") {
  const auto doubling = [](int times) {
    return Capped(
               fmt::format("class C {{ var n: int; method m(k: int): int {{ {{ k > 0 }} self.n := k; {} return self.n; "
                           "{{ result > 0 }} }} activity {{ answer(m) }} }} main {{ c := new(C); }}",
                           repeat("self.n := self.n + self.n; ", times)))
        .tropism({"prove", "main.mas"});
  };
  CHECK(doubling(12).status == 0);
  check_refused(doubling(13), "write an assertion here");
}

TEST_CASE("a conflict is sought in 256 tries", "[limits]") {
  // Each `a(N)` is in a conflict of its own, so clearing `x` takes a try for each choice of them, and one more.
  const auto with_atoms = [](int atoms) {
    std::string log;
    int claims = 0;
    const auto claim = [&](const std::string& content) {
      log += line("a", "inform", "no_protocol", ++claims, content);
    };
    std::string mirrored = "x -> true";
    for (int atom = 0; atom < atoms; ++atom) {
      claim(fmt::format("a({})", atom));
      claim(fmt::format("~a({})", atom));
      mirrored += fmt::format(" & (a({0}) -> b({0})) & (b({0}) -> a({0}))", atom);
    }
    claim(mirrored);
    claim("x");
    return audited(log, {"--acl", "fipa", "--commitments"});
  };
  CHECK(with_atoms(7).status == 0);
  check_refused(with_atoms(8), "more than 256 tries");
}

TEST_CASE("crossings are sought in 50000 situations", "[limits]") {
  // A stage has four: with none to three messages under way.
  const auto crossing_after = [](int stages) {
    std::string source =
        "acl a extends core_sacl { performative cancel, confirm: declarative. protocol long {"
        " start -> s0 : initiator inform.";
    for (int stage = 0; stage < stages; ++stage)
      source += fmt::format(" s{} -> s{} : initiator inform.\n", stage, stage + 1);
    source += fmt::format(
        "s{} -> asked : initiator query. asked -> told : participant inform. "
        "asked -> cancelling : initiator cancel. cancelling -> cancelled : participant confirm. "
        "succeeds at told. fails at cancelled. }} }}",
        stages);
    return warnings_of(source);
  };
  CHECK_THAT(crossing_after(12'400), contains("waiting for ever") && contains("1 warning"));
  CHECK_THAT(crossing_after(12'600), contains("`long` have over 50000 situations") && contains("1 warning"));
}

TEST_CASE("check follows a program for 100 million steps", "[limits]") {
  const auto with_rules = [](int rules, std::string_view shape) {
    std::string source = "agent a { p0. trigger slip: missing -> true.";
    for (int rule = rules; rule > 0; --rule) source += fmt::format(fmt::runtime(shape), rule, rule - 1) + '\n';
    return warnings_of(source + '}');
  };
  constexpr std::string_view reads_all = " p{0}. trigger t{0}: B(P) & B(Q) -> I(print(P, Q)).";
  CHECK_THAT(with_rules(200, reads_all), contains("`missing` is tested") && contains("1 warning"));
  CHECK_THAT(with_rules(1000, reads_all),
             contains("main.mas:1:1: warning: this program is too large") && contains("1 warning"));
  // A chain that is written from its end is followed once, not once for each link.
  CHECK_THAT(with_rules(10'000, " trigger t{0}: p{1} -> p{0}."),
             contains("`missing` is tested") && contains("1 warning"));
}

TEST_CASE("a page cuts a term of over 4000 bytes", "[limits]") {
  // The terms have 3,998 and 4,003 bytes.
  const auto [last, is_whole] = GENERATE(std::pair(820, true), std::pair(821, false));
  const Capped run(
      fmt::format("agent a speaks fipa {{ findall(N, between(1, {}, N), L) -> note(L). I(inform(b, p)). }} "
                  "agent b speaks fipa {{ }}",
                  last));
  REQUIRE(run.tropism({"run", "main.mas"}).status == 0);
  const std::string page = run.tropism({"view", "-o", "-"}).out;
  REQUIRE(page.find("note([1, 2, ") != std::string::npos);
  CHECK((page.find(fmt::format(", {}])", last)) != std::string::npos) == is_whole);
}

TEST_CASE("a page follows minds through 500000 messages", "[.large]") {
  const Capped run(
      "agent a speaks fipa { I(inform(b, 1)). "
      "tropism next: [self, inform(b, N)] N < 600000 -> I(inform(b, N + 1)). } agent b speaks fipa { }");
  REQUIRE(run.tropism({"run", "main.mas", "--quiet"}).status == 0);
  CHECK_THAT(run.tropism({"view", "a:1", "a:499000"}).err, contains("Wrote") && !contains("left out"));
  CHECK_THAT(run.tropism({"view", "a:1", "a:510000"}).err, contains("left out after message 500"));
}

TEST_CASE("a value nests as deep as a term", "[limits]") {
  const auto nested = [](int depth) {
    Value value = 0;
    for (; depth > 0; --depth) value = Value::list({value});
    return value;
  };
  CHECK(nested(1000).to_string().size() == 2001);
  CHECK_THROWS_WITH(nested(1100), contains("nested at most"));
}

TEST_CASE("select sees the oldest 100 intentions", "[limits]") {
  const int queued = GENERATE(99, 101);
  std::size_t most = 0;
  Setup setup;
  setup.select([&](const Value& /*agent*/, const std::vector<Value>& acts) {
    most = std::max(most, acts.size());
    return std::size_t{0};
  });
  Engine::from_text(fmt::format("agent a {{ action job(_): true. each (between(1, {}, N) -> I(job(N))). }}", queued),
                    setup)
      .run();
  CHECK(most == static_cast<std::size_t>(std::min(queued, 100)));
}

TEST_CASE("at most a million inputs wait for an engine", "[.large]") {
  Engine engine = Engine::from_text("agent a { }");
  const Value belief = Value::atom("p");
  for (int count = 0; count < 1'000'000; ++count) engine.believe("a", belief);
  CHECK_THROWS_WITH(engine.believe("a", belief), contains("1000000 inputs are waiting"));
}

}  // namespace tropism::test

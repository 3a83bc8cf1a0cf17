#include "support/catch.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

/// Each link as a message's seq, or as the term that came into a mind.
Texts chain(const StoredRun& run, const std::string& seq) {
  Texts links;
  for (const Event& link : run.json("why", {seq})) links.push_back(field(link, "seq") + field(link, "term"));
  return links;
}

constexpr const char* chat = "acl chat { performative say: assertive. reply say -> say | null. }\n";

}  // namespace

TEST_CASE("why follows rules, desires and messages back to the initial state", "[history]") {
  const StoredRun run(jobs_source(2));
  CHECK(chain(run, "4") == Texts{"4", "request(server, job(2), fipa_request)", "DONE(job(2))", "3",
                                 "inform(client, DONE(job(1)), fipa_request)", "job(1)", "1",
                                 "request(server, job(1), fipa_request)", "DONE(job(1))"});
  const std::vector<Event> links = run.json("why", {"4"});
  CHECK(field(links[1], "rule") == "trigger delegate");
  CHECK(field(links[1], "bindings") == "A = job(2), R = server");
  CHECK(field(links[1], "desires") == R"j(["DONE(job(2))"])j");
  CHECK(field(links[2], "place") == "main.mas:5:3");
  CHECK(field(links[4], "occasion") == "the success of job(1)");
}

TEST_CASE("why stops at its depth, and says how to go on", "[history]") {
  const Outcome outcome = StoredRun(jobs_source(2)).ask("why", {"6", "--depth", "2", "--format", "jsonl"});
  CHECK(column(outcome.events("sent"), "seq") == Texts{"6", "4"});
  CHECK(outcome.err == "The chain goes on: tropism why run.db 3\n");
}

TEST_CASE("why cuts short a loop that has no message in it", "[history]") {
  const StoredRun run(std::string(chat) + R"(agent b speaks chat { }
    agent a speaks chat { I(tick(0)). action tick(N): N < 1000 -> I(tick(N + 1)) | else -> I(say(b, N)). })");
  CHECK_THAT(run.ask("why", {"1"}).err, contains("a greater --depth"));
  CHECK(run.json("why", {"1", "--depth", "100"}).size() == 1003);
}

TEST_CASE("behind a trigger stands the newest belief that it rests on", "[history]") {
  const StoredRun run(std::string(chat) + R"(
    agent a speaks chat { I(say(b, wet)). I(say(b, cold)). I(say(b, late)). }
    agent b speaks chat { tropism hear: [a, say(self, P)] B(P). trigger moan: cold & wet -> I(say(a, brr)). })");
  CHECK(chain(run, "4") == Texts{"4", "say(a, brr, no_protocol)", "cold", "2", "say(b, cold, no_protocol)"});
}

TEST_CASE("behind a trigger on a message or a state stands its own conversation, not the last one read", "[history]") {
  const std::string condition = GENERATE("DONE(a, say(self, _))", "state(_, a, _)");
  const StoredRun run(std::string(chat) + R"(
    agent a speaks chat { I(say(b, first)). }
    agent c speaks chat { I(say(b, second)). }
    agent b speaks chat { I(wait(1s)). tropism wake: [self, wait(_)] awake. trigger tell: )" +
                      condition + " & awake -> I(say(c, told)). }");
  if (GENERATE(false, true)) run.plant_snapshots(1);
  CHECK(chain(run, "3") == Texts{"3", "say(c, told, no_protocol)", "1", "say(b, first, no_protocol)"});
}

TEST_CASE("behind a timeout stands the last message of its thread", "[history]") {
  const StoredRun run(R"(
    acl hasty extends fipa { protocol fipa_request { agreed -> expired : after 5s. fails at expired. } }
    agent a speaks hasty {
      I(request([b, c], x, fipa_request)).
      tropism again: [b, timeout(self, _)] I(request(c, y, fipa_request)).
    }
    agent b speaks hasty { tropism promise: [S, request(self, A)] I(agree(S, A)). }
    agent c speaks hasty { tropism decline: [S, request(self, A)] I(refuse(S, A)). })");
  CHECK(column(run.ask("why", {"5", "--format", "jsonl"}).events("sent"), "seq") == Texts{"5", "3", "1"});
  CHECK(field(run.json("why", {"5"}).at(1), "occasion") == "a timeout in a:1");
}

TEST_CASE("a tropism on an act to several receivers leads to its own message", "[history]") {
  const StoredRun run(std::string(chat) + R"(
    agent a speaks chat { I(say([b, c], hi)). tropism log: [self, say(R, hi)] I(say(d, greeted(R))). }
    agent b speaks chat { }  agent c speaks chat { }  agent d speaks chat { })");
  CHECK(chain(run, "3").at(2) == "1");
  CHECK(chain(run, "4").at(2) == "2");
}

TEST_CASE("behind a spawned agent's initial state stands its spawning", "[history]") {
  const StoredRun run(std::string(chat) + R"(
    plan child speaks chat { I(say(parent, born)). }
    agent parent speaks chat { I(spawn(kid, child)). })");
  CHECK(chain(run, "1") == Texts{"1", "say(parent, born, no_protocol)", "spawn(kid, child)"});
}

TEST_CASE("why needs a message that the run has", "[history]") {
  const StoredRun run(jobs_source(1));
  for (const Arguments& arguments : {Arguments{}, {"0"}, {"4"}, {"x"}, {"1", "--not", "server", "serve"}})
    CHECK(run.ask("why", arguments).status == 2);
}

}  // namespace tropism::test

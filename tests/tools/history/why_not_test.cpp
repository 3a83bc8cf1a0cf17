#include "support/catch.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

std::vector<Event> findings(const StoredRun& run, Arguments arguments) {
  arguments.insert(arguments.begin(), "--not");
  return run.json("why", arguments);
}

}  // namespace

TEST_CASE("why --not names the goal that nothing gets past", "[history]") {
  const StoredRun run("agent a { p(1). p(2). q(2).\ntrigger t: p(X) & q(X) & X > 5 & r -> s. }");
  const std::vector<Event> found = findings(run, {"a", "t"});
  CHECK(column(found, "text") == Texts{"the goal `X > 5` failed with X = 2"});
  CHECK(column(found, "place") == Texts{"main.mas:2:26"});
}

TEST_CASE("why --not names a goal for each side of a choice, and a rule error", "[history]") {
  const StoredRun run("agent a { n(0). trigger t: (hot | n(N) & 1 div N > 0) -> s. }");
  const Texts texts = column(findings(run, {"a", "t"}), "text");
  REQUIRE(texts.size() == 2);
  CHECK(texts[0] == "the goal `hot` failed");
  CHECK_THAT(texts[1], contains("failed with N = 0, on a rule error"));
}

TEST_CASE("why --not tells what has fired, what is due and what a pursuit holds back", "[history]") {
  const StoredRun run(R"(agent a extends request_client { capable(b, x). capable(c, x). D(DONE(x)). }
                         agent b speaks fipa { })");
  CHECK(column(findings(run, {"a", "delegate", "--at", "0"}), "finding") == Texts{"due", "due"});
  const std::vector<Event> found = findings(run, {"a", "delegate"});
  REQUIRE(column(found, "finding") == Texts{"held_back", "already_fired"});
  CHECK_THAT(field(found[0], "text"), contains("R = c") && contains("DONE(x), which has the conversation a:1"));
  CHECK_THAT(field(found[1], "text"), contains("R = b"));
}

TEST_CASE("why --not shows the branches that a tropism passed over in its last run", "[history]") {
  const StoredRun run(R"(
    agent a speaks fipa { I(request(b, job(1), fipa_request)). I(request(b, job(2), fipa_request)). }
    agent b extends request_server { capable(self, job(_)). ok_to_do(job(1)). action job(_): true. })");
  if (GENERATE(false, true)) run.plant_snapshots(1);
  CHECK(column(findings(run, {"b", "serve"}), "text") == Texts{"it did run, last in round 3 with S = a, A = job(2)",
                                                               "the goal `ok_to_do(A)` failed with S = a, A = job(2)"});
}

TEST_CASE("why --not tells of a message that did not fit, or that is still unread", "[history]") {
  const StoredRun run(R"(agent a speaks fipa { I(request(b, tea, fipa_request)). }
                         agent b speaks fipa { tropism pour: [_, request(self, coffee)] poured. })");
  CHECK_THAT(run.ask("why", {"--not", "b", "pour"}).out, contains("the nearest was message 1, request tea"));
  CHECK(column(findings(run, {"b", "pour", "--at", "1"}), "finding") == Texts{"never_matched", "due"});
}

TEST_CASE("why --not counts what came in place of what a head wants", "[history]") {
  const StoredRun run(R"(
    agent q(N) for N in 1..4 speaks fipa { I(inform(r, n(N))). }
    agent r speaks fipa {
      I(move(north)). I(fall).
      action move(_): true.
      action fall: slippery -> down.
      tropism act: [_, query_ref(self, P)] B(P).
      tropism content: [_, inform(self, m(_))] true.
      tropism sender: [boss, inform(self, _)] true.
      tropism protocol: [_, inform(self, _, fipa_request)] true.
      tropism own: [self, move(south)] true.
      tropism fallen: [self, fall] true.
    })");
  if (GENERATE(false, true)) run.plant_snapshots(1);
  const auto said = [&](const char* rule) { return run.ask("why", {"--not", "r", rule}).out; };
  CHECK_THAT(said("act"), contains("4 `inform`s came where it wants `query_ref`; the last was message 4"));
  CHECK_THAT(said("content"), contains("4 `inform`s came with another content than `m(_)`"));
  CHECK_THAT(said("sender"), contains("another sender than `boss`"));
  CHECK_THAT(said("protocol"), contains("another protocol than `fipa_request`"));
  CHECK_THAT(said("own"), contains("1 `move` had other arguments than `move(south)`; the nearest was move(north)"));
  CHECK_THAT(said("fallen"), contains("1 `fall` failed"));
}

TEST_CASE("why --not tells of an action that is still queued, and of an agent that has stopped", "[history]") {
  const StoredRun run("agent a { I(stop). I(go). action go: gone. }");
  CHECK(column(findings(run, {"a", "go", "--at", "0"}), "finding") == Texts{"never_matched", "due"});
  CHECK(column(findings(run, {"a", "go"}), "finding") == Texts{"stopped", "never_matched"});
}

TEST_CASE("why --not suggests a rule's name", "[history]") {
  const Outcome outcome = StoredRun(jobs_source(1)).ask("why", {"--not", "server", "serv"});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("did you mean `serve`?"));
}

}  // namespace tropism::test

#include "support/catch.hpp"
#include "support/text.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {

TEST_CASE("a mind is shown as it was just after a message", "[history]") {
  const StoredRun run(jobs_source(3));
  const std::string shown = run.ask("mind", {"server", "--at", "5"}).out;
  INFO(shown);
  CHECK(matches(R"(server after message 5 (round 8, at 1m)
Beliefs
  last(1)
Knowledge rules
...  capable(self, job(_)).
  ok_to_do(job(_)).
Desires: none
Intentions
  job(2) @ client:2  (queued)
Conversations
  client:2 with client, as participant, in fipa_request: agreed; may send inform | failure...
)",
                shown));
  const Event client = run.mind("client", "5");
  CHECK(field(client, "desires") == R"j(["DONE(job(2))"])j");
  CHECK(field(client, "mail") == R"(["message 5, agree job(2) from server in client:2"])");
  CHECK(field(client.at("conversations").at(0).as_object(), "may_receive") ==
        R"(["agree","refuse","not_understood","inform","failure"])");
}

TEST_CASE("a mind is shown at the start, at the end and where a run was stopped", "[history]") {
  const StoredRun run(jobs_source(3), Arguments{"--max-rounds", "4"});
  CHECK(field(run.mind("server"), "intentions") ==
        R"j([{"act":"job(1)","status":"waits for its step wait(60000)","conversation":"client:1"},)j"
        R"j({"act":"wait(60000)","status":"waits until 1m","conversation":"client:1"}])j");
  REQUIRE(run.ask("resume").status == 0);
  CHECK(field(run.mind("server"), "beliefs") == R"j(["last(3)"])j");
  CHECK(field(run.mind("client", "0"), "desires") == R"j(["DONE(job(1))"])j");
  CHECK(field(run.mind("client", "0"), "conversations") == "[]");
}

TEST_CASE("a spawned agent has a mind from its creation, and keeps it when it stops", "[history]") {
  const StoredRun run(R"(plan child { young. I(stop). }
                         agent parent { I(spawn(kid(1), child)). })");
  CHECK(run.ask("mind", {"kid(1)", "--at", "0"}).status == 2);
  CHECK(field(run.mind("kid(1)"), "beliefs") == R"(["young"])");
  CHECK(field(run.mind("kid(1)"), "stopped") == "true");
}

TEST_CASE("a query gives each distinct solution, or yes or no", "[history]") {
  const StoredRun run("agent a { p(1, x). p(1, y). p(2, x). big(N) :- p(N, _) & N > 1. }");
  const auto query = [&](const char* condition) { return run.ask("mind", {"a", "--query", condition}); };
  CHECK(query("p(N, _)").out == "N = 1\nN = 2\n");
  CHECK(query("big(2)").out == "yes\n");
  CHECK(query("big(1)").out == "no\n");
  CHECK(column(run.json("mind", {"a", "--query", "p(1, L)"}), "L") == Texts{"x", "y"});
  CHECK(run.json("mind", {"a", "--query", "big(1)"}).empty());
  CHECK(query("p(N, _) & 1 div (N - N) > 0").status == 1);
  CHECK(query("p(").status == 2);
}

TEST_CASE("a query sees records that the agent's own rules never read", "[history]") {
  const StoredRun run(jobs_source(3));
  if (GENERATE(false, true)) run.plant_snapshots(1);
  const auto query = [&](const char* condition) {
    return run.ask("mind", {"server", "--at", "5", "--query", condition}).out;
  };
  CHECK(query("state(C, _, S)") == "C = 'client:2', S = agreed\n");
  CHECK(query("I(A)") == "A = job(2)\n");
  CHECK(query("DONE(client, request(_, A))") == "A = job(2)\n");
  CHECK(query("now(T)") == "T = 60000\n");
}

TEST_CASE("a rule that is shown on one line loses the comments at the ends of its lines", "[history]") {
  const StoredRun run("agent a {\n  r(X) :- p(X)  // the first\n    // and then\n    & q(X, \"a // b\").\n}");
  CHECK_THAT(run.ask("mind", {"a"}).out, contains("\n  r(X) :- p(X) & q(X, \"a // b\").\n"));
}

TEST_CASE("mind says what is wrong with its arguments", "[history]") {
  const StoredRun run(jobs_source(1));
  const auto check = [&](const Arguments& arguments, const char* advice) {
    const Outcome outcome = run.ask("mind", arguments);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, contains(advice));
  };
  check({}, "name an agent");
  check({"sever"}, "did you mean server?");
  check({"server", "--at", "4"}, "run.db has 3");
}

}  // namespace tropism::test

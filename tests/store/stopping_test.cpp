// The orderly ways to stop a run, and its standard streams going wrong.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "store/confined.hpp"
#include "store/plain_sqlite.hpp"
#include "store/runs.hpp"
#include "store/workloads.hpp"
#include "support/catch.hpp"

namespace tropism::test {
namespace {

/// The run goes on from where it stopped, as if it never had.
void check_resumes(const Scene& scene) {
  const std::uint64_t rounds = PlainSqlite(scene.database()).number("SELECT round FROM progress");
  CHECK(scene.tropism(Scene::resume({"--max-rounds", "50"})).status == 0);
  CHECK_THAT(difference(scene.uninterrupted(rounds + 50), stored_result(scene.database())), is_empty());
}

}  // namespace

TEST_CASE("SIGINT and SIGTERM stop a run at the end of a round, and say how to go on", "[store]") {
  const Scene scene(auctions, endless);
  Process process(scene.run(), scene.folder());
  REQUIRE(process.wait_until([&] { return !process.out().empty(); }));
  process.signal(GENERATE(SIGINT, SIGTERM));
  const Outcome outcome = process.wait();
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("Stopped after "));
  CHECK_THAT(outcome.err, contains("To go on: tropism resume run.db\n"));
  CHECK(names_in(scene.folder()) == "main.mas run.db");
  CHECK_THAT(difference(stored_transcript(scene.database()), outcome.out), is_empty());
  check_resumes(scene);
}

TEST_CASE("a later signal kills a run that cannot stop", "[store]") {
  const Scene scene(requests, endless);
  Process process(scene.run(), scene.folder());
  REQUIRE(process.wait_until([&] { return !process.out().empty(); }));
  {
    PlainSqlite blocker(scene.database());
    blocker.rows("BEGIN IMMEDIATE");
    process.wait_until([&] {
      process.signal(SIGINT);
      return false;
    });
  }
  CHECK(process.wait().status == 128 + SIGINT);
  check_resumes(scene);
}

TEST_CASE("the option --max-rounds counts from where each resume starts", "[store]") {
  const Scene scene(auctions, 2);
  const RunResult expected = scene.uninterrupted();
  Outcome outcome = scene.tropism(scene.run({"--max-rounds", "0"}));
  std::string printed = outcome.out;
  for (int rounds = 0; outcome.err.starts_with("Stopped"); printed += outcome.out, ++rounds) {
    REQUIRE_THAT(outcome.err, contains("Stopped after " + std::to_string(rounds) + " round"));
    outcome = scene.tropism(Scene::resume({"--max-rounds", "1"}));
  }
  CHECK(outcome.status == 0);
  CHECK_THAT(difference(expected.transcript, printed), is_empty());
  CHECK_THAT(difference(expected, stored_result(scene.database())), is_empty());
}

TEST_CASE("resuming a finished run changes nothing, and gives its status again", "[store]") {
  const Scene scene(workshop, 3);
  const Outcome first = scene.tropism(scene.run());
  const std::string bytes = read_file(scene.database());
  const Outcome again = scene.tropism(Scene::resume());
  CHECK(again.status == 1);
  CHECK(again.out.empty());
  CHECK(again.err == "This run had already finished.\n" + first.err);
  CHECK_THAT(difference(bytes, read_file(scene.database())), is_empty());
}

TEST_CASE("a closed pipe stops a run in good order", "[store]") {
  const Scene scene(requests, endless);
  const Outcome outcome = run_confined(scene.run(), scene.folder(), [] { return true; }, 1);
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("To go on: tropism resume run.db\n"));
  CHECK(names_in(scene.folder()) == "main.mas run.db");
  check_resumes(scene);
}

TEST_CASE("output that cannot be written stops a run, which then resumes", "[store]") {
  const Scene scene(requests, endless);
  const Outcome outcome = run_confined(
      scene.run(), scene.folder(), [] { return dup2(open("/dev/full", O_WRONLY | O_CLOEXEC), STDOUT_FILENO) >= 0; });
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err, contains("cannot write the output: No space left on device"));
  check_resumes(scene);
}

TEST_CASE("a run's file never takes the place of a closed standard stream", "[store]") {
  const int stream = GENERATE(STDOUT_FILENO, STDERR_FILENO);
  const Scene scene(requests, endless);
  for (const Arguments& command : {scene.run({"--max-rounds", "5"}), Scene::resume({"--max-rounds", "5", "--trace"})})
    run_confined(command, scene.folder(), [&] { return close(stream) == 0; });
  check_resumes(scene);
}

}  // namespace tropism::test

// Other processes at a run's file: a second driver, readers, backups and locks.
#include <chrono>
#include <csignal>
#include <list>
#include <thread>

#include "store/plain_sqlite.hpp"
#include "store/runs.hpp"
#include "store/workloads.hpp"
#include "support/catch.hpp"

namespace tropism::test {
namespace {

void wait_for_output(Process& process) {
  REQUIRE(process.wait_until([&] { return !process.out().empty(); }));
}

void check_equals_uninterrupted(const Scene& scene, const std::filesystem::path& database) {
  const std::uint64_t rounds = PlainSqlite(database).number("SELECT round FROM progress");
  CHECK(rounds > 0);
  CHECK_THAT(difference(scene.uninterrupted(rounds), stored_result(database)), is_empty());
}

}  // namespace

TEST_CASE("a second driver is refused, by any name of the file", "[store]") {
  const Scene scene(requests, endless);
  Process first(scene.run(), scene.folder());
  wait_for_output(first);
  // Paused, so that the run stays small.
  first.signal(SIGSTOP);
  create_symlink(scene.database(), scene.folder() / "link.db");
  for (const std::string name : {"run.db", "link.db"}) {
    const Outcome second = scene.tropism({"resume", name, "--max-rounds", "1"});
    CHECK(second.status == 3);
    CHECK(second.out.empty());
    CHECK(second.err == "tropism: " + name + " is in use: another process is driving this run\n");
  }
  first.signal(SIGTERM);
  first.signal(SIGCONT);
  CHECK(first.wait().status == 0);
  check_equals_uninterrupted(scene, scene.database());
}

TEST_CASE("drivers that start together print each event once between them", "[store]") {
  const Scene scene(requests, 2'000);
  std::string printed = scene.tropism(scene.run({"--max-rounds", "10"})).out;
  std::list<Process> drivers;
  for (int count = 0; count < 6; ++count) drivers.emplace_back(Scene::resume(), scene.folder());
  for (Process& driver : drivers) {
    const Outcome outcome = driver.wait();
    CAPTURE(outcome.err);
    CHECK(outcome.status == (outcome.err.find("is in use") == std::string::npos ? 0 : 3));
    printed += outcome.out;
  }
  const RunResult expected = scene.uninterrupted();
  CHECK_THAT(difference(expected.transcript, printed), is_empty());
  CHECK_THAT(difference(expected, stored_result(scene.database())), is_empty());
}

TEST_CASE("a replay and both kinds of backup work during a run", "[store]") {
  // A trace slows the run down, and makes it commit all the time.
  const Scene scene(auctions, endless);
  Process driver(scene.run({"--trace"}), scene.folder());
  wait_for_output(driver);
  const std::string printed = driver.out();
  const Outcome replay = scene.tropism({"replay", "run.db", "--format", "jsonl"});
  {
    PlainSqlite source(scene.database());
    source.rows("VACUUM INTO '" + (scene.folder() / "vacuumed.db").string() + "'");
    const PlainSqlite copy(scene.folder() / "copied.db");
    sqlite3_backup* backup = sqlite3_backup_init(copy.handle(), "main", source.handle(), "main");
    CHECK(sqlite3_backup_step(backup, -1) == SQLITE_DONE);
    sqlite3_backup_finish(backup);
  }
  driver.signal(SIGTERM);
  const Outcome outcome = driver.wait();
  CHECK(outcome.status == 0);
  CHECK(replay.status == 0);
  CHECK(replay.out.size() >= printed.size());
  CHECK_THAT(difference(outcome.out.substr(0, replay.out.size()), replay.out), is_empty());
  for (const std::string name : {"vacuumed.db", "copied.db", "run.db"}) {
    CAPTURE(name);
    CHECK(scene.tropism({"resume", name, "--max-rounds", "20"}).status == 0);
    check_equals_uninterrupted(scene, scene.folder() / name);
  }
}

TEST_CASE("a lock that another process holds for 6 s fails nothing", "[store]") {
  const Scene running(requests, endless);
  Process driver(running.run(), running.folder());
  wait_for_output(driver);
  std::list<PlainSqlite> holders;
  holders.emplace_back(running.database()).rows("BEGIN IMMEDIATE");
  driver.signal(SIGTERM);

  // A run at rest is in another journal mode, where each kind of lock is met at a different step.
  std::list<Scene> resting;
  std::list<Process> resumes;
  for (const char* lock : {"BEGIN; SELECT * FROM progress", "BEGIN IMMEDIATE", "BEGIN EXCLUSIVE"}) {
    const Scene& scene = resting.emplace_back(requests, 5);
    scene.tropism(scene.run({"--max-rounds", "5"}));
    holders.emplace_back(scene.database()).rows(lock);
    resumes.emplace_back(Scene::resume(), scene.folder());
  }
  std::this_thread::sleep_for(std::chrono::seconds(6));
  CHECK(driver.running());
  holders.clear();

  CHECK(driver.wait().status == 0);
  check_equals_uninterrupted(running, running.database());
  for (Process& resume : resumes) CHECK_THAT(resume.wait().err, contains("Finished"));
  for (const Scene& scene : resting) check_equals_uninterrupted(scene, scene.database());
}

TEST_CASE("the file itself is complete after a run that another program has open", "[store]") {
  const Scene scene(requests, endless);
  Process driver(scene.run(), scene.folder());
  wait_for_output(driver);
  PlainSqlite idle(scene.database());
  idle.rows("SELECT * FROM progress");
  driver.signal(SIGTERM);
  const Outcome outcome = driver.wait();
  copy_file(scene.database(), scene.folder() / "copy.db");
  CHECK_THAT(difference(outcome.out, stored_transcript(scene.folder() / "copy.db")), is_empty());
}

TEST_CASE("opening a run keeps the locks that the process already has on it", "[store]") {
  const Scene scene(requests, 5);
  scene.tropism(scene.run({"--max-rounds", "5"}));
  Journal journal(scene.database());
  journal.database().execute("SELECT * FROM progress");
  check_header(scene.database());
  // If it finds no other connection, it removes the log from under the journal.
  scene.tropism(Scene::resume({"--max-rounds", "0"}));
  CHECK(exists(scene.database() += "-wal"));
}

}  // namespace tropism::test

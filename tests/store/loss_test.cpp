// A run that has lost commits or rows says so, and reading a run leaves its folder as it was.
#include <csignal>

#include "store/archive.hpp"
#include "store/confined.hpp"
#include "store/plain_sqlite.hpp"
#include "store/runs.hpp"
#include "store/workloads.hpp"
#include "support/catch.hpp"

namespace tropism::test {
namespace {

namespace fs = std::filesystem;

/// Returns what it had printed. A trace makes it commit in every round.
std::string crash(const Scene& scene, std::size_t after_bytes) {
  Process driver(scene.run({"--trace"}), scene.folder());
  REQUIRE(driver.wait_until([&] { return driver.out().size() > after_bytes; }));
  driver.signal(SIGKILL);
  return driver.wait().out;
}

void check_refused(const Scene& scene, const std::string& cause, const std::vector<Arguments>& commands) {
  const std::string bytes = read_file(scene.database());
  for (const Arguments& command : commands) {
    CAPTURE(command);
    const Outcome outcome = scene.tropism(command);
    CHECK(outcome.status == 3);
    CHECK_THAT(outcome.err, contains(cause) && contains("tropism resume run.db --accept-loss"));
  }
  CHECK((read_file(scene.database()) == bytes));
}

void check_accepted(const Scene& scene, const std::string& loss) {
  const Outcome outcome = scene.tropism(Scene::resume({"--accept-loss", "--max-rounds", "5"}));
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("goes on without what it had lost: " + loss));
  const Outcome verified = scene.tropism({"replay", "run.db", "--verify"});
  CHECK(verified.status == 0);
  CHECK_THAT(verified.err, contains("has gone on without what it had lost") && contains(loss));
}

const Arguments verify{"replay", "run.db", "--verify"};
const Arguments resume{"resume", "run.db", "--max-rounds", "1"};

}  // namespace

TEST_CASE("a crashed run whose log is lost or cut short is refused, until the loss is accepted", "[store]") {
  const Scene scene(requests, endless);
  // The later crash comes after the log has been copied into the file and begun again.
  const std::string printed = crash(scene, GENERATE(2'000U, 250'000U));
  const fs::path log = scene.database() += "-wal";
  fs::remove(scene.database() += "-shm");
  const bool is_lost = GENERATE(true, false);
  is_lost ? static_cast<void>(fs::remove(log)) : fs::resize_file(log, 40'000);
  // A crash just after that copying loses nothing.
  if (const Outcome left = scene.tropism({"replay", "run.db", "--format", "jsonl"}); left.status == 0) {
    CHECK(left.out.starts_with(printed.substr(0, printed.rfind('\n'))));
    return;
  }
  check_refused(scene, is_lost ? "run.db-wal is missing" : "run.db-wal is cut short",
                {verify, resume, {"replay", "run.db"}, {"conversations", "run.db"}, {"audit", "run.db"}});
  if (is_lost) CHECK(names_in(scene.folder()) == "main.mas run.db");
  // It copies what there is of the log into the file.
  PlainSqlite(scene.database()).rows("SELECT count(*) FROM messages");
  check_refused(scene, "has lost its latest commits", {verify});
  check_accepted(scene, "all after message");
}

TEST_CASE("a log that another program has copied into the file is not missed", "[store]") {
  const Scene scene(requests, endless);
  const std::string printed = crash(scene, 2'000);
  CHECK(scene.tropism(verify).status == 0);
  CHECK(exists(scene.database() += "-wal"));
  PlainSqlite(scene.database()).rows("SELECT count(*) FROM messages");
  REQUIRE(names_in(scene.folder()) == "main.mas run.db");
  CHECK(scene.tropism({"replay", "run.db", "--format", "jsonl"}).out.starts_with(printed));
  CHECK(names_in(scene.folder()) == "main.mas run.db");
  CHECK(scene.tropism(resume).status == 0);
}

TEST_CASE("a deleted, changed or added row is refused, until the loss is accepted", "[store]") {
  const Scene scene(requests, 50);
  scene.tropism(scene.run({"--max-rounds", "31"}));
  const auto [table, change] = GENERATE(Catch::Generators::table<std::string, std::string>({
      {"ended_sides", "DELETE FROM ended_sides"},
      {"ended_sides", "INSERT INTO ended_sides SELECT id + 1, checksum, sides FROM ended_sides"},
      {"ended_sides", "UPDATE ended_sides SET sides = replace(sides, 'done', 'gone')"},
      {"open_sides", "DELETE FROM open_sides"},
      {"open_sides", "UPDATE open_sides SET side = replace(side, 'server', 'sewer')"},
      {"outcomes", "DELETE FROM outcomes"},
      {"mentions", "DELETE FROM mentions WHERE conversation = 'client(1):2'"},
  }));
  CAPTURE(change);
  PlainSqlite(scene.database()).rows(change);
  check_refused(scene, "rows of `" + table + "`", {verify, resume, {"prune", "run.db", "--before", "5"}});
  if (table.ends_with("sides")) check_refused(scene, table, {{"conversations", "run.db"}});
  check_accepted(scene, "rows of `" + table + "`");
  if (table != "ended_sides")
    CHECK_THAT(difference(scene.uninterrupted(36), stored_result(scene.database())), is_empty());
  CHECK(PlainSqlite(scene.database()).number("SELECT count(*) FROM messages WHERE conversation = 'client(1):2'") == 3);
}

TEST_CASE("a loss that the run cannot go on from is not accepted", "[store]") {
  const Scene scene(requests, 50);
  scene.tropism(scene.run({"--max-rounds", "31"}));
  PlainSqlite(scene.database()).rows("DELETE FROM snapshots; DELETE FROM blocks");
  const std::string bytes = read_file(scene.database());
  const Outcome outcome = scene.tropism(Scene::resume({"--accept-loss"}));
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err, !contains("goes on"));
  CHECK((read_file(scene.database()) == bytes));
}

TEST_CASE("a backup is whole, however many commits come while it is made", "[store]") {
  const Scene scene(requests, endless);
  // The second is a backup of a run that was itself restored from one.
  scene.tropism(scene.run({"--max-rounds", "5"}));
  for (int generation = 0; generation < 2; ++generation) {
    {
      Process driver(Scene::resume({"--trace"}), scene.folder());
      REQUIRE(driver.wait_until([&] { return !driver.out().empty(); }));
      PlainSqlite source(scene.database());
      source.rows("BEGIN; SELECT * FROM progress");
      const std::size_t printed = driver.out().size();
      REQUIRE(driver.wait_until([&] { return driver.out().size() > printed + 5'000; }));
      const PlainSqlite copy(scene.folder() / "copy.db");
      sqlite3_backup* backup = sqlite3_backup_init(copy.handle(), "main", source.handle(), "main");
      CHECK(sqlite3_backup_step(backup, -1) == SQLITE_DONE);
      sqlite3_backup_finish(backup);
      source.rows("COMMIT; VACUUM INTO '" + (scene.folder() / "vacuumed.db").string() + "'");
      driver.signal(SIGTERM);
      driver.wait();
    }
    for (const char* name : {"copy.db", "vacuumed.db"}) CHECK(scene.tropism({"replay", name, "--verify"}).status == 0);
    scene.remove_run();
    fs::remove(scene.folder() / "vacuumed.db");
    fs::rename(scene.folder() / "copy.db", scene.database());
  }
}

TEST_CASE("a crashed run that is copied with its log reads in a read-only folder", "[store]") {
  const Scene scene(requests, endless);
  const std::string printed = crash(scene, 2'000);
  fs::remove(scene.database() += "-shm");
  const Outcome outcome = in_read_only_folder(scene.folder(), {"replay", "run.db", "--format", "jsonl"});
  CHECK(outcome.err.empty());
  CHECK(outcome.out.starts_with(printed));
  CHECK(names_in(scene.folder()) == "main.mas run.db run.db-wal");
}

TEST_CASE("a run that ended while it was being read is one file afterwards, and reads anywhere", "[store]") {
  const Scene scene(requests, endless);
  Process driver(scene.run({"--trace"}), scene.folder());
  REQUIRE(driver.wait_until([&] { return !driver.out().empty(); }));
  std::string printed;
  const auto stop = [&] {
    driver.signal(SIGTERM);
    printed = driver.wait().out;
    REQUIRE(exists(scene.database() += "-wal"));
  };
  SECTION("by Tropism") {
    const Archive reader(scene.database());
    stop();
  }
  SECTION("by another program") {
    PlainSqlite reader(scene.database());
    reader.rows("SELECT * FROM progress");
    stop();
  }
  CHECK(names_in(scene.folder()) == "main.mas run.db");
  const Arguments replay{"replay", "run.db", "--format", "jsonl"};
  CHECK(in_read_only_folder(scene.folder(), replay).out == printed);
  CHECK(scene.tropism(replay).out == printed);
  CHECK(names_in(scene.folder()) == "main.mas run.db");
}

}  // namespace tropism::test

// Each change to a run's files fails in turn, from the making of the file to its closing.
#include "store/disk.hpp"
#include "store/plain_sqlite.hpp"
#include "store/runs.hpp"
#include "store/workloads.hpp"
#include "support/catch.hpp"

namespace tropism::test {
namespace {

/// The message of the StoreError, if there is one.
std::string attempt_run(const Scene& scene, Console& console) {
  try {
    scene.create(scene.database(), console)->drive(small_steps);
    return {};
  } catch (const StoreError& error) {
    return error.what();
  }
}

void check_recovery(const Scene& scene, const RunResult& expected, const std::string& printed) {
  if (!exists(scene.database())) {
    REQUIRE(printed.empty());
    REQUIRE(names_in(scene.folder()) == "main.mas");
    return;
  }
  const std::string stored = stored_transcript(scene.database());
  REQUIRE_THAT(difference(printed, stored.substr(0, printed.size())), is_empty());
  Recording console;
  REQUIRE(Run(scene.database(), console).drive({}) == Stop::finished);
  REQUIRE_THAT(difference(expected.transcript, stored + console.printed), is_empty());
  REQUIRE_THAT(difference(expected, stored_result(scene.database())), is_empty());
  REQUIRE(PlainSqlite(scene.database()).rows("PRAGMA integrity_check") == "ok\n");
}

/// A lasting fault fails every later change too, the rollback's and the checkpoint's among them.
void fail_each_change(int fault, bool lasting, const std::string& reason) {
  TestDisk disk;
  const Scene scene(workshop, 3);
  const RunResult expected = scene.uninterrupted();
  int stopped = 0;
  std::array<int, 5> failed{};
  // Until a run ends before its victim comes.
  for (int victim = 0, seen = 0; victim <= seen; ++victim) {
    CAPTURE(victim);
    seen = 0;
    disk.before = [&](const Change& change) {
      const int position = seen++;
      if (position == victim) ++failed.at(static_cast<std::size_t>(change.kind));
      return position == victim || (lasting && position > victim) ? fault : SQLITE_OK;
    };
    Recording console;
    const std::string message = attempt_run(scene, console);
    disk.before = nullptr;

    // A checkpoint that fails loses nothing, so the run goes on.
    if (message.empty()) {
      REQUIRE_THAT(difference(expected.transcript, console.printed), is_empty());
    } else {
      REQUIRE_THAT(message, contains("cannot write " + scene.database().string() + ": " + reason));
      ++stopped;
    }
    check_recovery(scene, expected, console.printed);
    scene.remove_run();
  }
  CHECK(stopped > 100);
  CHECK(std::ranges::count(failed, 0) == 0);
}

}  // namespace

TEST_CASE("a disk that fills at any write stops the run, which then resumes", "[store]") {
  fail_each_change(SQLITE_FULL, true, "the disk is full");
}

TEST_CASE("one I/O error at any write, sync or truncate loses nothing", "[store]") {
  fail_each_change(SQLITE_IOERR, false, "disk I/O error");
}

TEST_CASE("a disk that breaks for good at any write loses nothing", "[store]") {
  fail_each_change(SQLITE_IOERR, true, "disk I/O error");
}

}  // namespace tropism::test

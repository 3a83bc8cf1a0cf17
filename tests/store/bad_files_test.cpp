// Files that are not runs, or no longer whole. Each is refused clearly and left as it was.
#include <sys/stat.h>

#include <fstream>
#include <random>

#include "store/plain_sqlite.hpp"
#include "store/runs.hpp"
#include "store/workloads.hpp"
#include "support/catch.hpp"

namespace tropism::test {
namespace {

constexpr std::size_t page_bytes = 16384;

void replace_run(const Scene& scene, const std::string& bytes) {
  scene.remove_run();
  std::ofstream(scene.database(), std::ios::binary) << bytes;
}

void check_refused(const Scene& scene, int status, const std::string& message,
                   const Arguments& commands = {"resume", "replay", "conversations"}) {
  const std::string bytes = read_file(scene.database());
  for (const std::string& command : commands) {
    CAPTURE(command);
    const Outcome outcome = scene.tropism({command, "run.db"});
    CHECK(outcome.status == status);
    CHECK_THAT(outcome.err, contains("tropism: run.db " + message));
    CHECK_THAT(difference(bytes, read_file(scene.database())), is_empty());
    CHECK(names_in(scene.folder()) == "main.mas run.db");
  }
}

/// Stopped part way, with a snapshot and some blocks after it.
void store_part(const Scene& scene) {
  scene.tropism(scene.run({"--max-rounds", "3000"}));
  scene.tropism(Scene::resume({"--max-rounds", "20"}));
}

}  // namespace

TEST_CASE("a file that is not a run is refused with status 2", "[store]") {
  const Scene scene(requests);
  for (const char* text : {"", "short", requests}) {
    replace_run(scene, text);
    check_refused(scene, 2, "is not a Tropism run\n");
  }
  for (const std::string mode : {"DELETE", "WAL"}) {
    scene.remove_run();
    PlainSqlite(scene.database()).rows("PRAGMA journal_mode = " + mode + "; CREATE TABLE messages(seq)");
    check_refused(scene, 2, "is not a Tropism run, but some other SQLite database");
  }
}

TEST_CASE("a missing file, a folder and a named pipe are refused with status 2", "[store]") {
  const Scene scene(requests);
  REQUIRE(mkfifo((scene.folder() / "pipe").c_str(), 0600) == 0);
  for (const auto& [name, message] : {std::pair{"run.db", "cannot read run.db: No such file or directory"},
                                      {".", ". is not a Tropism run"},
                                      {"pipe", "pipe is not a Tropism run"}}) {
    const Outcome outcome = scene.tropism({"resume", name});
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, contains(message));
  }
  CHECK(names_in(scene.folder()) == "main.mas pipe");
}

TEST_CASE("a run from a newer version is refused with status 2", "[store]") {
  const Scene scene(requests);
  scene.tropism(scene.run({"--max-rounds", "5"}));
  PlainSqlite(scene.database()).rows("PRAGMA user_version = 1000; DROP TABLE progress");
  check_refused(scene, 2, "is in format 1000, from a newer version of Tropism");
}

TEST_CASE("a truncated run is refused with status 3", "[store]") {
  const Scene scene(requests, 500);
  store_part(scene);
  const std::string whole = read_file(scene.database());
  std::vector<std::size_t> sizes{16, 71, 99, 100, page_bytes, whole.size() - page_bytes, whole.size() - 1};
  std::mt19937 random(1);
  while (sizes.size() < 20) sizes.push_back(16 + (random() % (whole.size() - 16)));
  for (const std::size_t size : sizes) {
    CAPTURE(size);
    replace_run(scene, whole.substr(0, size));
    check_refused(scene, 3, "is damaged or cut short");
  }
}

TEST_CASE("a changed or missing row is found by the commands that read it", "[store]") {
  const Scene scene(requests, 500);
  store_part(scene);
  const std::string whole = read_file(scene.database());
  const auto check_change = [&](const std::string& sql, const Arguments& commands) {
    CAPTURE(sql);
    replace_run(scene, whole);
    PlainSqlite(scene.database()).rows(sql);
    check_refused(scene, 3, "is damaged or cut short", commands);
  };
  for (const char* sql : {"UPDATE sources SET text = text || ' '", "UPDATE settings SET setting = 'n=501'",
                          "DELETE FROM words WHERE id = 0", "UPDATE progress SET round = round - 1",
                          "DELETE FROM progress", "DROP TABLE programs"}) {
    check_change(sql, {"resume", "replay", "conversations"});
  }
  check_change("UPDATE block_events SET events = replace(events, 'job', 'mob')", {"resume", "replay"});
  check_change("DELETE FROM blocks WHERE first_event = (SELECT max(first_event) FROM blocks)", {"resume", "replay"});
  check_change("DELETE FROM blocks WHERE first_event = 0", {"replay"});
  check_change("UPDATE snapshots SET state = substr(state, 2)", {"resume"});
  check_change("UPDATE ended_sides SET sides = replace(sides, 'done', 'gone')", {"conversations"});
}

TEST_CASE("random damage never gives a wrong transcript", "[store]") {
  const Scene scene(requests, 500);
  const std::string expected = scene.uninterrupted().transcript;
  store_part(scene);
  const std::string whole = read_file(scene.database());
  const std::string stored = stored_transcript(scene.database());
  const int first = environment_number("TROPISM_FIRST_SEED", 1);
  const int seeds = environment_number("TROPISM_SEEDS", 100);
  int refused = 0;
  for (int seed = first; seed < first + seeds; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(static_cast<unsigned>(seed));
    std::string bytes = whole;
    // SQLite keeps its own records at both ends of a page, and most small tables lie in the first pages.
    const std::size_t page = random() % (seed % 2 == 0 ? 14 : bytes.size() / page_bytes);
    const std::array<std::size_t, 3> within{random() % 32, page_bytes - 1 - (random() % 128), random() % page_bytes};
    const std::size_t begin = std::max<std::size_t>((page * page_bytes) + within.at(random() % 3), 100);
    const std::size_t end = std::min(bytes.size(), begin + (std::size_t{1} << (random() % 10)));
    for (std::size_t at = begin; at < end; ++at) bytes[at] = static_cast<char>(random());
    replace_run(scene, bytes);

    for (const auto& [command, right] : {std::pair{"replay", stored}, {"resume", expected.substr(stored.size())}}) {
      const Outcome outcome = scene.tropism({command, "run.db", "--format", "jsonl"});
      CAPTURE(command, outcome.err);
      const bool is_refused = outcome.status != 0;
      REQUIRE_THAT(difference(is_refused ? right.substr(0, outcome.out.size()) : right, outcome.out), is_empty());
      if (!is_refused) continue;
      ++refused;
      REQUIRE(outcome.status == 3);
      // Blocks that can no longer be found look to `resume` like a run that differs.
      REQUIRE_THAT(outcome.err, contains("run.db is damaged or cut short") || contains("does not give the stored run"));
    }
  }
  CHECK(refused >= seeds / 4);
}

}  // namespace tropism::test

// A disk without room, a folder that may not be written, and how much room a run takes.
#include <sys/resource.h>

#include "store/confined.hpp"
#include "store/disk.hpp"
#include "store/runs.hpp"
#include "store/workloads.hpp"
#include "support/catch.hpp"

namespace tropism::test {
namespace {

namespace fs = std::filesystem;

Outcome with_file_limit(const Scene& scene, const Arguments& arguments, rlim_t bytes) {
  const rlimit limit{bytes, bytes};
  return run_confined(arguments, scene.folder(), [&] { return setrlimit(RLIMIT_FSIZE, &limit) == 0; });
}

}  // namespace

TEST_CASE("a run that runs out of room stops with status 3, and resumes once there is some", "[store]") {
  const Scene scene(requests, 20'000);
  std::string printed = scene.tropism(scene.run({"--max-rounds", "10"})).out;
  for (const rlim_t kilobytes : {0U, 4U, 20U, 150U, 1000U, 5000U}) {
    CAPTURE(kilobytes);
    // With no room at all, ThreadSanitizer itself cannot start.
    const Outcome outcome = with_file_limit(scene, Scene::resume(), (kilobytes * 1000) + 1);
    CHECK(outcome.status == 3);
    CHECK_THAT(outcome.err, contains("tropism: cannot write run.db: disk I/O error (File too large)\n"));
    CHECK_THAT(outcome.err, contains("Once that is put right: tropism resume run.db"));
    printed += outcome.out;
    CHECK_THAT(difference(stored_transcript(scene.database()), printed), is_empty());
  }
  const Outcome rest = scene.tropism(Scene::resume());
  CHECK(rest.status == 0);
  const RunResult expected = scene.uninterrupted();
  CHECK_THAT(difference(expected.transcript, printed + rest.out), is_empty());
  CHECK_THAT(difference(expected, stored_result(scene.database())), is_empty());
}

TEST_CASE("with no room for a new run, nothing is printed and no file is left", "[store]") {
  const Scene scene(requests);
  const Outcome outcome = with_file_limit(scene, scene.run(), 20'000);
  CHECK(outcome.status == 3);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, contains("cannot write run.db: disk I/O error (File too large)"));
  CHECK(names_in(scene.folder()) == "main.mas");
}

TEST_CASE("a read-only folder refuses a new run with status 3", "[store]") {
  const Scene scene(requests);
  for (const auto& [arguments, message] :
       {std::pair{scene.run(), "cannot create a run in "}, {{"run", "main.mas"}, "cannot create the folder runs"}}) {
    const Outcome outcome = in_read_only_folder(scene.folder(), arguments);
    CHECK(outcome.status == 3);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, contains(message));
    CHECK_THAT(outcome.err, contains(": Permission denied"));
  }
}

TEST_CASE("a run in a read-only folder can be read, but not resumed", "[store]") {
  const Scene scene(requests);
  const std::string printed = scene.tropism(scene.run({"--max-rounds", "5"})).out;
  const std::string bytes = read_file(scene.database());
  for (const auto& [mode, reason] :
       {std::pair{0444, "Permission denied"}, {0666, "the file or its folder is read-only"}}) {
    fs::permissions(scene.database(), static_cast<fs::perms>(mode));
    CHECK(in_read_only_folder(scene.folder(), {"replay", "run.db", "--format", "jsonl"}).out == printed);
    const Outcome outcome = in_read_only_folder(scene.folder(), Scene::resume());
    CHECK(outcome.status == 3);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, contains(std::string("cannot write run.db: ") + reason));
    CHECK_THAT(difference(bytes, read_file(scene.database())), is_empty());
  }
}

TEST_CASE("a 1 MB belief and 1000 small messages make a small file", "[store]") {
  const Scene scene("agent hoarder { big(\"" + std::string(1'000'000, 'x') + "\"). }" + requests, 112);
  const TestDisk without_syncs;
  Recording console;
  SECTION("in one go, with snapshots as often as their size allows") {
    scene.create(scene.database(), console)->drive({.max_rounds = {}, .commit_bytes = 1, .snapshot_cycles = 0});
  }
  SECTION("stopped and resumed every 20 rounds") {
    scene.create(scene.database(), console)->drive({.max_rounds = 20});
    while (Run(scene.database(), console).drive({.max_rounds = 20}) != Stop::finished) {
    }
  }
  CHECK(std::ranges::count(console.printed, '\n') > 1000);
  // The source, and one snapshot.
  CHECK(fs::file_size(scene.database()) < 3'000'000);
}

}  // namespace tropism::test

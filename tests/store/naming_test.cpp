// Where a run is stored, and which one a command takes when it is given none.
#include <list>

#include "store/runs.hpp"
#include "store/workloads.hpp"
#include "support/catch.hpp"

namespace tropism::test {

namespace fs = std::filesystem;

TEST_CASE("runs are named after their file, and numbered from the highest there", "[store]") {
  const TemporaryFolder folder;
  folder.write("src/shop.mas", requests);
  const auto run = [&] { return run_tropism({"run", "src/shop.mas"}, folder.path()).err; };
  CHECK_THAT(run(), contains("Stored in runs/shop-1.db\n"));
  CHECK_THAT(run(), contains("Stored in runs/shop-2.db\n"));
  CHECK(names_in(folder.path() / "runs") == "shop-1.db shop-2.db");
  for (const char* name : {"shop-9.db", "shop-50-1.db", "shopping-70.db", "shop-80.txt"})
    folder.write(fs::path("runs") / name, "");
  CHECK_THAT(run(), contains("Stored in runs/shop-10.db\n"));
}

TEST_CASE("runs that start together each get a file of their own", "[store]") {
  const Scene scene(requests);
  std::list<Process> processes;
  for (int count = 0; count < 6; ++count)
    processes.emplace_back(Arguments{"run", "main.mas", "--format", "jsonl"}, scene.folder());
  for (Process& process : processes) CHECK(process.wait().status == 0);
  REQUIRE(names_in(scene.folder() / "runs") == "main-1.db main-2.db main-3.db main-4.db main-5.db main-6.db");
  for (const auto& entry : fs::directory_iterator(scene.folder() / "runs"))
    CHECK(stored_transcript(entry.path()) == processes.front().out());
}

TEST_CASE("a command that is given no database takes the newest run", "[store]") {
  const TemporaryFolder folder;
  const auto tropism = [&](const Arguments& arguments) { return run_tropism(arguments, folder.path()); };
  const Outcome none = tropism({"replay"});
  CHECK(none.status == 2);
  CHECK_THAT(none.err, contains("there is no run in runs/"));

  folder.write("zebra.mas", requests);
  folder.write("ant.mas", auctions);
  tropism({"run", "zebra.mas"});
  fs::last_write_time(folder.path() / "runs/zebra-1.db", fs::file_time_type::clock::now() - std::chrono::minutes(1));
  const Outcome newest = tropism({"run", "ant.mas", "--max-rounds", "5"});
  CHECK(tropism({"replay"}).out == newest.out);
  CHECK_THAT(tropism({"conversations"}).out, contains("owner:1"));
  CHECK_THAT(tropism({"resume"}).err, contains("Stored in runs/ant-1.db"));
}

TEST_CASE("the option --db never overwrites", "[store]") {
  const Scene scene(requests);
  scene.tropism(scene.run());
  fs::create_symlink("nowhere", scene.folder() / "dangling");
  const std::string bytes = read_file(scene.database());
  for (const std::string name : {"run.db", "main.mas", "dangling"}) {
    const Outcome outcome = scene.tropism({"run", "main.mas", "--db", name});
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, contains(name + " exists, and a run never overwrites"));
  }
  for (const std::string name : {".", "new/"})
    CHECK_THAT(scene.tropism({"run", "main.mas", "--db", name}).err, contains(name + " is a folder"));
  CHECK_THAT(difference(bytes, read_file(scene.database())), is_empty());
  CHECK(read_file(scene.folder() / "main.mas") == requests);
  CHECK(names_in(scene.folder()) == "dangling main.mas run.db");
}

TEST_CASE("the option --db takes any name as a file's, and makes its folders", "[store]") {
  const Scene scene(requests);
  for (const char* name : {":memory:", "file:a?mode=memory", "new/folder/it's café"}) {
    const Outcome outcome = scene.tropism({"run", "main.mas", "--format", "jsonl", "--db", name});
    CHECK(outcome.status == 0);
    CHECK(stored_transcript(scene.folder() / name) == outcome.out);
  }
}

TEST_CASE("the option --no-db stores nothing", "[store]") {
  const Scene scene(requests);
  CHECK_THAT(scene.tropism({"run", "main.mas", "--no-db", "--max-rounds", "2"}).err,
             contains("Nothing was stored, so the run cannot be resumed."));
  CHECK(names_in(scene.folder()) == "main.mas");
}

TEST_CASE("the log of a deleted run does not leak into a new one of the same name", "[store]") {
  const Scene old(auctions, endless);
  {
    Process killed(old.run(), old.folder());
    REQUIRE(killed.wait_until([&] { return !killed.out().empty(); }));
  }
  const Scene scene(requests);
  fs::copy_file(old.database() += "-wal", scene.database() += "-wal");
  CHECK(scene.tropism(scene.run()).status == 0);
  CHECK_THAT(difference(scene.uninterrupted(), stored_result(scene.database())), is_empty());
}

}  // namespace tropism::test

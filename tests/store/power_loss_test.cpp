// The changes of one run are recorded. The power then fails before each of them in turn, and of those that had not
// been synced the disk keeps none, all, or some sectors.
#include <map>
#include <random>

#include "store/disk.hpp"
#include "store/plain_sqlite.hpp"
#include "store/runs.hpp"
#include "store/workloads.hpp"
#include "support/catch.hpp"

namespace tropism::test {
namespace {

using Kind = Change::Kind;
using Keep = std::function<bool()>;

/// What a folder is sure to hold, and the changes that may not have reached it.
class Platter {
 public:
  Platter(const std::string& path, const std::string& bytes) {
    names_[path] = synced_names_[path] = std::make_shared<File>(File{bytes, {}});
  }

  void apply(const Change& change) {
    if (change.kind == Kind::sync_folder) {
      synced_names_ = names_;
      return;
    }
    std::shared_ptr<File>& file = names_[change.path];
    if (!file) file = std::make_shared<File>();
    if (change.kind == Kind::remove) {
      file.reset();
    } else if (change.kind == Kind::sync) {
      *file = {file->surviving([] { return true; }), {}};
    } else {
      file->unsynced.push_back(change);
    }
  }

  void write_survivors(const TemporaryFolder& folder, const Keep& keep) {
    for (const auto& [path, newest] : names_) {
      if (const auto& file = keep() ? newest : synced_names_[path])
        folder.write(std::filesystem::path(path).filename(), file->surviving(keep));
    }
  }

 private:
  struct File {
    std::string synced;
    std::vector<Change> unsynced;

    [[nodiscard]] std::string surviving(const Keep& keep) const {
      constexpr std::size_t sector = 512;
      std::string bytes = synced;
      for (const Change& change : unsynced) {
        if (change.kind == Kind::truncate && keep()) bytes.resize(change.offset);
        const std::size_t end = change.offset + change.bytes.size();
        for (std::size_t from = change.offset, size = 0; from < end; from += size) {
          size = std::min(end - from, sector - (from % sector));
          if (!keep()) continue;
          bytes.resize(std::max(bytes.size(), from + size));
          bytes.replace(from, size, change.bytes, from - change.offset, size);
        }
      }
      return bytes;
    }
  };

  std::map<std::string, std::shared_ptr<File>> names_;
  std::map<std::string, std::shared_ptr<File>> synced_names_;
};

/// Empty if all that was printed is there, and the run resumes to the right end.
std::string harm_to(const std::filesystem::path& database, const RunResult& expected, std::size_t printed) {
  try {
    const std::string stored = stored_transcript(database);
    if (stored.size() < printed) return "something that was printed is lost";
    Recording console;
    Run(database, console).drive({});
    if (PlainSqlite(database).rows("PRAGMA integrity_check") != "ok\n") return "SQLite finds damage";
    return difference(expected.transcript, stored + console.printed) + difference(expected, stored_result(database));
  } catch (const StoreError& error) {
    return error.what();
  }
}

/// The first harm that a loss of power does, if any.
std::string cut_power_everywhere(const Keep& keep, bool syncs_work = true) {
  TestDisk disk;
  const Scene scene(workshop, 3);
  const RunResult expected = scene.uninterrupted();
  Recording console;
  // A new file is synced as a whole, outside SQLite, before it gets its name.
  auto run = scene.create(scene.database(), console);
  Platter platter(canonical(scene.database()), read_file(scene.database()));

  std::vector<std::pair<Change, std::size_t>> history;
  disk.before = [&](const Change& change) {
    history.emplace_back(change, console.printed.size());
    return SQLITE_OK;
  };
  // In two parts, so that a file at rest is taken up again too.
  RunOptions first_part = small_steps;
  first_part.max_rounds = 20;
  REQUIRE(run->drive(first_part) == Stop::out_of_rounds);
  Run(scene.database(), console).drive(small_steps);
  disk.before = nullptr;
  history.emplace_back(Change{Kind::sync_folder, {}}, console.printed.size());
  REQUIRE(history.size() > 200);
  REQUIRE(PlainSqlite(scene.database()).number("SELECT count(*) FROM snapshots") > 0);

  for (std::size_t cut = 0; cut < history.size(); ++cut) {
    const auto& [change, printed] = history[cut];
    const TemporaryFolder after;
    platter.write_survivors(after, keep);
    if (const std::string harm = harm_to(after.path() / "run.db", expected, printed); !harm.empty())
      return "before change " + std::to_string(cut) + ": " + harm;
    if (syncs_work || change.kind != Kind::sync) platter.apply(change);
  }
  return {};
}

}  // namespace

TEST_CASE("a loss of power that drops every unsynced write loses nothing that was printed", "[store]") {
  CHECK_THAT(cut_power_everywhere([] { return false; }), is_empty());
}

TEST_CASE("a loss of power that tears unsynced writes loses nothing that was printed", "[store]") {
  std::mt19937 random(static_cast<unsigned>(environment_number("TROPISM_FIRST_SEED", 1)));
  const unsigned one_lost_in = GENERATE(2U, 40U);
  CHECK_THAT(cut_power_everywhere([&] { return random() % one_lost_in != 0; }), is_empty());
}

TEST_CASE("a crash between any two writes loses nothing that was printed", "[store]") {
  CHECK_THAT(cut_power_everywhere([] { return true; }), is_empty());
}

// To the disk, this is what `PRAGMA synchronous = OFF` looks like.
TEST_CASE("the power loss test catches a store that does not sync", "[store]") {
  CHECK_THAT(cut_power_everywhere([] { return false; }, false), contains("something that was printed is lost"));
}

}  // namespace tropism::test

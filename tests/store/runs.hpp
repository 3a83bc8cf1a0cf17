// Drives runs in this process, and reads back what they stored.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "host/run.hpp"
#include "support/catch.hpp"
#include "support/folder.hpp"
#include "support/process.hpp"

namespace tropism::test {

/// A number from the environment, with which a longer search can be asked for.
int environment_number(const char* name, int otherwise);

/// Empty if they are the same, else the first line in which they differ. Whole transcripts are too long to show.
std::string difference(std::string_view expected, std::string_view actual);

/// For `CHECK_THAT(difference(…), is_empty())`, which shows the text when it fails.
inline auto is_empty() { return Catch::Matchers::Equals(std::string()); }

/// Every agent's beliefs, desires, intentions, threads and mail. It shares no code with snapshots.
std::string minds_of(const World& world);

/// Keeps all that is released, as JSON Lines.
class Recording final : public Console {
 public:
  void show(const tropism::Event& event) override;
  bool release(const Output& output) override;

  std::string printed;
};

/// A commit for each round that shows something, with a snapshot, and a checkpoint after every few.
inline const RunOptions small_steps{
    .max_rounds = {}, .commit_bytes = 1, .most_waiting_commits = 1, .log_bytes = 128U << 10U, .always_snapshot = true};

/// What an interruption must not change.
struct RunResult {
  std::string transcript;
  std::string conversations;
  std::string minds;
};

std::string difference(const RunResult& expected, const RunResult& actual);
std::string stored_transcript(const std::filesystem::path& database);
RunResult stored_result(const std::filesystem::path& database);

/// A program in `main.mas`, in a folder of its own, and its run in `run.db`.
class Scene {
 public:
  explicit Scene(std::string_view source, std::optional<int> n = {});

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }
  [[nodiscard]] std::filesystem::path database() const { return folder() / "run.db"; }
  void remove_run() const;

  /// Command lines that print JSON Lines.
  [[nodiscard]] Arguments run(const Arguments& more = {}) const;
  [[nodiscard]] static Arguments resume(const Arguments& more = {});
  // NOLINTNEXTLINE(*-nodiscard): often run only for what it stores
  Outcome tropism(const Arguments& arguments) const { return run_tropism(arguments, folder()); }

  /// A new run in this process.
  std::unique_ptr<Run> create(const std::filesystem::path& database, Console& console) const;
  /// Of a run made elsewhere in one go: the transcript as printed, and the minds as they were in memory.
  [[nodiscard]] RunResult uninterrupted(std::optional<std::uint64_t> max_rounds = {}) const;

 private:
  TemporaryFolder folder_;
  std::vector<std::string> settings_;
};

/// The names in a folder, sorted, with a space between them.
std::string names_in(const std::filesystem::path& folder);

}  // namespace tropism::test

// A run in a folder of its own, to be questioned through the binary.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "host/run.hpp"
#include "support/programs.hpp"

namespace tropism::test {

class StoredRun {
 public:
  /// Saves the source as `main.mas`, and runs it.
  explicit StoredRun(std::string_view source, const Arguments& options = {});
  StoredRun(const TestProgram& program, const Arguments& options);
  /// Runs it in this process, where its options can be set.
  StoredRun(std::string_view source, const RunOptions& options);
  /// A copy of a database at rest.
  static StoredRun copy_of(const std::filesystem::path& database) { return {Copy{}, database}; }

  /// `tropism COMMAND run.db ARGUMENTS`.
  [[nodiscard]] Outcome ask(const std::string& command, const Arguments& arguments = {}) const;
  /// The same in JSON Lines, which must succeed.
  [[nodiscard]] std::vector<Event> json(const std::string& command, Arguments arguments = {}) const;
  /// One agent's mind, at the end or at a message.
  [[nodiscard]] Event mind(const std::string& agent, const std::string& at = "") const;

  [[nodiscard]] const TemporaryFolder& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path path() const { return folder_.path() / "run.db"; }

  /// Stores a snapshot after every so many rounds, far more often than a run would.
  void plant_snapshots(std::uint64_t rounds_apart) const;
  void execute(const char* sql) const;

 private:
  struct Copy {};
  StoredRun(Copy, const std::filesystem::path& database);

  TemporaryFolder folder_;
};

using Texts = std::vector<std::string>;

/// One field of each object.
Texts column(const std::vector<Event>& objects, std::string_view name);

/// A client asks a server for `jobs` jobs, one after another. Each takes a minute and three messages.
std::string jobs_source(int jobs);

/// The cases, the examples, and the language tests in which conversations take unusual turns.
struct Specimen {
  std::string name;
  std::function<StoredRun(std::uint64_t max_rounds)> run;
};
std::vector<Specimen> specimens();

}  // namespace tropism::test

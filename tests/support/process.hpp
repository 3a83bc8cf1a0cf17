// Runs the real binary, as a user would.
#pragma once

#include <sys/types.h>

#include <boost/json/object.hpp>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/folder.hpp"

namespace tropism::test {

using Arguments = std::vector<std::string>;
using Event = boost::json::object;

/// One list after the other.
Arguments joined(Arguments first, const Arguments& second);

/// One object for each line of JSON Lines. Throws on a line that is not an object.
std::vector<Event> parse_events(std::string_view lines);

/// A string field as it is, any other as JSON, a missing one as "".
std::string field(const Event& event, std::string_view name);

struct Outcome {
  int status = 0;  ///< as a shell reports it: 128 + N after signal N
  std::string out;
  std::string err;

  /// `out` read as JSON Lines: all events, or those of one kind.
  [[nodiscard]] std::vector<Event> events(std::string_view kind = {}) const;
};

/// `tropism` running in the background. It is killed if it is still there at the end of its scope.
/// Output goes to files, so the process never waits for a reader.
class Process {
 public:
  Process(const Arguments& arguments, const std::filesystem::path& folder);
  /// Any program, with more variables, each as `NAME=VALUE`. A bare name is looked for on the PATH.
  Process(const std::filesystem::path& program, const Arguments& arguments, const std::filesystem::path& folder,
          Arguments variables = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  Process(Process&&) = delete;
  Process& operator=(Process&&) = delete;

  /// What it has written so far; the last line may be cut short.
  [[nodiscard]] std::string out() const;
  [[nodiscard]] std::string err() const;

  [[nodiscard]] pid_t id() const { return id_; }
  bool running();
  void signal(int number);

  /// Waits for `condition` to hold; false if the process ends without that. Throws if it hangs.
  bool wait_until(const std::function<bool()>& condition);

  /// Waits for the process to end. Throws if it hangs.
  Outcome wait();

 private:
  TemporaryFolder captured_;
  pid_t id_ = 0;  // 0 once it has been reaped
  int status_ = 0;
};

/// Runs `tropism ARGUMENTS` in `folder`, to its end.
Outcome run_tropism(const Arguments& arguments, const std::filesystem::path& folder);

/// Runs a program given as text, in a folder of its own: `tropism run main.mas --no-db --format jsonl OPTIONS`.
Outcome run_source(std::string_view source, const Arguments& options = {});

}  // namespace tropism::test

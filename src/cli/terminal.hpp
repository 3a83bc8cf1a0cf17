// Standard output and standard error.
#pragma once

#include <chrono>
#include <mutex>

#include "base/descriptor.hpp"
#include "cli/commands.hpp"
#include "host/console.hpp"
#include "host/watchdog.hpp"

namespace tropism::cli {

/// Whether the stream is a terminal whose user has not asked for plain text.
bool takes_colour(int descriptor);

/// False if the reader has gone, as after `| head`. Throws StoreError on any other failure.
bool write_results(std::string_view text);

/// Thrown to end a command whose reader has gone.
struct ReaderGone {};

/// Gathers results into large writes.
class Results {
 public:
  std::string& text() { return text_; }
  void flush();
  void flush_if_full() {
    if (text_.size() >= std::size_t{64} << 10U) flush();
  }

 private:
  std::string text_;
};

/// A line at the foot of a terminal that says how far a long command has come.
class ProgressLine {
 public:
  explicit ProgressLine(bool is_wanted = true);

  [[nodiscard]] bool is_on() const { return is_on_; }
  /// At most a few times a second.
  void show(const std::function<std::string()>& text);
  void clear();

 private:
  bool is_on_;
  bool is_shown_ = false;
  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
};

class Terminal final : public Console {
 public:
  /// A party that is attached may write to the terminal, which leaves no room for a line of progress.
  Terminal(Format format, bool quiet, bool has_attachments);

  void show(const Event& event) override;
  bool release(const Output& output) override;
  void report(std::string_view line) override;
  void progress(const World& world) override;
  void clear_progress() { progress_.clear(); }
  /// What the options allow a run, whose growth is announced here.
  Allowance allowance(Number max_memory, Number max_disk);

  Style style;

 private:
  bool quiet_;
  ProgressLine progress_;
  std::uint64_t faults_ = 0;
  /// The writer's thread releases text while this one shows progress.
  std::mutex mutex_;
};

}  // namespace tropism::cli

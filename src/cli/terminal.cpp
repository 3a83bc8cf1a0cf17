#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/text.hpp"
#include "cli/environment.hpp"
#include "tools/report/summary.hpp"

namespace tropism::cli {
namespace {

constexpr std::uint64_t most_quiet_faults = 20;

bool is_capable_terminal(int descriptor) { return isatty(descriptor) != 0 && variable("TERM") != "dumb"; }

}  // namespace

bool takes_colour(int descriptor) { return is_capable_terminal(descriptor) && variable("NO_COLOR").empty(); }

bool write_results(std::string_view text) {
  const int error = write_all(STDOUT_FILENO, text);
  if (error != 0 && error != EPIPE)
    throw StoreError("cannot write the output: " + std::generic_category().message(error));
  return error == 0;
}

void Results::flush() {
  if (!write_results(text_)) throw ReaderGone{};
  text_.clear();
}

ProgressLine::ProgressLine(bool is_wanted) : is_on_(is_wanted && is_capable_terminal(STDERR_FILENO)) {}

void ProgressLine::show(const std::function<std::string()>& text) {
  const auto now = std::chrono::steady_clock::now();
  if (!is_on_ || now < next_) return;
  next_ = now + std::chrono::milliseconds(200);
  is_shown_ = true;
  write_diagnostics(fmt::format("\r{}\x1b[K", text()));
}

void ProgressLine::clear() {
  if (std::exchange(is_shown_, false)) write_diagnostics("\r\x1b[K");
}

Terminal::Terminal(Format format, bool quiet, bool has_attachments)
    : style{format, {}, takes_colour(STDOUT_FILENO)}, quiet_(quiet), progress_(!has_attachments) {
  wants_messages = !quiet_;
}

void Terminal::show(const Event& event) {
  if (!quiet_) return append_event(pending.results, event, style);
  // Even with no transcript, a run that exits with 1 says why.
  if (is_fault(event.kind) && ++faults_ <= most_quiet_faults)
    append_text_line(pending.diagnostics, event, {Format::text, style.layout, takes_colour(STDERR_FILENO)});
}

bool Terminal::release(const Output& output) {
  if (output.results.empty() && output.diagnostics.empty()) return true;
  const std::scoped_lock lock(mutex_);
  if (!output.diagnostics.empty() || isatty(STDOUT_FILENO) != 0) clear_progress();
  write_diagnostics(output.diagnostics);
  return write_results(output.results);
}

void Terminal::report(std::string_view line) {
  write_diagnostics(fmt::format("{}tropism: {}\n", progress_.is_on() ? "\r\x1b[K" : "", safe(line)));
}

Allowance Terminal::allowance(Number max_memory, Number max_disk) {
  return {max_memory, max_disk, {STDOUT_FILENO, STDERR_FILENO}, [this](std::string_view line) { report(line); }};
}

void Terminal::progress(const World& world) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  progress_.show(
      [&] { return counted(world.round, "round") + ", " + counted(world.recorder.tally.messages(), "message"); });
}

}  // namespace tropism::cli

#include "outside/wire/log_text.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/unicode.hpp"
#include "language/compile/program.hpp"
#include "outside/wire/scanning.hpp"

namespace tropism::wire {
namespace {

constexpr std::size_t usual_read = std::size_t{256} << 10U;

[[noreturn]] void cannot_read(const std::string& name) {
  throw InputError(fmt::format("cannot read {}: {}", name, std::generic_category().message(errno)));
}

}  // namespace

LogText::LogText(const std::string& path)
    : name(path == "-" ? "stdin" : path),
      descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) cannot_read(name);
}

LogText::~LogText() { close(descriptor_); }

bool LogText::read_more() {
  if (is_all_) return false;
  const std::size_t kept = end_ - begin_;
  if (kept > max_entry_size) fail(0, fmt::format("this is longer than {} MB, or never ends", max_entry_size >> 20U));
  buffer_.erase(0, std::exchange(begin_, 0));
  end_ = kept;
  buffer_.resize(std::min(kept + std::max(kept, usual_read), max_entry_size + 1));
  // A long entry is parsed again each time, so the window must double even if a pipe gives little.
  const std::size_t enough = kept < usual_read ? kept + 1 : buffer_.size();
  while (end_ < enough && !is_all_) {
    const ssize_t count = read(descriptor_, buffer_.data() + end_, buffer_.size() - end_);
    if (count < 0 && errno != EINTR) cannot_read(name);
    is_all_ = count == 0;
    end_ += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  }
  return end_ > kept;
}

std::size_t LogText::find(std::string_view text) {
  std::size_t offset = ahead().find(text);
  while (offset == std::string_view::npos && read_more()) offset = ahead().find(text);
  return offset;
}

std::size_t LogText::length_of_line() {
  std::size_t length = ahead().find_first_of("\r\n");
  while (length == std::string_view::npos && read_more()) length = ahead().find_first_of("\r\n");
  return std::min(length, ahead().size());
}

void LogText::take(std::size_t length) {
  const std::string_view text = ahead().substr(0, length);
  if (text.empty()) return;
  begin_ += text.size();
  // A line ends at a CR, and at an LF that does not follow one.
  std::size_t last_line = 0;
  for (std::size_t at = text.find('\r'); at != none; at = text.find('\r', at + 1)) {
    ++line;
    last_line = at + 1;
  }
  for (std::size_t at = text.find('\n'); at != none; at = text.find('\n', at + 1)) {
    if ((at == 0 ? last_taken_ : text[at - 1]) != '\r') ++line;
    last_line = std::max(last_line, at + 1);
  }
  last_taken_ = text.back();
  if (last_line > 0) column = 1;
  for (const char byte : text.substr(last_line)) column += syntax::is_continuation(byte) ? 0 : 1;
}

void LogText::skip_line() {
  while (!ahead().empty() || read_more()) {
    const std::size_t end = ahead().find_first_of("\r\n");
    take(end);
    if (end != std::string_view::npos) return;
  }
}

void LogText::fail(std::size_t offset, std::string_view why) {
  take(std::min(offset, ahead().size()));
  throw InputError(fmt::format("{}:{}:{}: {}", name, line, column, why));
}

}  // namespace tropism::wire

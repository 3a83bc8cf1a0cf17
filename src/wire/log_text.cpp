#include "wire/log_text.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "compile/program.hpp"
#include "syntax/unicode.hpp"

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
  buffer_.resize(kept + std::max(kept, usual_read));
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

void LogText::take(std::size_t length) {
  for (const char byte : ahead().substr(0, length)) {
    if (byte == '\n') {
      take_line(0);
    } else if (!syntax::is_continuation(byte)) {
      ++column;
    }
  }
  begin_ += length;
}

void LogText::take_line(std::size_t length) {
  begin_ += length;
  ++line;
  column = 1;
}

void LogText::fail(std::size_t offset, std::string_view why) {
  take(std::min(offset, ahead().size()));
  throw InputError(fmt::format("{}:{}:{}: {}", name, line, column, why));
}

}  // namespace tropism::wire

#include "outside/process/child_input.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cassert>

namespace tropism {

void ChildInput::add(const LetterRow& letter, std::uint64_t cursor) {
  assert(!is_deaf());
  drop_written();
  marks_.push_back({offset_ + text_.size(), cursor, errands_});
  (text_ += letter.line) += '\n';
  if (is_errand(letter)) ++errands_;
}

void ChildInput::add_receipts(std::string_view lines) {
  drop_written();
  text_ += lines;
}

void ChildInput::drop_written() {
  if (text_.empty() || !is_written()) return;
  offset_ += std::exchange(written_, 0);
  text_.clear();
  if (constexpr std::size_t few = 1024; marks_.size() > few)
    marks_.erase(marks_.begin(), std::ranges::lower_bound(marks_, offset_ - unread(), {}, &Mark::offset));
}

bool ChildInput::write() {
  const ssize_t count = ::write(pipe_.get(), text_.data() + written_, text_.size() - written_);
  if (count < 0 && errno == EPIPE) {
    pipe_.close();
    written_ = text_.size();
  }
  written_ += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  return count > 0;
}

std::size_t ChildInput::unread() const {
  int bytes = 0;
  ioctl(pipe_.get(), FIONREAD, &bytes);  // NOLINT(*-vararg)
  return static_cast<std::size_t>(bytes);
}

std::optional<std::uint64_t> ChildInput::retract() {
  has_retracted_ = true;
  // We hold no reading end before now, or we would not notice that the child has closed its own.
  const std::string path = fmt::format("/proc/self/fd/{}", pipe_.get());
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);  // NOLINT(*-vararg)
  // One read takes all, so the child's reads come wholly before it.
  std::string rest(unread(), '\0');
  rest.resize(static_cast<std::size_t>(std::max<ssize_t>(read(reader, rest.data(), rest.size()), 0)));
  ::close(reader);

  offset_ = offset_ + written_ - rest.size();
  text_ = rest + text_.substr(std::exchange(written_, 0));
  const auto next = std::ranges::lower_bound(marks_, offset_, {}, &Mark::offset);
  if (next == marks_.end()) return std::nullopt;
  text_.resize(next->offset - offset_);
  errands_ = next->errands;
  return next->cursor;
}

}  // namespace tropism

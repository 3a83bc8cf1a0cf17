#include "outside/process/child_input.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>

#include <algorithm>

namespace tropism {

ChildInput::ChildInput(Exchange& exchange, std::uint32_t party, const Resending& resending, Descriptor pipe)
    : exchange_(exchange), party_(party), resending_(resending), pipe_(std::move(pipe)), cursor_(resending.start()) {
  for (const LetterRow& letter : exchange.parties()[party].unanswered) {
    if (letter.number <= resending.start()) add(letter);
  }
  exchange.note_delivered(party, cursor_);
}

void ChildInput::add(const LetterRow& letter) {
  const std::uint64_t before = std::exchange(cursor_, std::max(cursor_, letter.number));
  if (!resending_.includes(letter)) return;
  marks_.push_back({offset_ + text_.size(), before, errands_});
  (text_ += letter.line) += '\n';
  if (is_errand(letter)) ++errands_;
}

bool ChildInput::refill(std::string& receipts) {
  if (written_ < text_.size()) return true;
  offset_ += text_.size();
  text_.clear();
  written_ = 0;
  const bool is_deaf = pipe_.get() < 0 || has_retracted_;
  exchange_.note_delivered(party_, is_deaf ? Exchange::not_pushed : cursor_);
  if (is_deaf) {
    receipts.clear();
    return false;
  }
  if (constexpr std::size_t few = 1024; marks_.size() > few) {
    const std::uint64_t read = offset_ - unread();
    marks_.erase(marks_.begin(), std::ranges::lower_bound(marks_, read, {}, &Mark::offset));
  }
  while (text_.empty() && cursor_ < exchange_.latest(party_)) {
    const std::vector<LetterRow> letters = exchange_.letters_after(party_, cursor_, 1024);
    if (letters.empty()) break;
    for (const LetterRow& letter : letters) add(letter);
  }
  text_ += std::exchange(receipts, {});
  return !text_.empty();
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

void ChildInput::retract() {
  has_retracted_ = true;
  // We hold no reading end before now, or we would not notice that the child has closed its own.
  const std::string path = fmt::format("/proc/self/fd/{}", pipe_.get());
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);  // NOLINT(*-vararg)
  // One read takes all, so the child's reads come wholly before it.
  std::string rest(unread(), '\0');
  rest.resize(static_cast<std::size_t>(std::max<ssize_t>(read(reader, rest.data(), rest.size()), 0)));
  ::close(reader);

  offset_ = offset_ + written_ - rest.size();
  rest += std::string_view(text_).substr(std::exchange(written_, 0));
  const auto next = std::ranges::lower_bound(marks_, offset_, {}, &Mark::offset);
  if (next != marks_.end()) {
    rest.resize(next->offset - offset_);
    cursor_ = next->cursor;
    errands_ = next->errands;
  }
  text_ = std::move(rest);
}

}  // namespace tropism

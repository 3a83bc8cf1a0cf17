#include "tools/audit/copies.hpp"

#include <cmath>

#include "outside/wire/string_encoding.hpp"

namespace tropism::audit {
namespace {

bool are_close(std::optional<std::int64_t> one, std::optional<std::int64_t> another) {
  constexpr double most_milliseconds = 1000;
  return !one || !another || std::abs(static_cast<double>(*one) - static_cast<double>(*another)) <= most_milliseconds;
}

}  // namespace

bool Copies::is_copy(const wire::LogEntry& entry, std::string_view sender, std::string_view receiver) {
  const bool goes_on = entry.seq == seq_ && sender.data() == sender_;
  const char* previous = std::exchange(receiver_, receiver.data());
  seq_ = entry.seq;
  sender_ = sender.data();
  if (lasts_.empty() && !goes_on) return false;
  note_answer(sender, receiver);
  const auto found = lasts_.find(sender.data());
  if (found == lasts_.end()) {
    if (!goes_on) return false;
    lasts_[sender.data()] = {
        wire::digest_of(entry.message), entry.seq, entry.time, 0, {{previous, {}}, {receiver_, {}}}};
    return false;
  }
  Last& last = found->second;
  if (last.digest == wire::digest_of(entry.message)) {
    if (goes_on && last.seq == entry.seq) {
      last.receivers.try_emplace(receiver_);
      return false;
    }
    const auto addressee = last.receivers.find(receiver_);
    const std::size_t receivers = last.receivers.size();
    if (addressee != last.receivers.end() && last.answers < receivers && are_close(last.time, entry.time) &&
        ++addressee->second.copies < receivers)
      return true;
  }
  lasts_.erase(found);
  return false;
}

void Copies::note_answer(std::string_view sender, std::string_view receiver) {
  const auto last = lasts_.find(receiver.data());
  if (last == lasts_.end()) return;
  const auto found = last->second.receivers.find(sender.data());
  if (found != last->second.receivers.end() && !std::exchange(found->second.has_answered, true)) ++last->second.answers;
}

}  // namespace tropism::audit

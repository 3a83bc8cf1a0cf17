// Which of its old letters a child is sent again after a resume.
//
// A reply shows that it had read the letters before, but a child that reads ahead may not have acted on them. That
// matters only for the messages that no open thread reminds it of.
#pragma once

#include "outside/link/exchange.hpp"

namespace tropism {

/// A message that leaves the party no reply to give. It may yet act on it, but no thread shows whether it has.
bool is_errand(const LetterRow& letter);

class Resending {
 public:
  /// Throws StoreError.
  Resending(Exchange& exchange, std::uint32_t party);

  /// They are those of the party's `unanswered` up to this number, and then the later letters that `includes` picks.
  [[nodiscard]] std::uint64_t start() const { return start_; }
  [[nodiscard]] bool includes(const LetterRow& letter) const;
  /// The letters after `start`, up to this one, included or not. Throws StoreError.
  void for_each(std::uint64_t last, const std::function<void(const LetterRow&)>& visit) const;
  /// Whether the party opened the letter's conversation.
  [[nodiscard]] bool is_its_own(const LetterRow& letter) const;

 private:
  [[nodiscard]] bool stands_alone(const LetterRow& letter) const;

  Exchange& exchange_;
  std::uint32_t number_;
  const Party& party_;
  std::uint64_t start_;
};

}  // namespace tropism

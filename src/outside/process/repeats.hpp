// A child that is sent a message again may answer it again. With an id, the run knows the second answer for what it is.
// Without, it is known only where it cannot well be new: taking a message twice is better than losing one.
#pragma once

#include <map>

#include "language/term/terms.hpp"
#include "outside/process/resending.hpp"

namespace tropism {

class Repeats {
 public:
  /// Before the party has said anything.
  Repeats(Exchange& exchange, std::uint32_t party, const Resending& resending)
      : exchange_(exchange), party_(party), resending_(resending), last_old_(exchange.latest(party)) {}

  /// The receipt, if the message is the very answer that the party gave before the resume. Throws StoreError.
  std::optional<Receipt> find(const input::Say& input);

 private:
  void read_old_letters();
  std::optional<Receipt> find_in_conversation(const input::Say& input);
  /// Null if it cannot be read. It lasts until the next sweep.
  Term term_of(std::string_view text);
  std::uint64_t digest_of(const input::Say& input);

  Exchange& exchange_;
  std::uint32_t party_;
  const Resending& resending_;
  std::uint64_t last_old_;
  /// Null until the old letters are read.
  std::unique_ptr<Terms> terms_;
  /// The answers that opened a conversation and quote what they answer. Each counts once.
  std::multimap<std::uint64_t, Receipt> openings_;
  /// Where it had replied to a message that it is sent again.
  std::set<std::string> replied_in_;
};

}  // namespace tropism

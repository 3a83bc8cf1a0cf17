// The moves of a dialogue, and what they commit agents to. docs/commitments.md has the rules.
#pragma once

#include "language/protocol/language.hpp"

namespace tropism {

struct DialogueMove {
  /// The message's number.
  std::uint64_t turn = 0;
  Term sender;
  Term receiver;
  Term performative;
  Term content;
  /// The sender's, which gives the act's category and its penalty.
  const Language* language = nullptr;
  /// Any number that the moves of one thread share.
  std::uint64_t thread = 0;
  const Protocol* protocol = nullptr;
  /// On other platforms, a number that a move shares with the one it answers, even in another thread. Otherwise 0.
  std::uint64_t dialogue = 0;
  Role role = Role::initiator;
  bool opens = false;
  /// If not, a directive obliges nobody.
  bool wants_reply = true;

  /// The same for moves that have the same parties, act and content.
  [[nodiscard]] std::uint64_t key() const {
    return mix(mix(mix(mix(1, key_of(sender)), key_of(receiver)), key_of(performative)), key_of(content));
  }
};

struct Commitment {
  /// Claims and promises make up A, obligations O, and repetitions R.
  enum class Kind : std::uint8_t { claim, promise, obligation, repetition };
  /// They count up from 1, over all stores.
  using Id = std::uint64_t;

  Id id = 0;
  DialogueMove move;
  /// What it costs while it is charged.
  double weight = 0;
  /// How often it has been repeated, if it is a repetition.
  std::uint64_t times = 1;
  Kind kind = Kind::claim;
  Reading reading = Reading::plain;
  /// A debt is while it is due; a claim, while it lies in a minimal inconsistent subset.
  bool is_charged = false;
  /// A claim about how things stand, which later news may replace.
  bool is_news = false;
  /// A debt that a claim can settle by its content, in any thread.
  bool goes_by_content = false;
  /// An obligation that is then settled only by what is said to its asker.
  bool is_private = false;

  [[nodiscard]] Term holder() const { return kind == Kind::obligation ? move.receiver : move.sender; }
  [[nodiscard]] bool is_debt() const { return kind == Kind::promise || kind == Kind::obligation; }
  [[nodiscard]] bool is_premise() const { return kind == Kind::claim && reading != Reading::refusal; }
  [[nodiscard]] double penalty() const { return is_charged ? weight * static_cast<double>(times) : 0; }
};

struct CommitmentChange {
  enum class Kind : std::uint8_t {
    added,
    revived,
    discharged,
    retracted,
    released,
    replaced,
    contradicted,
    cleared,
    due,
    deferred,
    repeated
  };

  Kind kind;
  Commitment commitment;
};

struct Penalties {
  double honesty = 0;
  double cooperation = 0;
};

}  // namespace tropism

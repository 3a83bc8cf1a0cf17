// What each move does to the commitment stores. docs/commitments.md gives our readings of Amgoud and Dupin de
// Saint-Cyr.
#pragma once

#include <functional>

#include "engine/logic/dealings.hpp"
#include "language/term/packing.hpp"

namespace tropism {

/// How a snapshot names the agents that have spoken.
struct Speakers {
  struct Speaker {
    Term name;
    const Language* language;
  };

  std::function<std::uint64_t(Term name)> number_of;
  /// Throws SnapshotError.
  std::function<Speaker(std::uint64_t number)> numbered;
};

class Commitments : public Stores {
 public:
  /// The rules of a stored run may have read its penalties, so it keeps the edition that it began with. In the first,
  /// only contents settle debts, once and for all.
  explicit Commitments(Bindings& bindings, bool is_first_edition = false);

  /// An act that the language lacks does nothing. Throws LimitError.
  void play(const DialogueMove& move);
  /// The debtor, or with no term both parties, can no longer reach the other in this thread.
  void break_off(std::uint64_t thread, Term debtor) { dealings_.break_off(thread, debtor); }
  /// The threads whose numbers cannot be used again yet, even if they are over. In ascending order.
  [[nodiscard]] std::vector<std::uint64_t> threads() const { return dealings_.waiting(); }
  void mark() const;

  /// The canonical form leaves out what no penalty, fact or later move depends on.
  void save(Packer& out, const Speakers& speakers, bool is_canonical) const;
  /// Throws SnapshotError.
  void load(Unpacker& in, const Speakers& speakers);

 private:
  class Saver;
  class Loader;

  [[nodiscard]] std::optional<Commitment> commitment_of(const DialogueMove& move, const Performative& act) const;
  /// Its id, if it is now owed and left to its content. Otherwise 0.
  Id play_debt(const Commitment& debt, const Performative& act, const Dealings::Step& step);
  void store_claim(Commitment& claim, bool is_consistent, bool is_called_for);
  void replace_news(const Commitment& news);
  bool discharge(const Commitment& claim, bool is_consistent, Id asked);
  /// A claim that stands and settles the debt, or 0.
  Id answer_to(const Commitment& debt, bool counts_reports);
  Id await(Commitment debt, Id answer, Change why);
  void withdraw_settled(CommitmentStore& store, const CommitmentStore::Ids& targets);
  void retract(const DialogueMove& move, const Dealings::Step& step);
  void note_repetition(const DialogueMove& move, bool is_called_for);

  Dealings dealings_;
  bool is_first_edition_;
  /// For each thread whose last move was a directive that is left to its content, that obligation.
  std::map<std::uint64_t, Id> just_asked_;
  /// The moves that it would cost something to repeat, each with its repetition or 0.
  std::map<std::uint64_t, Id> said_;
};

}  // namespace tropism

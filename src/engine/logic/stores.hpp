// The agents' commitment stores, after Amgoud and Dupin de Saint-Cyr: what is in them, and what that costs.
// commitments.hpp decides what a move puts in and takes out.
//
// A store is a set of moves. A debt, which is a promise or a directive, is held by one bond for each thread in which it
// is owed, and costs once while any of them is due.
#pragma once

#include <deque>

#include "engine/logic/commitment.hpp"
#include "engine/logic/entailment.hpp"
#include "engine/logic/formula_index.hpp"

namespace tropism {

struct Bond {
  bool is_pending = false;
  std::uint64_t turn = 0;
  /// The key of its dealing, or 0 if no dealing can release it.
  std::uint64_t dealing = 0;
  Term receiver;

  /// The first bond of a debt is the one that it is charged for.
  bool operator<(const Bond& other) const {
    return std::tie(is_pending, turn, dealing) < std::tie(other.is_pending, other.turn, other.dealing);
  }
};

class CommitmentStore {
 public:
  using Id = Commitment::Id;

  explicit CommitmentStore(Term its_agent) : agent(its_agent) {}

  /// Oldest first.
  [[nodiscard]] const std::map<Id, Commitment>& commitments() const { return commitments_; }
  [[nodiscard]] Penalties penalties() const;

  Term agent;

 private:
  friend class Stores;
  friend class Commitments;
  friend class Dealings;
  using Ids = FormulaIndex::Ids;

  struct Bonds {
    std::set<Bond> all;
    /// The one of no dealing.
    std::optional<Bond> loose;
  };
  /// A debt that is owed again if the claim which settled it is retracted.
  struct Settled {
    Commitment debt;
    Id claim = 0;
  };

  std::map<Id, Commitment> commitments_;
  boost::unordered_flat_map<Id, Bonds> bonds_;
  std::map<Id, Settled> settled_;
  boost::unordered_flat_map<Id, Ids> settled_by_;
  /// Both of those, by sender and content, and by an argument's conclusion too.
  boost::unordered_flat_map<std::pair<Term, Term>, Ids, FormulaHash> by_subject_;
  FormulaIndex claims_;
  FormulaIndex awaited_;
  /// The private obligations, by asker.
  boost::unordered_flat_map<Term, FormulaIndex, FormulaHash> awaited_by_;
  FormulaIndex news_;
  /// The keys of the dealings that wait for this agent, or its peer, to claim a condition.
  FormulaIndex conditions_;
  Theory premises_;
  boost::unordered_flat_map<Id, Theory::Handle> handles_;
  boost::unordered_flat_map<Theory::Handle, Id> ids_;
  /// How many charges there are of each weight, on honesty and on cooperation. A running sum of reals would drift.
  std::array<std::map<double, std::int64_t>, 2> charges_;
  bool is_unjudged_ = false;
};

/// Whatever asks a question of logic throws LimitError if that is too hard.
class Stores {
 public:
  using Id = Commitment::Id;
  using Change = CommitmentChange::Kind;

  explicit Stores(Terms& terms) : terms_(terms) {}

  /// Brings the charges on claims up to date. Call it after each move for penalties over time, or else at the end.
  void judge();
  /// What has happened since the last call.
  std::vector<CommitmentChange> take_changes() { return std::exchange(changes_, {}); }
  /// In order of first mention.
  [[nodiscard]] const std::deque<CommitmentStore>& stores() const { return stores_; }
  CommitmentStore& store_of(Term agent);

 protected:
  friend class Dealings;

  /// Adds a claim, unless it is there. One that has ever been made for good is no news.
  Id hold(Commitment claim);
  /// Adds a debt, unless it is there, and gives it another bond. It keeps an id that it has.
  Id bind(Commitment debt, Bond bond, Change why = Change::added);
  void rebind(CommitmentStore& store, Id id, Bond old, Bond bond);
  /// The debt goes with its last bond. `claim`, unless it is 0, is what settled it.
  void unbind(CommitmentStore& store, Id id, Bond bond, Change why, Id claim);
  /// Gives the keys of the dealings that had a bond on it.
  std::vector<std::uint64_t> remove(CommitmentStore& store, Id id, Change why, Id claim = 0);
  /// Notes a debt that is not owed, as the claim settles it.
  void set_aside(Commitment debt, Id claim);
  /// Forgets a debt that was settled, and gives it.
  static Commitment take_settled(CommitmentStore& store, Id id);
  /// The debts that a claim has settled, oldest first.
  static std::vector<Commitment> take_settled_by(CommitmentStore& store, Id claim);
  /// Adds a repetition if `id` is 0, or else counts another.
  Id count_repetition(Commitment repetition, Id id);
  /// Adds what is not there, with the id that it has.
  Commitment& insert(const Commitment& made, Change why = Change::added);
  /// Among those held and those settled. 0 if there is none.
  static Id same_as(const CommitmentStore& store, const Commitment& made);
  /// What it is indexed by.
  [[nodiscard]] Term key_formula(const Commitment& commitment) const;
  void mark_stores() const;

  Terms& terms_;
  Id last_id_ = 0;

 private:
  static void list(CommitmentStore& store, const Commitment& commitment);
  static void unlist(CommitmentStore& store, const Commitment& commitment);
  void await_content(CommitmentStore& store, const Commitment& debt, bool is_awaited);
  void follow_bonds(CommitmentStore& store, Id id);
  void mark_unjudged(CommitmentStore& store);
  static void charge(CommitmentStore& store, Commitment& commitment, bool is_charged);

  std::deque<CommitmentStore> stores_;
  boost::unordered_flat_map<Term, CommitmentStore*, FormulaHash> by_agent_;
  std::vector<CommitmentStore*> unjudged_;
  std::vector<CommitmentChange> changes_;
};

}  // namespace tropism

// Commitment stores and penalties, after Amgoud and Dupin de Saint-Cyr. docs/audit.md gives our readings of the paper.
#pragma once

#include <deque>

#include "logic/entailment.hpp"
#include "protocol/language.hpp"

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
};

struct Commitment {
  /// Claims and promises make up A; obligations make up O.
  enum class Kind : std::uint8_t { claim, promise, obligation };

  /// They count up over all stores.
  std::uint64_t id = 0;
  DialogueMove move;
  Kind kind = Kind::claim;
  Reading reading = Reading::plain;
  /// What it costs while it is charged.
  double weight = 0;
  /// A promise or an obligation always is; a claim, while it lies in a minimal inconsistent subset.
  bool is_charged = false;

  [[nodiscard]] Term holder() const { return kind == Kind::obligation ? move.receiver : move.sender; }
  [[nodiscard]] double penalty() const { return is_charged ? weight : 0; }
};

struct CommitmentChange {
  enum class Kind : std::uint8_t { added, discharged, retracted, contradicted, cleared };

  Kind kind;
  Commitment commitment;
};

struct Penalties {
  double honesty = 0;
  double cooperation = 0;
};

class CommitmentStore {
 public:
  explicit CommitmentStore(Term its_agent) : agent(its_agent) {}

  /// A and O together, oldest first.
  [[nodiscard]] const std::map<std::uint64_t, Commitment>& commitments() const { return commitments_; }
  [[nodiscard]] Penalties penalties() const;

  Term agent;

 private:
  friend class Commitments;
  using Ids = std::set<std::uint64_t>;

  /// Finds the formulas that may entail another, or follow from it.
  struct Index {
    void add(Term formula, std::uint64_t id);
    void remove(Term formula, std::uint64_t id);
    [[nodiscard]] std::vector<std::uint64_t> near(Term formula) const;

    boost::unordered_flat_map<Term, Ids, FormulaHash> by_atom;
    /// Tautologies and contradictions, which need share no atom.
    Ids constant;
  };

  std::map<std::uint64_t, Commitment> commitments_;
  /// By sender and content, and by an argument's conclusion too.
  boost::unordered_flat_map<std::pair<Term, Term>, Ids, FormulaHash> by_subject_;
  Index claims_;
  Index awaited_;
  Theory premises_;
  boost::unordered_flat_map<std::uint64_t, Theory::Handle> handles_;
  boost::unordered_flat_map<Theory::Handle, std::uint64_t> ids_;
  /// How many charges there are of each weight, in A and in O. A running sum of reals would drift.
  std::array<std::map<double, std::int64_t>, 2> charges_;
  bool is_unjudged_ = false;
};

/// `play` and `judge` throw LimitError if a question of logic is too hard.
class Commitments {
 public:
  explicit Commitments(Terms& terms);

  /// An act that the language lacks, or an expressive, does nothing.
  void play(const DialogueMove& move);
  /// Brings the charges on claims up to date. Call it after each move for penalties over time, or else at the end.
  void judge();
  /// What has happened since the last call.
  std::vector<CommitmentChange> take_changes() { return std::exchange(changes_, {}); }

  /// In order of first mention.
  [[nodiscard]] const std::deque<CommitmentStore>& stores() const { return stores_; }
  CommitmentStore& store_of(Term agent);
  void mark() const;

  // For snapshots.
  /// Puts a commitment back as it was, with no other effect. False if its move cannot have made one.
  bool restore(std::uint64_t id, const DialogueMove& move);
  std::uint64_t last_id = 0;
  /// For each thread whose last move was a directive, that obligation.
  std::map<std::uint64_t, std::uint64_t> just_asked;

 private:
  static bool is_argument(Term content);
  static Term subject_of(Term content) { return is_argument(content) ? content.arg(1) : content; }
  [[nodiscard]] Term conclusion_of(const Commitment& commitment) const;
  [[nodiscard]] bool settles(const Commitment& claim, const Commitment& awaited) const;
  void claim(const Commitment& made, std::uint64_t asked);
  void await(const Commitment& made);
  void retract(const DialogueMove& move);
  std::uint64_t add_if_new(Commitment made);
  void add(Commitment made);
  void remove(CommitmentStore& store, std::uint64_t id, CommitmentChange::Kind why);
  static void charge(CommitmentStore& store, Commitment& commitment, bool is_charged);

  Terms& terms_;
  std::deque<CommitmentStore> stores_;
  boost::unordered_flat_map<Term, CommitmentStore*, FormulaHash> by_agent_;
  std::vector<CommitmentStore*> unjudged_;
  std::vector<CommitmentChange> changes_;
};

}  // namespace tropism

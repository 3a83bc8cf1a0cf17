// Classical consequence between ground formulas; formula.hpp says how terms are read.
//
// Every question throws LimitError if it is too hard, and leaves the theory usable.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <set>
#include <vector>

#include "engine/logic/refutation.hpp"
#include "language/term/terms.hpp"

namespace tropism {

/// A bag of formulas. A question looks only at those that a chain of opposed literals links to it, and at those that
/// have come since the last question.
class Theory {
 public:
  /// They count up, and are never used again.
  using Handle = std::uint64_t;

  Handle add(Term formula);
  void remove(Handle handle);

  struct Answer {
    bool follows = true;
    std::int64_t formulas_read = 0;
  };
  /// An inconsistent theory entails everything. The `others` are more premises, about atoms that it does not have.
  Answer ask(Term formula, std::span<const Term> others = {});
  bool is_consistent();
  /// Whether a member lies in some minimal inconsistent subset: for each of which that may have changed since the last
  /// call, oldest first.
  std::vector<std::pair<Handle, bool>> take_verdicts();

  /// An owner that keeps the theory across a sweep must call this.
  void mark(Terms& terms) const;

 private:
  /// The members that have one formula. It is known by the handle of the one that brought it.
  struct Entry {
    Term formula;
    std::set<Handle> members{};
    /// It is a consistent conjunction of literals.
    bool is_plain = false;
    /// If not 0, it is in no conflict until an entry from this handle on has one of the literals `looked_up`.
    Handle cleared_at = 0;
    std::vector<Signed> looked_up{};
    /// What last showed, with the solver, that it is in no conflict.
    std::vector<Valuation> repairs{};
  };
  using Entries = std::set<Handle>;

  /// The claim, then the formulas linked to it. Their entries are added to `found`.
  std::vector<Signed> linked(Signed claim, Entries& found) const;
  [[nodiscard]] bool has_plain_opponent(const Entry& entry) const;
  [[nodiscard]] bool is_plainly_in_conflict(Handle key) const;
  [[nodiscard]] Occurrences occurrences_besides(Handle key) const;
  bool is_plainly_clear(Handle key);
  void judge_with_linked(Handle key);
  void set_conflicting(Handle key);
  void confirm_shaken();
  void find_conflicts();

  Handle next_ = 0;
  boost::unordered_flat_map<Handle, Entry> entries_;
  boost::unordered_flat_map<Handle, Handle> entry_of_member_;
  boost::unordered_flat_map<Term, Handle, FormulaHash> entry_of_formula_;
  boost::unordered_flat_map<Signed, Entries, FormulaHash> occurrences_;
  /// Without these, the theory is consistent.
  Entries unchecked_;
  bool known_inconsistent_ = false;
  /// Each minimal inconsistent subset is all in `conflicting_`, or has a member in `unjudged_`.
  Entries conflicting_;
  Entries unjudged_;
  /// Those of `conflicting_` whose conflict may have gone with a removal.
  Entries shaken_;
  /// The entries for `take_verdicts`.
  Entries changed_;
};

bool entails(Term premise, Term conclusion);
/// For one question, where no theory is kept.
bool entails(std::span<const Term> premises, Term conclusion);

}  // namespace tropism

// The premises of `entails`, kept up to date for a mind with many stored formulas.
//
// A question then costs only as much as the formulas that bear on it. Snapshots leave this out, so neither an answer
// nor the work that it is charged may depend on what has been asked before.
#pragma once

#include <optional>
#include <set>

#include "engine/logic/entailment.hpp"
#include "engine/mind/mind.hpp"

namespace tropism {

class Premises final : Reader {
 public:
  Premises(Mind& mind, Terms& terms, std::span<const Term> formulas);

  [[nodiscard]] std::size_t formula_count() const { return formulas_.size(); }
  [[nodiscard]] bool has_atom(Term atom) const { return literals_.contains(atom); }
  /// The reader will hear of each stored premise that comes or goes.
  void subscribe(Reader& reader) { Facts::join(reader, watchers_); }

  /// The literals that a rule or a model may give. Only the solver can tell whether they are believed.
  [[nodiscard]] std::vector<Term> derivable() const { return {derivable_.begin(), derivable_.end()}; }
  void set_believed(Term literal, bool is_believed);

  void mark(Terms& terms) const;

  Theory theory;

 private:
  /// An atom of the stored formulas, or its complement.
  struct Literal {
    std::size_t occurrences = 0;
    std::optional<Theory::Handle> believed;
  };
  struct StandardOrder {
    bool operator()(Term left, Term right) const;
  };

  void changed(Fact& fact, bool added) override;
  void add_formula(Term formula);
  void remove_formula(Term formula);
  [[nodiscard]] bool is_derivable(Term literal) const;

  Mind& mind_;
  Terms& terms_;
  boost::unordered_flat_map<Term, Theory::Handle, FormulaHash> formulas_;
  boost::unordered_flat_map<Term, Literal, FormulaHash> literals_;
  std::set<Term, StandardOrder> derivable_;
  Watch* watchers_ = nullptr;
};

}  // namespace tropism

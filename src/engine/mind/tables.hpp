// Tabling, so that recursive rules end on cyclic data and give each answer once.
//
// A table holds the answers to one call. A recursive call reads its table instead of descending, and tables are
// worked over again until none grows. A call that is the last goal of its rule needs no table of its own: it runs in
// place, unless the same call has already run for the same answer. That keeps a walk over a graph linear.
#pragma once

#include <deque>
#include <vector>

#include "base/key_map.hpp"
#include "language/compile/rule.hpp"
#include "language/term/bindings.hpp"

namespace tropism {

class TermSet {
 public:
  [[nodiscard]] bool has(Term term) const {
    return terms_.find(key_of(term), [&](Term other) { return other == term; }) != nullptr;
  }
  /// False if it was there.
  bool insert(Term term) {
    if (has(term)) return false;
    terms_.insert(key_of(term), term);
    return true;
  }
  void clear() { terms_.clear(); }

 private:
  KeyMap<Term> terms_;
};

/// A term with variables as a ground one, which is the same for any two that differ only in their variables.
class Freezer {
 public:
  explicit Freezer(Bindings& bindings);

  Term freeze(Term term, Term* frame);
  /// With fresh variables.
  Term thaw(Term frozen);

 private:
  Term number_variables(Term term, Term* frame, std::uint32_t depth);
  Term renew_variables(Term term);

  Bindings& bindings_;
  // Source text cannot spell these names.
  const Symbol* variable_;
  const Symbol* unground_;
  std::vector<Term> variables_;
};

struct Table {
  /// Frozen, as the answers are.
  Term call;
  std::vector<Term> answers;
  TermSet known;
  /// The tables that have read it since it last grew.
  std::vector<Table*> readers;
  bool pending = false;
};

/// What all kept tables share; see kept_tables.hpp.
struct TableParts {
  /// The slots of the rule.
  enum Slot : std::uint8_t { call, table, answer_slot, frozen_task, name };

  /// Of the facts: the name of the kept tables, the frozen call of one, and the task or the answer. A last argument
  /// that no pattern binds makes each lookup a scan of its own.
  const Symbol* task = nullptr;
  const Symbol* answer = nullptr;
  /// Its solutions are the answers of all tasks.
  Rule rule;
  /// A body that goes through the answers that match slot 0.
  const Goal* answers = nullptr;
  std::int64_t names = 0;
};

/// All that one outermost call needs.
struct Tables {
  Table& table_for(Term asked);
  void schedule(Table& table) {
    if (!std::exchange(table.pending, true)) pending.push_back(&table);
  }

  std::deque<Table> all;
  KeyMap<Table*> by_call;
  std::vector<Table*> pending;

  /// The one being worked on: its call with live variables, and the last calls that have run for it.
  Table* current = nullptr;
  Term call;
  TermSet last_calls;
  /// How deep its search is nested. A call from further in, as under `not`, starts tables of its own.
  std::uint32_t search = 0;
};

}  // namespace tropism

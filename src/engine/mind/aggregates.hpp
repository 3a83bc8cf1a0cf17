// The costly `not`s, `count`s and `findall`s of one trigger, each kept as a search tree of its own.
//
// One is solved the plain way until it has twice been costly with the same values. From then on a change mends its
// tree, and its readers run again only if its result differs. Whatever goes wrong in a tree, the plain way takes over.
#pragma once

#include <map>

#include "engine/mind/tree.hpp"

namespace tropism {

class Aggregate;

class Aggregates {
 public:
  explicit Aggregates(Tree& owner);
  Aggregates(const Aggregates&) = delete;
  Aggregates& operator=(const Aggregates&) = delete;
  ~Aggregates();

  /// The result of the goal under these bindings, if it is kept. The reader will hear when it changes.
  Term recall(Bindings& bindings, const Goal& goal, Term* frame, Match& reader);
  /// The goal took so many steps the plain way. A `not` is `cut_short` by its first solution.
  void note(Bindings& bindings, const Goal& goal, Term* frame, Match& reader, std::int64_t steps, bool cut_short);

  /// Before the owner's tree is mended, and after.
  void mend(Solver& solver);
  void drop_unread();
  void mark(Terms& terms) const;

 private:
  friend class Aggregate;

  /// Puts the values of the goal's variables in `given_`. Fails if one is partly bound.
  bool take_given(Bindings& bindings, const std::vector<std::uint32_t>& slots, const Term* frame);
  [[nodiscard]] std::uint64_t key(const Goal& goal) const;
  [[nodiscard]] Aggregate* find(const Goal& goal) const;
  void drop(Aggregate& aggregate);

  Tree& owner_;
  std::map<const Goal*, std::vector<std::uint32_t>> slots_;
  std::vector<Term> given_;
  KeyMap<Aggregate*> all_;
  std::vector<Aggregate*> spoilt_;
  std::vector<Aggregate*> mended_;
  std::size_t tidy_at_ = 0;
  std::uint64_t leaves_ = 0;
};

}  // namespace tropism

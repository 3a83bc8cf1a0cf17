#include "tools/check/arcs.hpp"

#include <algorithm>
#include <map>

namespace tropism::check {
namespace {

bool has_parts(Term term) { return term.is_open() || term.tag() == Term::Tag::computed; }

bool is_compound(Term term) { return has_parts(term) || (term.is_ground() && term.kind() == Kind::compound); }

bool same_functor(Term left, Term right) {
  return is_compound(left) && is_compound(right) && left.node()->functor == right.node()->functor;
}

bool identical(Term left, Term right) {
  if (!has_parts(left) || !has_parts(right)) return left == right && left != Term::anonymous();
  return same_functor(left, right) && std::ranges::equal(left.args(), right.args(), identical);
}

/// Tells whether patterns are instances of more general ones, under one substitution.
class Generality {
 public:
  bool covers(Term general, Term special) {
    if (general == Term::anonymous()) return true;
    if (general.tag() == Term::Tag::slot) {
      const auto [known, added] = values_.emplace(general.slot_index(), special);
      return added || identical(known->second, special);
    }
    if (!has_parts(general)) return general == special;
    return same_functor(general, special) &&
           std::ranges::equal(general.args(), special.args(), [&](Term a, Term b) { return covers(a, b); });
  }

  /// Unlike a pattern, a test is not made more general by a `_`, so it has to be the same test.
  [[nodiscard]] bool same_test(Term general, Term special) const {
    if (general.tag() == Term::Tag::slot) {
      const auto known = values_.find(general.slot_index());
      return known != values_.end() && identical(known->second, special);
    }
    if (!has_parts(general)) return general == special;
    return same_functor(general, special) &&
           std::ranges::equal(general.args(), special.args(), [&](Term a, Term b) { return same_test(a, b); });
  }

 private:
  std::map<std::uint32_t, Term> values_;
};

bool fits_whenever(const Arc& general, const Arc& special, Term state) {
  Generality generality;
  const auto is_free = [&](Term arg) { return generality.covers(arg, Term::anonymous()); };
  // A source without arguments has as many as the state does.
  const bool covers_source = special.source == Term::anonymous() && same_functor(general.source, state)
                                 ? std::ranges::all_of(general.source.args(), is_free)
                                 : generality.covers(general.source, special.source);
  return covers_source && (!general.performative || generality.covers(general.content, special.content)) &&
         (!general.test || general.test.sense() == Sense::truth || generality.same_test(general.test, special.test));
}

bool is_due_first(const Arc& rival, const Arc& arc) {
  if (!rival.content.is_ground() || !arc.content.is_ground()) return false;
  return rival.content.real() < arc.content.real() || (rival.content == arc.content && &rival < &arc);
}

}  // namespace

bool may_match(Term left, Term right) {
  if (!left.has_fixed_functor() || !right.has_fixed_functor()) return true;
  if (left.is_ground() && right.is_ground()) return left == right;
  return same_functor(left, right) && std::ranges::equal(left.args(), right.args(), may_match);
}

const Arc* shadow_of(Standing at, const Arc& arc) {
  for (const Arc& rival : arc.performative ? at.state->arcs : at.state->timeouts) {
    const bool comes_first = arc.performative
                                 ? &rival < &arc && rival.role == arc.role && rival.performative == arc.performative
                                 : is_due_first(rival, arc);
    if (comes_first && fits_whenever(rival, arc, at.term)) return &rival;
  }
  return nullptr;
}

}  // namespace tropism::check

// The values that a variable gets from the places where it goes.
#include <cmath>

#include "base/setting.hpp"
#include "language/compile/walk.hpp"
#include "language/term/records.hpp"
#include "tools/verify/suggestions.hpp"

namespace tropism::verify {
namespace {

constexpr std::size_t most_values = 12;
constexpr std::size_t most_gathered = 200;
constexpr std::uint32_t most_depth = 6;

bool is_slot(Term term) { return term.tag() == Term::Tag::slot; }
bool is_computed(Term term) { return term.tag() == Term::Tag::computed; }

bool has_slot(Term pattern, std::uint32_t slot) {
  bool found = false;
  for_each_part(pattern, [&](Term part) { found = found || (is_slot(part) && part.slot_index() == slot); });
  return found;
}

std::span<const Term> named_fields(Term pattern) {
  const Term record = pattern.sense() == Sense::open_record ? pattern.arg(0) : pattern;
  return is_record(record) ? fields_of(record) : std::span<const Term>{};
}

void add_new(std::vector<Term>& values, const std::vector<Term>& more) {
  for (const Term value : more) {
    if (std::ranges::find(values, value) == values.end()) values.push_back(value);
  }
}

}  // namespace

std::vector<Term> around(Terms& terms, Term value) {
  if (value.is_small()) return {value, terms.integer(value.integer() - 1), terms.integer(value.integer() + 1)};
  if (value.kind() == Kind::real) return {value, terms.real(value.real() - 1), terms.real(value.real() + 1)};
  return {value};
}

void Suggestions::trim(Values& values) const {
  std::erase_if(values, [](Term value) { return value.has_node() && value.node()->depth > most_depth; });
  const auto rank = [&](Term value) {
    bool is_own = value.is_number() || value == other;
    int vague_parts = 0;
    for_each_part(value, [&](Term part) {
      is_own = is_own || own_words_.contains(part.functor()->hash);
      vague_parts += part == other && part != value ? 1 : 0;
    });
    return std::tuple(!is_own, vague_parts > 0, value.has_node() ? value.node()->cells : 1);
  };
  std::ranges::stable_sort(values, {}, rank);
  // Each number may be all that there is on one side of a bound.
  std::size_t numbers = 0;
  std::size_t others = 0;
  std::erase_if(values,
                [&](Term value) { return value.is_number() ? ++numbers > 3 * most_values : ++others > most_values; });
}

void Suggestions::add_bounds(Site site, Values& bounds) {
  const Setting<bool> seeking(seeks_bound_, true);
  for_each_part(site.pattern, [&](Term part) {
    for (const Term value : is_slot(part) ? values_of({site.frame, part.slot_index()}) : Values{part}) {
      if (value.is_ground() && value.is_number()) add_new(bounds, {value});
    }
  });
}

Suggestions::Values Suggestions::numbers_about(Values bounds) {
  // A rule that tests only one side of a number has often forgotten the other.
  Values numbers = around(terms_, Term::small(0));
  for (const Term bound : bounds) add_new(numbers, around(terms_, bound));
  std::ranges::sort(bounds, {}, &Term::real);
  for (std::size_t index = 1; index < bounds.size(); ++index) {
    const double low = bounds[index - 1].real();
    if (const double gap = bounds[index].real() - low; gap <= 1) add_new(numbers, {terms_.real(low + (gap / 2))});
  }
  return numbers;
}

void Suggestions::add_questions(Values& values) {
  Values questions;
  for (const Term value : values) {
    if (value.sense() != Sense::plain || value.arity() == 0) continue;
    Values blanks;
    while (blanks.size() < value.arity())
      blanks.push_back(terms_.compound(Sense::blank, {terms_.atom("x" + std::to_string(blanks.size() + 1))}));
    add_new(questions, {terms_.intern(value.functor(), blanks.data(), false)});
  }
  add_new(values, questions);
}

void Suggestions::meet(Term own, std::uint32_t slot, Site site, Values& values) {
  if (values.size() > most_gathered || site.pattern == Term::anonymous() || !has_slot(own, slot) ||
      !may_unify(own, site.pattern))
    return;
  if (is_slot(site.pattern)) {
    for (const Term value : values_of({site.frame, site.pattern.slot_index()}))
      meet(own, slot, {value, nullptr}, values);
  } else if (is_slot(own)) {
    add_new(values, instances(site));
  } else if (own.sense() == Sense::open_record || site.pattern.sense() == Sense::open_record) {
    for (const Term field : named_fields(own)) {
      for (const Term theirs : named_fields(site.pattern)) meet(field, slot, {theirs, site.frame}, values);
    }
  } else if (own.is_open() && own.functor() == site.pattern.functor()) {
    for (std::size_t index = 0; index < own.arity(); ++index)
      meet(own.arg(index), slot, {site.pattern.arg(index), site.frame}, values);
  }
}

Suggestions::Values Suggestions::values_of(Variable variable) {
  // One that is reached again by way of itself has nothing to add.
  if (const auto [known, is_new] = known_.try_emplace({variable, seeks_bound_}); !is_new) return known->second;
  Values near;
  Values far;
  std::optional<Values> bounds;
  for (const Use& each : uses_[variable]) {
    if (each.is_numeric) {
      if (!seeks_bound_) add_bounds({each.partner, variable.first}, bounds ? *bounds : bounds.emplace());
    } else if (!each.key) {
      meet(each.pattern, variable.second, {each.partner, variable.first}, near);
    } else {
      for (const Site& site : sites_[*each.key]) meet(each.pattern, variable.second, site, far);
    }
  }
  if (std::ranges::any_of(uses_[variable], &Use::is_question)) add_questions(far);
  // What its own rule matches it with is never crowded out.
  trim(near);
  trim(far);
  add_new(near, far);
  if (bounds) {
    if (std::ranges::all_of(near, [&](Term value) { return value.is_number() || value == other; }))
      std::erase(near, other);
    add_new(near, numbers_about(*bounds));
  }
  return known_[{variable, seeks_bound_}] = near;
}

Suggestions::Values Suggestions::instances(Site site) {
  const Term pattern = site.pattern;
  if (pattern.is_ground()) return {pattern};
  if (pattern == Term::self()) return {self_};
  if (const Term value = pattern.is_member() ? pattern.value_in(member_) : Term{}; value && !value.is_number())
    return {value};
  if (is_computed(pattern) || pattern.is_member()) return {Term::small(1)};
  if (pattern.sense() == Sense::open_record) return instances({pattern.arg(0), site.frame});
  if (!pattern.is_open()) {
    Values values = is_slot(pattern) ? values_of({site.frame, pattern.slot_index()}) : Values{};
    if (values.empty() || !std::ranges::all_of(values, &Term::is_number)) add_new(values, {other});
    return values;
  }
  std::vector<Values> rows{{}};
  for (const Term arg : pattern.args()) {
    std::vector<Values> longer;
    for (const Term value : instances({arg, site.frame})) {
      for (Values row : rows) {
        row.push_back(value);
        if (longer.size() < 4 * most_values) longer.push_back(std::move(row));
      }
    }
    rows = std::move(longer);
  }
  Values values;
  for (const Values& row : rows)
    values.push_back(pattern.sense() == Sense::complement ? terms_.complement(row[0])
                                                          : terms_.intern(pattern.functor(), row.data(), false));
  return values;
}

Suggestions::Values Suggestions::of(Site site, Term hearer) {
  self_ = hearer;
  member_ = {};
  for (const Family& family : program_.families) {
    if (const auto found = std::ranges::find(family.names, hearer); found != family.names.end())
      member_ = family.members[static_cast<std::size_t>(found - family.names.begin())];
  }
  known_.clear();
  return instances(site);
}

}  // namespace tropism::verify

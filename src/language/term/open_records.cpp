// Unification with the pattern `{Fields | Rest}`, whose arguments are a record and the rest.
#include <algorithm>
#include <array>
#include <vector>

#include "language/term/bindings.hpp"
#include "language/term/records.hpp"

namespace tropism {
namespace {

/// The fields that a record is known to have, in order, and the variable for any others.
struct KnownFields {
  std::vector<Term> fields;
  Term rest;
};

/// Takes an instantiated term. False if it can be no record.
bool gather_fields(Bindings& bindings, Term term, KnownFields& known) {
  for (; term.sense() == Sense::open_record; term = bindings.resolve(term.arg(1), nullptr)) {
    bindings.spend();
    std::ranges::copy(fields_of(term.arg(0)), std::back_inserter(known.fields));
  }
  if (term.is_variable()) {
    known.rest = term;
  } else if (is_record(term)) {
    std::ranges::copy(fields_of(term), std::back_inserter(known.fields));
  } else {
    return false;
  }
  std::ranges::sort(known.fields, {}, key_of_field);
  return std::ranges::adjacent_find(known.fields, {}, key_of_field) == known.fields.end();
}

/// The record of these fields and, if there is one, of the rest.
Term with_rest(Bindings& bindings, std::vector<Term> fields, Term rest) {
  const Symbol* functor = arrange_fields(bindings.terms(), fields);
  if (fields.empty()) return rest ? rest : Term(functor);
  const Term record = bindings.make(functor, fields);
  return rest ? bindings.make(Sense::open_record, {record, rest}) : record;
}

}  // namespace

bool Bindings::match_open_record(Term pattern, Term* frame, Term ground) {
  if (!is_record(ground)) return false;
  const bool wants_rest = pattern.arg(1) != Term::anonymous();
  std::span<const Term> wanted = fields_of(pattern.arg(0));
  std::vector<Term> others;
  spend(ground.arity() / 8);
  for (const Term field : fields_of(ground)) {
    if (!wanted.empty() && wanted.front().arg(0) == field.arg(0)) {
      if (!match(wanted.front().arg(1), frame, field.arg(1))) return false;
      wanted = wanted.subspan(1);
    } else if (wants_rest) {
      others.push_back(field);
    }
  }
  return wanted.empty() && (!wants_rest || match(pattern.arg(1), frame, record_of(terms_, std::move(others))));
}

bool Bindings::unify_records(Term left, Term right) {
  std::array<KnownFields, 2> sides;
  if (!gather_fields(*this, left, sides[0]) || !gather_fields(*this, right, sides[1])) return false;
  std::array<std::vector<Term>, 2> lacked;
  std::array<std::vector<Term>, 2> shared;
  for (const std::size_t side : {0U, 1U}) {
    const std::vector<Term>& own = sides[side].fields;
    const std::vector<Term>& other = sides[1 - side].fields;
    std::ranges::set_difference(other, own, std::back_inserter(lacked[side]), {}, key_of_field, key_of_field);
    std::ranges::set_intersection(own, other, std::back_inserter(shared[side]), {}, key_of_field, key_of_field);
    if (!lacked[side].empty() && (!sides[side].rest || sides[0].rest == sides[1].rest)) return false;
  }
  // Each rest takes the fields that only the other side names, and those that neither does.
  const Term unnamed = sides[0].rest && sides[1].rest ? fresh_variable() : Term{};
  for (const std::size_t side : {0U, 1U}) {
    if (sides[side].rest && !unify(sides[side].rest, nullptr, with_rest(*this, lacked[side], unnamed), nullptr))
      return false;
  }
  return std::ranges::equal(shared[0], shared[1],
                            [&](Term one, Term other) { return unify(one.arg(1), nullptr, other.arg(1), nullptr); });
}

}  // namespace tropism

#include "language/term/records.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "language/term/functions.hpp"
#include "language/term/print.hpp"
#include "language/term/spelling.hpp"

namespace tropism {
namespace {

bool is_key(Term term) { return term.is_ground() && term.kind() == Kind::atom; }

std::span<const Term> checked_fields(Term record) {
  if (!is_record(record)) wrong_kind("a record", record);
  return fields_of(record);
}

}  // namespace

bool is_record(Term term) {
  if (!term.functor()->names_record) return false;
  const auto is_field = [](Term field) { return field.sense() == Sense::equal && is_key(field.arg(0)); };
  return std::ranges::all_of(term.args(), is_field) &&
         std::ranges::adjacent_find(term.args(), std::greater_equal{}, key_of_field) == term.args().end();
}

const Symbol* arrange_fields(Terms& terms, std::vector<Term>& fields) {
  if (fields.size() > max_arity) throw LimitError(fmt::format("a record has more than {} keys", max_arity));
  std::ranges::sort(fields, {}, key_of_field);
  if (const auto twice = std::ranges::adjacent_find(fields, {}, key_of_field); twice != fields.end())
    throw RuleError(fmt::format("the key {} is repeated", brief(twice->arg(0))));
  return terms.symbol(record_name, static_cast<std::uint32_t>(fields.size()));
}

Term record_of(Terms& terms, std::vector<Term> fields) {
  const Symbol* functor = arrange_fields(terms, fields);
  return terms.pattern(functor, fields);
}

Term joined_records(Terms& terms, Term record, Term rest) {
  std::vector<Term> fields;
  for (const Term part : {record, rest}) std::ranges::copy(checked_fields(part), std::back_inserter(fields));
  return record_of(terms, std::move(fields));
}

Term field_value(Terms& /*terms*/, Term record, Term key) {
  const std::span<const Term> fields = checked_fields(record);
  const auto found = std::ranges::find(fields, key, [](Term field) { return field.arg(0); });
  return found == fields.end() ? Term{} : found->arg(1);
}

Term field_list(Terms& terms, Term record, Term /*unused*/) { return terms.list(checked_fields(record)); }

Term with_field(Terms& terms, Term record, Term field) {
  const Term key = field.arg(0);
  if (!is_key(key)) wrong_kind("an atom as the key", key);
  note_spelling(key);  // it decides the order of the fields
  std::vector fields{field};
  std::ranges::copy_if(checked_fields(record), std::back_inserter(fields), [&](Term old) { return old.arg(0) != key; });
  return record_of(terms, std::move(fields));
}

}  // namespace tropism

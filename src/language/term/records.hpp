// A record is the compound `'{}'(Key = Value, …)`, with its keys in standard order, and `{}` is an atom. So all that
// shares, indexes, stores or sends terms serves records as it is.
#pragma once

#include <string_view>
#include <vector>

#include "language/term/terms.hpp"

namespace tropism {

constexpr std::string_view record_name = "{}";

/// Takes a pattern too.
bool is_record(Term term);
/// Of a record: each is `Key = Value`.
inline std::span<const Term> fields_of(Term record) { return record.args(); }
inline std::string_view key_of_field(Term field) { return field.arg(0).text(); }

/// Puts the fields in order, and gives the functor of their record. Throws RuleError if a key is repeated, or there
/// are too many.
const Symbol* arrange_fields(Terms& terms, std::vector<Term>& fields);
/// Of ground fields, or of a rule's patterns, in any order.
Term record_of(Terms& terms, std::vector<Term> fields);

/// The fields of both, which may be a rule's patterns. Throws RuleError unless both are records.
Term joined_records(Terms& terms, Term record, Term rest);

// These take ground terms, and throw RuleError on one of the wrong kind.

/// No term if there is no such key.
Term field_value(Terms& terms, Term record, Term key);
Term field_list(Terms& terms, Term record, Term unused);
/// `field` is `Key = Value`.
Term with_field(Terms& terms, Term record, Term field);

}  // namespace tropism

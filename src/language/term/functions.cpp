#include "language/term/functions.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>
#include <utility>

#include "base/errors.hpp"
#include "language/term/blanks.hpp"
#include "language/term/class_values.hpp"
#include "language/term/format.hpp"
#include "language/term/maths.hpp"
#include "language/term/print.hpp"
#include "language/term/records.hpp"
#include "language/term/spelling.hpp"

namespace tropism {
namespace {

/// As large as a term may be.
constexpr std::size_t max_text_bytes = std::size_t{max_term_cells} * sizeof(Term);

bool is_text(Term term) { return term.kind() == Kind::string || term.kind() == Kind::atom; }

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

Term when(const Terms& terms, bool holds) { return holds ? terms.truth() : Term{}; }

Term join(Terms& terms, Term list, Term separator) {
  const std::string_view between = text_in(separator);
  std::string text;
  std::string_view before;
  for (const Term element : elements_of(list)) append_as_text(text += std::exchange(before, between), element);
  return terms.string(text);
}

Term split(Terms& terms, Term whole, Term separator) {
  std::string_view text = text_in(whole);
  const std::string_view between = text_in(separator);
  std::vector<Term> parts;
  if (between.empty()) {
    while (!text.empty()) {
      const auto length =
          static_cast<std::size_t>(std::find_if(text.begin() + 1, text.end(), starts_character) - text.begin());
      parts.push_back(terms.string(text.substr(0, length)));
      text.remove_prefix(length);
    }
    return terms.list(parts);
  }
  for (std::size_t end = 0; (end = text.find(between)) != std::string_view::npos;
       text.remove_prefix(end + between.size())) {
    parts.push_back(terms.string(text.substr(0, end)));
  }
  parts.push_back(terms.string(text));
  return terms.list(parts);
}

Term to_text(Terms& terms, Term term, Term /*unused*/) {
  std::string text;
  append_as_text(text, term);
  return terms.string(text);
}

/// In normal form C, as atoms in source are.
Term to_atom(Terms& terms, Term term, Term /*unused*/) {
  std::string text;
  append_as_text(text, term);
  utf8proc_uint8_t* normal = nullptr;
  const auto length = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.c_str()), std::ssize(text), &normal,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));  // NOLINT(*EnumCastOutOfRange): flags
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(normal, std::free);
  if (length < 0) wrong_kind("text", term);
  const Term atom = terms.atom({reinterpret_cast<const char*>(normal), static_cast<std::size_t>(length)});
  note_spelling(atom);
  return atom;
}

Term to_number(Terms& terms, Term term, Term /*unused*/) {
  if (term.is_number()) return term;
  std::string_view text = text_in(term);
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  std::int64_t integer = 0;
  if (const auto [end, error] = std::from_chars(text.begin(), text.end(), integer); end == text.end()) {
    return error == std::errc{} ? terms.integer(integer) : Term{};
  }
  double real = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), real);
  return end == text.end() && error == std::errc{} && std::isfinite(real) ? terms.real(real) : Term{};
}

Term append(Terms& terms, Term front, Term back) {
  std::vector<Term> elements = elements_of(front);
  if (back.sense() != Sense::cons && back.sense() != Sense::nil) wrong_kind("a list", back);
  for (; !elements.empty(); elements.pop_back()) back = terms.compound(Sense::cons, {elements.back(), back});
  return back;
}

Term nth(Terms& /*terms*/, Term position, Term list) {
  if (position.kind() != Kind::integer) wrong_kind("an integer", position);
  if (list.sense() != Sense::cons && list.sense() != Sense::nil) wrong_kind("a list", list);
  for (std::int64_t left = position.integer(); left > 0 && list.sense() == Sense::cons; list = list.arg(1)) {
    if (--left == 0) return list.arg(0);
  }
  return {};
}

Term without(Terms& terms, Term list, Term unwanted) {
  std::vector<Term> elements = elements_of(list);
  std::erase(elements, unwanted);
  return terms.list(elements);
}

Term reversed(Terms& terms, Term list, Term /*unused*/) {
  std::vector<Term> elements = elements_of(list);
  std::ranges::reverse(elements);
  return terms.list(elements);
}

/// The value of `Name = Value` among a compound's arguments, which is how SL's frames are read.
Term slot(Terms& /*terms*/, Term frame, Term name) {
  if (frame.kind() != Kind::compound) return {};
  for (const Term arg : frame.args()) {
    if (arg.sense() == Sense::equal && arg.arg(0) == name) return arg.arg(1);
  }
  return {};
}

constexpr auto functions = std::to_array<Function>({
    {"join", 2, true, join},
    {"split", 2, true, split},
    {"compare", 2, true,
     [](Terms&, Term left, Term right) { return Term::small(std::clamp(compare(left, right), -1, 1)); }},
    {"contains", 2, false,
     [](Terms& terms, Term text, Term part) {
       return when(terms, text_in(text).find(text_in(part)) != std::string_view::npos);
     }},
    {"text_length", 1, true,
     [](Terms&, Term text, Term) { return Term::small(std::ranges::count_if(text_in(text), starts_character)); }},
    {"to_text", 1, true, to_text},
    {"to_atom", 1, true, to_atom},
    {"to_number", 1, true, to_number},
    {"append", 2, true, append},
    {"nth", 2, true, nth},
    {"delete", 2, true, without},
    {"blanks", 1, true, [](Terms& terms, Term question, Term) { return terms.list(blanks_of(question)); }},
    {"fill", 2, true,
     [](Terms& terms, Term form, Term pair) {
       if (pair.sense() != Sense::equal) wrong_kind("`Question = Answer`", pair);
       return filled(terms, form, pair.arg(0), pair.arg(1));
     }},
    {"slot", 2, true, slot},
    {"reverse", 1, true, reversed},
    {"format", 2, true, formatted},
    {"field", 2, true, field_value},
    {"put", 3, true, with_field},
    {"is_record", 1, false, [](Terms& terms, Term term, Term) { return when(terms, is_record(term)); }},
    // For `field` with a key that is yet to be found.
    {"list fields", 1, true, field_list},
    {"is_number", 1, false, [](Terms& terms, Term term, Term) { return when(terms, term.is_number()); }},
    {"is_integer", 1, false, [](Terms& terms, Term term, Term) { return when(terms, term.kind() == Kind::integer); }},
    {"is_atom", 1, false, [](Terms& terms, Term term, Term) { return when(terms, term.kind() == Kind::atom); }},
    {"is_string", 1, false, [](Terms& terms, Term term, Term) { return when(terms, term.kind() == Kind::string); }},
    {"is_compound", 1, false, [](Terms& terms, Term term, Term) { return when(terms, term.kind() == Kind::compound); }},
    // For the rules that classes compile to.
    {"has type", 2, false,
     [](Terms& terms, Term term, Term type) { return when(terms, has_class_type(term, text_in(type))); }},
    {"has class", 2, false, nullptr},  // only the solver can tell
    {"halt with", 1, false,
     [](Terms& terms, Term parts,
        Term) -> Term { throw RuleError(std::string(join(terms, parts, terms.string("")).text())); }},
    {"is_list", 1, false, [](Terms& terms, Term term, Term) { return when(terms, is_whole_list(term)); }},
});

}  // namespace

const Function* find_function(std::string_view name, std::size_t arity) {
  if (name == "abs" || name == "round" || name == "floor" || name == "ceiling")
    return find_value_function(name, arity - 1);
  const auto* const found = std::ranges::find_if(functions, [&](const Function& function) {
    return function.name == name && function.inputs + (function.has_result ? 1 : 0) == arity;
  });
  return found == functions.end() ? nullptr : found;
}

void wrong_kind(std::string_view needed, Term given) {
  throw RuleError(fmt::format("{} is needed, not {}", needed, brief(given)));
}

std::string_view text_in(Term term) {
  if (!is_text(term)) wrong_kind("a string or an atom", term);
  note_spelling(term);
  return term.text();
}

void append_as_text(std::string& out, Term term) {
  note_spelling(term);
  if (is_text(term)) {
    out += term.text();
  } else {
    print(out, term);
  }
  check_text_size(out.size());
}

void check_text_size(std::size_t bytes) {
  if (bytes > max_text_bytes) throw LimitError(fmt::format("a text is longer than {} bytes", max_text_bytes));
}

bool is_whole_list(Term term) {
  while (term.sense() == Sense::cons) term = term.arg(1);
  return term.sense() == Sense::nil;
}

std::vector<Term> elements_of(Term list) {
  std::vector<Term> elements;
  Term rest = list;
  for (; rest.sense() == Sense::cons; rest = rest.arg(1)) elements.push_back(rest.arg(0));
  if (rest.sense() != Sense::nil) wrong_kind("a list", list);
  return elements;
}

}  // namespace tropism

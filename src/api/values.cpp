#include "api/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "base/unicode.hpp"
#include "language/compile/program.hpp"
#include "language/compile/read_term.hpp"
#include "language/term/print.hpp"
#include "language/term/records.hpp"

namespace tropism {
namespace {

/// A list with a tail that is no list is one compound of this name, with the tail last.
constexpr std::string_view open_list = "[|]";
/// The runtime wraps a term in a level or two of its own.
constexpr std::uint32_t max_value_depth = max_term_depth + 8;

/// A table in which to read or print one term. Nothing in it is held.
Terms& scratch_terms() {
  // On the heap, as a library that is loaded late has little room for thread-local data.
  static thread_local const auto terms = std::make_unique<Terms>();
  if (terms->wants_sweep()) terms->sweep();
  return *terms;
}

Term term_of(const Value& value, Terms& terms) {
  switch (value.kind()) {
    case Value::Kind::integer:
      return terms.integer(value.integer());
    case Value::Kind::real:
      return terms.real(value.real());
    case Value::Kind::atom:
      return terms.atom(value.text());
    case Value::Kind::string:
      return terms.string(value.text());
    default:
      break;
  }
  std::vector<Term> args;
  args.reserve(value.args().size() + 1);
  for (const Value& arg : value.args()) args.push_back(term_of(arg, terms));
  if (value.kind() == Value::Kind::record) {
    for (std::size_t index = 0; index < args.size(); ++index)
      args[index] = terms.wrap(terms.symbol(Sense::equal), {terms.atom(value.keys()[index]), args[index]});
    const Symbol* functor = terms.symbol(record_name, static_cast<std::uint32_t>(args.size()));
    return args.empty() ? Term(functor) : terms.intern(functor, args.data(), false);
  }
  if (value.kind() == Value::Kind::list) {
    args.push_back(terms.nil());
  } else if (value.text() != open_list || args.size() < 2) {
    const Symbol* functor = terms.symbol(value.text(), static_cast<std::uint32_t>(args.size()));
    return functor->sense == Sense::complement ? terms.complement(args[0]) : terms.intern(functor, args.data(), false);
  }
  Term list = args.back();
  for (args.pop_back(); !args.empty(); args.pop_back())
    list = terms.wrap(terms.symbol(Sense::cons), {args.back(), list});
  return list;
}

[[noreturn]] void wrong_kind(const Value& value, std::string_view wanted) {
  throw Error(fmt::format("{} is not {}", brief(term_of(value, scratch_terms())), wanted));
}

}  // namespace

std::string checked_text(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    const syntax::Character character = syntax::first_character(rest);
    if (!character.valid) throw Error(fmt::format("the text is not UTF-8 at byte {}", text.size() - rest.size() + 1));
    rest.remove_prefix(character.length);
  }
  return std::string(text);
}

Value value_of(Term term) {
  if (term.kind() == Kind::integer) return term.integer();
  if (term.kind() == Kind::real) return term.real();
  if (term.kind() == Kind::string) return Value::string(term.text());
  if (is_record(term)) {
    std::vector<std::pair<std::string, Value>> fields;
    for (const Term field : fields_of(term)) fields.emplace_back(key_of_field(field), value_of(field.arg(1)));
    return Value::record(std::move(fields));
  }
  std::vector<Value> args;
  if (term.sense() != Sense::cons && term.sense() != Sense::nil) {
    args.reserve(term.arity());
    for (const Term arg : term.args()) args.push_back(value_of(arg));
    return Value::compound(term.functor()->name(), std::move(args));
  }
  for (; term.sense() == Sense::cons; term = term.arg(1)) args.push_back(value_of(term.arg(0)));
  if (term.sense() == Sense::nil) return Value::list(std::move(args));
  args.push_back(value_of(term));
  return Value::compound(open_list, std::move(args));
}

struct Value::Data {
  Kind kind;
  std::string text{};
  std::vector<Value> args{};
  std::vector<std::string> keys{};
  std::int64_t integer = 0;
  double real = 0;
  std::uint32_t depth = 0;
};

Value::Value(Data data) {
  const std::uint32_t levels = data.kind == Kind::record ? 2 : 1;
  for (const Value& arg : data.args) data.depth = std::max(data.depth, arg.data_->depth + levels);
  if (data.depth > max_value_depth) throw Error(fmt::format("a term may be nested at most {} deep", max_term_depth));
  data_ = std::make_shared<const Data>(std::move(data));
}

Value::Value(double number) : Value(Data{.kind = Kind::real, .real = number}) {
  if (!std::isfinite(number)) throw Error("a number must be finite");
  if (const Term term = scratch_terms().real(number); term.kind() == tropism::Kind::integer) *this = term.integer();
}

Value Value::from_integer(std::int64_t number) {
  return Value(Data{.kind = Kind::integer, .integer = number, .real = static_cast<double>(number)});
}

Value Value::parse(std::string_view text) try {
  return value_of(read_term(scratch_terms(), text));
} catch (const InputError& error) {
  throw Error(fmt::format("this is no term: {}", error.what()));
}

Value Value::atom(std::string_view name) {
  if (name == record_name) return record({});
  return name == "[]" ? list({}) : Value(Data{.kind = Kind::atom, .text = checked_text(name)});
}

Value Value::string(std::string_view text) { return Value(Data{.kind = Kind::string, .text = checked_text(text)}); }

Value Value::compound(std::string_view name, std::vector<Value> args) {
  if (args.empty()) return atom(name);
  if (args.size() > max_arity && name != open_list)
    throw Error(fmt::format("a term may have at most {} arguments", max_arity));
  const Value made(Data{.kind = Kind::compound, .text = checked_text(name), .args = std::move(args)});
  if (name != record_name) return made;
  const Term term = term_of(made, scratch_terms());
  return is_record(term) ? value_of(term) : made;
}

Value Value::record(std::vector<std::pair<std::string, Value>> fields) {
  if (fields.size() > max_arity) throw Error(fmt::format("a record may have at most {} keys", max_arity));
  std::ranges::sort(fields, {}, &std::pair<std::string, Value>::first);
  Data data{.kind = Kind::record};
  for (const auto& [key, value] : fields) {
    if (!data.keys.empty() && data.keys.back() == key) throw Error(fmt::format("the key {} is repeated", key));
    data.keys.push_back(checked_text(key));
    data.args.push_back(value);
  }
  return Value(std::move(data));
}

Value Value::list(std::vector<Value> elements) { return Value(Data{.kind = Kind::list, .args = std::move(elements)}); }

Value::Kind Value::kind() const { return data_->kind; }

bool Value::is_blank() const { return data_->text == "?" && data_->args.size() == 1; }

std::int64_t Value::integer() const {
  if (kind() != Kind::integer) wrong_kind(*this, "an integer");
  return data_->integer;
}

double Value::real() const {
  if (kind() > Kind::real) wrong_kind(*this, "a number");
  return data_->real;
}

const std::string& Value::text() const {
  if (kind() <= Kind::real || kind() >= Kind::list) wrong_kind(*this, "a string, an atom or a compound");
  return data_->text;
}

const std::vector<Value>& Value::args() const { return data_->args; }

const Value& Value::operator[](std::size_t index) const {
  if (index >= args().size()) wrong_kind(*this, fmt::format("a term with an argument at index {}", index));
  return args()[index];
}

const std::vector<std::string>& Value::keys() const { return data_->keys; }

const Value& Value::field(std::string_view key) const {
  const auto found = std::ranges::find(keys(), key);
  if (found == keys().end()) wrong_kind(*this, fmt::format("a record with the key {}", key));
  return args()[static_cast<std::size_t>(found - keys().begin())];
}

std::string Value::to_string() const { return tropism::to_string(term_of(*this, scratch_terms())); }

bool Value::operator==(const Value& other) const {
  const auto parts = [](const Data& data) {
    return std::tie(data.kind, data.integer, data.real, data.text, data.args, data.keys);
  };
  return data_ == other.data_ || parts(*data_) == parts(*other.data_);
}

std::ostream& v0::operator<<(std::ostream& out, const Value& value) { return out << value.to_string(); }

}  // namespace tropism

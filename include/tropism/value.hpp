// A term of Tropism's language, as an immutable value. It belongs to no run: keep it, and share it between threads.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tropism::inline v0 {

/// A mistake in a program, a term or a call, or a failure of the store.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A function that is given the wrong kind of value, or text that is not UTF-8, throws Error.
class Value {
 public:
  enum class Kind : std::uint8_t { integer, real, atom, string, compound, list, record };

  template <std::integral Integer>
  Value(Integer number) : Value(whole(number)) {}  // NOLINT(*-explicit-*)
  /// A whole number becomes an integer.
  Value(double number);  // NOLINT(*-explicit-*)
  /// A literal is read as a term. Other text must say what it is, so that nobody's data is taken for syntax.
  template <std::size_t size>
  Value(const char (&literal)[size]) : Value(parse(literal)) {}  // NOLINT(*-explicit-*,*-c-arrays)
  // There is no moved-from state.
  Value(const Value&) = default;
  Value& operator=(const Value&) = default;
  ~Value() = default;

  /// Reads a term with no variables. Arithmetic stays as written.
  static Value parse(std::string_view text);
  static Value atom(std::string_view name);
  static Value string(std::string_view text);
  /// With no arguments, an atom.
  static Value compound(std::string_view name, std::vector<Value> args);
  static Value list(std::vector<Value> elements);
  /// Takes the fields in any order, and each key once.
  static Value record(std::vector<std::pair<std::string, Value>> fields);

  [[nodiscard]] Kind kind() const;
  /// Whether it is a `?Name`, which stands for any term.
  [[nodiscard]] bool is_blank() const;
  [[nodiscard]] std::int64_t integer() const;
  /// Of any number.
  [[nodiscard]] double real() const;
  /// A string's text, or the name of an atom or a compound.
  [[nodiscard]] const std::string& text() const;
  /// A compound's arguments, a list's elements, or a record's values in the order of its keys. Other kinds have none.
  [[nodiscard]] const std::vector<Value>& args() const;
  const Value& operator[](std::size_t index) const;
  /// A record's keys, in standard order. Other kinds have none.
  [[nodiscard]] const std::vector<std::string>& keys() const;
  /// Throws Error unless it is a record with this key.
  [[nodiscard]] const Value& field(std::string_view key) const;

  /// In the language's syntax.
  [[nodiscard]] std::string to_string() const;
  bool operator==(const Value& other) const;

 private:
  struct Data;

  explicit Value(Data data);
  static Value from_integer(std::int64_t number);
  template <class Integer>
  static Value whole(Integer number) {
    if (!std::in_range<std::int64_t>(number)) throw Error(std::to_string(number) + " is too large for an integer");
    return from_integer(static_cast<std::int64_t>(number));
  }

  std::shared_ptr<const Data> data_;
};

std::ostream& operator<<(std::ostream& out, const Value& value);

}  // namespace tropism::inline v0

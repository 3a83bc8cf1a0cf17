// Terms as immutable trees, compared by walking them. Formulas are compounds named after their operator.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace naive {

/// The first four are in standard order. Arithmetic is apart from compounds, so that data is never evaluated.
enum class Kind : std::uint8_t { number, atom, string, compound, variable, arithmetic };

class Term {
 public:
  Term() = default;
  /// A variable's number tells apart the copies of a knowledge rule.
  Term(Kind kind, std::string name, std::vector<Term> args = {}, double number = 0);

  [[nodiscard]] Kind kind() const { return node_->kind; }
  [[nodiscard]] const std::string& name() const { return node_->name; }
  [[nodiscard]] double number() const { return node_->number; }
  [[nodiscard]] const std::vector<Term>& args() const { return node_->args; }
  [[nodiscard]] const Term& operator[](std::size_t index) const { return args().at(index); }
  [[nodiscard]] bool ground() const { return node_->ground; }

  [[nodiscard]] bool is_variable() const { return kind() == Kind::variable; }
  [[nodiscard]] bool is_list() const { return kind() == Kind::compound && name() == "[]"; }
  /// The arguments of a record are its fields, as `:(Key, Value)`. An open one has such a record, and the rest.
  [[nodiscard]] bool is_record() const { return kind() <= Kind::compound && name() == "{}"; }
  [[nodiscard]] bool is_open_record() const { return is("{|}", 2); }
  [[nodiscard]] bool is(std::string_view functor, std::size_t arity) const {
    return args().size() == arity && name() == functor && kind() == (arity == 0 ? Kind::atom : Kind::compound);
  }
  [[nodiscard]] bool same_functor(const Term& other) const {
    return args().size() == other.args().size() && kind() == other.kind() && number() == other.number() &&
           name() == other.name();
  }

  /// The same functor, with `change` applied to each argument.
  template <typename Change>
  [[nodiscard]] Term map(const Change& change) const {
    std::vector<Term> changed;
    changed.reserve(args().size());
    for (const Term& arg : args()) changed.push_back(change(arg));
    return {kind(), name(), std::move(changed), number()};
  }

  bool operator==(const Term& other) const { return same_functor(other) && args() == other.args(); }
  std::partial_ordering operator<=>(const Term& other) const;

 private:
  struct Node {
    Kind kind;
    bool ground;
    double number;
    std::string name;
    std::vector<Term> args;
  };
  std::shared_ptr<const Node> node_;
};

using Terms = std::vector<Term>;

Term number(double value);
Term atom(std::string name);
Term compound(std::string name, Terms args);
Term list(Terms items);
Term record(Terms fields);
Term complement(const Term& term);

/// The operands of a chain of `op`, however it is bracketed; any other term is a chain of one.
Terms operands(std::string_view op, const Term& term);
Term chain(const std::string& op, const Terms& parts);

/// In the language's own syntax.
std::string show(const Term& term);

}  // namespace naive

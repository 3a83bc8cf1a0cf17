// The `for X in 1..3, Y in [a, b]` of a family or a property.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "language/compile/patterns.hpp"
#include "language/term/bindings.hpp"

namespace tropism {

class Ranges {
 public:
  /// Is given a value for each range, and says whether to go on.
  using Visit = std::function<bool(std::span<const Term>)>;

  /// `place` is what the error about `self` calls the declaration.
  Ranges(const Compilation& compilation, Parameters& parameters, Bindings& bindings,
         const std::vector<ast::Range>& ranges, std::string_view place);

  /// How many combinations there are, or any number above `most` if there are more. One that ends early in an empty
  /// range counts too, as it takes as long to find. Nothing if an error has been reported.
  std::optional<std::uint64_t> count(std::uint64_t most);
  /// The last range varies fastest. It gives up after `most`, counted in the same way.
  void for_each(std::uint64_t most, const Visit& visit);

 private:
  struct Level {
    const ast::Range* written;
    Term low;
    Term high;
    bool is_used_later = false;
  };

  /// The values of one range: a list, or else so many integers.
  struct Extent {
    std::vector<Term> elements;
    std::int64_t first = 0;
    std::uint64_t size = 0;
  };

  Term value(Term pattern, const ast::Expr& expr);
  std::int64_t limit(Term pattern, const ast::Expr& expr);
  Extent extent(const Level& level);
  void choose(std::size_t level, const Extent& values, std::uint64_t index);
  std::uint64_t count_from(std::size_t level, std::uint64_t most);
  bool visit_from(std::size_t level, std::uint64_t& left, const Visit& visit);
  void refuse(Span span, std::string message, std::string hint);

  const Compilation& compilation_;
  Bindings& bindings_;
  std::vector<Level> levels_;
  /// The frame of the levels' patterns.
  std::vector<Term> values_;
  bool is_faulty_ = false;
};

/// Binds the ranges' variables, as the name and the rules of an agent of their family see them.
void bind_members(Scope& scope, const std::vector<ast::Range>& ranges);

}  // namespace tropism

// A sketch stands for a set of terms. It is a ground term in which one special atom means "anything". Numbers, strings
// and deep parts are left out, so a program has only finitely many sketches.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "language/term/terms.hpp"

namespace tropism::check {

/// Thrown when a program is too large to follow.
struct TooMuchWork {};
constexpr std::uint64_t most_steps = 100'000'000;

/// Sketches side by side: the parts of a message, or the variables of a rule.
using Row = std::vector<Term>;

class Sketches {
 public:
  Sketches(Terms& terms, std::uint64_t steps) : terms_(terms), anything_(terms.atom("\x7f")), steps_left_(steps) {}

  [[nodiscard]] Term anything() const { return anything_; }
  /// What a pattern may stand for. A variable that `frame` lacks may be anything.
  Term of(Term pattern, const Row& frame = {}) { return draw(pattern, frame, 0); }
  /// What both stand for, or no term.
  Term meet(Term left, Term right);
  /// A sketch that covers both.
  Term join(Term left, Term right);
  /// Narrows the frame to the values under which the pattern is one of the sketch's terms.
  bool match(Term pattern, Term sketch, Row& frame);
  Term done(Term act) { return of(terms_.wrap(terms_.symbol(Sense::done), {act})); }
  void spend(std::uint64_t steps = 1);

  /// What `self` stands for in patterns.
  Term self;

 private:
  Term draw(Term pattern, const Row& frame, int depth);
  Term complement(Term sketch) { return sketch == anything_ ? sketch : terms_.complement(sketch); }

  Terms& terms_;
  Term anything_;
  std::uint64_t steps_left_;
};

/// A set that stays small: when it fills up, one row that covers them all takes their place.
class Rows {
 public:
  /// The row that now stands for this one, unless the set covered it already.
  std::optional<Row> add(Sketches& sketches, Row row);
  [[nodiscard]] const std::vector<Row>& all() const { return rows_; }

 private:
  std::vector<Row> rows_;
};

std::uint64_t group_of(Term sketch);

/// Rows by the functor of their first sketch, so that many of one kind do not blur the rest.
class Table {
 public:
  /// Whether it was news.
  bool add(Sketches& sketches, Row row);
  /// Those whose first sketch may meet this one.
  [[nodiscard]] std::vector<Row> near(const Sketches& sketches, Term first) const;

 private:
  std::map<std::uint64_t, Rows> groups_;
};

}  // namespace tropism::check

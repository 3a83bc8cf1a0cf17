#include "tools/check/sketch.hpp"

#include <algorithm>

namespace tropism::check {
namespace {

constexpr int most_depth = 6;
constexpr std::size_t most_rows = 32;

}  // namespace

std::uint64_t group_of(Term sketch) {
  return sketch.sense() == Sense::complement ? ~sketch.arg(0).functor()->hash : sketch.functor()->hash;
}

void Sketches::spend(std::uint64_t steps) {
  if (steps > steps_left_) throw TooMuchWork{};
  steps_left_ -= steps;
}

Term Sketches::draw(Term pattern, const Row& frame, int depth) {
  spend();
  if (pattern.tag() == Term::Tag::slot && pattern.slot_index() < frame.size()) pattern = frame[pattern.slot_index()];
  if (pattern == Term::self()) pattern = self;
  if (!pattern.has_node() || pattern.functor() == &no_functor || pattern.sense() == Sense::open_record)
    return anything_;
  if (pattern.arity() == 0) return pattern;
  if (pattern.sense() == Sense::complement) return complement(draw(pattern.arg(0), frame, depth));
  if (depth == most_depth) return anything_;
  Row args;
  for (const Term arg : pattern.args()) args.push_back(draw(arg, frame, depth + 1));
  return terms_.intern(pattern.functor(), args.data(), false);
}

Term Sketches::meet(Term left, Term right) {
  spend();
  if (left == right || right == anything_) return left;
  if (left == anything_) return right;
  if (left.functor() != right.functor()) return {};
  Row args;
  for (std::size_t index = 0; index < left.arity(); ++index) {
    if (!args.emplace_back(meet(left.arg(index), right.arg(index)))) return {};
  }
  return terms_.intern(left.functor(), args.data(), false);
}

Term Sketches::join(Term left, Term right) {
  spend();
  if (left == right) return left;
  if (left.functor() != right.functor()) return anything_;
  if (left.sense() == Sense::complement) return complement(join(left.arg(0), right.arg(0)));
  Row args;
  for (std::size_t index = 0; index < left.arity(); ++index) args.push_back(join(left.arg(index), right.arg(index)));
  return terms_.intern(left.functor(), args.data(), false);
}

bool Sketches::match(Term pattern, Term sketch, Row& frame) {
  spend();
  if (sketch == anything_ || pattern.sense() == Sense::open_record) return true;
  if (pattern.tag() == Term::Tag::slot) {
    Term& value = frame[pattern.slot_index()];
    value = meet(value, sketch);
    return static_cast<bool>(value);
  }
  if (!pattern.is_open()) return static_cast<bool>(meet(of(pattern), sketch));
  if (pattern.sense() == Sense::complement) return match(pattern.arg(0), complement(sketch), frame);
  return pattern.functor() == sketch.functor() &&
         std::ranges::equal(pattern.args(), sketch.args(), [&](Term a, Term b) { return match(a, b, frame); });
}

std::optional<Row> Rows::add(Sketches& sketches, Row row) {
  const auto covers = [&](Term known, Term added) { return sketches.meet(known, added) == added; };
  if (std::ranges::any_of(rows_, [&](const Row& known) { return std::ranges::equal(known, row, covers); })) return {};
  if (rows_.size() == most_rows) {
    for (const Row& known : rows_) {
      std::ranges::transform(known, row, row.begin(), [&](Term a, Term b) { return sketches.join(a, b); });
    }
    rows_.clear();
  }
  return rows_.emplace_back(std::move(row));
}

bool Table::add(Sketches& sketches, Row row) {
  Rows& group = groups_[group_of(row.front())];
  return group.add(sketches, std::move(row)).has_value();
}

std::vector<Row> Table::near(const Sketches& sketches, Term first) const {
  std::vector<Row> rows;
  const auto take = [&](const Rows& group) { rows.insert(rows.end(), group.all().begin(), group.all().end()); };
  if (first == sketches.anything()) {
    for (const auto& [key, group] : groups_) take(group);
    return rows;
  }
  for (const Term sketch : {first, sketches.anything()}) {
    if (const auto found = groups_.find(group_of(sketch)); found != groups_.end()) take(found->second);
  }
  return rows;
}

}  // namespace tropism::check

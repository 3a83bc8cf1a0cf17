#include "engine/mind/key_sum.hpp"

#include <algorithm>
#include <cmath>

#include "language/term/arithmetic.hpp"
#include "language/term/maths.hpp"

namespace tropism {
namespace {

Interval applied(const Symbol& operation, Interval left, Interval right) {
  switch (operation.sense) {
    case Sense::add:
      return {left.least + right.least, left.greatest + right.greatest};
    case Sense::subtract:
      return {left.least - right.greatest, left.greatest - right.least};
    case Sense::minus:
      return {-left.greatest, -left.least};
    case Sense::multiply: {
      const auto [least, greatest] = std::minmax({left.least * right.least, left.least * right.greatest,
                                                  left.greatest * right.least, left.greatest * right.greatest});
      return {least, greatest};
    }
    default:
      if (operation.name() == "abs")
        return {std::max({0.0, left.least, -left.greatest}), std::max(-left.least, left.greatest)};
      return operation.name() == "min"
                 ? Interval{std::min(left.least, right.least), std::min(left.greatest, right.greatest)}
                 : Interval{std::max(left.least, right.least), std::max(left.greatest, right.greatest)};
  }
}

}  // namespace

bool KeySum::may_use(const Symbol& operation) {
  const Sense sense = operation.sense;
  return sense == Sense::add || sense == Sense::subtract || sense == Sense::minus || sense == Sense::multiply ||
         operation.name() == "abs" || operation.name() == "min" || operation.name() == "max";
}

Term KeySum::value(Terms& terms, const Keys& keys) const {
  if (operation == nullptr) return number ? number : keys.values[key];
  const Term first = args.front().value(terms, keys);
  const Term second = args.size() == 1 ? first : args.back().value(terms, keys);
  return operation->sense == Sense::plain ? apply_function(terms, *operation, first, second)
                                          : calculate(terms, operation->sense, first, second);
}

Interval KeySum::reach(const Keys& keys, std::uint32_t ranged, Interval range, double limit) const {
  if (operation != nullptr) {
    const Interval first = args.front().reach(keys, ranged, range, limit);
    return applied(*operation, first, args.size() == 1 ? first : args.back().reach(keys, ranged, range, limit));
  }
  const Term known = number || !keys.has(key_bit(key)) ? number : keys.values[key];
  if (known) return {known.real(), known.real()};
  return key == ranged ? range : Interval{-limit, limit};
}

double KeySum::magnitude(double limit) const {
  if (operation == nullptr) return number ? std::max(std::abs(number.real()), 1.0) : limit;
  const double first = args.front().magnitude(limit);
  const double second = args.size() == 1 ? 0 : args.back().magnitude(limit);
  return operation->sense == Sense::multiply ? first * second : first + second;
}

KeySet KeySum::keys() const {
  KeySet all = operation != nullptr || number ? 0 : key_bit(key);
  for (const KeySum& arg : args) all |= arg.keys();
  return all;
}

bool SumTest::holds(Terms& terms, const Keys& given) const {
  const Term first = left.value(terms, given);
  const Term second = right.value(terms, given);
  if (sense == Sense::equal || sense == Sense::unequal) return (first == second) == (sense == Sense::equal);
  return in_order(sense, first, second);
}

bool SumTest::may_hold(const Keys& given, std::uint32_t ranged, Interval range, double limit) const {
  const Interval first = left.reach(given, ranged, range, limit);
  const Interval second = right.reach(given, ranged, range, limit);
  switch (sense) {
    case Sense::less:
      return first.least < second.greatest;
    case Sense::at_most:
      return first.least <= second.greatest;
    case Sense::greater:
      return first.greatest > second.least;
    case Sense::at_least:
      return first.greatest >= second.least;
    default:
      return sense == Sense::unequal || (first.least <= second.greatest && first.greatest >= second.least);
  }
}

}  // namespace tropism

// A claim lies in a minimal inconsistent subset exactly when, in some valuation, the claims that are true exclude it.
//
// The search tries one valuation after another. Where the claim can be added, a few atoms had to change: that repair
// rules out all the valuations that it would mend, so conflicts elsewhere do not multiply the tries.
#include "engine/logic/conflict.hpp"

#include <fmt/core.h>

#include <vector>

#include "base/errors.hpp"
#include "engine/logic/satisfiability.hpp"

namespace tropism {
namespace {

constexpr std::size_t max_repairs = 256;

bool touches(const Valuation& repair, Signed claim) {
  bool any = false;
  for_each_literal(claim, [&](Signed literal) { any = any || repair.contains(literal.formula); });
  return any;
}

/// A valuation in which no repair makes the first claim true without making another false.
std::optional<Valuation> beyond_repair(std::span<const Signed> claims, std::span<const Valuation> repairs) {
  return solve([&](Constraints& constraints) {
    constraints.require(constraints.encode(!claims.front(), {}));
    for (const Valuation& repair : repairs) {
      Constraints::Node fails = constraints.encode(!claims.front(), repair);
      for (const Signed other : claims.subspan(1)) {
        if (!touches(repair, other)) continue;
        Constraints::Node held = constraints.encode(other, {});
        fails = constraints.either(fails, constraints.both(held, constraints.encode(!other, repair)));
      }
      constraints.require(fails);
    }
  });
}

/// As much of `model` as it takes for `values` to satisfy the claims too.
Valuation repair_of(Valuation values, const Valuation& model, std::span<const Signed> claims) {
  Valuation repair;
  for (bool changed = true; changed;) {
    changed = false;
    for (const Signed claim : claims) {
      if (evaluate(claim, values) == Truth::yes) continue;
      changed = true;
      for_each_literal(claim, [&](Signed literal) {
        values[literal.formula] = repair[literal.formula] = model.at(literal.formula);
      });
    }
  }
  return repair;
}

}  // namespace

bool first_is_in_conflict(std::span<const Signed> claims, std::vector<Valuation>& repairs) {
  if (!repairs.empty() && !beyond_repair(claims, repairs)) return false;
  repairs.clear();
  if (satisfy(claims)) return false;
  if (satisfy(claims.subspan(1))) return true;
  while (repairs.size() < max_repairs) {
    std::optional<Valuation> values = beyond_repair(claims, repairs);
    if (!values) return false;
    for (const Signed claim : claims)
      for_each_literal(claim, [&](Signed literal) { values->emplace(literal.formula, false); });
    std::vector<Signed> kept{claims.front()};
    std::ranges::copy_if(claims, std::back_inserter(kept),
                         [&](Signed claim) { return evaluate(claim, *values) == Truth::yes; });
    const auto model = satisfy(kept);
    if (!model) return true;
    repairs.push_back(repair_of(*values, *model, kept));
  }
  throw LimitError(
      fmt::format("finding the formulas that conflict takes more than {} tries, the limit on work", max_repairs));
}

}  // namespace tropism

#include "engine/logic/formula_index.hpp"

#include <array>

#include "engine/logic/satisfiability.hpp"

namespace tropism {
namespace {

bool is_constant(Term formula) {
  return junction_of({formula}).kind != Junction::Kind::literal &&
         (!satisfy(std::array{Signed{formula}}) || !satisfy(std::array{Signed{formula, false}}));
}

}  // namespace

void FormulaIndex::add(Term formula, std::uint64_t id) {
  if (is_constant(formula)) constant_.insert(id);
  for_each_literal({formula}, [&](Signed literal) { by_literal_[literal].insert(id); });
}

void FormulaIndex::remove(Term formula, std::uint64_t id) {
  constant_.erase(id);
  for_each_literal({formula}, [&](Signed literal) { erase_from(by_literal_, literal, id); });
}

std::vector<std::uint64_t> FormulaIndex::near(Term formula) const {
  std::vector<std::uint64_t> found(constant_.begin(), constant_.end());
  if (by_literal_.empty()) return found;
  if (is_constant(formula)) {
    for (const auto& [literal, ids] : by_literal_) found.insert(found.end(), ids.begin(), ids.end());
  }
  for_each_literal({formula}, [&](Signed literal) {
    for (const Signed either : {literal, !literal}) {
      if (const auto ids = by_literal_.find(either); ids != by_literal_.end())
        found.insert(found.end(), ids->second.begin(), ids->second.end());
    }
  });
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

FormulaIndex::Ids FormulaIndex::opposed(Term formula) const {
  Ids found;
  for_each_literal({formula}, [&](Signed literal) {
    if (const auto ids = by_literal_.find(!literal); ids != by_literal_.end())
      found.insert(ids->second.begin(), ids->second.end());
  });
  return found;
}

}  // namespace tropism

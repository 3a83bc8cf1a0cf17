// Finds, among many formulas, the few that may entail another, follow from it or contradict it.
#pragma once

#include <set>
#include <vector>

#include "engine/logic/formula.hpp"

namespace tropism {

class FormulaIndex {
 public:
  using Ids = std::set<std::uint64_t>;

  void add(Term formula, std::uint64_t id);
  void remove(Term formula, std::uint64_t id);
  [[nodiscard]] bool empty() const { return by_literal_.empty() && constant_.empty(); }
  /// Those that share an atom with it, and those that need not. In ascending order.
  [[nodiscard]] std::vector<std::uint64_t> near(Term formula) const;
  /// Those that deny an atom which it affirms, or the reverse.
  [[nodiscard]] Ids opposed(Term formula) const;

 private:
  boost::unordered_flat_map<Signed, Ids, FormulaHash> by_literal_;
  /// Tautologies and contradictions.
  Ids constant_;
};

/// Takes an id out of a map of sets, and leaves no empty set behind.
template <class Map>
void erase_from(Map& map, const typename Map::key_type& key, std::uint64_t id) {
  const auto found = map.find(key);
  if (found != map.end() && found->second.erase(id) > 0 && found->second.empty()) map.erase(found);
}

}  // namespace tropism

#include "tools/verify/sets.hpp"

namespace tropism::verify {

std::array<Id, 2> Sets::halves(Id set, unsigned bit) const {
  const Words node = nodes_[set];
  if (node.size() == 2) return {node[0], node[1]};
  std::array<Id, 2> both{empty, empty};
  if (!node.empty()) both.at((node[0] >> bit) & 1U) = set;
  return both;
}

Id Sets::put(Id set, Id element, bool is_member, unsigned bit) {
  if (set == empty || (is_small(set) && nodes_[set][0] == element))
    return is_member ? nodes_(std::array{element}) : empty;
  std::array<Id, 2> both = halves(set, bit);
  Id& half = both.at((element >> bit) & 1U);
  half = put(half, element, is_member, bit + 1);
  const auto [least, most] = std::ranges::minmax(both);
  return least == empty && is_small(most) ? most : nodes_(both);
}

void Sets::compare(Id from, Id to, const std::function<void(Id, bool)>& visit, unsigned bit) const {
  if (from == to) return;
  if (is_small(from) && is_small(to)) {
    if (from != empty) visit(nodes_[from][0], false);
    if (to != empty) visit(nodes_[to][0], true);
    return;
  }
  for (const std::size_t side : {0U, 1U}) compare(halves(from, bit).at(side), halves(to, bit).at(side), visit, bit + 1);
}

}  // namespace tropism::verify

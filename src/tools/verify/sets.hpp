// Sets of numbers, as binary tries that share their equal parts. Equal sets have one id, a change costs a logarithm,
// and two sets are compared at the cost of their difference.
#pragma once

#include <functional>

#include "tools/verify/interner.hpp"

namespace tropism::verify {

class Sets {
 public:
  Sets() { nodes_({}); }
  static constexpr Id empty = 0;

  Id put(Id set, Id element, bool is_member) { return put(set, element, is_member, 0); }
  /// Calls `visit` on each element that only one of the sets has, and says whether that is `to`.
  void compare(Id from, Id to, const std::function<void(Id, bool)>& visit) const { compare(from, to, visit, 0); }
  [[nodiscard]] std::size_t bytes() const { return nodes_.bytes(); }

 private:
  /// A node is no word, one element, or two subsets.
  [[nodiscard]] bool is_small(Id set) const { return nodes_[set].size() < 2; }
  [[nodiscard]] std::array<Id, 2> halves(Id set, unsigned bit) const;
  Id put(Id set, Id element, bool is_member, unsigned bit);
  void compare(Id from, Id to, const std::function<void(Id, bool)>& visit, unsigned bit) const;

  Interner nodes_;
};

}  // namespace tropism::verify

// Things by their sketches, so that a search need not go through all of them.
#pragma once

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "tools/check/sketch.hpp"

namespace tropism::check {

template <class Item>
class SketchIndex {
 public:
  void add(Term sketch, Item item) {
    all_.push_back(item);
    equal_[sketch.hash()].push_back(item);
    groups_[group_of(sketch)].push_back(item);
  }

  /// Whether one passes the test, of those whose sketch may meet this one. The likeliest are tried first.
  template <class Test>
  [[nodiscard]] bool any_near(const Sketches& sketches, Term sketch, const Test& test) const {
    if (sketch == sketches.anything()) return std::ranges::any_of(all_, test);
    const auto any_in = [&](const Shelves& shelves, std::uint64_t key) {
      const auto shelf = shelves.find(key);
      return shelf != shelves.end() && std::ranges::any_of(shelf->second, test);
    };
    return any_in(equal_, sketch.hash()) || any_in(groups_, group_of(sketches.anything())) ||
           any_in(groups_, group_of(sketch));
  }

 private:
  using Shelves = boost::unordered_flat_map<std::uint64_t, std::vector<Item>>;

  std::vector<Item> all_;
  Shelves equal_;
  Shelves groups_;
};

}  // namespace tropism::check

// Finds the nested rules of a conversation that an event may be for, when many are waiting.
#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "language/compile/rule.hpp"
#include "language/term/shape.hpp"

namespace tropism {

struct Listener;

class ListenerIndex {
 public:
  /// The agent, the receiver and the content of a head, or of an event.
  using Parts = std::array<Term, 3>;

  /// In rising order, the places of those that may match. `listeners` may only have grown since the last time.
  std::vector<std::uint32_t> find(Bindings& bindings, std::span<const Listener> listeners, Term performative,
                                  const Parts& event);

  /// How many have run since it was made.
  std::size_t spent = 0;

 private:
  void add(Bindings& bindings, const Listener& listener);

  std::uint32_t size_ = 0;
  std::vector<std::array<Shape, 3>> shapes_;
  boost::unordered_flat_map<std::uint64_t, std::vector<std::uint32_t>> places_;
};

}  // namespace tropism

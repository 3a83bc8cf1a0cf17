#include "engine/mind/instance.hpp"

#include <algorithm>

namespace tropism {

Solution::Solution(Branch* match, std::uint64_t its_order, Instance& its_instance)
    : Twig(match, its_order), instance(its_instance) {
  instance.has_solutions_in_order =
      !instance.holds() || (instance.has_solutions_in_order && precedes(instance.solutions.back(), *this));
  instance.solutions.push_back(*this);
  instance.keeper.gained(instance);
}

Solution::~Solution() {
  Hook<Instance>::unlink();
  instance.keeper.lost(instance);
}

const Solution& Instance::first_solution() const {
  return has_solutions_in_order ? solutions.front() : *std::ranges::min_element(solutions, precedes);
}

std::uint64_t instance_key(std::uint32_t trigger, std::span<const Term> values, const Desire* desire,
                           std::uint64_t conversation) {
  std::uint64_t key = mix(mix(conversation, trigger + 1), desire == nullptr ? 0 : desire->age);
  for (const Term value : values) key = combine(key, value.is_ground() ? value.hash() : 0);
  return key;
}

}  // namespace tropism

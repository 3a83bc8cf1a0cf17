#include "engine/runtime/shuffle.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/hash.hpp"

namespace tropism {

void shuffle_turns(const World& world, std::span<std::uint32_t> agents) {
  if (agents.size() < 2) return;
  using Ticket = std::pair<std::uint64_t, std::uint32_t>;
  const std::uint64_t lot = mix(mix(hash_text("shuffle"), world.solver.seed), world.round);
  std::vector<Ticket> tickets;
  tickets.reserve(agents.size());
  for (const std::uint32_t index : agents)
    tickets.emplace_back(mix(mix(lot, world.agents[index]->label_hash), lot), index);
  std::ranges::sort(tickets);
  std::ranges::transform(tickets, agents.begin(), &Ticket::second);
}

}  // namespace tropism

#include "tools/verify/claims.hpp"

#include <set>

namespace tropism::verify {
namespace {

enum Field : std::uint8_t { initiator, number, is_admitted, parties };

}  // namespace

Id Claims::arbitrate(Id queue, Id agent, std::vector<std::vector<Id>> wants, std::vector<Name>& admitted) {
  std::vector<std::vector<Id>> claims;
  for (const Id id : queues_[queue]) {
    const Words claim = claims_[id];
    const auto is_it = [&](const std::vector<Id>& own) { return own.front() == claim[number]; };
    if (claim[initiator] != agent || std::erase_if(wants, is_it) > 0) claims.emplace_back(claim.begin(), claim.end());
  }
  for (const std::vector<Id>& own : wants) {
    std::vector<Id>& claim = claims.emplace_back(std::vector<Id>{agent, own.front(), 0, agent});
    claim.insert(claim.end(), own.begin() + 1, own.end());
  }

  std::set<Id> busy;
  std::vector<Id> ids;
  for (std::vector<Id>& claim : claims) {
    const bool is_free =
        std::none_of(claim.begin() + parties, claim.end(), [&](Id party) { return busy.contains(party); });
    busy.insert(claim.begin() + parties, claim.end());
    if (is_free && std::exchange(claim[is_admitted], 1) == 0) admitted.emplace_back(claim[initiator], claim[number]);
    ids.push_back(claims_(claim));
  }
  return queues_(ids);
}

bool Claims::has_rival(Id queue, Id agent, Words others) const {
  return std::ranges::any_of(queues_[queue], [&](Id id) {
    const Words claim = claims_[id];
    return claim[initiator] != agent && std::ranges::any_of(claim.subspan(parties), [&](Id party) {
             return party == agent || std::ranges::find(others, party) != others.end();
           });
  });
}

}  // namespace tropism::verify

// Where an ACL has no replies outside its protocols, as FIPA's has none, each message that names no protocol is a
// thread of its own. Agents still go through the motions of the protocol that their first act opens, so that is
// followed.
#include "engine/logic/answers.hpp"
#include "engine/logic/dealings.hpp"
#include "engine/logic/turns.hpp"

namespace tropism {
namespace {

/// Replies come in order, or soon. So a reply is tried on so many of the oldest dealings, and as many of the newest.
constexpr std::size_t most_tried = 32;

}  // namespace

std::array<std::uint64_t, 2> Dealings::groups_of(Term one, Term another, std::uint64_t dialogue) {
  const std::uint64_t first = key_of(one);
  const std::uint64_t second = key_of(another);
  const std::uint64_t pair = mix(mix(0, std::min(first, second)), std::max(first, second));
  return {dialogue != 0 ? dialogue : pair, pair};
}

Dealings::Step Dealings::continued(const DialogueMove& move, const Performative& act) {
  if (groups_.empty()) return {};
  // With nothing else to tie it to a dealing, such a move must be about that dealing's topic.
  const bool may_stand_alone = act.reading == Reading::retraction || act.category == "directive" ||
                               (act.category == "assertive" && act.reading != Reading::refusal);
  Step best;
  const auto is_best = [&](Dealing& dealing) {
    const bool is_on_topic = is_about(terms_, move.content, dealing.topic);
    const bool is_tied = move.dialogue != 0 && move.dialogue == dealing.dialogue;
    if (!is_on_topic && (best.dealing != nullptr || (!is_tied && may_stand_alone && !is_bare(move.content))))
      return false;
    const bool is_participant = move.sender != dealing.sides[0].agent || move.sender == dealing.sides[1].agent;
    const Step step = step_in(dealing, is_participant ? Role::participant : Role::initiator, move);
    if (step.to.state != nullptr) best = step;
    return step.to.state != nullptr && is_on_topic;
  };
  const std::array groups = groups_of(move.sender, move.receiver, move.dialogue);
  for (const std::uint64_t group : std::span(groups).first(groups[0] == groups[1] ? 1 : 2)) {
    const auto found = groups_.find(group);
    if (found == groups_.end() || best.dealing != nullptr) continue;
    auto oldest = found->second.begin();
    auto newest = found->second.end();
    for (std::size_t tried = 0; tried < 2 * most_tried && oldest != newest; ++tried) {
      if (is_best(*(tried < most_tried ? oldest++ : --newest)->second)) break;
    }
  }
  return best;
}

bool Dealings::settle_only_with_hearer(CommitmentStore& store, Id debt, const Commitment& claim) {
  const std::set<Bond>& bonds = store.bonds_.at(debt).all;
  const Term hearer = claim.move.receiver;
  const auto is_with_third_party = [&](const Bond& bond) {
    const Dealing* dealing = find(bond.dealing);
    return dealing != nullptr && dealing->topic && !is_for_another(dealing->topic) &&
           dealing->sides.at(dealing->sides[0].agent == store.agent ? 1 : 0).agent != hearer;
  };
  if (std::ranges::none_of(bonds, is_with_third_party)) return false;
  // One promise may be made to thousands, and one pair may have thousands of dealings. The fewer are looked through.
  std::vector<std::uint64_t> keys;
  const auto pair = groups_.find(groups_of(store.agent, hearer, 0)[1]);
  if (pair == groups_.end()) return true;
  if (pair->second.size() < bonds.size()) {
    for (const auto& [serial, dealing] : pair->second) keys.push_back(dealing->key);
  } else {
    for (const Bond& bond : bonds) {
      if (const Dealing* dealing = find(bond.dealing);
          dealing != nullptr && dealing->topic && !is_with_third_party(bond))
        keys.push_back(bond.dealing);
    }
  }
  for (const std::uint64_t key : keys) {
    for (Debts* debts : find(key)->debts()) {
      std::erase_if(debts->all, [&](const Dealing::Debt& each) {
        if (each.id == debt) stores_.unbind(store, debt, each.bond, Change::discharged, claim.id);
        return each.id == debt;
      });
    }
  }
  prune(keys);
  return true;
}

const Protocol* Dealings::implied_protocol(const Language& language, const Performative& act) {
  if ((act.category != "directive" && act.category != "commissive") || act.reading == Reading::retraction ||
      act.reading == Reading::strict || act.reading == Reading::optional)
    return nullptr;
  const auto has_replies = [&](const Arc& arc) { return arc.performative == act.name && !arc.next->ended; };
  if (std::ranges::any_of(language.no_protocol().start().state->arcs, has_replies)) return nullptr;
  const auto protocol = std::find_if(language.protocols.begin() + 1, language.protocols.end(),
                                     [&](const auto* each) { return each->only_opens_with(act.name); });
  return protocol == language.protocols.end() ? nullptr : *protocol;
}

Dealings::Step Dealings::implied(const DialogueMove& move, const Performative& act) {
  const Language& language = *move.language;
  const Protocol* protocol = implied_protocol(language, act);
  if (protocol == nullptr || !move.wants_reply) return {};
  // A run's threads have ended by now, and their numbers may be used again.
  const std::uint64_t key = move.dialogue != 0 ? move.thread : move.key();
  Dealing probe{.language = &language, .protocol = protocol, .standing = protocol->start(), .sides = {}};
  const Standing to = step_in(probe, Role::initiator, move).to;
  if (to.state == nullptr || !must_reply(language, *to.state, Role::participant)) return {};
  if (Dealing* earlier = find(key)) {
    if (earlier->standing.state == to.state) return {.is_ruled = true};
    close(*earlier);
  }
  return step_in(open(move, act, *protocol, key), Role::initiator, move);
}

}  // namespace tropism

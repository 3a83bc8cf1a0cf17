// The reply function, read straight off the arcs.
#include <algorithm>

#include "semantics.hpp"

namespace naive {
namespace {

/// Null for no_protocol.
const Protocol* find_protocol(const Acl& acl, const Term& name) {
  return name.is("no_protocol", 0) ? nullptr : &acl.protocols.at(name.name());
}

ast::Mover role(const Conversation& conversation, const Term& speaker) {
  return speaker == conversation.initiator ? ast::Mover::initiator : ast::Mover::participant;
}

bool leaves(const Protocol& protocol, const Arc& arc, const Term& state) {
  const std::string& name = state.name();
  if (!arc.source.is("any", 0)) return arc.source.name() == name;
  return name != "start" && name != "broken" && !protocol.successes.contains(name) && !protocol.failures.contains(name);
}

/// `content` is null for a timeout.
std::optional<Bindings> fit(const Agent& agent, const Arc& arc, const Term& state, const Term* content) {
  std::optional<Bindings> bindings = arc.source.args().empty() ? Bindings() : Bindings().unify(arc.source, state);
  if (bindings && content != nullptr && !arc.act.args().empty()) bindings = bindings->unify(arc.act[0], *content);
  if (!bindings) return std::nullopt;
  const Solutions passed = solve(agent, arc.test, *bindings);
  if (passed.empty() || passed.front().faulty) return std::nullopt;
  return passed.front().bindings;
}

std::set<std::string> replies(const Acl& acl, const Term& performative) {
  const auto found = acl.replies.find(performative.name());
  return found == acl.replies.end() ? std::set<std::string>() : found->second;
}

}  // namespace

std::optional<Term> next_state(const Agent& agent, const Conversation& conversation, const Thread& thread,
                               const Term& sender, const Term& act) {
  const Acl& acl = agent.world->acl;
  if (act[2] != conversation.protocol) return std::nullopt;
  const Protocol* protocol = find_protocol(acl, conversation.protocol);
  if (protocol == nullptr) {
    const bool in_turn = thread.our_turn == (sender == agent.name);
    const bool allowed = thread.state.is("start", 0) || replies(acl, thread.state).contains(act.name());
    return in_turn && allowed ? std::optional(atom(act.name())) : std::nullopt;
  }
  for (const Arc& arc : protocol->arcs) {
    if (arc.mover != role(conversation, sender) || arc.act.name() != act.name()) continue;
    if (!leaves(*protocol, arc, thread.state)) continue;
    if (const auto bindings = fit(agent, arc, thread.state, &act[1])) return bindings->value(arc.target);
  }
  return std::nullopt;
}

std::optional<Timeout> next_timeout(const Agent& agent, const Conversation& conversation, const Thread& thread) {
  const Protocol* protocol = find_protocol(agent.world->acl, conversation.protocol);
  if (protocol == nullptr) return std::nullopt;
  std::optional<Timeout> earliest;
  for (const Arc& arc : protocol->arcs) {
    if (arc.mover != ast::Mover::timeout || !leaves(*protocol, arc, thread.state)) continue;
    if (const auto bindings = fit(agent, arc, thread.state, nullptr)) {
      const double delay = bindings->value(arc.act).number();
      if (!earliest || delay < earliest->delay) earliest = Timeout{delay, bindings->value(arc.target)};
    }
  }
  return earliest;
}

bool ended(const Acl& acl, const Conversation& conversation, const Thread& thread) {
  const Protocol* protocol = find_protocol(acl, conversation.protocol);
  if (protocol == nullptr) return !thread.state.is("start", 0) && replies(acl, thread.state).empty();
  return std::ranges::none_of(protocol->arcs, [&](const Arc& arc) { return leaves(*protocol, arc, thread.state); });
}

bool ended(const Acl& acl, const Conversation& conversation) {
  return std::ranges::all_of(conversation.threads,
                             [&](const Thread& thread) { return ended(acl, conversation, thread); });
}

bool ended_well(const Acl& acl, const Conversation& conversation, const Thread& thread) {
  const Protocol* protocol = find_protocol(acl, conversation.protocol);
  return protocol == nullptr ? !thread.state.is("broken", 0) : protocol->successes.contains(thread.state.name());
}

bool role_has(const Acl& acl, const Conversation& conversation, const Term& speaker, const std::string& performative) {
  const Protocol* protocol = find_protocol(acl, conversation.protocol);
  if (protocol == nullptr) {
    return speaker == conversation.initiator ||
           std::ranges::any_of(acl.replies, [&](const auto& reply) { return reply.second.contains(performative); });
  }
  return std::ranges::any_of(protocol->arcs, [&](const Arc& arc) {
    return arc.mover == role(conversation, speaker) && arc.act.name() == performative;
  });
}

bool only_opens(const Acl& acl, const Term& protocol_name, const std::string& performative) {
  const Protocol* protocol = find_protocol(acl, protocol_name);
  if (protocol == nullptr) return false;
  std::set<std::string> sources;
  for (const Arc& arc : protocol->arcs) {
    if (arc.mover != ast::Mover::timeout && arc.act.name() == performative) sources.insert(arc.source.name());
  }
  return sources == std::set<std::string>{"start"};
}

}  // namespace naive

#include "host/implied_protocol.hpp"

#include "language/compile/read_term.hpp"

namespace tropism {

std::string implied_protocol(World& world, const Agent& party, const input::Say& opening) try {
  const Agent* receiver = world.find(read_term(world.terms, opening.receiver));
  if (receiver == nullptr || receiver->rules.reads.has(Space::done)) return {};
  const Language& language = *party.rules.language;
  const Term content = read_term(world.terms, opening.content, party.name);
  std::string implied;
  for (const Rule* rule : receiver->rules.all) {
    const Head& head = rule->head;
    if (rule->kind != RuleKind::tropism || !head.is_message || head.agent == Term::self() ||
        head.act.text() != opening.performative)
      continue;
    if (!head.protocol.is_ground() || head.protocol == language.no_protocol().name) {
      // A shipped plan leaves the protocol open for the sake of those that users derive from its own.
      const bool is_for_others = !head.protocol.is_ground() && world.program.sources[rule->span.file].shipped;
      const bool may_match = !head.content.is_open() || head.content.sense() == Sense::open_record ||
                             (content.has_node() && content.functor() == head.content.functor());
      if (may_match && !is_for_others) return {};
    } else if (const Protocol* protocol = language.protocol(head.protocol);
               implied.empty() && protocol != nullptr && protocol->only_opens_with(head.act)) {
      implied = head.protocol.text();
    }
  }
  return implied;
} catch (const InputError&) {
  return {};
}

}  // namespace tropism

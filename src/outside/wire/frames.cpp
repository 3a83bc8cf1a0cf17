#include "outside/wire/frames.hpp"

namespace tropism::wire {

bool is_named(Term term, std::string_view name) {
  return (term.kind() == Kind::atom || term.kind() == Kind::compound) &&
         same_but_for_case(term.functor()->name(), name);
}

Term slot_of(Term frame, std::string_view name) {
  for (const Term arg : frame.kind() == Kind::compound ? frame.args() : std::span<const Term>{}) {
    if (arg.sense() == Sense::equal && is_named(arg.arg(0), name, 0)) return arg.arg(1);
  }
  return {};
}

Term frame(Terms& terms, std::string_view name, const Slots& slots) {
  std::vector<Term> args;
  for (const auto& [key, value] : slots) args.push_back(terms.compound(Sense::equal, {terms.atom(key), value}));
  return terms.compound(terms.symbol(name, static_cast<std::uint32_t>(args.size())), args.data());
}

Term identifier(Terms& terms, const AgentId& agent) {
  Slots slots{{"name", terms.atom(agent.name)}};
  if (!agent.addresses.empty())
    slots.emplace_back("addresses", terms.list(std::array{terms.string(agent.addresses.front())}));
  return frame(terms, "agent-identifier", slots);
}

Term name_of_agent(Term agent) {
  const Term name = is_named(agent, "agent-identifier") ? slot_of(agent, "name") : Term{};
  return name ? name : agent;
}

Term subject_of(Term content) {
  const bool is_wrapped =
      content.sense() == Sense::done || content.sense() == Sense::cons || is_named(content, "result", 2);
  return deed_of(is_wrapped ? content.arg(0) : content);
}

}  // namespace tropism::wire

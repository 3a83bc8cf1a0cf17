#include "tools/history/near_misses.hpp"

#include <fmt/format.h>

#include "language/term/print.hpp"
#include "tools/report/describe.hpp"

namespace tropism {

bool is_instance(WorldView world, const Rule& rule, Term pattern, Term term) {
  Bindings& bindings = world.bindings();
  const Bindings::Scope scope(bindings);
  const std::int64_t work = bindings.exchange_work(max_work);
  const bool matches = bindings.match(pattern, bindings.frame(rule.frame_size), term);
  bindings.exchange_work(work);
  return matches;
}

void NearMisses::note(Way way, std::string example) {
  Misses& misses = misses_[std::move(way)];
  ++misses.count;
  misses.last = std::move(example);
}

void NearMisses::note_message(WorldView world, const Agent& agent, const Rule& rule, const Mail& message) {
  const Head& head = rule.head;
  const bool is_own = message.sender == &agent;
  if (!head.is_message || is_own != (head.agent == Term::self())) return;
  const std::string act(message.performative.text());
  const std::string_view verb = is_own ? "went out" : "came";
  const std::string example = describe(world, message);
  if (message.performative != head.act)
    return note({2, act, fmt::format("{} where it wants `{}`", verb, head.act.text())}, example);
  const std::array<std::tuple<std::string_view, Term, Term>, 4> parts{
      {{"content", head.content, message.content},
       {"sender", head.agent, message.sender->name},
       {"receiver", head.receiver, is_own ? message.receiver_name : agent.name},
       {"protocol", head.protocol, message.protocol->name}}};
  for (const auto& [name, pattern, value] : parts) {
    if (!is_instance(world, rule, pattern, value))
      return note({1, act, fmt::format("{} with another {} than `{}`", verb, name, brief(pattern))}, example);
  }
  note({0, act, fmt::format("{} but did not fit the head as a whole, or was turned away", verb)}, example);
}

void NearMisses::note_action(WorldView world, const Rule& rule, const Intention& action, bool succeeded) {
  const Term wanted = rule.head.act;
  if (rule.head.is_message || action.kind == ActKind::speech) return;
  const std::string act(action.act.functor()->name());
  if (wanted.has_node() && wanted.functor()->name() != act) return;
  const std::string example = fmt::format("{} in round {}", brief(action.act), world.round());
  if (!is_instance(world, rule, wanted, action.act)) {
    note({1, act, fmt::format("had other arguments than `{}`", brief(wanted))}, example);
  } else if (rule.kind == RuleKind::action) {
    note({0, act, "went to an earlier clause"}, example);
  } else if (!succeeded && rule.kind == RuleKind::tropism && !rule.tests_failure) {
    note({0, act, "failed, and a tropism runs after a failure only if it tests `failed(A)`"}, example);
  }
}

std::vector<std::string> NearMisses::clauses() const {
  std::vector<std::string> clauses;
  for (const auto& [way, misses] : misses_) {
    const auto& [distance, act, wrong] = way;
    const bool is_one = misses.count == 1;
    clauses.push_back(fmt::format("{} `{}`{} {}; the {} was {}", misses.count, act, is_one ? "" : "s", wrong,
                                  is_one ? "nearest" : "last", misses.last));
  }
  return clauses;
}

}  // namespace tropism

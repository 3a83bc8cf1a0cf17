#include "language/compile/rule_ids.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tropism {

RuleIds::RuleIds(const std::vector<const Rule*>& rules) {
  const auto has_nested = [](const Effect& each) { return each.intent != nullptr && !each.intent->nested.empty(); };
  std::size_t statements = 0;
  std::map<const Symbol*, std::size_t> clauses;
  for (const Rule* rule : rules) {
    if (rule->kind == RuleKind::action) {
      const std::string id = fmt::format("{}/{}", rule->title(), rule->head.act.functor()->arity);
      const std::size_t clause = ++clauses[rule->head.act.functor()];
      add(*rule, clause == 1 ? id : fmt::format("{} #{}", id, clause));
    } else if (rule->kind == RuleKind::trigger || rule->kind == RuleKind::tropism) {
      add(*rule, rule->title());
    } else if (std::ranges::any_of(rule->effects, has_nested)) {
      add(*rule, fmt::format("statement {}", ++statements));
    }
  }
}

void RuleIds::add(const Rule& rule, const std::string& id) {
  const auto [place, is_new] = rules_.emplace(id, &rule);
  // A quoted name may look like the id of a nested rule.
  if (!is_new) return add(rule, id + '\'');
  ids_.emplace(&rule, &place->first);
  std::size_t count = 0;
  for (const Effect& effect : rule.effects) {
    if (effect.intent == nullptr) continue;
    for (const Rule* nested : effect.intent->nested) add(*nested, fmt::format("{} > {}", id, ++count));
  }
}

const Rule* RuleIds::find(std::string_view id) const {
  const auto found = rules_.find(id);
  return found == rules_.end() ? nullptr : found->second;
}

}  // namespace tropism

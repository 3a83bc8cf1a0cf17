#include "language/compile/rule_set.hpp"

#include <algorithm>

#include "language/compile/rule_ids.hpp"

namespace tropism {

std::string Rule::title() const {
  switch (kind) {
    case RuleKind::statement:
      return "the initial state";
    case RuleKind::knowledge:
      return "a knowledge rule";
    case RuleKind::trigger:
      return "trigger " + name;
    case RuleKind::tropism:
      return "tropism " + name;
    case RuleKind::nested:
      return "a rule nested in " + name;
    case RuleKind::action:
      return "action " + name;
    case RuleKind::await:
      return "an await in " + name;
    case RuleKind::query:
      return name;
  }
  return name;
}

std::ptrdiff_t Rule::loops_around(std::uint32_t effect) const {
  return std::ranges::count_if(std::span(effects).first(effect), [&](const Effect& each) {
    return each.op == Effect::Op::next_solution && each.target > effect;
  });
}

void RuleIndex::add(const Rule* rule) {
  const Probe agent = probe(rule->head.agent ? rule->head.agent : Term::anonymous());
  const Probe subject = probe(rule->head.is_message ? rule->head.content : rule->head.act);
  const std::pair shapes{agent.shape, subject.shape};
  if (std::ranges::find(shapes_, shapes) == shapes_.end()) shapes_.push_back(shapes);
  positions_.insert(mix(mix(agent.key, 0), subject.key), static_cast<std::uint32_t>(all_.size()));
  all_.push_back(rule);
}

std::span<const Rule* const> RuleIndex::look_up(Term agent, Term subject, Selection& room) const {
  boost::container::small_vector<std::uint32_t, 8> found;
  for (const auto& [agent_shape, subject_shape] : shapes_) {
    positions_.for_each(mix(mix(key_of(agent_shape, agent), 0), key_of(subject_shape, subject)),
                        [&](std::uint32_t position) { found.push_back(position); });
  }
  std::ranges::sort(found);
  for (const std::uint32_t position : found) room.push_back(all_[position]);
  return {room.data(), room.size()};
}

const RuleIds& RuleSet::ids() const {
  if (!ids_) ids_ = std::make_shared<RuleIds>(all);
  return *ids_;
}

void RuleSet::add(const Rule& rule) {
  all.push_back(&rule);
  reads_roster = reads_roster || rule.outline->reads_roster;
  if (rule.kind == RuleKind::trigger || rule.kind == RuleKind::knowledge) reads.add(rule.outline->reads);
  if (rule.outline->reads.has(Space::done)) reads.add(Space::done);
  const std::uint64_t key = rule.head.act.functor()->hash;
  switch (rule.kind) {
    case RuleKind::statement:
      return initial.push_back({.fact = {}, .rule = &rule});
    case RuleKind::trigger:
      return triggers.push_back(&rule);
    case RuleKind::tropism:
      return add_tropism(rule);
    case RuleKind::action:
      if (actions_.find(key) == nullptr) actions_.insert(key, &tables_.emplace_back());
      return find(actions_, key)->add(&rule);
    default:
      add_knowledge(rule);
      if (rule.in_models == nullptr) return;
      add_knowledge(*common_rules.emplace_back(rule.in_models));
      if (common_.find(key) == nullptr) common_.insert(key, rule.in_models->head.act.functor());
  }
}

void RuleSet::add_knowledge(const Rule& rule, const Symbol* functor) {
  const std::uint64_t key = (functor != nullptr ? functor : rule.head.act.functor())->hash;
  if (knowledge_.find(key) == nullptr) knowledge_.insert(key, &lists_.emplace_back());
  find(knowledge_, key)->push_back(&rule);
}

void RuleSet::add_to_all_knowledge(const Rule& rule) {
  any_knowledge_ = &lists_.emplace_back();
  for (Knowledge& list : lists_) list.push_back(&rule);
}

void RuleSet::add_tropism(const Rule& tropism) {
  const Head& head = tropism.head;
  if (head.is_message && head.act.text() == "ended") {
    table(Occasion::ended, head.act.functor()).add(&tropism);
  } else if (head.is_message) {
    if (head.agent != Term::self()) table(Occasion::received, head.act.functor()).add(&tropism);
    if (head.receiver != Term::self()) table(Occasion::sent, head.act.functor()).add(&tropism);
  } else if (head.act.has_node()) {
    table(Occasion::acted, head.act.functor()).add(&tropism);
  } else {
    if (on_any_action_ == nullptr) action_tables_.push_back(on_any_action_ = &tables_.emplace_back());
    for (RuleIndex* tropisms : action_tables_) tropisms->add(&tropism);
    any_action_rules_.push_back(&tropism);
  }
}

RuleIndex& RuleSet::table(Occasion occasion, const Symbol* functor) {
  KeyMap<RuleIndex*>& tables = tropisms_.at(static_cast<std::size_t>(occasion));
  if (RuleIndex* found = find(tables, functor->hash)) return *found;
  RuleIndex& made = *tables.insert(functor->hash, &tables_.emplace_back());
  if (occasion == Occasion::acted) {
    action_tables_.push_back(&made);
    for (const Rule* earlier : any_action_rules_) made.add(earlier);
  }
  return made;
}

}  // namespace tropism

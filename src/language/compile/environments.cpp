#include "language/compile/environments.hpp"

#include <algorithm>

#include "language/compile/plans.hpp"
#include "language/compile/rule_compiler.hpp"
#include "language/compile/walk.hpp"

namespace tropism {
namespace {

void check_environment(const Compilation& compilation, const Plans::Flat& flat, const RuleSet& rules) {
  for (const ast::Name* acl : flat.speaks) {
    compilation.error(rules.span,
                      fmt::format("an environment cannot speak `{}`, as a plan that it extends does", acl->text),
                      "its inhabitants perceive it and act on it; only agents send messages");
  }
  for (const ast::Name* other : flat.inhabits) {
    compilation.error(rules.span,
                      fmt::format("an environment cannot inhabit `{}`, as a plan that it extends does", other->text),
                      "only agents inhabit an environment");
  }
  for (const Rule* rule : with_nested(rules)) {
    for (const Effect& effect : rule->effects) {
      if (effect.op == Effect::Op::adopt)
        compilation.error(effect.span, "an environment has no desires", "use a trigger on a belief, or an intention");
      if (effect.intent != nullptr && effect.intent->kind == ActKind::stop)
        compilation.error(effect.span, "an environment cannot `stop`", "the run ends when nobody has work");
    }
  }
}

/// The predicates that can be perceived there. Nothing if a variable leaves that open.
std::optional<std::set<const Symbol*>> perceivable(const Program& program, const RuleSet& environment) {
  std::vector<Term> beliefs;
  for (const Initial& initial : environment.initial) {
    if (initial.fact) beliefs.push_back(initial.fact);
  }
  for (const Rule* rule : with_nested(environment)) {
    if (rule->kind == RuleKind::knowledge) beliefs.push_back(rule->head.act);
    for (const Effect& effect : rule->effects) {
      if (effect.op == Effect::Op::believe || effect.op == Effect::Op::set) beliefs.push_back(effect.term);
    }
  }
  std::set<const Symbol*> predicates;
  bool is_open = program.embedding.is_used;
  for (const Term belief : beliefs) {
    is_open = is_open || !belief.has_node() || !is_literal(belief.sense());
    if (!is_percept(belief)) continue;
    const Term percept = belief.arg(1);
    is_open = is_open || !percept.has_node() || (percept.sense() == Sense::complement && !percept.arg(0).has_node());
    predicates.insert(percept.functor());
  }
  return is_open ? std::nullopt : std::optional(predicates);
}

const Rule& perceiving_rule(Program& program, Span span) {
  Outline& outline = program.store.outlines.emplace_back();
  outline.slots.emplace_back();
  Goal& proceed = program.store.goals.emplace_back();
  proceed.op = Goal::Op::proceed;
  Goal& look = program.store.goals.emplace_back();
  look.op = Goal::Op::percept;
  look.space = Space::percept;
  look.a = Term::slot(0, program.terms.symbol("_", 0));
  look.next = &proceed;
  Rule& rule = program.store.rules.emplace_back();
  rule.kind = RuleKind::knowledge;
  rule.frame_size = 1;
  rule.head.act = look.a;
  rule.condition = &look;
  rule.outline = &outline;
  rule.span = span;
  return rule;
}

}  // namespace

RuleSet& Plans::of_environment(const ast::Agent& environment) {
  RuleSet*& rules = environments_[&environment];
  if (rules != nullptr) return *rules;
  Flat flat;
  flatten(environment.body, flat);
  rules = &build(flat, environment.name.span, &environment, false);
  check_environment(compilation_, flat, *rules);
  if (!compilation_.diagnostics->failed()) add_percepts(flat, *rules);
  return *rules;
}

void Plans::add_percepts(const Flat& flat, RuleSet& environment) {
  const auto add = [&](const ast::Item* item) {
    RuleCompiler compiler(compilation_, parameters_, *environment.language, nullptr);
    environment.percepts.push_back(&compiler.percept(item, environment));
  };
  add(nullptr);
  for (const ast::Item* item : flat.items) {
    const auto rule = rules_.find({item, environment.language});
    if (rule == rules_.end() || rule->second->kind != RuleKind::knowledge || !is_percept(rule->second->head.act))
      continue;
    if (item->parts[0].text == "percept") {
      add(item);
    } else {
      compilation_.error(item->parts[0].span, "a percept's rule must begin with `percept`", "leave out the `B(…)`");
    }
  }
}

const RuleSet* Plans::habitat_of(const Flat& flat) {
  if (flat.inhabits.empty()) return nullptr;
  const ast::Name& name = *flat.inhabits.back();
  for (const ast::Name* other : flat.inhabits) {
    if (other->text == name.text) continue;
    compilation_.error(name.span, fmt::format("this inhabits both `{}` and `{}`", other->text, name.text),
                       "an agent has one environment, also through the plans that it extends");
  }
  std::vector<std::string> known;
  for (const ast::File& file : parsed_.files) {
    for (const ast::Agent& agent : file.agents) {
      if (!agent.is_environment) continue;
      if (agent.name.text == name.text) return &of_environment(agent);
      known.push_back(agent.name.text);
    }
  }
  compilation_.error(name.span, fmt::format("unknown environment `{}`", name.text),
                     suggest(name.text, known, fmt::format("declare it with `environment {} {{ … }}`", name.text)));
  return nullptr;
}

const Symbol* action_of_habitat(Terms& terms, const RuleSet& inhabitant, const Symbol* act) {
  if (inhabitant.habitat == nullptr || act == &no_functor || act->arity >= max_arity) return nullptr;
  const Symbol* with_actor = terms.symbol(act->name(), act->arity + 1);
  return inhabitant.habitat->action(with_actor) != nullptr ? with_actor : nullptr;
}

void let_perceive(Program& program) {
  std::map<const RuleSet*, std::optional<std::set<const Symbol*>>> offered;
  for (RuleSet& rules : program.rule_sets) {
    if (rules.habitat == nullptr) continue;
    const auto [place, is_new] = offered.try_emplace(rules.habitat);
    auto& predicates = place->second;
    if (is_new) predicates = perceivable(program, *rules.habitat);
    const Rule& rule = perceiving_rule(program, rules.habitat->span);
    if (!predicates) {
      rules.add_to_all_knowledge(rule);
      continue;
    }
    for (const Symbol* predicate : *predicates) rules.add_knowledge(rule, predicate);
  }
}

}  // namespace tropism

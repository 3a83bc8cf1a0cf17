#include "language/compile/plans.hpp"

#include <algorithm>

#include "language/compile/checks.hpp"
#include "language/compile/imported_facts.hpp"
#include "language/compile/rule_compiler.hpp"

namespace tropism {

using ast::ItemKind;

namespace {

/// An inherited item does not see the variables of the family.
const std::vector<ast::Range>* ranges_around(const ast::Item& item, const ast::Agent* agent) {
  const bool is_own = agent != nullptr && !agent->body.items.empty() &&
                      !std::less{}(&item, &agent->body.items.front()) && !std::less{}(&agent->body.items.back(), &item);
  return is_own ? &agent->ranges : nullptr;
}

bool is_constant(const ast::Expr& expr) {
  using ast::Form;
  const bool is_data = expr.form == Form::atom || expr.form == Form::integer || expr.form == Form::real ||
                       expr.form == Form::string || expr.form == Form::list || expr.form == Form::record ||
                       (expr.form == Form::compound && !is_modal(expr));
  return is_data && std::ranges::all_of(expr.args, is_constant);
}

}  // namespace

Plans::Plans(const Compilation& compilation, const Parsed& parsed, Parameters& parameters, Acls& acls)
    : compilation_(compilation),
      parameters_(parameters),
      parsed_(parsed),
      acls_(acls),
      names_(compilation, "plan", parsed, &ast::File::plans),
      ancestry_(compilation) {}

void Plans::include(const ast::Plan& plan, Span reference, Flat& flat) {
  if (flat.included.contains(&plan)) return;
  ancestry_.enter(plan.name, reference, [&] {
    flatten(plan.body, flat);
    flat.included.insert(&plan);
  });
}

void Plans::flatten(const ast::Body& body, Flat& flat) {
  for (const ast::Name& name : body.parents) {
    const ast::Plan* parent = names_.find(name);
    if (parent != nullptr) include(*parent, name.span, flat);
    flat.lacks_parent = flat.lacks_parent || parent == nullptr;
  }
  for (const ast::Name& name : body.speaks) flat.speaks.push_back(&name);
  if (body.inhabits) flat.inhabits.push_back(&*body.inhabits);
  std::set<std::size_t> own;
  for (const ast::Item& item : body.items) {
    if (item.kind == ItemKind::statement || item.kind == ItemKind::knowledge || item.kind == ItemKind::import) {
      flat.items.push_back(&item);
      continue;
    }
    const std::size_t arity = item.kind == ItemKind::action ? item.parts[0].args.size() : 0;
    const auto [place, added] = flat.places.try_emplace({item.kind, item.name.text, arity}, flat.items.size());
    if (added) flat.items.emplace_back();
    if (own.insert(place->second).second) {
      if (!added) flat.replaced.emplace(place->second, flat.items[place->second]);
      flat.items[place->second] = &item;
      flat.later_clauses.erase(place->second);
    } else if (item.kind == ItemKind::action) {
      flat.later_clauses.emplace(place->second, &item);
    } else {
      compilation_.declared_twice(item.kind == ItemKind::trigger ? "trigger" : "tropism", item.name,
                                  flat.items[place->second]->name.span);
    }
  }
}

std::vector<const ast::Item*> Plans::Flat::with_clauses() const {
  std::vector<const ast::Item*> all;
  auto clause = later_clauses.begin();
  for (std::size_t place = 0; place < items.size(); ++place) {
    all.push_back(items[place]);
    for (; clause != later_clauses.end() && clause->first == place; ++clause) all.push_back(clause->second);
  }
  return all;
}

/// A fact with nothing to evaluate needs no rule, which keeps large tables cheap.
Term Plans::plain_fact(const ast::Item& item) {
  if (item.kind != ItemKind::statement) return {};
  const ast::Expr& fact = item.parts[0];
  if (!is_callable(fact) || !is_constant(fact) || RuleCompiler::is_builtin(fact)) return {};
  std::vector<Slot> slots;
  return Patterns(compilation_, parameters_, slots).value(fact);
}

void Plans::add_preconditions(RuleSet& rules, bool is_abstract) {
  rules.preconditions = acls_.preconditions(*rules.language);
  for (const Precondition& precondition : rules.preconditions) {
    rules.reads.add(precondition.rule->outline->reads);
    if (!is_abstract && !precondition.known.empty()) compilation_.program.asks_knowledge = true;
  }
}

RuleSet& Plans::build(const Flat& flat, Span span, const ast::Agent* agent, bool is_abstract) {
  const Language& language = acls_.language(flat.speaks, span);
  const bool is_environment = agent != nullptr && agent->is_environment;
  RuleSet& rules = compilation_.program.rule_sets.emplace_back(language, span);
  if (is_environment) rules.environment = compilation_.program.terms.atom(agent->name.text);
  rules.habitat = is_environment ? nullptr : habitat_of(flat);
  const bool lacks_habitat = !is_environment && !flat.inhabits.empty() && rules.habitat == nullptr;
  const bool lacks_words = flat.lacks_parent || lacks_habitat || !acls_.are_sound(flat.speaks);
  compilation_.lacks_words = compilation_.lacks_words || lacks_words;
  for (const ast::Item* item : flat.with_clauses()) {
    if (item->kind == ItemKind::import) {
      for (const Term fact : imported_by(compilation_.program, *item).facts) rules.initial.push_back({.fact = fact});
      continue;
    }
    if (const Term fact = plain_fact(*item)) {
      rules.initial.push_back({.fact = fact});
      continue;
    }
    const Rule*& rule = rules_[{item, &language}];
    if (rule == nullptr) {
      const std::vector<ast::Range>* member = ranges_around(*item, agent);
      RuleCompiler compiler(compilation_, parameters_, language, member);
      compiler.language_unknown = lacks_words || (is_abstract && flat.speaks.empty());
      Rule& made = compiler.item(*item);
      if (item->common && !compilation_.diagnostics->failed())
        made.in_models = &RuleCompiler(compilation_, parameters_, language, member).in_models(*item);
      rule = &made;
      if (!lacks_words) check_replies(compilation_, language, *rule);
    }
    rules.add(*rule);
  }
  if (agent == nullptr || !agent->is_external) add_preconditions(rules, is_abstract);
  add_bindings(compilation_.program, rules);
  if (!lacks_words) check_actions(compilation_, rules, is_abstract);
  check_wakeable(compilation_, rules);
  if (!is_abstract) used_.insert(flat.included.begin(), flat.included.end());
  return rules;
}

RuleSet& Plans::of_agent(const ast::Agent& agent) {
  if (agent.is_environment) return of_environment(agent);
  Flat flat;
  flatten(agent.body, flat);
  RuleSet& rules = build(flat, agent.name.span, &agent, false);
  rules.is_external = agent.is_external;
  return rules;
}

RuleSet& Plans::of_plan(const ast::Plan& plan, bool is_abstract) {
  Flat flat;
  include(plan, plan.name.span, flat);
  return build(flat, plan.name.span, nullptr, is_abstract);
}

void Plans::compile_spawnable() {
  Program& program = compilation_.program;
  bool any_plan = false;
  // The loop adds rule sets as it goes.
  for (std::size_t index = 0; index < program.rule_sets.size(); ++index) {  // NOLINT(modernize-loop-convert)
    for (const Rule* rule : program.rule_sets[index].all) {
      for (const Mention& mention : rule->outline->spawns) {
        any_plan = any_plan || mention.functor == nullptr;
        if (mention.functor == nullptr) continue;
        const ast::Plan* plan = names_.find({std::string(mention.functor->name()), mention.span});
        if (plan != nullptr && spawned_.insert(plan).second) {
          program.spawnable.emplace_back(program.terms.atom(plan->name.text), &of_plan(*plan, false));
        }
      }
    }
  }
  if (any_plan) offer_all();
}

/// A variable may name any plan that is complete enough to be an agent.
void Plans::offer_all() {
  Program& program = compilation_.program;
  const auto used = used_;
  for (const ast::Plan* plan : names_.all()) {
    if (spawned_.contains(plan)) continue;
    Diagnostics trial;
    Diagnostics* const real = std::exchange(compilation_.diagnostics, &trial);
    const auto rules = std::exchange(rules_, {});
    const RuleSet& built = of_plan(*plan, false);
    rules_ = rules;
    compilation_.diagnostics = real;
    if (!trial.failed()) program.spawnable.emplace_back(program.terms.atom(plan->name.text), &built);
  }
  used_ = used;
}

void Plans::check_unused() {
  for (const ast::Plan* plan : names_.all()) {
    if (!used_.contains(plan) && !compilation_.is_shipped(plan->name.span)) of_plan(*plan, true);
  }
}

}  // namespace tropism

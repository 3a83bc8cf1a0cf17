#include "tools/prove/outsiders.hpp"

namespace tropism::prove {
namespace {

bool intends_call(const Rule& rule) {
  return std::ranges::any_of(rule.effects, [](const Effect& effect) {
    if (effect.op != Effect::Op::intend) return false;
    const Intent& intent = *effect.intent;
    return (intent.kind == ActKind::speech && intent.act.text() == "call") ||
           std::ranges::any_of(intent.nested, [](const Rule* nested) { return intends_call(*nested); });
  });
}

bool is_interface(const classes::Class* of) { return of != nullptr && of->kind == classes::Class::Kind::interface; }

/// An outsider may return an instance as an interface, and then what is called on it has no outline to go by.
bool may_disguise(const classes::Class& each) {
  return is_interface(&each) && std::ranges::any_of(each.methods, [](const classes::Routine& method) {
           return is_interface(method.result->type.of);
         });
}

}  // namespace

Outsiders::Outsiders(const Program& program) : may_call(std::ranges::any_of(program.classes.classes, may_disguise)) {
  std::set<const RuleSet*> others;
  for (const Family& family : program.families) {
    if (family.rules->of_class != nullptr) declared.insert(family.rules->of_class);
    if (family.rules->of_class == nullptr) others.insert(family.rules);
  }
  for (const auto& [name, rules] : program.spawnable) {
    if (rules->of_class == nullptr) others.insert(rules);
  }
  for (const RuleSet* rules : others) {
    may_call = may_call || (rules->is_external && rules->language->has_performative("call"));
    for (const Rule* rule : rules->all) {
      may_call = may_call || intends_call(*rule);
      for (const Mention& plan : rule->outline->spawns) {
        for (const auto& [name, made] : program.spawnable) {
          if (made->of_class != nullptr && (plan.functor == nullptr || plan.functor == name.functor()))
            spawned.insert(made->of_class);
        }
      }
    }
  }
}

}  // namespace tropism::prove

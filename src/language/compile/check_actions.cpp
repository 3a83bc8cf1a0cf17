#include <algorithm>

#include "language/compile/checks.hpp"
#include "language/compile/environments.hpp"
#include "language/compile/protocols.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

RuleList actions_of_habitat(const RuleSet& rules) {
  RuleList actions;
  if (rules.habitat == nullptr) return actions;
  std::ranges::copy_if(rules.habitat->all, std::back_inserter(actions),
                       [](const Rule* rule) { return rule->kind == RuleKind::action; });
  return actions;
}

std::string forms_of(const RuleSet& rules, const std::string& name) {
  static const std::map<std::string, std::string> builtins{
      {"print", "`print(Term, …)`"},    {"wait", "`wait(Duration)` and `wait(Duration, Label)`"},
      {"spawn", "`spawn(Name, Plan)`"}, {"fail", "`fail(Reason)`"},
      {"await", "`await(Condition)`"},  {"stop", "`stop`"}};
  std::vector<std::string> forms;
  if (builtins.contains(name)) forms.push_back(builtins.at(name));
  for (const Rule* rule : rules.all) {
    if (rule->kind == RuleKind::action && rule->name == name)
      forms.push_back(fmt::format("`{}`", brief(rule->head.act)));
  }
  for (const Rule* rule : actions_of_habitat(rules)) {
    if (rule->name == name) {
      forms.push_back(fmt::format("`{}` of `{}`, which must take the actor as a first argument, as in `{}(Who, …)`",
                                  brief(rule->head.act), brief(rules.habitat->environment), name));
    }
  }
  return listing(forms);
}

std::string remedy(const std::string& name, std::uint32_t arity, const std::vector<std::string>& performatives) {
  std::string declare = fmt::format("declare it with `action {}{}: effects.`", name, arity > 0 ? "(…)" : "");
  if (arity != 2 && arity != 3) return declare;
  if (name == "send") return "intend the performative itself, as in `I(inform(bob, p))`, or " + declare;
  if (performatives.empty()) return "it speaks no ACL: put one such as `speaks fipa` after its name, or " + declare;
  return fmt::format("add an ACL that has it to `speaks`, or {} It can say {}", declare, listing(performatives));
}

void report(const Compilation& compilation, const RuleSet& rules, const Mention& mention, bool is_abstract) {
  const std::string name(mention.functor->name());
  const std::uint32_t arity = mention.functor->arity;
  const std::string owner(compilation.program.sources.text(rules.span));
  const std::vector<std::string> performatives = performative_names(*rules.language);
  std::vector<std::string> actions{"print", "wait", "spawn", "stop", "fail", "await"};
  for (const Rule* rule : actions_of_habitat(rules)) actions.push_back(rule->name);
  for (const Rule* rule : rules.all) {
    if (rule->kind == RuleKind::action) actions.push_back(rule->name);
  }
  const bool is_action_name = std::ranges::find(actions, name) != actions.end();
  const bool could_be_spoken = arity == 2 || arity == 3;

  if (!is_action_name && rules.language->has_performative(name)) {
    misshapen_act(compilation, {name, mention.span});
  } else if (const auto meant = nearest(name, performatives); meant && could_be_spoken && !is_action_name) {
    compilation.error(mention.span, fmt::format("unknown performative `{}`", name),
                      fmt::format("did you mean `{}`?", *meant));
  } else if (is_abstract) {
    return;
  } else if (is_action_name) {
    compilation.error(
        mention.span,
        fmt::format("`{}` has no action `{}` with {} argument{}", owner, name, arity, arity == 1 ? "" : "s"),
        "it has " + forms_of(rules, name));
  } else {
    compilation.error(
        mention.span,
        fmt::format("`{}` has no {} `{}`", owner, could_be_spoken ? "performative or action" : "action", name),
        suggest(name, actions,
                rules.environment && could_be_spoken ? "an environment sends no messages; " + remedy(name, 1, {})
                                                     : remedy(name, arity, performatives)));
  }
}

}  // namespace

void check_actions(const Compilation& compilation, const RuleSet& rules, bool is_abstract) {
  for (const Rule* rule : rules.all) {
    for (const Mention& mention : rule->outline->actions) {
      if (rules.action(mention.functor) == nullptr && !compilation.program.embedding.binds_action(mention.functor) &&
          action_of_habitat(compilation.program.terms, rules, mention.functor) == nullptr &&
          !compilation.diagnostics->full() && !compilation.has_error_at(mention.span))
        report(compilation, rules, mention, is_abstract);
    }
  }
}

}  // namespace tropism

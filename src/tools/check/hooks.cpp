// A shipped plan's hook may be left undefined. But a fact that nothing uses, with nearly a hook's name, was meant as
// one.
#include <map>

#include "language/compile/patterns.hpp"
#include "tools/check/checks.hpp"
#include "tools/check/predicate.hpp"

namespace tropism::check {
namespace {

using ast::Expr;

/// The names in the user's files: where facts and knowledge rules define them, and which stand anywhere else.
struct Vocabulary {
  std::map<Predicate, Span> defined;
  std::set<Predicate> used;

  void use(const Expr& expr) {
    if (is_callable(expr)) used.insert({Sense::plain, expr.text, expr.args.size()});
    for (const Expr& arg : expr.args) use(arg);
  }

  void read(const ast::Body& body) {
    for (const ast::Item& item : body.items) {
      const Expr& head = item.parts.front();
      const bool defines =
          (item.kind == ast::ItemKind::statement || item.kind == ast::ItemKind::knowledge) && is_callable(head);
      if (defines) {
        defined.emplace(Predicate{Sense::plain, head.text, head.args.size()}, head.span);
        for (const Expr& arg : head.args) use(arg);
      }
      for (const Expr& part : std::span(item.parts).subspan(defines ? 1 : 0)) use(part);
    }
  }
};

Vocabulary vocabulary_of(const Review& review) {
  Vocabulary vocabulary;
  for (const ast::File& file : review.files) {
    for (const ast::Plan& plan : file.plans) vocabulary.read(plan.body);
    for (const ast::Agent& agent : file.agents) vocabulary.read(agent.body);
    for (const ast::Expectation& expectation : file.expectations) vocabulary.use(expectation.condition);
  }
  return vocabulary;
}

std::optional<Predicate> hook_meant(const Predicate& unused, const std::set<Predicate>& hooks,
                                    const std::set<Predicate>& stated) {
  std::vector<std::string> names;
  for (const Predicate& hook : hooks) {
    if (hook.name == unused.name && !stated.contains(hook)) return hook;
    if (hook.arity == unused.arity) names.push_back(hook.name);
  }
  const auto name = nearest(unused.name, names);
  return name ? std::optional(Predicate{Sense::plain, *name, unused.arity}) : std::nullopt;
}

}  // namespace

void check_hooks(Review& review) {
  Vocabulary vocabulary = vocabulary_of(review);
  std::vector<std::pair<const RuleSet*, std::set<Predicate>>> extenders;
  for (const RuleSet& rules : review.program.rule_sets) {
    std::set<Predicate> hooks;
    for (const auto& [predicate, span] : tests_in(rules)) {
      if (review.is_shipped(span) && predicate.form == Sense::plain) hooks.insert(predicate);
    }
    vocabulary.used.insert(hooks.begin(), hooks.end());
    if (!hooks.empty()) extenders.emplace_back(&rules, std::move(hooks));
  }
  for (const auto& [rules, hooks] : extenders) {
    const std::set<Predicate> stated = stated_in(*rules);
    for (const Predicate& predicate : stated) {
      const auto place = vocabulary.defined.find(predicate);
      if (place == vocabulary.defined.end() || vocabulary.used.contains(predicate)) continue;
      if (const auto hook = hook_meant(predicate, hooks, stated)) {
        review.warnings.warning("misspelt-hook", place->second, fmt::format("no rule tests `{}`", predicate.text()),
                                fmt::format("did you mean `{}`, which an inherited plan tests?", hook->text()));
      }
    }
  }
}

}  // namespace tropism::check

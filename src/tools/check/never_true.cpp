// Predicates that a rule tests, but that no agent with that rule can come to believe.
#include <map>
#include <ranges>

#include "tools/check/checks.hpp"
#include "tools/check/flow.hpp"
#include "tools/check/predicate.hpp"

namespace tropism::check {
namespace {

/// A plan may leave a predicate to the agents that extend it. That is taken for a slip only if the name is nearly one
/// that the plan states, or that a shipped plan tests.
std::set<Predicate> known_to(const Review& review, const RuleSet& rules) {
  std::set<Predicate> known = stated_in(rules);
  for (const Test& test : tests_in(rules)) {
    if (review.is_shipped(test.span)) known.insert(test.predicate);
  }
  return known;
}

std::optional<std::string> name_meant(Sketches& sketches, const Predicate& tested, const std::set<Predicate>& known) {
  if (known.contains(tested)) return std::nullopt;
  std::vector<std::string> names;
  const std::string initial = tested.name.substr(0, 1);
  for (const auto& [form, name, arity] :
       std::ranges::subrange(known.lower_bound({tested.form, initial, 0}), known.end())) {
    if (form != tested.form || !name.starts_with(initial)) break;
    sketches.spend(name.size() + 1);
    // `bid` and `bids`, or `sold` and `hold`, are more likely two words than one.
    if (arity == tested.arity && !name.starts_with(tested.name) && !tested.name.starts_with(name))
      names.push_back(name);
  }
  return nearest(tested.name, names);
}

/// A common rule's premises may be in a model, and what is believed of other minds is not followed.
bool may_hold_in_model(Flow& flow, const Cast& cast, Span test, Terms& terms) {
  const auto has_test = [&](const Rule* rule) {
    return rule->span.file == test.file && rule->span.begin <= test.begin && test.end <= rule->span.end;
  };
  const Term anything = flow.sketches.anything();
  return std::ranges::any_of(cast.rules->common_rules, has_test) &&
         (flow.may_believe(cast, terms.compound(Sense::belief, {anything, anything})) ||
          flow.may_believe(cast, terms.compound(Sense::desire, {anything, anything})));
}

struct Verdict {
  Test test;
  const RuleSet* rules = nullptr;
  bool may_be_hook = false;
  bool possible = false;
};

using KnownNames = std::map<const RuleSet*, std::set<Predicate>>;

void report(Review& review, Flow& flow, const Verdict& verdict, KnownNames& known) {
  const auto& [predicate, span] = verdict.test;
  if (!verdict.may_be_hook) {
    review.warnings.warning(
        "never-true", span,
        fmt::format("`{}` is tested, but no agent with this rule can come to believe it", predicate.text()),
        hint_for(predicate, stated_in(*verdict.rules)));
    return;
  }
  if (!known.contains(verdict.rules)) known[verdict.rules] = known_to(review, *verdict.rules);
  if (const auto meant = name_meant(flow.sketches, predicate, known[verdict.rules])) {
    review.warnings.warning("misspelt-hook", span,
                            fmt::format("`{}` is tested, but nothing defines it", predicate.text()),
                            fmt::format("did you mean `{}`?", *meant));
  }
}

}  // namespace

void check_predicates(Review& review, Flow& flow) {
  // A plan's test is in order if any one agent that extends the plan can pass it.
  std::map<std::pair<std::uint32_t, std::uint32_t>, Verdict> verdicts;
  const auto judge = [&](const RuleSet& rules, const Cast* cast) {
    // A rule that never runs still counts, so that one mistake does not set off a chain of warnings.
    const std::set<Predicate> stated = stated_in(rules);
    for (const Test& test : tests_in(rules)) {
      if (review.is_shipped(test.span)) continue;
      const Verdict first{test, &rules, cast == nullptr || !review.systems.contains(test.span.file)};
      Verdict& verdict = verdicts.try_emplace({test.span.file, test.span.begin}, first).first->second;
      Terms& terms = review.program.terms;
      verdict.possible =
          verdict.possible || stated.contains(test.predicate) ||
          (cast != nullptr && (flow.may_believe(*cast, sketch_of(test.predicate, terms, flow.sketches.anything())) ||
                               may_hold_in_model(flow, *cast, test.span, terms)));
    }
  };
  std::set<const RuleSet*> used;
  for (const Cast& cast : flow.casts()) {
    judge(*cast.rules, &cast);
    used.insert(cast.rules);
  }
  for (const RuleSet& rules : review.program.rule_sets) {
    if (!used.contains(&rules)) judge(rules, nullptr);
  }
  KnownNames known;
  for (const auto& [place, verdict] : verdicts) {
    if (!verdict.possible && !review.warnings.full()) report(review, flow, verdict, known);
  }
}

}  // namespace tropism::check

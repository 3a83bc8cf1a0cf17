// Slips in an `expect` or a property. Under a `not` they make it hold, so that `verify` would prove nothing.
#include "term/print.hpp"
#include "verify/checks.hpp"
#include "verify/flow.hpp"
#include "verify/predicate.hpp"
#include "verify/walk.hpp"

namespace tropism::verify {
namespace {

/// The casts that the query may be asked of. It warns if there are none.
std::vector<const Cast*> subjects_of(Review& review, Flow& flow, const Rule& query) {
  const Term name = flow.sketches.of(query.head.agent);
  std::vector<const Cast*> subjects;
  for (const Cast& cast : flow.casts()) {
    if (flow.sketches.meet(cast.name, name)) subjects.push_back(&cast);
  }
  if (subjects.empty()) warn_of_unknown_agent(review, flow, query.span, query.head.agent);
  return subjects;
}

void check_tests(Review& review, Flow& flow, const Rule& query) {
  const std::vector<const Cast*> subjects = subjects_of(review, flow, query);
  if (subjects.empty()) return;
  for (const Goal* goal : goals_of(query)) {
    const auto tested = goal->op == Goal::Op::literal ? predicate_of(goal->a) : std::nullopt;
    if (!tested) continue;
    const Term sketch = sketch_of(*tested, review.program.terms, flow.sketches.anything());
    if (std::ranges::any_of(subjects, [&](const Cast* cast) { return flow.may_believe(*cast, sketch); })) continue;
    std::set<Predicate> stated;
    for (const Cast* cast : subjects) stated.merge(stated_in(*cast->rules));
    // That a rule never runs may be just what the property says.
    if (stated.contains(*tested)) continue;
    review.warnings.warning(
        "never-true", goal->span,
        fmt::format("`{}` is tested, but no agent that this is about can come to believe it", tested->text()),
        hint_for(*tested, stated));
  }
}

}  // namespace

void warn_of_unknown_agent(Review& review, Flow& flow, Span span, Term name) {
  std::vector<std::string> names;
  for (const Cast& cast : flow.casts()) names.emplace_back(review.program.sources.text(cast.rules->span));
  review.warnings.warning("unknown-agent", span, fmt::format("there can be no agent `{}`", brief(name)),
                          suggest(brief(name), names, "the agents are " + listing(names)));
}

void check_queries(Review& review, Flow& flow) {
  // A library's agents are yet to be declared.
  if (flow.casts().empty()) return;
  for (const Rule* expectation : review.program.expectations) subjects_of(review, flow, *expectation);
  // A property with a range is compiled once for each value.
  std::set<std::pair<std::uint32_t, std::uint32_t>> places;
  for (const StateFormula& formula : review.program.state_formulas) {
    for (const MindTest& test : formula.tests) {
      if (places.emplace(test.query->span.file, test.query->span.begin).second) check_tests(review, flow, *test.query);
    }
  }
}

}  // namespace tropism::verify

// Slips in an `expect` or a property.
#include "language/term/print.hpp"
#include "tools/check/checks.hpp"
#include "tools/check/flow.hpp"
#include "tools/check/vacuity.hpp"

namespace tropism::check {

void warn_of_unknown_agent(Review& review, Flow& flow, Span span, Term name) {
  if (review.warnings.full()) return;
  std::vector<std::string> names;
  for (const Cast& cast : flow.casts()) names.emplace_back(review.program.sources.text(cast.rules->span));
  review.warnings.warning("unknown-agent", span, fmt::format("there can be no agent `{}`", brief(name)),
                          suggest(brief(name), names, "the agents are " + listing(names)));
}

void check_queries(Review& review, Flow& flow) {
  // A library's agents are yet to be declared.
  if (flow.casts().empty()) return;
  for (const Rule* expectation : review.program.expectations) {
    if (!flow.has_agent(flow.sketches.of(expectation->head.agent)))
      warn_of_unknown_agent(review, flow, expectation->span, expectation->head.agent);
  }
  // A property with a range is compiled once for each value.
  std::set<std::pair<std::uint32_t, std::uint32_t>> places;
  for (const Vacuity& vacuity : find_vacuities(review.program, &flow)) {
    if (places.emplace(vacuity.span.file, vacuity.span.begin).second)
      review.warnings.warning(vacuity.code, vacuity.span, vacuity.reason, vacuity.hint);
  }
}

}  // namespace tropism::check

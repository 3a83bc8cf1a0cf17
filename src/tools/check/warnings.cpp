#include "tools/check/warnings.hpp"

#include "language/syntax/parse.hpp"
#include "tools/check/checks.hpp"
#include "tools/check/flow.hpp"

namespace tropism {

namespace {

check::Review review_of(Program& program) {
  check::Review review{.program = program, .files = {}, .systems = {}, .warnings = {}};
  // A program does not keep its syntax trees, as a run has no use for them.
  for (const std::uint32_t file : program.text.order) {
    if (program.sources[file].shipped) continue;
    review.files.push_back(parse_file(program.sources, file, review.warnings));
    if (!review.files.back().agents.empty()) review.systems.insert(file);
  }
  return review;
}

/// Several times what it takes to follow each rule of each kind of agent.
std::uint64_t brief_steps(const Program& program) {
  std::uint64_t steps = 2'000'000;
  for (const Family& family : program.families)
    steps += (200 * family.rules->all.size()) + (100 * family.rules->initial.size()) + (20 * family.names.size());
  return std::min(steps, check::most_steps);
}

template <class Check>
void with_flow(check::Review& review, Effort effort, Check check) try {
  check::Flow flow(review.program, effort == Effort::brief ? brief_steps(review.program) : check::most_steps);
  check(flow);
} catch (const check::TooMuchWork&) {
  // Half an analysis would raise false alarms.
  review.warnings.warning(
      "too-large-to-check", Span{},
      "this program is too large to follow, so tests that are never true and unanswered messages were not sought",
      effort == Effort::brief ? "`tropism check` takes more time for it" : "check its parts one by one");
}

}  // namespace

Diagnostics find_warnings(Program& program, Effort effort) {
  check::Review review = review_of(program);
  for (const ProtocolSource& source : program.protocol_sources) {
    if (review.is_shipped(source.name)) continue;
    check_reachability(review, source);
    check_crossings(review, source);
  }
  check_reply_loops(review);
  check_hooks(review);
  with_flow(review, effort, [&](check::Flow& flow) {
    check_predicates(review, flow);
    check_unanswered(review, flow);
    check_queries(review, flow);
    check_message_heads(review, flow);
    check_own_heads(review, flow);
  });
  check_expectations(review);
  check_sets(review);
  check_waits(review);
  check_joins(review);
  check_believed_acts(review);
  check_functions_as_data(review);
  check_imported_rows(review);
  check_clauses(review);
  check_record_patterns(review);
  check_singletons(review);
  return std::move(review.warnings);
}

}  // namespace tropism

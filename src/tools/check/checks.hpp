// The checks behind the warnings, one to a file. A false alarm costs more than a miss, so each is silent in doubt.
#pragma once

#include <set>
#include <vector>

#include "language/compile/names.hpp"

namespace tropism::check {

class Flow;

/// What every check works with.
struct Review {
  Program& program;
  /// The user's files.
  std::vector<ast::File> files;
  /// The numbers of those that declare an agent. The rest are libraries.
  std::set<std::uint32_t> systems;
  Diagnostics warnings;

  [[nodiscard]] bool is_shipped(Span span) const { return program.sources[span.file].shipped; }
};

/// Every state and arc can be reached, and every state can reach an end.
void check_reachability(Review& review, const ProtocolSource& source);
/// A conversation without a protocol can end too.
void check_reply_loops(Review& review);
/// No messages or timeouts that cross can leave a side waiting for ever.
void check_crossings(Review& review, const ProtocolSource& source);
/// Some rule of its receiver reacts to each message that demands a reply.
void check_unanswered(Review& review, Flow& flow);
/// Each predicate that a rule tests can become true.
void check_predicates(Review& review, Flow& flow);
/// Each `expect` and property is about agents that can exist, and a property about what they can believe.
void check_queries(Review& review, Flow& flow);
void warn_of_unknown_agent(Review& review, Flow& flow, Span span, Term name);
/// No unused fact has nearly the name of a shipped plan's hook.
void check_hooks(Review& review);
/// A condition with several `DONE(Agent, Act)` says which conversations it means.
void check_joins(Review& review);
/// No act is believed that was meant to be intended.
void check_believed_acts(Review& review);
/// The head of each tropism, and each `DONE(Agent, Act)`, matches some message that its agent has.
void check_message_heads(Review& review, Flow& flow);
/// The same for the heads on own actions, timeouts and ends, and for the heads of actions.
void check_own_heads(Review& review, Flow& flow);
/// The words of each `expect` stand somewhere else too.
void check_expectations(Review& review);
/// No `set` was meant to replace more than the last argument.
void check_sets(Review& review);
/// No function stands where it is not evaluated.
void check_functions_as_data(Review& review);
/// No `wait` was meant to be an `await`.
void check_waits(Review& review);
/// No two rows of a CSV file are equal, and no text stands among its numbers.
void check_imported_rows(Review& review);
/// Each clause of an action can be taken.
void check_clauses(Review& review);
/// Each record in a pattern has the keys of one that is built.
void check_record_patterns(Review& review);
void check_singletons(Review& review);

}  // namespace tropism::check

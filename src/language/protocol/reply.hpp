// The reply function. It sees a state and a message and nothing else, so any observer can apply it.
#pragma once

#include <optional>
#include <string>

#include "language/protocol/language.hpp"
#include "language/term/bindings.hpp"

namespace tropism {

/// Where the message leads, by the first arc that fits. The state is null if the message is not allowed.
Standing reply(Bindings& bindings, Standing from, Role sender, Term performative, Term content);

struct Timeout {
  std::int64_t delay;
  Standing next;
};

/// The soonest of the `after` arcs that fit.
std::optional<Timeout> first_timeout(Bindings& bindings, Standing from);

/// Where a thread goes when time runs out. A message's own deadline also counts for an `after` arc that its test has
/// turned off. The state is null if there is no such arc.
Standing expiry(Bindings& bindings, Standing from);

/// What a role may send, as `agree | refuse`. Empty if nothing.
std::string allowed_replies(const State& state, Role role);

/// The same, by their performatives alone.
std::vector<std::string> acts_of(const State& state, Role role);

/// Names the state and what it allows to `sender`.
std::string explain_refusal(const Protocol& protocol, Standing from, Role sender);

}  // namespace tropism

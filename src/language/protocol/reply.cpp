#include "language/protocol/reply.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "language/term/arithmetic.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

/// The tests still to pass after the present one.
struct Rest {
  Term test;
  const Rest* next;
};

bool passes(Bindings& bindings, Term* frame, Term test, const Rest* rest) {
  const auto go_on = [&] { return rest == nullptr || passes(bindings, frame, rest->test, rest->next); };
  const Bindings::Mark mark = bindings.mark();
  bindings.spend();
  switch (test.sense()) {
    case Sense::truth:
      return go_on();
    case Sense::conjunction: {
      const Rest right{test.arg(1), rest};
      return passes(bindings, frame, test.arg(0), &right);
    }
    case Sense::disjunction:
      if (passes(bindings, frame, test.arg(0), rest)) return true;
      bindings.undo(mark);
      return passes(bindings, frame, test.arg(1), rest);
    case Sense::equal:
      return bindings.unify(test.arg(0), frame, test.arg(1), frame) && go_on();
    case Sense::unequal:
    case Sense::negation: {
      const bool holds = test.sense() == Sense::negation ? passes(bindings, frame, test.arg(0), nullptr)
                                                         : bindings.unify(test.arg(0), frame, test.arg(1), frame);
      bindings.undo(mark);
      return !holds && go_on();
    }
    default:
      return in_order(test.sense(), bindings.build(test.arg(0), frame), bindings.build(test.arg(1), frame)) && go_on();
  }
}

/// The state that an arc leads to, if it fits. `accept` sees to the arc's content.
template <class Accept>
Term follow(Bindings& bindings, const Arc& arc, Term state, Accept accept) {
  const Bindings::Scope scope(bindings);
  bindings.reset_work();
  Term* frame = bindings.frame(arc.slots);
  try {
    if (bindings.match(arc.source, frame, state) && accept(frame) &&
        (!arc.test || passes(bindings, frame, arc.test, nullptr))) {
      return bindings.build(arc.target, frame);
    }
  } catch (const RuleError&) {
    return {};  // An arc whose test cannot be evaluated does not fit.
  }
  return {};
}

}  // namespace

Standing reply(Bindings& bindings, Standing from, Role sender, Term performative, Term content) {
  for (const Arc& arc : from.state->arcs) {
    if (arc.performative != performative || arc.role != sender) continue;
    if (arc.source == Term::anonymous() && arc.content == Term::anonymous() && !arc.test && arc.target.is_ground()) {
      return {arc.next, arc.target};
    }
    const Term target =
        follow(bindings, arc, from.term, [&](Term* frame) { return bindings.match(arc.content, frame, content); });
    if (target) return {arc.next, target};
  }
  return {};
}

std::optional<Timeout> first_timeout(Bindings& bindings, Standing from) {
  std::optional<Timeout> first;
  for (const Arc& arc : from.state->timeouts) {
    std::int64_t delay = 0;
    const Term target = follow(bindings, arc, from.term, [&](Term* frame) {
      const Term given = bindings.build(arc.content, frame);
      // A deadline that a message put in the past is due at once.
      delay = given.is_number() && given.real() < 0 ? 0 : milliseconds(given);
      return true;
    });
    if (target && (!first || delay < first->delay)) first = {delay, {arc.next, target}};
  }
  return first;
}

Standing expiry(Bindings& bindings, Standing from) {
  if (const auto timeout = first_timeout(bindings, from)) return timeout->next;
  for (Arc untested : from.state->timeouts) {
    untested.test = {};
    if (const Term target = follow(bindings, untested, from.term, [](Term*) { return true; }))
      return {untested.next, target};
  }
  return {};
}

std::string allowed_replies(const State& state, Role role) {
  std::vector<std::string_view> acts;
  for (const Arc& arc : state.arcs) {
    if (arc.role == role && std::ranges::find(acts, arc.text) == acts.end()) acts.emplace_back(arc.text);
  }
  return fmt::format("{}", fmt::join(acts, " | "));
}

std::vector<std::string> acts_of(const State& state, Role role) {
  std::vector<std::string> acts;
  for (const Arc& arc : state.arcs) {
    if (arc.role == role && std::ranges::find(acts, arc.performative.text()) == acts.end())
      acts.emplace_back(arc.performative.text());
  }
  return acts;
}

std::string explain_refusal(const Protocol& protocol, Standing from, Role sender) {
  const std::string place = fmt::format("in state {} of {}", brief(from.term), protocol.name.text());
  if (from.state->ended) return place + " the thread has ended, and nothing is allowed";
  const std::string allowed = allowed_replies(*from.state, sender);
  if (!allowed.empty()) return fmt::format("{} the {} may send: {}", place, name_of(sender), allowed);
  const std::string awaited = allowed_replies(*from.state, other(sender));
  if (awaited.empty()) return fmt::format("{} the {} may send nothing", place, name_of(sender));
  return fmt::format("{} the {} may send nothing; the {} may send: {}", place, name_of(sender), name_of(other(sender)),
                     awaited);
}

}  // namespace tropism

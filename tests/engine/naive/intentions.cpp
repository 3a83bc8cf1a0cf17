// The life of an intention: formed, executed, then over or dropped.
#include <algorithm>
#include <stdexcept>
#include <utility>

#include "semantics.hpp"

namespace naive {
namespace {

Deed deed_of(const Acl& acl, const Term& written) {
  if (written.is_variable()) return Deed::declared;
  if (acl.performatives.contains(written.name())) return Deed::speech;
  return std::set<std::string>{"print", "wait", "spawn", "stop", "fail", "await"}.contains(written.name())
             ? Deed::built_in
             : Deed::declared;
}

void place_speech_act(Agent& agent, Intention& intention, const Term& written, Bindings& bindings) {
  const Term& act = intention.act;
  if (written.is("@", 2) && !written[1].is("new", 0)) {
    intention.conversation = find_conversation(agent, bindings.value(written[1]));
    if (intention.conversation == nullptr) throw std::invalid_argument("@ names no conversation of this agent");
  } else if (!written.is("@", 2) && !written.is("@ new", 2)) {
    intention.conversation = choose_conversation(agent.world->acl, act, intention.context);
  }
  intention.opens = intention.conversation == nullptr;
  if (intention.opens) intention.conversation = &open_conversation(agent, act, intention.context);
  if (written.is("@ new", 2)) bindings = bindings.unify(written[1], intention.conversation->name).value_or(bindings);
  // Of a conversation that it has forgotten, the agent knows only the name.
  const bool is_forgotten = written.is("@", 2) && !intention.conversation->live;
  if (act.args().size() == 2 || is_forgotten)
    intention.act =
        compound(act.name(), {act[0], act[1], is_forgotten ? atom("no_protocol") : intention.conversation->protocol});
}

void retire(Agent& agent, const IntentionPtr& intention) {
  intention->over = true;
  std::erase(agent.intentions, intention);
}

void drop(Agent& agent, const IntentionPtr& intention) {
  retire(agent, intention);
  intention->dropped = true;
  if (intention->opens && !intention->running) intention->conversation->live = false;
  if (intention->step_of) agent.dropped_steps.push_back(intention);
  if (intention->actor != nullptr) report_errand(agent, *intention, compound("dropped", {intention->act}));
  for (const IntentionPtr& step : std::vector(agent.intentions)) {
    if (step->step_of == intention) drop(agent, step);
  }
}

/// A variable shows as a blank.
Term with_blanks(const Term& term) {
  if (term.is_open_record()) return with_blanks(term[0]);
  if (!term.is_variable()) return term.map(with_blanks);
  return atom(term.name().starts_with('_') ? "?any" : "?x" + term.name().substr(1));
}

/// Of those that are running, the oldest whose condition holds.
bool end_an_await(Agent& agent) {
  for (const IntentionPtr& intention : std::vector(agent.intentions)) {
    if (!intention->running || !intention->act.is("await", 1) || solve(agent, intention->asked[0], {}).empty())
      continue;
    finish(agent, intention, std::nullopt);
    return true;
  }
  return false;
}

void print(const Agent& agent, const Terms& parts) {
  std::string text;
  for (const Term& part : parts) text += part.kind() == Kind::string ? part.name() : show(part);
  record(*agent.world, "print", {{"agent", show(agent.name)}, {"text", text}});
}

bool spawn(World& world, const Term& name, const Term& plan_name) {
  const auto plan =
      std::ranges::find(world.file.plans, plan_name.name(), [](const ast::Plan& p) { return p.name.text; });
  if (plan == world.file.plans.end() || find_agent(world, name) != nullptr) return false;
  create_agent(world, plan->body, {{"self", name}});
  return true;
}

void start_built_in(Agent& agent, const IntentionPtr& intention) {
  World& world = *agent.world;
  const Term& act = intention->act;
  Reason reason;
  if (act.name() == "await") return;
  if (act.name() == "print") {
    print(agent, act.args());
  } else if (act.name() == "spawn") {
    if (!spawn(world, act[0], act[1])) reason = error_reason();
  } else if (act.name() == "stop") {
    agent.stopping = true;
  } else if (act.name() == "fail") {
    reason = act[0];
  } else if (act[0].number() < 0) {
    record_error(agent);
    reason = error_reason();
  } else {
    world.timers.push_back({world.now + act[0].number(), &agent, {.sort = Mail::Sort::wait, .wait = intention}});
    return;
  }
  finish(agent, intention, reason);
}

}  // namespace

IntentionPtr intend(Agent& agent, const Term& written, Bindings& bindings, const Context& context, bool is_step) {
  const Term& act = written.is("@", 2) || written.is("@ new", 2) ? written[0] : written;
  auto intention = std::make_shared<Intention>();
  intention->deed = deed_of(agent.world->acl, act);
  intention->asked = bindings.evaluate(act);
  const Terms& args = intention->asked.args();
  for (std::size_t place = 0; place < args.size(); ++place) {
    if (is_step && intention->deed == Deed::declared && args[place].is_variable()) intention->results.push_back(place);
  }
  const bool has_gaps = !intention->results.empty() || act.is("await", 1);
  intention->act = has_gaps ? with_blanks(intention->asked) : bindings.value(act);
  intention->context = context;
  if (intention->deed == Deed::speech) {
    place_speech_act(agent, *intention, written, bindings);
  } else if (!context.reacts_to.empty()) {
    intention->conversation = context.reacts_to.front();
  }
  agent.intentions.push_back(intention);
  return intention;
}

void drop_intentions(Agent& agent, const Term& pattern) {
  for (const IntentionPtr& intention : std::vector(agent.intentions)) {
    if (match_act({}, pattern, intention->act, intention->deed == Deed::speech, intention->conversation)) {
      drop(agent, intention);
    }
  }
}

void settle(Agent& agent) {
  do {
    while (!agent.dropped_steps.empty()) {
      for (const IntentionPtr& step : std::exchange(agent.dropped_steps, {}))
        go_on_after(agent, *step, compound("dropped", {step->act}));
    }
  } while (end_an_await(agent));
}

void finish(Agent& agent, const IntentionPtr& intention, const Reason& reason) {
  retire(agent, intention);
  if (intention->actor != nullptr) report_errand(agent, *intention, reason);
  if (intention->deed == Deed::declared && !reason) {
    believe(agent, compound("DONE", {intention->act}), intention->conversation);
  }
  if (intention->deed != Deed::speech) react_to_action(agent, *intention, reason);
  go_on_after(agent, *intention, reason);
}

bool execute_one(Agent& agent) {
  const auto queued = std::ranges::find_if_not(agent.intentions, &Intention::running);
  if (queued == agent.intentions.end()) return false;
  (*queued)->running = true;
  const IntentionPtr intention = *queued;  // NOLINT(performance-unnecessary-copy-initialization): outlives its place
  switch (intention->deed) {
    case Deed::speech:
      send(agent, intention);
      break;
    case Deed::built_in:
      start_built_in(agent, intention);
      break;
    case Deed::declared:
      start_action(agent, intention);
      break;
  }
  settle(agent);
  return true;
}

}  // namespace naive

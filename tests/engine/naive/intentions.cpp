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
  return std::set<std::string>{"print", "wait", "spawn", "stop"}.contains(written.name()) ? Deed::built_in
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
  if (act.args().size() == 2) intention.act = compound(act.name(), {act[0], act[1], intention.conversation->protocol});
}

void retire(Agent& agent, const IntentionPtr& intention) {
  intention->over = true;
  std::erase(agent.intentions, intention);
}

void drop(Agent& agent, const IntentionPtr& intention) {
  retire(agent, intention);
  intention->dropped = true;
  intention->rest.clear();
  if (intention->opens && !intention->running) intention->conversation->live = false;
  if (intention->step_of) agent.lost_a_step.push_back(intention->step_of);
  for (const IntentionPtr& step : std::vector(agent.intentions)) {
    if (step->step_of == intention) drop(agent, step);
  }
}

void go_on(Agent& agent, const IntentionPtr& action) {
  const Progress progress = carry_out(agent, action->rest, {.context = action->context, .action = action});
  if (progress == Progress::waiting || action->over) {
    drop_satisfied_desires(agent);
  } else {
    finish(agent, action, progress == Progress::finished);
  }
}

void start_action(Agent& agent, const IntentionPtr& action) {
  for (const Rule& rule : agent.rules.actions) {
    if (const auto bindings = Bindings().unify(rule.head, action->act)) {
      action->rest = {block(rule.body, *bindings)};
      go_on(agent, action);
      return;
    }
  }
  finish(agent, action, false);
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
  bool succeeded = true;
  if (act.name() == "print") {
    print(agent, act.args());
  } else if (act.name() == "spawn") {
    succeeded = spawn(world, act[0], act[1]);
  } else if (act.name() == "stop") {
    agent.stopping = true;
  } else if (act[0].number() < 0) {
    record_error(agent);
    succeeded = false;
  } else {
    world.timers.push_back({world.now + act[0].number(), &agent, {.sort = Mail::Sort::wait, .wait = intention}});
    return;
  }
  finish(agent, intention, succeeded);
}

}  // namespace

IntentionPtr intend(Agent& agent, const Term& written, Bindings& bindings, const Context& context) {
  const Term& act = written.is("@", 2) || written.is("@ new", 2) ? written[0] : written;
  auto intention = std::make_shared<Intention>();
  intention->deed = deed_of(agent.world->acl, act);
  intention->act = bindings.value(act);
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

void fail_actions_that_lost_a_step(Agent& agent) {
  while (!agent.lost_a_step.empty()) {
    for (const IntentionPtr& action : std::exchange(agent.lost_a_step, {})) {
      if (!action->over) finish(agent, action, false);
    }
  }
}

void finish(Agent& agent, const IntentionPtr& intention, bool succeeded) {
  retire(agent, intention);
  if (intention->deed == Deed::declared && succeeded) {
    believe(agent, compound("DONE", {intention->act}), intention->conversation);
  }
  if (intention->deed != Deed::speech) react_to_action(agent, *intention, succeeded);
  const IntentionPtr action = intention->step_of;
  if (!action || action->over) return;
  if (succeeded) {
    go_on(agent, action);
  } else {
    finish(agent, action, false);
  }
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
  fail_actions_that_lost_a_step(agent);
  return true;
}

}  // namespace naive

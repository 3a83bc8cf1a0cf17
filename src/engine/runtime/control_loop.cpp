// Pitt's control loop (section 3.2): read_one, trigger_all, execute_one.
#include "engine/mind/agenda.hpp"
#include "engine/mind/halt.hpp"
#include "engine/runtime/interpreter.hpp"

namespace tropism {

Interpreter::Interpreter(World& world)
    : world_(world),
      bindings_(world.bindings),
      revision_(world.revision),
      conversations_(world),
      firing_(world.solver, world.recorder,
              [this](const Instance& instance) { return is_in_pursuit(*agent_, instance); }),
      timeout_(world.terms.atom("timeout")),
      ended_(world.terms.atom("ended")),
      allother_(world.terms.atom("allother")),
      success_(world.terms.symbol("success", 1)),
      failure_(world.terms.symbol("failure", 1)) {}

void Interpreter::step(Agent& agent) try {
  heed_halt();
  agent.has_work = false;
  if (agent.is_suspended) return;
  if (world_.observer != nullptr) world_.observer->cycle_began(agent);
  if (cycle(agent) && !agent.stopping) world_.wake(agent);
  if (world_.observer != nullptr) world_.observer->cycle_ended(agent);
} catch (Halted& halted) {
  halted.agent = agent.label;
  throw;
}

void Interpreter::serve(Agent& party) {
  while (cycle(party)) {
  }
}

bool Interpreter::cycle(Agent& agent) {
  attend(agent);
  if (agent.roster_seen != 0) [[unlikely]] {
    if (std::exchange(agent.roster_seen, world_.agents.version()) != world_.agents.version())
      world_.solver.note_roster();
    settle();
  }
  if (!agent.stirred.empty()) end_awaits();
  read_one();
  const bool triggered = trigger_all();
  const bool executed = execute_one();
  return triggered || executed || !agent.mailbox.empty();
}

void Interpreter::read_one() {
  const std::unique_ptr<Mail> mail = agent_->mailbox.pop();
  if (!mail) return;
  if (world_.observer != nullptr) world_.observer->reading(*agent_, *mail);
  if (mail->kind == Mail::Kind::message) {
    read_message(*mail);
  } else {
    read_notice(*mail);
  }
  settle();
}

bool Interpreter::trigger_all() {
  bool fired = false;
  show_mind();
  if (Agenda* agenda = agent_->agenda.get(); agenda != nullptr && !agenda->is_quiet()) {
    firing_.begin(*agenda);
    while (Instance* instance = firing_.next()) {
      fire(*instance);
      settle();
      show_mind();
      firing_.note_fired(*instance);
      fired = true;
    }
  }
  const bool forgot = conversations_.forget_ended(*agent_);
  return fired || forgot;
}

bool Interpreter::execute_one() {
  if (agent_->queue.empty()) return false;
  const Ref<Intention> intention(selects_ && !agent_->is_external ? &select() : &agent_->queue.front());
  intention->unlink();
  agent_->running.push_back(*intention);
  intention->phase = Intention::Phase::running;
  if (world_.observer != nullptr) world_.observer->executing(*agent_, *intention);
  if (intention->kind == ActKind::speech) {
    speak(*intention);
  } else {
    act(*intention);
  }
  settle();
  return true;
}

Intention& Interpreter::select() try { return world_.callouts.select(*agent_); } catch (const RuleError& error) {
  world_.recorder.note(EventKind::error, agent_->label, std::string("in select: ") + error.what());
  return agent_->queue.front();
}

bool is_in_pursuit(const Agent& agent, const Instance& instance) {
  const Conversation* conversation = instance.conversation == 0 ? nullptr : agent.conversation(instance.conversation);
  return conversation != nullptr && serves(conversation->pursuit.get(), *instance.desire);
}

void Interpreter::read_message(const Mail& message) {
  if (world_.clock.is_real) {
    if (const Move late = conversations_.time_out_early(*agent_, message))
      process_message(late, Occasion::received, timeout_, late.from);
  }
  if (const Move move = conversations_.receive(*agent_, message)) {
    process_message(move, Occasion::received, message.performative, message.content);
    if (message.postscript.reply_by <= world_.clock.now) [[unlikely]] {
      if (const Move late = conversations_.time_out_at_once(*agent_, message))
        process_message(late, Occasion::received, timeout_, late.from);
    }
    conclude_if_ended(*move.conversation);
  }
}

/// Mail from the runtime itself, which the paper does not have.
void Interpreter::read_notice(const Mail& notice) {
  Move move;
  if (notice.kind == Mail::Kind::timeout) {
    move = conversations_.time_out(*agent_, notice);
    if (move) process_message(move, Occasion::received, timeout_, move.from);
  } else if (notice.kind == Mail::Kind::broken) {
    move = conversations_.break_off(*agent_, notice);
    if (move) process_ending(move);
  } else if (notice.kind == Mail::Kind::admitted) {
    conversations_.begin_admitted(*agent_, notice);
  } else if (notice.kind == Mail::Kind::outcome) {
    read_outcome(notice);
  } else if (notice.wait && notice.wait->phase == Intention::Phase::running) {
    conclude(*notice.wait);
  }
  if (move) conclude_if_ended(*move.conversation);
}

/// A conversation that is a step of an action lets that go on.
void Interpreter::conclude_if_ended(const Conversation& conversation) {
  if (conversation.unended == 0 && conversation.step != nullptr) conclude_step(conversation);
}

void Interpreter::fire(const Instance& instance) {
  if (world_.observer != nullptr) world_.observer->firing(*agent_, instance);
  Context context;
  context.began = agent_->clock;
  if (instance.conversation != 0) {
    context.conversation = agent_->conversation(instance.conversation);
  } else if (instance.desire && instance.desire->origin != 0) {
    Conversation* origin = agent_->conversation(instance.desire->origin);
    if (origin != nullptr && origin->unended > 0) context.conversation = origin;
  }
  if (context.conversation) context.pursuit = context.conversation->pursuit;
  if (instance.desire) context.pursuit = pursue(*instance.desire, context.pursuit.get());

  const Rule& trigger = *agent_->rules.triggers[instance.trigger];
  const Bindings::Scope scope(bindings_);
  Activation activation{trigger, bindings_.frame(trigger.frame_size), context};
  for (std::size_t index = 0; index < trigger.named.size(); ++index)
    activation.frame[trigger.named[index]] = instance.values[index];
  perform(activation);
}

}  // namespace tropism

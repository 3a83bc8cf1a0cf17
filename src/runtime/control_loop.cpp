// Pitt's control loop (section 3.2): read_one, trigger_all, execute_one.
#include "mind/agenda.hpp"
#include "runtime/interpreter.hpp"

namespace tropism {

Interpreter::Interpreter(World& world)
    : world_(world),
      bindings_(world.bindings),
      revision_(world.revision),
      conversations_(world),
      timeout_(world.terms.atom("timeout")),
      ended_(world.terms.atom("ended")),
      allother_(world.terms.atom("allother")),
      success_(world.terms.symbol("success", 1)),
      failure_(world.terms.symbol("failure", 1)) {}

bool Interpreter::cycle(Agent& agent) {
  attend(agent);
  read_one();
  const bool triggered = trigger_all();
  const bool executed = execute_one();
  return triggered || executed || !agent.mailbox.empty();
}

void Interpreter::read_one() {
  const std::unique_ptr<Mail> mail = agent_->mailbox.pop();
  if (!mail) return;
  if (world_.observer != nullptr) world_.observer->reading(*agent_, *mail);
  Move move;
  switch (mail->kind) {
    case Mail::Kind::message:
      if (world_.has_real_clock) move = conversations_.time_out_early(*agent_, *mail);
      if (move) process_message(move, Occasion::received, timeout_, move.from);
      move = conversations_.receive(*agent_, *mail);
      if (move) process_message(move, Occasion::received, mail->performative, mail->content);
      break;
    case Mail::Kind::timeout:
      move = conversations_.time_out(*agent_, *mail);
      if (move) process_message(move, Occasion::received, timeout_, move.from);
      break;
    case Mail::Kind::broken:
      move = conversations_.break_off(*agent_, *mail);
      if (move) process_ending(move);
      break;
    case Mail::Kind::admitted:
      conversations_.begin_admitted(*agent_, *mail);
      break;
    case Mail::Kind::waited:
      if (mail->wait && mail->wait->phase == Intention::Phase::running) conclude(*mail->wait, true);
      break;
  }
  if (move && move.conversation->unended == 0 && move.conversation->step != nullptr)
    conclude(*move.conversation->step, move.conversation->succeeded);
  settle();
}

bool Interpreter::trigger_all() {
  bool fired = false;
  if (Agenda* agenda = agent_->agenda.get(); agenda != nullptr && !agenda->is_quiet()) {
    agenda->gather(world_.solver, world_.recorder, due_);
    // Filtering here too means that it does not matter whether an instance was set aside in an earlier cycle.
    std::erase_if(due_, [&](Instance* instance) { return !filter(*instance); });
    for (Instance* instance : due_) {
      if (!agenda->take(*instance, world_.solver, world_.recorder) || !filter(*instance)) continue;
      fire(*instance);
      settle();
      agenda->note_fired(*instance, world_.solver, world_.recorder);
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

bool must_wait(const Agent& agent, const Instance& instance) {
  if (!instance.desire || instance.desire->pursued == 0) return false;
  const Conversation* conversation = instance.conversation == 0 ? nullptr : agent.conversation(instance.conversation);
  return conversation == nullptr || !serves(conversation->pursuit.get(), *instance.desire);
}

bool Interpreter::filter(Instance& instance) {
  if (!must_wait(*agent_, instance)) return true;
  instance.unlink();
  instance.desire->waiting.push_back(instance);
  return false;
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

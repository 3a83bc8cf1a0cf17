// The life of an intention: formed, executed, and concluded or abandoned.
#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "engine/runtime/interpreter.hpp"
#include "engine/runtime/sincerity.hpp"
#include "language/term/arithmetic.hpp"
#include "language/term/print.hpp"

namespace tropism {

using Phase = Intention::Phase;

void Interpreter::initialise(Agent& agent) {
  Agent* const creator = agent_;
  attend(agent);
  if (world_.observer != nullptr) world_.observer->created(agent);
  if (agent.rules.habitat != nullptr) perception_.admit(agent);
  const Context context;
  for (const auto& [fact, rule] : agent.rules.initial) {
    if (rule == nullptr) {
      revision_.believe(fact);
      continue;
    }
    const Bindings::Scope scope(bindings_);
    Activation activation{*rule, bindings_.frame(rule->frame_size), context};
    perform(activation);
  }
  revision_.drop_achieved();
  world_.wake(agent);
  if (creator != nullptr) attend(*creator);
}

void Interpreter::intend(const Intent& intent, Activation& activation) {
  Term* const frame = activation.frame;
  Ref<Intention> intention(new Intention(intent.kind, activation.context));
  intention->act = intent.gaps.empty() ? bindings_.build(intent.act, frame) : act_with_gaps(intent, *intention, frame);
  if (activation.action != nullptr) intention->depth = activation.action->depth + 1;
  if (intention->depth > max_action_depth) {
    throw LimitError(
        fmt::format("actions are steps of one another more than {} deep, the limit on depth", max_action_depth));
  }
  if (intent.kind == ActKind::speech) {
    address(*intention, intent, frame);
  } else if (intent.target == Intent::Target::named) {
    intention->context =
        activation.context.inside(*Conversations::named(*agent_, bindings_.build(intent.conversation, frame)));
  } else if (intent.target == Intent::Target::fresh) {
    throw RuleError("only a speech act can open a conversation");
  }
  // A bad delay is the fault of the rule that gives it.
  if (intent.kind == ActKind::wait) milliseconds(intention->act.arg(0));
  for (const Rule* nested : intent.nested)
    intention->nested.push_back({nested, ThinVector<Term>(frame, frame + nested->kept_slots)});
  if (activation.action != nullptr) {
    intention->parent = activation.action;
    activation.action->step = intention.get();
  }
  if (intent.kind == ActKind::speech && !agent_->rules.preconditions.empty() && intention->receivers != allother_)
      [[unlikely]] {
    intention->was_feasible = is_feasible_already(world_, *agent_, *intention);
  }
  intention->id = agent_->tick();
  if (world_.observer != nullptr)
    world_.observer->changed(*agent_, Space::intention, world_.mirrors.act(*intention), true);
  enlist(*agent_, std::move(intention));
}

/// Decides which conversation a speech act belongs to.
void Interpreter::address(Intention& intention, const Intent& intent, Term* frame) {
  const Language& language = *agent_->rules.language;
  intention.receivers = bindings_.build(intent.receivers, frame);
  intention.content = bindings_.build(intent.content, frame);
  intention.protocol = intent.named;
  if (intent.protocol && intent.named == nullptr) {
    const Term name = bindings_.build(intent.protocol, frame);
    intention.protocol = language.protocol(name);
    if (intention.protocol == nullptr) throw RuleError(fmt::format("the agent has no protocol {}", brief(name)));
  }
  if (intention.receivers.sense() == Sense::cons) {
    Term rest = intention.receivers;
    while (rest.sense() == Sense::cons) rest = rest.arg(1);
    if (rest.sense() != Sense::nil)
      throw RuleError(fmt::format("the receivers {} are not a proper list", brief(intention.receivers)));
  }

  if (intent.target == Intent::Target::named) {
    intention.conversation = Conversations::named(*agent_, bindings_.build(intent.conversation, frame));
    return;
  }
  const Term receivers = intention.receivers == allother_
                             ? world_.terms.list(world_.agents.audience(*agent_, intention.act, intention.protocol))
                             : intention.receivers;
  if (intent.target == Intent::Target::implied)
    intention.conversation = Conversations::continued(intention.context, intention.act, receivers, intention.protocol);
  if (intention.conversation) return;
  intention.opens = true;
  intention.answers = world_.clock.is_real && intent.target == Intent::Target::implied &&
                      conversations_.answered(intention, receivers) != nullptr;
  intention.conversation =
      conversations_.open(*agent_, intention.protocol != nullptr ? *intention.protocol : language.no_protocol(),
                          receivers, intention.context.pursuit);
  if (intent.conversation) frame[intent.conversation.slot_index()] = world_.mirrors.name(*intention.conversation);
}

Term Interpreter::unended_peers(const Conversation& conversation) {
  std::vector<Term> peers;
  for (const Thread& thread : conversation.threads) {
    if (!thread.has_ended()) peers.push_back(thread.peer);
  }
  return world_.terms.list(peers);
}

void Interpreter::enlist(Agent& agent, Ref<Intention> intention) {
  hold(intention->context.pursuit.get());
  if (agent.mirrored.has(Space::intention)) world_.mirrors.show(agent, *intention);
  auto& list = intention->phase == Phase::queued ? agent.queue : agent.running;
  list.push_back(*intention.detach());
}

void Interpreter::speak(Intention& intention) {
  Conversation& conversation = *intention.conversation;
  if (conversation.protocol->exclusive && conversations_.holds_back(*agent_, intention)) return;
  moves_.clear();
  bool all_sent = true;
  const Term receivers = intention.receivers == allother_ ? unended_peers(conversation) : intention.receivers;
  TermSet addressed;
  for_each_receiver(receivers, [&](Term receiver) {
    if (receiver != receivers && !addressed.insert(receiver)) return;
    const Move move = conversations_.send(*agent_, intention, receiver);
    if (move) moves_.push_back(move);
    all_sent = all_sent && move;
  });
  if (intention.opens && (!all_sent || moves_.empty())) conversations_.withdraw(*agent_, conversation);
  if (moves_.empty()) return fail(intention, "unsent", world_.mirrors.act(intention));

  for (Nested& nested : intention.nested)
    conversation.listeners.push_back({std::move(nested), intention.context, intention.id});
  intention.nested.clear();
  if (intention.opens && intention.parent != nullptr) {
    conversation.step = &intention;
  } else {
    all_sent ? conclude(intention) : fail(intention, "unsent", world_.mirrors.act(intention));
  }
  speaker_pursuit_ = intention.context.pursuit.get();
  for (const Move& move : moves_) process_message(move, Occasion::sent, intention.act, intention.content);
  speaker_pursuit_ = nullptr;
  conclude_if_ended(conversation);
}

void Interpreter::conclude_step(const Conversation& conversation) {
  if (conversation.succeeded) return conclude(*conversation.step);
  const auto* first = std::ranges::find(conversation.threads, false, &Thread::absent);
  fail(*conversation.step, "ended",
       first != conversation.threads.end() ? first->standing.term : conversation.protocol->start().term);
}

void Interpreter::act(Intention& intention) {
  if (intention.kind == ActKind::wait) {
    intention.timer = world_.clock.set(milliseconds(intention.act.arg(0)), *agent_);
    intention.timer->wait = &intention;
    return;
  }
  if (intention.kind == ActKind::spawn) return spawner_.spawn(*agent_, intention);
  if (intention.kind == ActKind::print) print(intention);
  if (intention.kind == ActKind::stop && !std::exchange(agent_->stopping, true)) world_.stopping.push_back(agent_);
  if (intention.kind == ActKind::fail) return conclude(intention, {.reason = intention.act.arg(0)});
  if (intention.kind == ActKind::await) return watch(*agent_, intention);
  if (intention.kind != ActKind::declared && intention.kind != ActKind::variable) return conclude(intention);
  if (binds_actions_ && world_.program.embedding.binds_action(intention.act.functor())) [[unlikely]] {
    return world_.callouts.begin(*agent_, intention);
  }
  begin_action(intention);
}

void Interpreter::print(const Intention& intention) {
  std::string text;
  for (const Term arg : intention.act.args()) {
    if (arg.kind() == Kind::string) {
      text += arg.text();
    } else {
      tropism::print(text, arg);
    }
  }
  world_.recorder.note(EventKind::print, agent_->label, text);
}

Failure Interpreter::failure(std::string_view name, Term subject) {
  return {.reason = world_.terms.wrap(world_.terms.symbol(name, 1), {subject})};
}

void Interpreter::conclude(Intention& intention, Failure failure) {
  const Ref<Intention> keep(&intention);
  const bool succeeded = !failure.reason;
  const bool is_action = intention.kind == ActKind::declared || intention.kind == ActKind::variable;
  const bool is_step = intention.parent != nullptr;
  const std::size_t place = resumable_.size();
  intention.reason = failure.reason;
  if (!failure.source && is_action) failure.source = intention.act;
  if (world_.observer != nullptr) world_.observer->concluded(*agent_, intention, succeeded);
  if (is_step) resumable_.push_back({intention.parent, intention.act, failure});
  if (intention.ticket != 0) report_errand(intention, failure.reason);
  retire(intention);
  if (intention.kind == ActKind::speech) return;
  if (succeeded && is_action) note_done(intention);
  const bool is_seen = react_to_action(intention) || failure.is_seen;
  if (!succeeded && is_step) resumable_[place].failure.is_seen = is_seen;
  if (!succeeded && !is_step && !is_seen) world_.lapses.note_failure(*agent_, intention, failure);
  revision_.drop_achieved();
}

void Interpreter::note_done(const Intention& action) {
  const Term done = world_.terms.wrap(world_.terms.symbol(Sense::done), {action.act});
  Conversation* conversation = action.home();
  if (conversation == nullptr) return revision_.believe(done);
  (conversation->live ? conversation->leases : agent_->expiring).push_back(revision_.lease(done));
}

void Interpreter::abandon(Intention& intention) {
  if (intention.phase == Phase::over) return;
  if (intention.parent != nullptr || intention.ticket != 0) {
    const Failure dropped = failure("dropped", world_.mirrors.act(intention));
    intention.ticket != 0 ? report_errand(intention, dropped.reason)
                          : resumable_.push_back({intention.parent, {}, dropped});
  }
  for (Ref<Intention> dropped(&intention); dropped;) {
    const Ref<Intention> step(dropped->step);
    if (dropped->opens && dropped->phase != Phase::running) {
      conversations_.withdraw(*agent_, *dropped->conversation);
    } else if (dropped->opens) {
      for (Listener& listener : dropped->conversation->listeners) {
        if (listener.intention == dropped->id) listener.nested.rule = nullptr;
      }
    }
    retire(*dropped);
    dropped = step;
  }
}

/// Takes it out of the agent's mind.
void Interpreter::retire(Intention& intention) {
  assert(intention.phase != Phase::over);
  const Ref<Intention> last_hold(&intention, false);
  if (world_.observer != nullptr)
    world_.observer->changed(*agent_, Space::intention, world_.mirrors.act(intention), false);
  intention.phase = Phase::over;
  intention.unlink();
  intention.timer.reset();
  intention.lookout.reset();
  Mirrors::hide(*agent_, intention.mirror);
  if (intention.parent != nullptr) std::exchange(intention.parent, nullptr)->step = nullptr;
  if (intention.step != nullptr) std::exchange(intention.step, nullptr)->parent = nullptr;
  if (intention.opens && intention.conversation->step == &intention) intention.conversation->step = nullptr;
  let_go(intention.context.pursuit.get());
}

void Interpreter::stop(Agent& agent) {
  attend(agent);
  agent.stopped = true;
  world_.note_roster();
  world_.site->announce(agent);
  for (const Intention& intention : agent.queue)
    world_.lapses.note_unbegun(agent, intention, world_.mirrors.act(intention));
  for (auto* list : {&agent.running, &agent.queue}) {
    while (!list->empty()) abandon(list->front());
  }
  resumable_.clear();
  conversations_.leave_all(agent);
  while (const std::unique_ptr<Mail> mail = agent.mailbox.pop()) {
    if (mail->kind == Mail::Kind::message) conversations_.turn_away(EventKind::late, *mail, "the receiver has stopped");
  }
}

}  // namespace tropism

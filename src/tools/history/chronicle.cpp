#include "tools/history/chronicle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "engine/mind/agenda.hpp"
#include "language/term/print.hpp"
#include "tools/history/grounds.hpp"
#include "tools/history/message_id.hpp"
#include "tools/report/describe.hpp"

namespace tropism {
namespace {

DirectCause cause_of(const Conversation& conversation, const Thread& thread) {
  DirectCause cause;
  cause.conversation = conversation_label(conversation);
  cause.peer = to_string(thread.peer);
  cause.sent = thread.sent;
  cause.read = thread.read;
  return cause;
}

/// Of the conversations that these facts mirror, the thread that moved last.
DirectCause cause_of_state(Agent& agent, const std::vector<const Fact*>& facts) {
  DirectCause cause;
  std::optional<std::uint64_t> latest;
  for (const Fact* fact : facts) {
    const Space space = fact->relation->space;
    if (space != Space::state && space != Space::conversation) continue;
    const Ref<Conversation> conversation = Conversations::named(agent, fact->term.arg(0));
    std::span<const Thread> threads(conversation->threads.begin(), conversation->threads.size());
    if (space == Space::state) threads = threads.subspan(conversation->thread_with(fact->term.arg(1)), 1);
    const auto thread = std::ranges::max_element(threads, {}, &Thread::moved);
    if (thread == threads.end() || (latest && thread->moved <= *latest)) continue;
    latest = thread->moved;
    cause = cause_of(*conversation, *thread);
    cause.occasion =
        fmt::format("the state {} of {} with {}", brief(thread->standing.term), cause.conversation, cause.peer);
  }
  return cause;
}

}  // namespace

std::string date_text(Date date) { return fmt::format("round {}, at {}", date.round, duration_text(date.time)); }

void Chronicle::changed(const Mind& mind, Space space, Term term, bool added) {
  const auto& agent = static_cast<const Agent&>(mind);
  if (!added && space == Space::belief && agent.rules.environment && world) {
    const std::uint64_t behind = cause_.action != 0 ? cause_.action : cause_.belief;
    removals_[agent.index] = {world->round(), behind};
  }
  if (!added) return;
  if (space == Space::percept) return note_percept(agent, term);
  const Rule* rule = rule_ != nullptr && rule_->kind == RuleKind::statement && space == Space::belief ? nullptr : rule_;
  entries[{agent.index, mind.clock}] = &store_.emplace_back(
      Entry{space, brief(term), rule, rule == nullptr ? "" : bindings_text(*rule, frame_), cause_, {}, today()});
}

/// To the newest belief that it rests on there. If that is an old one, what has just been removed gave it.
void Chronicle::trace_percept(const Agent& inhabitant, Term percept, DirectCause& cause) {
  const Agent& environment = *world->find(inhabitant.rules.habitat->environment);
  const Grounds grounds = grounds_of_percept(*world, environment, inhabitant, percept);
  if (!grounds.derived.empty()) cause.occasion += fmt::format(" ({})", grounds.derived.front().place);
  std::uint64_t behind = grounds.newest;
  const auto entry = entries.find({environment.index, behind});
  const auto [round, remover] = removals_[environment.index];
  const bool is_old = entry == entries.end() || entry->second->date.round != world->round();
  if (is_old && round == world->round() && remover != 0) behind = remover;
  if (behind != 0) cause.source = {environment.index, behind};
}

void Chronicle::note_percept(const Agent& inhabitant, Term percept) {
  DirectCause cause;
  cause.occasion = "a percept from " + brief(inhabitant.rules.habitat->environment);
  if (world) trace_percept(inhabitant, percept, cause);
  entries[{inhabitant.index, inhabitant.clock}] =
      &store_.emplace_back(Entry{Space::belief, brief(percept), nullptr, "", cause, {}, today()});
}

Date Chronicle::today() const { return world ? Date{world->round(), world->now()} : Date{}; }

void Chronicle::created(const Agent& /*agent*/) {
  rule_ = nullptr;
  on_creation_ = {};
  if (const Agent* asker = std::exchange(asker_, nullptr)) {
    on_creation_.occasion = fmt::format("a spawn by {} of node {}", asker->label, world->node_of(*asker));
  } else {
    on_creation_.spawn = executing_;
  }
  cause_ = on_creation_;
}

const Intention* Chronicle::awaited_spawn(const Agent& agent) {
  return !agent.running.empty() && agent.running.back().kind == ActKind::spawn ? &agent.running.back() : nullptr;
}

void Chronicle::cycle_began(const Agent& agent) {
  cycle_began_ = agent.clock;
  if (const Intention* spawn = awaited_spawn(agent)) executing_ = {agent.index, spawn->id};
}

void Chronicle::cycle_ended(Agent& agent) {
  for (const Intention& intention : std::views::reverse(agent.queue)) {
    if (intention.id <= cycle_began_) break;
    note_desires(agent, intention);
  }
  seq_by_receiver_.clear();
}

void Chronicle::note_desires(const Agent& agent, const Intention& intention) {
  for (const Pursuit* pursuit = intention.context.pursuit.get(); pursuit != nullptr; pursuit = pursuit->outer.get()) {
    if (!pursuit->desire->is_dropped())
      entries.at({agent.index, intention.id})->desires.push_back(brief(pursuit->desire->formula));
  }
}

void Chronicle::note_message(const Agent& agent, std::uint64_t seq) {
  on_message_ = {};
  on_message_.seq = seq;
  if (agent.mirrored.has(Space::done)) messages[{agent.index, agent.clock}] = seq;
}

void Chronicle::reading(const Agent& agent, const Mail& mail) {
  if (mail.kind == Mail::Kind::message) note_message(agent, id_of(mail));
  if (mail.kind != Mail::Kind::timeout && mail.kind != Mail::Kind::broken) return;
  if (const Conversation* conversation = agent.conversation(mail.conversation())) {
    on_message_ = cause_of(*conversation, conversation->threads[conversation->local_thread(mail.thread)]);
    on_message_.occasion = describe(*world, mail);
  }
}

void Chronicle::firing(Agent& agent, const Instance& instance) {
  // Solving the condition once more, with its values known, shows the facts that it rests on.
  const Rule& trigger = *agent.rules.triggers[instance.trigger];
  std::vector<const Fact*> facts;
  const Bindings::Scope scope(world->bindings());
  Term* frame = world->bindings().frame(trigger.frame_size);
  for (std::size_t index = 0; index < trigger.named.size(); ++index)
    frame[trigger.named[index]] = instance.values[index];
  world->solver().matched = &facts;
  world->bindings().reset_work();
  try {
    world->solver().first(trigger.condition, frame);
  } catch (const RuleError&) {
    facts.clear();
  }
  world->solver().matched = nullptr;

  on_firing_ = instance.conversation == 0 ? cause_of_state(agent, facts) : DirectCause{};
  on_firing_.done_message = instance.newest_message;
  on_firing_.desire = instance.desire ? instance.desire->age : 0;
  for (const Fact* fact : facts) {
    if (const Space space = fact->relation->space;
        space == Space::belief || space == Space::goal || space == Space::percept)
      on_firing_.belief = std::max(on_firing_.belief, fact->rank);
  }
}

void Chronicle::executing(const Agent& agent, const Intention& intention) {
  executing_ = {agent.index, intention.id};
  if (intention.id > cycle_began_) note_desires(agent, intention);
}

void Chronicle::said(const Agent& party, const Intention& intention) {
  const Conversation& conversation = *intention.conversation;
  const std::uint32_t thread = conversation.thread_with(intention.receivers);
  rule_ = nullptr;
  cause_ = thread == Conversation::no_thread ? DirectCause{} : cause_of(conversation, conversation.threads[thread]);
  cause_.occasion = fmt::format("what {} said from outside", party.label);
}

void Chronicle::told(const Agent& /*agent*/, const Intention* action) {
  rule_ = nullptr;
  cause_ = {};
  cause_.action = action == nullptr ? 0 : action->id;
  cause_.occasion = action == nullptr ? "a change by the embedding program" : "the result of " + brief(action->act);
}

void Chronicle::asked(const Agent& /*environment*/, const Agent& actor, const Intention* action) {
  rule_ = nullptr;
  cause_ = {};
  cause_.occasion = "an action of " + actor.label;
  if (action != nullptr) cause_.source = {actor.index, action->id};
}

void Chronicle::sent(const Agent& agent, const Intention& intention, const Mail& message) {
  intentions[message.serial] = {agent.index, intention.id};
  note_message(agent, message.serial);
  if (const Claim* claim = message.opens ? world->arbiter().find(*intention.conversation) : nullptr;
      claim != nullptr && claim->ahead_initiator != nullptr)
    holds[message.serial] = ConversationId{claim->ahead_initiator->label, claim->ahead_number}.text();
  if (intention.receivers != message.receiver_name) seq_by_receiver_[key_of(message.receiver_name)] = message.serial;
}

void Chronicle::concluded(const Agent& /*agent*/, const Intention& intention, bool succeeded) {
  if (intention.kind == ActKind::speech) return;
  on_action_ = {};
  on_action_.action = intention.id;
  on_action_.occasion = (succeeded ? "the success of " : "the failure of ") + brief(intention.act);
  rule_ = nullptr;
  cause_ = on_action_;
}

void Chronicle::running(const Agent& /*agent*/, const Rule& rule, const Term* frame, const Intention* action) {
  rule_ = &rule;
  frame_ = frame;
  if (action != nullptr) {
    cause_ = {};
    cause_.action = action->id;
  } else if (rule.kind == RuleKind::statement) {
    cause_ = on_creation_;
  } else if (rule.kind == RuleKind::trigger) {
    cause_ = on_firing_;
  } else if (!rule.head.is_message) {
    cause_ = on_action_;
  } else {
    cause_ = on_message_;
    const Term pattern = rule.head.receiver;
    const Term receiver = pattern.tag() == Term::Tag::slot ? frame[pattern.slot_index()] : pattern;
    if (seq_by_receiver_.empty() || !receiver.is_ground()) return;
    if (const auto seq = seq_by_receiver_.find(key_of(receiver)); seq != seq_by_receiver_.end())
      cause_.seq = seq->second;
  }
}

}  // namespace tropism

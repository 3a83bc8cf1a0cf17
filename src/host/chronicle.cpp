#include "host/chronicle.hpp"

#include <algorithm>

#include "host/describe.hpp"
#include "mind/agenda.hpp"
#include "term/print.hpp"

namespace tropism {

void Chronicle::changed(const Mind& mind, Space space, Term term, bool added) {
  if (!added) return;
  const Rule* rule = rule_ != nullptr && rule_->kind == RuleKind::statement && space == Space::belief ? nullptr : rule_;
  entries[{static_cast<const Agent&>(mind).index, mind.clock}] = &store_.emplace_back(
      Entry{space, brief(term), rule, rule == nullptr ? "" : bindings_text(*rule, frame_), spark_, {}});
}

void Chronicle::created(const Agent& /*agent*/) {
  rule_ = nullptr;
  spark_ = {};
}

void Chronicle::note_message(const Agent& agent, std::uint64_t seq) {
  on_message_ = {};
  on_message_.seq = seq;
  if (agent.mirrored.has(Space::done)) messages[{agent.index, agent.clock}] = seq;
}

void Chronicle::reading(const Agent& agent, const Mail& mail) {
  if (mail.kind == Mail::Kind::waited) return;
  if (mail.kind == Mail::Kind::message) {
    note_message(agent, mail.serial);
  } else {
    on_message_ = {};
    on_message_.seq = world->recorder.tally.messages();
    on_message_.occasion = describe(mail);
    print_conversation(on_message_.conversation, *mail.initiator, mail.number);
    if (const Conversation* conversation = agent.conversation(mail.conversation())) {
      on_message_.peer = to_string(conversation->threads[conversation->local_thread(mail.thread)].peer);
    }
  }
  if (agent.mirrored.has(Space::state) || agent.mirrored.has(Space::conversation))
    last_read_[agent.index] = on_message_;
}

void Chronicle::firing(Agent& agent, const Instance& instance) {
  // Solving the condition once more, with its values known, shows the facts that it rests on.
  const Rule& trigger = *agent.rules.triggers[instance.trigger];
  std::vector<const Fact*> facts;
  const Bindings::Scope scope(world->bindings);
  Term* frame = world->bindings.frame(trigger.frame_size);
  for (std::size_t index = 0; index < trigger.named.size(); ++index)
    frame[trigger.named[index]] = instance.values[index];
  world->solver.matched = &facts;
  world->bindings.reset_work();
  try {
    world->solver.first(trigger.condition, frame);
  } catch (const RuleError&) {
    facts.clear();
  }
  world->solver.matched = nullptr;

  const bool on_state =
      std::ranges::any_of(facts, [](const Fact* fact) { return fact->relation->space >= Space::state; });
  on_firing_ = on_state && instance.conversation == 0 ? last_read_[agent.index] : Spark{};
  on_firing_.done_message = instance.newest_message;
  on_firing_.desire = instance.desire ? instance.desire->age : 0;
  for (const Fact* fact : facts) {
    if (fact->relation->space == Space::belief) on_firing_.belief = std::max(on_firing_.belief, fact->rank);
  }
}

void Chronicle::executing(const Agent& agent, const Intention& intention) {
  const auto entry = entries.find({agent.index, intention.id});
  if (entry == entries.end()) return;
  for (const Pursuit* pursuit = intention.context.pursuit.get(); pursuit != nullptr; pursuit = pursuit->outer.get()) {
    if (!pursuit->desire->is_dropped()) entry->second->desires.push_back(brief(pursuit->desire->formula));
  }
}

void Chronicle::sent(const Agent& agent, const Intention& intention, const Mail& message) {
  intentions[message.serial] = {agent.index, intention.id};
  note_message(agent, message.serial);
}

void Chronicle::concluded(const Agent& /*agent*/, const Intention& intention, bool succeeded) {
  if (intention.kind == ActKind::speech) return;
  on_action_ = {};
  on_action_.action = intention.id;
  on_action_.occasion = (succeeded ? "the success of " : "the failure of ") + brief(intention.act);
  rule_ = nullptr;
  spark_ = on_action_;
}

void Chronicle::running(const Agent& /*agent*/, const Rule& rule, const Term* frame, const Intention* action) {
  rule_ = &rule;
  frame_ = frame;
  if (action != nullptr || rule.kind == RuleKind::statement) {
    spark_ = {};
    spark_.action = action == nullptr ? 0 : action->id;
  } else if (rule.kind == RuleKind::trigger) {
    spark_ = on_firing_;
  } else {
    spark_ = rule.head.is_message ? on_message_ : on_action_;
  }
}

}  // namespace tropism

// Writes a snapshot; load.cpp reads it, part for part in the same order.
//
// It holds logical state only. Rules, steps and variables are named by their places in the source, and whatever
// can be worked out again (indexes, derivations, mirrors, counts) is left out.
#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/mind/agenda.hpp"
#include "engine/mind/halt.hpp"
#include "engine/runtime/cluster.hpp"
#include "engine/runtime/ledger.hpp"
#include "engine/runtime/part.hpp"
#include "engine/runtime/system.hpp"

namespace tropism {
namespace {

class Saver : Packer {
 public:
  std::string save(const World& world) {
    number(world.round);
    number(static_cast<std::uint64_t>(world.clock.now));
    number(world.clock.timers_set);
    each(world.recorder.tally.counts, [&](std::uint64_t count) { number(count); });
    each(world.agents, [&](const auto& agent) {
      place(agent->rules.span);
      term(agent->name);
      term(agent->number);
    });
    for (const auto& agent : world.agents) {
      heed_halt();
      whole(*agent);
    }
    // The snapshots of most programs end here.
    for (const auto& agent : world.agents) {
      if (agent->draws == 0) continue;
      agent_or_none(agent.get());
      number(agent->draws);
    }
    if (!world.arbiter.empty()) {
      section(Section::claims);
      each(world.arbiter.claims(), [&](const Claim* each) { claim(*each); });
    }
    if (world.mirrors.ledger) {
      section(Section::commitments);
      world.mirrors.ledger->save(*this);
    }
    if (world.cluster) {
      section(Section::cluster);
      world.cluster->save(*this);
    }
    return take();
  }

  std::string save(const World& world, const Agent& agent, std::span<Instance* const> tied,
                   std::vector<Term>& found_texts) {
    is_part_ = true;
    tied_ = tied;
    number(agent.index);
    number(static_cast<std::uint64_t>(world.clock.now));
    whole(agent);
    std::vector<const Claim*> claims = world.arbiter.claims();
    std::erase_if(claims, [&](const Claim* each) { return each->conversation->initiator != &agent; });
    each(claims, [&](const Claim* each) { claim(*each); });
    found_texts = texts();
    return take();
  }

 private:
  template <class Range, class Write>
  void each(const Range& range, Write write) {
    number(std::size(range));
    for (const auto& element : range) write(element);
  }
  void place(Span span) {
    number(span.file);
    number(span.begin);
  }
  void agent_or_none(const Agent* agent) { number(agent == nullptr ? 0 : agent->index + 1); }

  void section(Section kind) {
    agent_or_none(nullptr);
    number(static_cast<std::uint64_t>(kind));
  }

  void claim(const Claim& claim) {
    agent_or_none(claim.conversation->initiator);
    number(claim.conversation->number);
    number(static_cast<std::uint64_t>(claim.stage));
    flag(claim.was_parked);
    agent_or_none(claim.ahead_initiator);
    number(claim.ahead_number);
  }

  void whole(const Agent& agent) {
    if (!conversations_.empty()) conversations_ = {};
    number(agent.clock);
    number(agent.conversation_count);
    flag(agent.has_work);
    flag(agent.stopped);
    beliefs(agent);
    const std::vector<Conversation*> live = agent.live_conversations();
    each(live, [&](const Conversation* each) { conversation(each); });
    desires(agent);
    for (const Conversation* each : live) while_live(*each);
    each(agent.expiring, [&](const Lease& each) { lease(each); });
    each(agent.intentions(), [&](const Intention* each) { intention(*each); });
    instances(agent);
    for (const Mail* each = agent.mailbox.first(); each != nullptr; each = each->next) {
      flag(true);
      mail(*each);
    }
    flag(false);
  }

  void beliefs(const Agent& agent) {
    for (const Link* link = is_part_ ? nullptr : agent.facts.all(Space::belief); link != nullptr; link = link->next) {
      heed_halt();
      number(link->fact->rank);
      term(link->fact->term);
      number(link->fact->detail);
    }
    number(0);
  }

  void desires(const Agent& agent) {
    agent.for_each_desire([&](const Desire& desire) {
      number(desire.age);
      term(desire.formula);
      conversation(agent.conversation(desire.origin));
      flag(desire.faulted);
    });
    number(0);
  }

  /// 0 for none; else its number here, followed by its threads if that number is new.
  void conversation(const Conversation* conversation) {
    if (conversation == nullptr) return number(0);
    const auto [known, is_new] = conversations_.try_emplace(conversation, conversations_.size() + 1);
    number(known->second);
    if (!is_new) return;
    term(conversation->protocol->name);
    flag(conversation->role == Role::participant);
    agent_or_none(conversation->initiator);
    if (conversation->initiator == nullptr) return term(conversation->name);
    number(conversation->number);
    number(conversation->local_id);
    each(conversation->threads, [&](const Thread& each) { thread(*conversation->protocol, each); });
  }

  void thread(const Protocol& protocol, const Thread& thread) {
    const State* state = thread.standing.state;
    term(thread.peer);
    term(thread.standing.term);
    number(state == protocol.start().state
               ? 0
               : (state == protocol.broken().state ? 1 : 2 + static_cast<unsigned>(state->speaker)));
    for (const std::uint64_t value :
         {thread.moved, std::uint64_t{thread.sent}, std::uint64_t{thread.read}, std::uint64_t{thread.number}})
      number(value);
    flag(thread.overtaken);
    flag(thread.absent);
    timer(thread.timer.get());
  }

  void timer(const Timer* timer) {
    number(timer == nullptr ? 0 : timer->serial);
    if (timer == nullptr) return;
    number(static_cast<std::uint64_t>(timer->deadline));
    flag(timer->is_linked());
  }

  void while_live(const Conversation& conversation) {
    pursuit(conversation.pursuit.get());
    each(conversation.leases, [&](const Lease& each) { lease(each); });
    each(conversation.history, [&](const Fact* message) {
      term(message->term);
      number(message->rank);
    });
    const auto waits = [](const Listener& listener) { return listener.nested.rule != nullptr; };
    number(static_cast<std::uint64_t>(std::ranges::count_if(conversation.listeners, waits)));
    for (const Listener& listener : conversation.listeners) {
      if (!waits(listener)) continue;
      rule_with_frame(*listener.nested.rule, listener.nested.frame);
      context(listener.context);
      number(listener.intention);
    }
  }

  void lease(const Lease& lease) {
    term(lease.belief);
    number(lease.age);
  }

  void pursuit(const Pursuit* pursuit) {
    boost::container::small_vector<std::uint64_t, 4> ages;
    for (; pursuit != nullptr; pursuit = pursuit->outer.get()) {
      if (!pursuit->desire->is_dropped()) ages.push_back(pursuit->desire->age);
    }
    std::ranges::sort(ages);
    for (const std::uint64_t age : ages) number(age);
    number(0);
  }

  void context(const Context& context) {
    context.for_each([&](const Conversation& each) { conversation(&each); });
    conversation(nullptr);
    pursuit(context.pursuit.get());
    number(context.began);
  }

  void binding(const Rule& rule, std::uint32_t slot, Term value) {
    term(rule.outline->slots[slot].name);
    number(rule.outline->slots[slot].offset);
    term(value);
  }

  void rule_with_frame(const Rule& rule, const ThinVector<Term>& frame) {
    place(rule.span);
    for (std::uint32_t slot = 0; slot < frame.size(); ++slot) {
      if (frame[slot] && rule.outline->slots[slot].name) binding(rule, slot, frame[slot]);
    }
    term({});
  }

  void pause(const Pause& pause) {
    const Rule& rule = *pause.rule;
    rule_with_frame(rule, pause.frame);
    number(rule.effects[pause.next_effect - 1].span.begin);
    for (const auto& [slot, value] : pause.pending) {
      if (slot >= PendingBinding::end_of_loop) {
        number(slot == PendingBinding::end_of_loop ? 1 : 2);
      } else if (rule.outline->slots[slot].name) {
        number(3);
        binding(rule, slot, value);
      }
    }
    number(0);
  }

  void intention(const Intention& intention) {
    number(static_cast<std::uint64_t>(intention.kind));
    context(intention.context);
    number(intention.id);
    number(static_cast<std::uint64_t>(intention.phase));
    number(intention.parent == nullptr ? 0 : intention.parent->id);
    term(intention.act);
    if (intention.kind == ActKind::speech) {
      term(intention.receivers);
      term(intention.content);
      term(intention.protocol == nullptr ? Term{} : intention.protocol->name);
      conversation(intention.conversation.get());
      number((intention.answers ? 2 : static_cast<std::uint64_t>(intention.opens)) + (intention.was_feasible ? 3 : 0));
    }
    each(intention.nested, [&](const Nested& nested) { rule_with_frame(*nested.rule, nested.frame); });
    timer(intention.timer.get());
    flag(intention.pause != nullptr);
    if (intention.pause) pause(*intention.pause);
  }

  /// Those that have not fired are simply found again.
  void instances(const Agent& agent) {
    if (!agent.agenda) return;
    for (std::uint32_t trigger = 0; trigger < agent.rules.triggers.size(); ++trigger)
      flag(agent.agenda->derivation(trigger).faulted);
    std::vector<const Instance*> fired;
    const auto note = [&](const Instance& instance) {
      if (instance.fired && !(instance.desire && instance.desire->is_dropped()) &&
          (instance.conversation == 0 || agent.conversation(instance.conversation) != nullptr))
        fired.push_back(&instance);
    };
    if (is_part_) {
      for (const Instance* instance : tied_) note(*instance);
      // The same state must give the same bytes, however it came about.
      std::ranges::sort(fired, {}, [](const Instance* instance) {
        return instance_key(instance->trigger, instance->values, instance->desire.get(), instance->conversation);
      });
    } else {
      agent.agenda->for_each_instance(note);
    }
    for (const Instance* instance : fired) {
      number(instance->trigger + 1);
      each(instance->values, [&](Term value) { term(value); });
      number(instance->desire ? instance->desire->age : 0);
      conversation(agent.conversation(instance->conversation));
      number(instance->newest_message);
      number(instance->fired_for);
    }
    number(0);
  }

  void mail(const Mail& mail) {
    number(static_cast<std::uint64_t>(mail.kind));
    number(mail.serial);
    if (mail.kind == Mail::Kind::waited)
      return number(mail.wait && mail.wait->phase != Intention::Phase::over ? mail.wait->id : 0);
    agent_or_none(mail.initiator);
    number(mail.number);
    number(mail.thread);
    if (mail.kind != Mail::Kind::message) return;
    agent_or_none(mail.sender);
    term(mail.protocol->name);
    term(mail.performative);
    term(mail.content);
    number(mail.read);
    flag(mail.opens);
    write_postscript(*this, mail.overtaken, mail.postscript);
  }

  boost::unordered_flat_map<const Conversation*, std::uint64_t> conversations_;
  bool is_part_ = false;
  std::span<Instance* const> tied_;
};

}  // namespace

std::string save_part(const World& world, const Agent& agent, std::span<Instance* const> tied,
                      std::vector<Term>& texts) {
  return Saver().save(world, agent, tied, texts);
}

std::string System::save() const { return Saver().save(world_); }

}  // namespace tropism

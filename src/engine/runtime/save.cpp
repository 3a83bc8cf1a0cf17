// Writes a snapshot. It holds logical state only: whatever can be worked out again (indexes, derivations, mirrors,
// counts) is left out.
#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cassert>

#include "engine/mind/agenda.hpp"
#include "engine/mind/halt.hpp"
#include "engine/runtime/ledger.hpp"
#include "engine/runtime/part.hpp"
#include "engine/runtime/section.hpp"
#include "engine/runtime/state_walk.hpp"
#include "engine/runtime/system.hpp"
#include "language/compile/rule_ids.hpp"

namespace tropism {
namespace {

class Saver {
 public:
  explicit Saver(const World& world) : world_(world) {}

  std::string save() {
    assert(world_.in_transit.empty() && world_.stopping.empty());
    numbers(world_.round, world_.clock.now, world_.clock.timers_set);
    each(world_.recorder.tally.counts, [&](std::uint64_t count) { numbers(count); });
    roster();
    for (const auto& agent : world_.agents) {
      heed_halt();
      whole(*agent);
    }
    // The snapshots of most programs end here.
    for (const auto& agent : world_.agents) {
      if (agent->draws != 0) numbers(agent->index + 1, agent->draws);
    }
    if (!world_.arbiter.empty()) {
      begin_section(out_, Section::claims);
      claims(world_.arbiter.claims());
    }
    if (world_.mirrors.ledger) {
      begin_section(out_, Section::commitments);
      world_.mirrors.ledger->save(out_);
    }
    if (world_.lapses.count() > 0) {
      begin_section(out_, Section::lapses);
      world_.lapses.save(out_, world_.terms);
    }
    world_.site->save(out_);
    return out_.take();
  }

  std::string save(Agent& agent, std::span<Instance* const> tied, std::vector<Term>& texts) {
    tied_ = tied;
    numbers(agent.index, world_.clock.now);
    whole(agent);
    std::vector<const Claim*> own = world_.arbiter.claims();
    std::erase_if(own, [&](const Claim* claim) { return claim->conversation->initiator != &agent; });
    claims(own);
    texts = out_.texts();
    return out_.take();
  }

  // What `walk` calls.
  void numbers(auto... values) { (out_.number(static_cast<std::uint64_t>(values)), ...); }
  void counters(auto... values) { numbers(values...); }
  void flags(auto... values) { numbers(values...); }
  void choice(auto value, auto /*last*/) { numbers(value); }
  void act_kind(ActKind kind, std::uint32_t results, std::uint32_t ticket) {
    results == 0 && ticket == 0 ? numbers(kind)
                                : numbers(static_cast<unsigned>(kind) + has_results_or_ticket, results, ticket);
  }
  static void lookout(const Lookout* /*lookout*/) {}
  void errands(const Errands& errands) {
    each(errands, [&](const auto& errand) {
      numbers(errand.first);
      intention(errand.second);
    });
  }
  void opening(bool opens, bool answers, bool was_feasible) {
    numbers((answers ? 2 : static_cast<int>(opens)) + (was_feasible ? 3 : 0));
  }
  void postscript(const Postscript& postscript, bool overtaken) { write_postscript(out_, overtaken, postscript); }
  static void require(bool /*is_sound*/) {}
  void ground(Term term) { out_.term(term); }
  void atom(Term term) { out_.term(term); }
  static void cached(Term /*term*/) {}
  void agent(const Agent* agent) { numbers(agent == nullptr ? 0 : agent->index + 1); }
  void protocol(const Protocol* protocol, const Agent* /*speaker*/ = nullptr) {
    out_.term(protocol == nullptr ? Term{} : protocol->name);
  }
  void intention(const auto& intention) {
    numbers(intention && intention->phase != Intention::Phase::over ? intention->id : 0);
  }
  void list(auto& records) {
    each(records, [&](auto& record) { walk(*this, record); });
  }
  void list(ThinVector<Listener>& listeners) {
    const auto waits = [](const Listener& listener) { return listener.nested.rule != nullptr; };
    numbers(std::ranges::count_if(listeners, waits));
    for (Listener& listener : listeners) {
      if (waits(listener)) walk(*this, listener);
    }
  }
  void optional(auto& record) {
    flags(record != nullptr);
    if (record) walk(*this, *record);
  }

  void standing(Standing standing, const Protocol& protocol) {
    const State* state = standing.state;
    out_.term(standing.term);
    numbers(state == protocol.start().state
                ? 0
                : (state == protocol.broken().state ? 1 : 2 + static_cast<unsigned>(state->speaker)));
  }

  void timer(const std::unique_ptr<Timer>& timer) {
    timer ? numbers(timer->serial, timer->deadline, timer->is_linked()) : numbers(0);
  }

  void pursuit(const Ref<Pursuit>& first) {
    boost::container::small_vector<std::uint64_t, 4> ages;
    for (const Pursuit* each = first.get(); each != nullptr; each = each->outer.get()) {
      if (!each->desire->is_dropped()) ages.push_back(each->desire->age);
    }
    std::ranges::sort(ages);
    for (const std::uint64_t age : ages) numbers(age);
    numbers(0);
  }

  /// 0 for none; else its number here, followed by its core if that number is new.
  void conversation(const Ref<Conversation>& conversation) {
    if (!conversation) return numbers(0);
    const auto [known, is_new] = conversations_.try_emplace(conversation.get(), conversations_.size() + 1);
    numbers(known->second);
    if (is_new) walk(*this, *conversation, Portion::core);
  }
  void reactions(const Ref<Conversation>& first, const Ref<Reaction>& outer) {
    if (first) conversation(first);
    for (const Reaction* each = outer.get(); each != nullptr; each = each->outer.get())
      conversation(each->conversation);
    numbers(0);
  }
  void threads(const Conversation& conversation, ThinVector<Thread>& threads) {
    each(threads, [&](Thread& thread) { walk(*this, thread, *conversation.protocol); });
  }
  void history(const Conversation& /*conversation*/, const ThinVector<Fact*>& messages) {
    each(messages, [&](const Fact* message) {
      out_.term(message->term);
      numbers(message->rank);
    });
  }
  void live_conversations(const KeyMap<Conversation*>& /*conversations*/, Portion portion) {
    if (portion == Portion::core) {
      live_ = agent_->live_conversations();
      return each(live_, [&](Conversation* live) { conversation(live); });
    }
    for (Conversation* live : live_) walk(*this, *live, portion);
  }

  void rule(const Rule* rule, const ThinVector<Term>& frame) {
    id(*rule);
    for (std::uint32_t slot = 0; slot < frame.size(); ++slot) {
      if (frame[slot] && rule->outline->slots[slot].name) binding(*rule, slot, frame[slot]);
    }
    out_.term({});
  }
  void step(const Rule& rule, std::uint32_t next_effect, const ThinVector<PendingBinding>& pending) {
    numbers(std::ranges::count(std::span(rule.effects).first(next_effect), Effect::Op::intend, &Effect::op));
    for (const auto& [slot, value] : pending) {
      if (slot >= PendingBinding::end_of_loop) {
        numbers(slot == PendingBinding::end_of_loop ? 1 : 2);
      } else if (rule.outline->slots[slot].name) {
        numbers(3);
        binding(rule, slot, value);
      }
    }
    numbers(0);
  }

  void beliefs(const Facts& facts) {
    for (const Link* link = tied_ ? nullptr : facts.all(Space::belief); link != nullptr; link = link->next) {
      heed_halt();
      numbers(link->fact->rank);
      out_.term(link->fact->term);
      numbers(link->fact->detail);
    }
    numbers(0);
  }
  void percepts(const Facts& /*facts*/) {
    each(agent_->percepts(), [&](const Fact* percept) {
      out_.term(percept->term);
      numbers(percept->rank);
    });
  }
  void desires(const Facts& /*facts*/) {
    agent_->for_each_desire([&](const Desire& desire) {
      numbers(desire.age);
      out_.term(desire.formula);
      conversation(agent_->conversation(desire.origin));
      flags(desire.faulted);
    });
    numbers(0);
  }
  void intentions(const auto& /*running*/, const auto& /*queue*/) {
    each(agent_->intentions(), [&](Intention* intention) { walk(*this, *intention); });
  }
  void mailbox(Mailbox& mailbox) {
    for (Mail* mail = mailbox.first(); mail != nullptr; mail = mail->next) optional(mail);
    flags(false);
  }

  /// Those that have not fired are simply found again.
  void instances(Agenda* agenda) {
    const RuleList& triggers = agent_->rules.triggers;
    for (std::uint32_t trigger = 0; trigger < triggers.size(); ++trigger) {
      if (agenda->derivation(trigger).faulted) id(*triggers[trigger]);
    }
    out_.term({});
    for (const Instance* instance : fired_instances(agenda)) {
      const Rule& trigger = *triggers[instance->trigger];
      id(trigger);
      for (std::size_t index = 0; index < trigger.named.size(); ++index) {
        if (instance->values[index]) binding(trigger, trigger.named[index], instance->values[index]);
      }
      out_.term({});
      numbers(instance->desire ? instance->desire->age : 0);
      conversation(agent_->conversation(instance->conversation));
      numbers(instance->newest_message, instance->fired_for);
    }
    out_.term({});
  }

 private:
  void each(auto&& range, auto write) {  // NOLINT(cppcoreguidelines-missing-std-forward): it may be a temporary
    numbers(std::size(range));
    for (auto& element : range) write(element);
  }

  /// An agent's rules are known by its plan if it was spawned, or else by the first agent of its declaration.
  void roster() {
    boost::unordered_flat_map<const RuleSet*, std::pair<bool, Term>> origins;
    for (const auto& [plan, rules] : world_.program.spawnable) origins[rules] = {true, plan};
    for (const Family& family : world_.program.families) {
      if (!family.names.empty()) origins[family.rules] = {false, family.names.front()};
    }
    each(world_.agents, [&](const auto& agent) {
      const auto& [is_spawned, origin] = origins.at(&agent->rules);
      flags(is_spawned);
      for (const Term term : {origin, agent->name, agent->number}) out_.term(term);
    });
  }

  void whole(Agent& agent) {
    agent_ = &agent;
    if (!conversations_.empty()) conversations_ = {};
    walk(*this, agent);
  }

  void claims(const std::vector<const Claim*>& all) {
    each(all, [&](const Claim* claim) {
      numbers(claim->conversation->initiator->index + 1, claim->conversation->number);
      walk(*this, *world_.arbiter.find(*claim->conversation));
    });
  }

  void id(const Rule& rule) {
    const auto [known, is_new] = ids_.try_emplace({&agent_->rules, &rule});
    if (is_new) known->second = world_.terms.atom(agent_->rules.ids().id_of(rule));
    out_.term(known->second);
    // Its program's number.
    numbers(0);
  }

  void binding(const Rule& rule, std::uint32_t slot, Term value) {
    out_.term(rule.outline->slots[slot].name);
    numbers(rule.outline->slots[slot].namesakes);
    out_.term(value);
  }

  [[nodiscard]] std::vector<const Instance*> fired_instances(Agenda* agenda) const {
    std::vector<const Instance*> fired;
    const auto note = [&](const Instance& instance) {
      if (instance.fired && !(instance.desire && instance.desire->is_dropped()) &&
          (instance.conversation == 0 || agent_->conversation(instance.conversation) != nullptr))
        fired.push_back(&instance);
    };
    if (tied_) {
      for (const Instance* instance : *tied_) note(*instance);
      // The same state must give the same bytes, however it came about.
      std::ranges::sort(fired, {}, [](const Instance* instance) {
        return instance_key(instance->trigger, span_of(instance->values), instance->desire.get(),
                            instance->conversation);
      });
    } else if (agenda != nullptr) {
      agenda->for_each_instance(note);
    }
    return fired;
  }

  const World& world_;
  Packer out_;
  Agent* agent_ = nullptr;
  std::vector<Conversation*> live_;
  boost::unordered_flat_map<const Conversation*, std::uint64_t> conversations_;
  boost::unordered_flat_map<std::pair<const RuleSet*, const Rule*>, Term> ids_;
  /// Only for a part.
  std::optional<std::span<Instance* const>> tied_;
};

}  // namespace

std::string save_part(const World& world, Agent& agent, std::span<Instance* const> tied, std::vector<Term>& texts) {
  return Saver(world).save(agent, tied, texts);
}

std::string System::save() const { return Saver(world_).save(); }

}  // namespace tropism

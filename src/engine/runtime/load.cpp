// Reads what save.cpp wrote.
#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <ranges>

#include "engine/mind/agenda.hpp"
#include "engine/runtime/cluster.hpp"
#include "engine/runtime/ledger.hpp"
#include "engine/runtime/part.hpp"
#include "engine/runtime/system.hpp"

namespace tropism {
namespace {

using Place = std::pair<std::uint32_t, std::uint32_t>;

void index_rule(const Rule& rule, std::map<Place, const Rule*>& rules) {
  rules[{rule.span.file, rule.span.begin}] = &rule;
  for (const Effect& effect : rule.effects) {
    if (effect.intent == nullptr) continue;
    for (const Rule* nested : effect.intent->nested) index_rule(*nested, rules);
  }
}

/// Whether the runtime can carry out the act as one of this kind.
bool fits(ActKind kind, Term act) {
  if (kind == ActKind::speech) return act.kind() == Kind::atom;
  if (kind == ActKind::spawn) return act.arity() == 2;
  if (kind == ActKind::wait) return act.arity() > 0 && act.arg(0).is_number() && act.arg(0).real() >= 0;
  return kind != ActKind::print || act.arity() > 0;
}

/// How many loops of `each` are open before an effect.
std::ptrdiff_t loops_around(const Rule& rule, std::uint32_t effect) {
  return std::ranges::count_if(std::span(rule.effects).first(effect), [&](const Effect& each) {
    return each.op == Effect::Op::next_solution && each.target > effect;
  });
}

bool has_begun(const Conversation& conversation) {
  return std::ranges::any_of(conversation.threads, [&](const Thread& thread) {
    return thread.standing.state != conversation.protocol->start().state;
  });
}

class Loader : Unpacker {
 public:
  Loader(std::string_view bytes, World& world, Interpreter& interpreter)
      : Unpacker(bytes, world.terms), world_(world), interpreter_(interpreter) {}

  void load() {
    world_.round = number();
    world_.solver.now = world_.clock.now = time();
    world_.clock.timers_set = number();
    // Older snapshots end their counts before `insincere`.
    const std::size_t kinds = count();
    require(kinds >= static_cast<std::size_t>(EventKind::insincere) && kinds <= event_names.size());
    for (std::uint64_t& tally : std::span(world_.recorder.tally.counts).first(kinds)) tally = number();

    std::map<Place, const RuleSet*> rule_sets;
    for (const Family& family : world_.program.families)
      rule_sets[{family.rules->span.file, family.rules->span.begin}] = family.rules;
    for (const auto& [name, rules] : world_.program.spawnable) rule_sets[{rules->span.file, rules->span.begin}] = rules;
    repeat([&] {
      const RuleSet& rules = *at(rule_sets, place());
      const Term name = ground();
      const Term member = term();
      require(world_.find(name) == nullptr && (!member || member.is_ground()));
      world_.add_agent(rules, name, member);
    });
    for (const auto& agent : world_.agents) whole(*agent);
    while (!at_end()) {
      if (Agent* agent = agent_or_none()) {
        agent->draws = number();
      } else {
        section();
      }
    }
    link_up();
  }

  void load(Agent& agent) {
    require(number() == agent.index);
    world_.solver.now = world_.clock.now = time();
    whole(agent);
    for_each_lease_list(agent, [&](ThinVector<Lease>& leases) {
      for (Lease& lease : leases) {
        Fact* fact = agent.facts.find(Space::belief, lease.belief);
        if (fact == nullptr) continue;
        lease.age = fact->rank;
        ++fact->detail;
      }
    });
    repeat([&] { claim(); });
    link_up();
  }

 private:
  void link_up() {
    for (Intention* intention : held_) {
      Claim* claim = world_.arbiter.find(*intention->conversation);
      require(claim != nullptr && claim->conversation == intention->conversation);
      claim->parked.emplace_back(intention);
    }
    std::ranges::sort(timers_, {}, &Timer::serial);
    for (Timer* timer : timers_) timer->start();
  }

  template <class Read>
  void repeat(Read read) {
    for (std::uint32_t left = count(); left > 0; --left) read();
  }
  template <class Map>
  static Map::mapped_type at(const Map& map, const Map::key_type& key) {
    const auto found = map.find(key);
    require(found != map.end());
    return found->second;
  }
  Place place() { return {below(UINT32_MAX), below(UINT32_MAX)}; }
  std::int64_t time() {
    const auto value = static_cast<std::int64_t>(number());
    require(value >= 0);
    return value;
  }
  /// A count that the run goes on with, so it must not wrap.
  std::uint64_t counter() { return static_cast<std::uint64_t>(time()); }
  Term atom() {
    const Term name = ground();
    require(name.kind() == Kind::atom);
    return name;
  }
  Agent* agent_or_none() {
    const std::uint32_t index = below(world_.agents.size() + 1);
    return index == 0 ? nullptr : world_.agents[index - 1].get();
  }
  Agent& some_agent() {
    Agent* agent = agent_or_none();
    require(agent != nullptr);
    return *agent;
  }
  static const Protocol& protocol_of(const Agent& agent, Term name) {
    const Protocol* protocol = agent.rules.language->protocol(name);
    require(protocol != nullptr);
    return *protocol;
  }

  void section() {
    const std::uint64_t kind = number();
    if (kind == static_cast<std::uint64_t>(Section::commitments) && world_.mirrors.ledger)
      return world_.mirrors.ledger->load(*this);
    if (kind == static_cast<std::uint64_t>(Section::cluster) && world_.cluster) return world_.cluster->load(*this);
    require(kind == static_cast<std::uint64_t>(Section::claims));
    repeat([&] { claim(); });
  }

  void claim() {
    const Agent& initiator = some_agent();
    Conversation* conversation = initiator.conversation(conversation_key(initiator.label_hash, number()));
    require(conversation != nullptr && conversation->protocol->exclusive && conversation->role == Role::initiator &&
            (conversation->unended > 0 || !has_begun(*conversation)) && world_.arbiter.find(*conversation) == nullptr);
    Claim& made = world_.arbiter.claim(*conversation);
    made.stage = static_cast<Claim::Stage>(below(3));
    made.was_parked = flag();
    made.ahead_initiator = agent_or_none();
    made.ahead_number = number();
    require(world_.is_scheduled || world_.cluster || (made.stage == Claim::Stage::held) == (made.waits > 0));
  }

  void whole(Agent& agent) {
    agent_ = &agent;
    conversations_.clear();
    if (!desires_.empty()) desires_ = {};
    if (!intentions_.empty()) intentions_ = {};
    world_.solver.enter(agent);
    agent.clock = counter();
    agent.conversation_count = counter();
    if (flag()) world_.wake(agent);
    agent.stopped = flag();
    while (const std::uint64_t age = number()) {
      Fact& belief = agent.facts.add(Space::belief, ground(), age);
      belief.detail = number();
    }
    std::vector<Conversation*> live;
    repeat([&] { live.push_back(&live_conversation()); });
    desires();
    for (Conversation* each : live) while_live(*each);
    repeat([&] { agent.expiring.push_back({ground(), number()}); });
    repeat([&] { intention(); });
    instances();
    while (flag()) agent.mailbox.push(mail());
    for (const auto& each : conversations_)
      require(each->live ||
              std::ranges::none_of(each->threads, [](const Thread& thread) { return thread.timer != nullptr; }));
    // A desire must know what it waits for. It is dropped only when the run tests it, which may be due.
    const auto test = [&](Desire& desire) {
      const bool faulted = std::exchange(desire.faulted, true);
      const bool is_due = world_.revision.is_achieved(desire);
      desire.faulted = faulted;
      if (is_due && !std::exchange(desire.unsettled, true)) agent.unsettled.emplace_back(&desire);
    };
    for (Fact* goal : agent.goals_of_others()) test(world_.revision.attach(new Desire(agent, goal->term, 0), *goal));
    agent.for_each_desire(test);
  }

  Conversation& live_conversation() {
    Conversation* made = conversation();
    require(made != nullptr && made->initiator != nullptr && !made->live);
    if (made->role == Role::initiator) {
      require(made->initiator == agent_ && (world_.is_scheduled || made->number <= agent_->conversation_count) &&
              agent_->conversation(conversation_key(agent_->label_hash, made->number)) == nullptr);
    }
    interpreter_.conversations().enter(*agent_, *made);
    if (made->unended == 0 && has_begun(*made)) made->next_ended = std::exchange(agent_->ended, made);
    return *made;
  }

  void desires() {
    while (const std::uint64_t age = number()) {
      Ref<Desire> desire(new Desire(*agent_, ground(), age));
      if (const Conversation* origin = conversation()) desire->origin = origin->key;
      desire->faulted = flag();
      desires_[age] = &agent_->add_desire(std::move(desire));
    }
  }

  Conversation* conversation() {
    const std::uint32_t known = below(conversations_.size() + 2);
    if (known <= conversations_.size()) return known == 0 ? nullptr : conversations_[known - 1].get();
    const Protocol& protocol = protocol_of(*agent_, ground());
    Conversation& made =
        *conversations_.emplace_back(new Conversation(protocol, flag() ? Role::participant : Role::initiator));
    made.initiator = agent_or_none();
    if (made.initiator == nullptr) {
      made.name = atom();
      return &made;
    }
    made.number = number();
    made.local_id = number();
    repeat([&] { thread(made); });
    return &made;
  }

  void thread(Conversation& conversation) {
    const Term peer = ground();
    require(conversation.thread_with(peer) == Conversation::no_thread);
    Thread& thread = conversation.add_thread(peer);
    const auto& states = conversation.protocol->states;
    thread.peer_agent = world_.find(thread.peer);
    thread.standing.term = ground();
    const std::uint32_t kind = below(4);
    const auto state = kind < 2 ? states.begin() + kind
                                : std::find_if(
                                      states.begin() + 2, states.end(),
                                      [&](const State& each) {
                                        return each.name.text() == thread.standing.term.functor()->name() &&
                                               static_cast<unsigned>(each.speaker) == kind - 2;
                                      });
    require(state != states.end());
    thread.standing.state = &*state;
    thread.moved = number();
    for (std::uint32_t* value : {&thread.sent, &thread.read, &thread.number}) *value = below(std::uint64_t{1} << 32U);
    require(conversation.local_thread(thread.number) + 1 == conversation.threads.size());
    thread.overtaken = flag();
    thread.absent = flag();
    thread.timer = timer();
    if (thread.timer) {
      thread.timer->conversation = &conversation;
      thread.timer->thread = thread.number;
    }
    if (!thread.has_ended()) return;
    require(!thread.timer);
    --conversation.unended;
    conversation.succeeded = conversation.succeeded || state->outcome == Outcome::success;
  }

  std::unique_ptr<Timer> timer() {
    const std::uint64_t serial = number();
    if (serial == 0) return nullptr;
    auto made = std::make_unique<Timer>(world_.clock.deadlines, time(), serial, *agent_);
    if (flag()) timers_.push_back(made.get());
    return made;
  }

  void while_live(Conversation& conversation) {
    conversation.pursuit = pursuit();
    hold(conversation.pursuit.get());
    repeat([&] { conversation.leases.push_back({ground(), number()}); });
    repeat([&] {
      const Term message = ground();
      Mirrors::show_message(*agent_, conversation, message, number());
    });
    repeat([&] { conversation.listeners.push_back({nested(true), context(), number()}); });
  }

  Ref<Pursuit> pursuit() {
    Ref<Pursuit> chain;
    while (const std::uint64_t age = number()) chain = new Pursuit(*at(desires_, age), std::move(chain));
    return chain;
  }

  Context context() {
    Context context;
    context.conversation = conversation();
    if (context.conversation) {
      Ref<Reaction>* end = &context.outer;
      while (Conversation* outer = conversation()) {
        *end = new Reaction(outer, nullptr);
        end = &(*end)->outer;
      }
    }
    context.pursuit = pursuit();
    context.began = number();
    return context;
  }

  const Rule& rule() {
    const auto [rules, is_new] = rules_.try_emplace(&agent_->rules);
    if (is_new) {
      for (const Rule* each : agent_->rules.all) index_rule(*each, rules->second);
    }
    return *at(rules->second, place());
  }

  std::uint32_t slot(const Rule& rule, Term name, std::size_t limit) {
    const std::uint64_t offset = number();
    const auto slots = std::span(rule.outline->slots).first(limit);
    const auto found =
        std::ranges::find_if(slots, [&](const Slot& each) { return each.name == name && each.offset == offset; });
    require(found != slots.end());
    return static_cast<std::uint32_t>(found - slots.begin());
  }

  ThinVector<Term> frame(const Rule& rule, std::size_t size) {
    ThinVector<Term> cells(size);
    while (const Term name = term()) {
      const std::uint32_t index = slot(rule, name, size);
      cells[index] = term();
    }
    return cells;
  }

  Nested nested(bool waits_for_message) {
    const Rule& waiting = rule();
    require(waiting.kind == RuleKind::nested && waiting.head.is_message == waits_for_message);
    return {&waiting, frame(waiting, waiting.kept_slots)};
  }

  std::unique_ptr<Pause> pause() {
    auto made = std::make_unique<Pause>();
    const Rule& action = *(made->rule = &rule());
    made->frame = frame(action, action.frame_size);
    const std::uint64_t offset = number();
    const auto step = std::ranges::find_if(action.effects, [&](const Effect& effect) {
      return effect.op == Effect::Op::intend && effect.span.begin == offset;
    });
    require(action.kind == RuleKind::action && step != action.effects.end());
    made->next_effect = static_cast<std::uint32_t>(step - action.effects.begin()) + 1;
    while (const std::uint32_t kind = below(4)) {
      if (kind == 3) {
        made->pending.push_back({slot(action, term(), action.frame_size), term()});
      } else {
        made->pending.push_back({kind == 1 ? PendingBinding::end_of_loop : PendingBinding::end_of_solution, {}});
      }
    }
    require(std::ranges::count(made->pending, PendingBinding::end_of_loop, &PendingBinding::slot) ==
            loops_around(action, made->next_effect - 1));
    return made;
  }

  void intention() {
    const auto kind = static_cast<ActKind>(below(static_cast<unsigned>(ActKind::stop) + 1));
    Ref<Intention> made(new Intention(kind, context()));
    made->id = number();
    made->phase = static_cast<Intention::Phase>(below(3));
    if (made->phase == Intention::Phase::held) {
      require(kind == ActKind::speech);
      held_.push_back(made.get());
    }
    if (const std::uint64_t parent = number()) {
      made->parent = at(intentions_, parent);
      require(made->parent->pause != nullptr && made->parent->step == nullptr);
      made->parent->step = made.get();
      made->depth = made->parent->depth + 1;
    }
    made->act = ground();
    require(fits(kind, made->act));
    if (kind == ActKind::speech) speech(*made);
    repeat([&] { made->nested.push_back(nested(kind == ActKind::speech)); });
    made->timer = timer();
    if (made->timer) made->timer->wait = made.get();
    if (flag()) made->pause = pause();
    const bool is_running = made->phase == Intention::Phase::running;
    const bool is_action = is_running && (kind == ActKind::declared || kind == ActKind::variable);
    require((!made->timer || (is_running && kind == ActKind::wait)) && (!made->pause || is_action));
    if (is_running) intentions_[made->id] = made.get();
    if (is_action && world_.program.embedding.binds_action(made->act.functor())) world_.callouts.begin(*agent_, *made);
    agent_->is_suspended = agent_->is_suspended || (is_running && kind == ActKind::spawn);
    interpreter_.enlist(*agent_, std::move(made));
  }

  void speech(Intention& act) {
    act.receivers = ground();
    act.content = ground();
    if (const Term name = term()) act.protocol = &protocol_of(*agent_, name);
    act.conversation = conversation();
    const std::uint32_t marks = below(6);
    const std::uint32_t opening = marks % 3;
    act.was_feasible = marks >= 3;
    act.opens = opening > 0;
    act.answers = opening == 2;
    require(act.conversation != nullptr && (!act.opens || act.conversation->role == Role::initiator));
    if (act.phase != Intention::Phase::running) return;
    require(act.opens && act.conversation->step == nullptr);
    act.conversation->step = &act;
  }

  void instances() {
    Agenda* agenda = agent_->agenda.get();
    if (agenda == nullptr) return;
    const RuleList& triggers = agent_->rules.triggers;
    for (std::uint32_t trigger = 0; trigger < triggers.size(); ++trigger) agenda->derivation(trigger).faulted = flag();
    while (const std::uint32_t position = below(triggers.size() + 1)) {
      Instance::Values values;
      repeat([&] { values.push_back(term()); });
      require(values.size() == triggers[position - 1]->named.size());
      const std::uint64_t desire = number();
      const Conversation* home = conversation();
      Instance& instance = agenda->instance(position - 1, values, desire == 0 ? nullptr : at(desires_, desire),
                                            home == nullptr ? 0 : home->key);
      instance.fired = true;
      instance.newest_message = number();
      instance.fired_for = number();
      agenda->note_lapsed(instance);  // until the next trigger_all finds it again
    }
  }

  std::unique_ptr<Mail> mail() {
    auto made = std::make_unique<Mail>(static_cast<Mail::Kind>(below(5)));
    made->receiver = agent_;
    made->serial = number();
    if (made->kind == Mail::Kind::waited) {
      if (const std::uint64_t id = number()) made->wait = at(intentions_, id);
      return made;
    }
    made->initiator = &some_agent();
    made->number = number();
    made->thread = below(UINT32_MAX);
    if (made->kind != Mail::Kind::message) return made;
    made->sender = &some_agent();
    made->protocol = &protocol_of(*made->sender, ground());
    made->performative = atom();
    made->content = ground();
    made->read = below(std::uint64_t{1} << 32U);
    made->opens = flag();
    made->postscript = read_postscript(*this, made->overtaken);
    return made;
  }

  World& world_;
  Interpreter& interpreter_;
  Agent* agent_ = nullptr;
  std::vector<Ref<Conversation>> conversations_;
  boost::unordered_flat_map<std::uint64_t, Desire*> desires_;
  boost::unordered_flat_map<std::uint64_t, Intention*> intentions_;
  std::map<const RuleSet*, std::map<Place, const Rule*>> rules_;
  std::vector<Timer*> timers_;
  std::vector<Intention*> held_;
};

}  // namespace

void load_part(World& world, Interpreter& interpreter, Agent& agent, std::string_view part) {
  Loader(part, world, interpreter).load(agent);
}

void System::load(std::string_view snapshot) { Loader(snapshot, world_, interpreter_).load(); }

void System::assume_sides_reported() {
  for (const auto& agent : world_.agents) {
    agent->conversations.for_each([&](Conversation* conversation) {
      const Claim* claim = world_.arbiter.find(*conversation);
      for (Thread& thread : conversation->threads)
        thread.reported =
            thread.standing.state != conversation->protocol->start().state || (claim != nullptr && claim->was_parked);
    });
  }
}

}  // namespace tropism

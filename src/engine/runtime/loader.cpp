#include "engine/runtime/loader.hpp"

#include <algorithm>

#include "engine/runtime/ledger.hpp"
#include "engine/runtime/part.hpp"
#include "engine/runtime/section.hpp"
#include "engine/runtime/system.hpp"
#include "language/compile/rule_ids.hpp"

namespace tropism {
namespace {

/// Whether the runtime can carry out the act as one of this kind.
bool fits(ActKind kind, Term act) {
  if (kind == ActKind::speech) return act.kind() == Kind::atom;
  if (kind == ActKind::spawn) return act.arity() == 2;
  if (kind == ActKind::wait) return act.arity() > 0 && act.arg(0).is_number() && act.arg(0).real() >= 0;
  return (kind != ActKind::print && kind != ActKind::fail) || act.arity() > 0;
}

bool fits(const Nested& nested, bool waits_for_message) {
  return nested.rule->kind == RuleKind::nested && nested.rule->head.is_message == waits_for_message;
}

bool has_begun(const Conversation& conversation) {
  return std::ranges::any_of(conversation.threads, [&](const Thread& thread) {
    return thread.standing.state != conversation.protocol->start().state;
  });
}

}  // namespace

void Loader::load() {
  world_.round = in_.number();
  world_.solver.now = world_.clock.now = time();
  world_.clock.timers_set = in_.number();
  for (std::uint64_t& count : std::span(world_.recorder.tally.counts).first(in_.below(event_names.size() + 1)))
    numbers(count);

  for (const Family& family : world_.program.families) {
    if (!family.names.empty()) families_[family.names.front().hash()] = family.rules;
  }
  repeat([&] {
    const RuleSet& rules = read_rule_set();
    const Term name = in_.ground();
    const Term member = in_.term();
    require(world_.find(name) == nullptr && (!member || member.is_ground()));
    world_.add_agent(rules, name, member);
  });
  for (const auto& each : world_.agents) {
    whole(*each);
    const RuleSet* habitat = each->rules.habitat;
    if (habitat == nullptr) continue;
    const Agent* environment = world_.find(habitat->environment);
    require(environment != nullptr && &environment->rules == habitat);
    if (!each->is_remote) interpreter_.perception().resume(*each);
  }
  for (Agent* drawer = nullptr; !in_.at_end();) {
    agent(drawer);
    drawer != nullptr ? numbers(drawer->draws) : section();
  }
  link_up();
}

void Loader::load(Agent& agent) {
  require(in_.number() == agent.index);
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

void Loader::link_up() {
  for (Intention* intention : held_) {
    Claim* claim = world_.arbiter.find(*intention->conversation);
    require(claim != nullptr && claim->conversation == intention->conversation);
    claim->parked.emplace_back(intention);
  }
  std::ranges::sort(timers_, {}, &Timer::serial);
  for (Timer* timer : timers_) timer->start();
}

void Loader::section() {
  Section kind{};
  choice(kind, Section::lapses);
  if (kind == Section::lapses) return world_.lapses.load(in_);
  if (kind == Section::commitments && world_.mirrors.ledger) return world_.mirrors.ledger->load(in_);
  if (kind == Section::site) return world_.site->load(in_);
  require(kind == Section::claims);
  repeat([&] { claim(); });
}

void Loader::claim() {
  Agent* initiator = nullptr;
  agent(initiator);
  require(initiator != nullptr);
  Conversation* conversation = initiator->conversation(conversation_key(initiator->label_hash, in_.number()));
  require(conversation != nullptr && conversation->protocol->exclusive && conversation->role == Role::initiator &&
          (conversation->unended > 0 || !has_begun(*conversation)) && world_.arbiter.find(*conversation) == nullptr);
  Claim& made = world_.site->enter(*conversation);
  walk(*this, made);
  require(world_.site->could_have(made));
}

void Loader::whole(Agent& agent) {
  agent_ = &agent;
  conversations_.clear();
  live_.clear();
  if (!desires_.empty()) desires_ = {};
  if (!intentions_.empty()) intentions_ = {};
  world_.solver.enter(agent);
  walk(*this, agent);
  if (std::exchange(agent.has_work, false)) world_.wake(agent);
  for (const auto& each : conversations_) {
    require(each->live ||
            std::ranges::none_of(each->threads, [](const Thread& thread) { return thread.timer != nullptr; }));
  }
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

std::int64_t Loader::time() {
  const auto value = static_cast<std::int64_t>(in_.number());
  require(value >= 0);
  return value;
}

void Loader::act_kind(ActKind& kind, std::uint32_t& results, std::uint32_t& ticket) {
  const std::uint32_t number = in_.below(std::uint64_t{2} * has_results_or_ticket);
  kind = static_cast<ActKind>(number % has_results_or_ticket);
  require(kind <= ActKind::await);
  if (number >= has_results_or_ticket) numbers(results, ticket);
}

void Loader::errands(Errands& errands) {
  repeat([&] {
    Ref<Intention>& action = errands[in_.below(UINT32_MAX)];
    intention(action);
    require(!action || (!action->pause && (action->kind == ActKind::declared || action->kind == ActKind::variable)));
  });
}

void Loader::opening(bool& opens, bool& answers, bool& was_feasible) {
  const std::uint32_t marks = in_.below(6);
  opens = marks % 3 > 0;
  answers = marks % 3 == 2;
  was_feasible = marks >= 3;
}

void Loader::agent(Agent*& agent) {
  const std::uint32_t index = in_.below(world_.agents.size() + 1);
  agent = index == 0 ? nullptr : world_.agents[index - 1].get();
}

void Loader::protocol(const Protocol*& protocol) {
  const Term name = in_.term();
  protocol = name ? agent_->rules.language->protocol(name) : nullptr;
  require(!name || protocol != nullptr);
}

void Loader::protocol(const Protocol*& protocol, const Agent* speaker) {
  require(speaker != nullptr);
  protocol = speaker->rules.language->protocol(in_.ground());
  require(protocol != nullptr);
}

void Loader::standing(Standing& standing, const Protocol& protocol) {
  const auto& states = protocol.states;
  standing.term = in_.ground();
  const std::uint32_t kind = in_.below(4);
  const auto is_it = [&](const State& each) {
    return each.name.text() == standing.term.functor()->name() && static_cast<unsigned>(each.speaker) == kind - 2;
  };
  const auto state = kind < 2 ? states.begin() + kind : std::find_if(states.begin() + 2, states.end(), is_it);
  require(state != states.end());
  standing.state = &*state;
}

void Loader::timer(std::unique_ptr<Timer>& timer) {
  const std::uint64_t serial = in_.number();
  if (serial == 0) return;
  timer = std::make_unique<Timer>(world_.clock.deadlines, time(), serial, *agent_);
  if (in_.flag()) timers_.push_back(timer.get());
}

void Loader::pursuit(Ref<Pursuit>& pursuit) {
  while (const std::uint64_t age = in_.number()) {
    Unpacker::require(agent_->agenda != nullptr);
    pursuit = new Pursuit(*at(desires_, age), std::move(pursuit));
  }
}

void Loader::conversation(Ref<Conversation>& conversation) {
  const std::uint32_t known = in_.below(conversations_.size() + 2);
  if (known > conversations_.size()) {
    conversations_.emplace_back(new Conversation(agent_->rules.language->no_protocol(), Role::initiator));
    walk(*this, *conversations_.back(), Portion::core);
  }
  conversation = known == 0 ? nullptr : conversations_[known - 1];
}

void Loader::reactions(Ref<Conversation>& first, Ref<Reaction>& outer) {
  conversation(first);
  Ref<Conversation> next = first;
  for (Ref<Reaction>* end = &outer; next; end = &(*end)->outer) {
    conversation(next);
    if (!next) return;
    *end = new Reaction(next, nullptr);
  }
}

void Loader::threads(Conversation& conversation, ThinVector<Thread>& threads) {
  repeat([&] {
    Thread read({}, 0, {});
    walk(*this, read, *conversation.protocol);
    require(conversation.thread_with(read.peer) == Conversation::no_thread &&
            conversation.local_thread(read.number) == threads.size());
    Thread& thread = conversation.add_thread(read.peer);
    thread = std::move(read);
    thread.peer_agent = world_.find(thread.peer);
    if (thread.timer) {
      thread.timer->conversation = &conversation;
      thread.timer->thread = thread.number;
    }
    if (!thread.has_ended()) return;
    require(!thread.timer);
    --conversation.unended;
    conversation.succeeded = conversation.succeeded || thread.standing.state->outcome == Outcome::success;
  });
}

void Loader::history(Conversation& conversation, ThinVector<Fact*>& /*messages*/) {
  repeat([&] {
    const Term message = in_.ground();
    Mirrors::show_message(*agent_, conversation, message, in_.number());
  });
}

void Loader::live_conversations(KeyMap<Conversation*>& /*conversations*/, Portion portion) {
  for (Conversation* live : live_) {
    walk(*this, *live, Portion::live);
    hold(live->pursuit.get());
    for (const Listener& listener : live->listeners) require(fits(listener.nested, true));
  }
  if (portion == Portion::live) return;
  repeat([&] {
    Ref<Conversation> made;
    conversation(made);
    require(made && made->initiator != nullptr && !made->live);
    if (made->role == Role::initiator) {
      require(made->initiator == agent_ && world_.site->could_have_numbered(*made) &&
              agent_->conversation(conversation_key(agent_->label_hash, made->number)) == nullptr);
    }
    interpreter_.conversations().enter(*agent_, *made);
    if (made->unended == 0 && has_begun(*made)) made->next_ended = std::exchange(agent_->ended, made.get());
    live_.push_back(made.get());
  });
}

const RuleSet& Loader::read_rule_set() {
  const RuleSet* rules = in_.flag() ? world_.program.plan_to_spawn(in_.ground()) : at(families_, in_.ground().hash());
  require(rules != nullptr);
  return *rules;
}

const Rule& Loader::rule_named(Term id) {
  // The number is that of its program.
  require(id.is_ground() && id.kind() == Kind::atom && in_.number() == 0);
  const Rule* rule = agent_->rules.ids().find(id.text());
  require(rule != nullptr);
  return *rule;
}

const Rule& Loader::read_rule() { return rule_named(in_.ground()); }

std::uint32_t Loader::trigger_named(Term id) {
  const Rule& rule = rule_named(id);
  const RuleList& triggers = agent_->rules.triggers;
  const auto [known, is_new] = triggers_.try_emplace({&agent_->rules, id.functor()});
  if (is_new) known->second = static_cast<std::uint32_t>(std::ranges::find(triggers, &rule) - triggers.begin());
  require(known->second < triggers.size());
  return known->second;
}

std::uint32_t Loader::read_slot(const Rule& rule, Term name, std::size_t limit) {
  const std::uint64_t mark = in_.number();
  const auto slots = std::span(rule.outline->slots).first(limit);
  const auto found =
      std::ranges::find_if(slots, [&](const Slot& each) { return each.name == name && mark_of(each) == mark; });
  require(found != slots.end());
  return static_cast<std::uint32_t>(found - slots.begin());
}

void Loader::read_frame(const Rule& rule, ThinVector<Term>& frame, std::size_t size) {
  frame = ThinVector<Term>(size);
  while (const Term name = in_.term()) {
    const std::uint32_t slot = read_slot(rule, name, size);
    frame[slot] = in_.term();
  }
}

void Loader::rule(const Rule*& rule, ThinVector<Term>& frame) {
  rule = &read_rule();
  const bool is_inner = rule->kind == RuleKind::nested || rule->kind == RuleKind::await;
  read_frame(*rule, frame, is_inner ? rule->kept_slots : rule->frame_size);
}

std::uint32_t Loader::read_step(const Rule& action) {
  std::uint32_t next = 0;
  for (std::uint64_t left = in_.number(); left > 0; ++next) {
    require(next < action.effects.size());
    if (action.effects[next].op == Effect::Op::intend) --left;
  }
  return next;
}

void Loader::step(const Rule& rule, std::uint32_t& next_effect, ThinVector<PendingBinding>& pending) {
  next_effect = read_step(rule);
  require(rule.kind == RuleKind::action && next_effect > 0);
  while (const std::uint32_t kind = in_.below(4)) {
    if (kind == 3) {
      pending.push_back({read_slot(rule, in_.term(), rule.frame_size), in_.term()});
    } else {
      pending.push_back({kind == 1 ? PendingBinding::end_of_loop : PendingBinding::end_of_solution, {}});
    }
  }
  require(std::ranges::count(pending, PendingBinding::end_of_loop, &PendingBinding::slot) ==
          rule.loops_around(next_effect - 1));
}

void Loader::beliefs(Facts& facts) {
  while (const std::uint64_t age = in_.number()) {
    Fact& belief = facts.add(Space::belief, in_.ground(), age);
    belief.detail = in_.number();
  }
}

void Loader::percepts(Facts& facts) {
  repeat([&] {
    const Term percept = in_.ground();
    require(facts.find(Space::percept, percept) == nullptr);
    facts.add(Space::percept, percept, in_.number());
  });
}

void Loader::desires(Facts& /*facts*/) {
  while (const std::uint64_t age = in_.number()) {
    Ref<Desire> desire(new Desire(*agent_, in_.ground(), age));
    Ref<Conversation> origin;
    conversation(origin);
    if (origin) desire->origin = origin->key;
    flags(desire->faulted);
    desires_[age] = &agent_->add_desire(std::move(desire));
  }
}

void Loader::intentions(List<Intention, Intention>& /*running*/, List<Intention, Intention>& /*queue*/) {
  repeat([&] {
    Ref<Intention> made(new Intention(ActKind::speech, {}));
    walk(*this, *made);
    enlist(std::move(made));
  });
}

bool Loader::is_running_action(const Intention& made) {
  return made.phase == Intention::Phase::running && (made.kind == ActKind::declared || made.kind == ActKind::variable);
}

void Loader::require_sound(const Intention& made) const {
  const bool is_speech = made.kind == ActKind::speech;
  const bool is_running = made.phase == Intention::Phase::running;
  require(fits(made.kind, made.act) && (!made.timer || (is_running && made.kind == ActKind::wait)) &&
          (!made.pause || is_running_action(made)) && (made.phase != Intention::Phase::held || is_speech));
  const bool awaits = made.kind == ActKind::await;
  require(!awaits || (!made.nested.empty() && made.nested[0].rule->kind == RuleKind::await));
  for (const Nested& nested : std::span(made.nested).subspan(awaits ? 1 : 0)) require(fits(nested, is_speech));
  require(made.ticket == 0 || (agent_->rules.environment && made.act.arity() > 0));
  require(!made.pause || made.pause->rule->head.act.functor() == made.act.functor());
}

void Loader::enlist(Ref<Intention> intention) {
  Intention& made = *intention;
  require_sound(made);
  const bool is_running = made.phase == Intention::Phase::running;
  if (made.kind == ActKind::await && is_running) Interpreter::watch(*agent_, made);
  if (made.kind == ActKind::speech) {
    require(made.conversation && (!made.opens || made.conversation->role == Role::initiator) &&
            (!is_running || (made.opens && made.conversation->step == nullptr)));
    if (is_running) made.conversation->step = &made;
  }
  if (made.parent != nullptr) {
    require(made.parent->pause != nullptr && made.parent->step == nullptr);
    made.parent->step = &made;
    made.depth = made.parent->depth + 1;
  }
  if (made.timer) made.timer->wait = &made;
  if (made.phase == Intention::Phase::held) held_.push_back(&made);
  if (is_running) intentions_[made.id] = &made;
  if (is_running_action(made) && world_.program.embedding.binds_action(made.act.functor()))
    world_.callouts.begin(*agent_, made);
  agent_->is_suspended = agent_->is_suspended || (is_running && made.kind == ActKind::spawn);
  interpreter_.enlist(*agent_, std::move(intention));
}

void Loader::instances(Agenda* agenda) {
  while (const Term id = in_.term()) {
    const std::uint32_t trigger = trigger_named(id);
    agenda->derivation(trigger).faulted = true;
  }
  while (const Term id = in_.term()) {
    const std::uint32_t trigger = trigger_named(id);
    const Rule& rule = *agent_->rules.triggers[trigger];
    ThinVector<Term> frame;
    read_frame(rule, frame, rule.frame_size);
    Instance::Values values;
    for (const std::uint32_t slot : rule.named) values.push_back(frame[slot]);
    add_instance(trigger, values);
  }
}

void Loader::add_instance(std::uint32_t trigger, const Instance::Values& values) {
  const std::uint64_t desire = in_.number();
  Ref<Conversation> home;
  conversation(home);
  Instance& instance =
      agent_->agenda->instance(trigger, values, desire == 0 ? nullptr : at(desires_, desire), home ? home->key : 0);
  instance.fired = true;
  numbers(instance.newest_message, instance.fired_for);
  agent_->agenda->note_lapsed(instance);  // until the next trigger_all finds it again
}

void Loader::mailbox(Mailbox& mailbox) {
  while (in_.flag()) {
    auto mail = std::make_unique<Mail>(Header{});
    walk(*this, *mail);
    mail->receiver = agent_;
    mailbox.push(std::move(mail));
  }
}

void load_part(World& world, Interpreter& interpreter, Agent& agent, std::string_view part) {
  Loader(part, world, interpreter).load(agent);
}

void System::load(std::string_view snapshot, int format) {
  format == 3 ? load_format_3(snapshot, world_, interpreter_) : Loader(snapshot, world_, interpreter_).load();
}

}  // namespace tropism

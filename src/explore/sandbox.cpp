#include "explore/sandbox.hpp"

#include <fmt/core.h>

#include <bit>
#include <charconv>

#include "logic/formula.hpp"
#include "runtime/knowledge.hpp"

namespace tropism::explore {
namespace {

/// Past the serial of any timer in a saved agent.
constexpr std::uint64_t timers_set = std::uint64_t{1} << 32U;

template <class T>
void make_set(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace

Sandbox::Sandbox(Program& program, Post& post) : program_(program), post_(post) {
  wants_messages = false;
  for (const Goal& goal : program.store.goals) {
    curiosity_.reads_time = curiosity_.reads_time || goal.op == Goal::Op::now;
    curiosity_.reads_all_beliefs = curiosity_.reads_all_beliefs || goal.op == Goal::Op::lookup ||
                                   (goal.op == Goal::Op::formula && !goal.a.has_node());
  }
}

Sandbox::~Sandbox() = default;

void Sandbox::record(const Event& event) {
  if (!is_fault(event.kind) || !fault_.empty()) return;
  fault_ = fmt::format("{} at {}: {}", event.kind == EventKind::error ? "rule error" : name_of(event.kind), event.agent,
                       event.text);
}

void Sandbox::build_system(const std::vector<Member>& members) {
  system_.reset();
  system_ = std::make_unique<System>(program_, static_cast<Sink&>(*this));
  World& world = system_->world();
  world.is_scheduled = true;
  world.judge_knowledge = [this](Agent& /*sender*/, Term formula) {
    note_need(formula);
    return true;
  };
  for (const Member& member : members) world.add_agent(*member.rules, member.name, member.number);
  loaded_ = nullptr;
}

void Sandbox::note_need(Term formula) {
  Knowledge& need = needs_.emplace_back(Knowledge{formula});
  for_each_literal({formula}, [&](Signed literal) {
    is_true_of_system(literal.formula, [&](Term /*agent*/, Term belief) {
      if (system_->world().solver.holds(belief)) need.own_beliefs.push_back(belief);
      return true;
    });
  });
}

bool Sandbox::believes(Id roster, Id local, Term belief) {
  const auto [known, is_new] = beliefs_.try_emplace({roster, local, std::bit_cast<std::uint64_t>(belief)});
  if (!is_new) return known->second;
  return known->second = visit(roster, local, [&](System& system, Agent& agent) {
           system.world().solver.enter(agent);
           system.world().bindings.reset_work();
           return system.world().solver.holds(belief);
         });
}

Id Sandbox::current_roster() {
  std::vector<Member> members;
  for (const auto& agent : system_->world().agents)
    members.push_back({&agent->rules, agent->name, agent->number, agent->stopped});
  const auto [found, is_new] = roster_ids_.try_emplace(std::move(members), rosters_.size());
  if (is_new) rosters_.push_back(&found->first);
  return loaded_roster_ = found->second;
}

Id Sandbox::index_of(Id roster, Term name) const {
  const std::vector<Member>& members = *rosters_[roster];
  const auto found = std::ranges::find(members, name, &Member::name);
  return found == members.end() ? none : static_cast<Id>(found - members.begin());
}

/// Leaves an agent with nothing in it at the same address, for the others to refer to.
void Sandbox::clear(Agent& agent) {
  World& world = system_->world();
  for (const Claim* claim : world.arbiter.claims()) {
    if (claim->conversation->initiator == &agent) world.arbiter.release(*world.arbiter.find(*claim->conversation));
  }
  const Member member{&agent.rules, agent.name, agent.number, agent.stopped};
  const Id index = agent.index;
  std::destroy_at(&agent);
  std::construct_at(&agent, *member.rules, member.name, member.number, index)->stopped = member.stopped;
}

Agent& Sandbox::load(Id roster, Id local) {
  if (loaded_ != nullptr) clear(*loaded_);
  const std::vector<Member>& members = *rosters_[roster];
  if (roster != loaded_roster_) {
    build_system(members);
    loaded_roster_ = roster;
    for (const auto& agent : system_->world().agents) agent->stopped = members[agent->index].stopped;
  }
  World& world = system_->world();
  loaded_ = world.agents[locals_[local].agent].get();
  world.clock.timers_set = timers_set;
  load_part(world, system_->interpreter(), *loaded_, *locals_[local].saved);
  world.next_round.clear();
  fault_.clear();
  needs_.clear();
  return *loaded_;
}

std::vector<Name> Sandbox::names_in(const std::vector<Term>& texts) const {
  std::vector<Name> names;
  for (const Term term : texts) {
    const std::string_view text = term.text();
    const std::size_t colon = text.rfind(':');
    Id number = 0;
    if (colon == std::string_view::npos ||
        std::from_chars(text.begin() + colon + 1, text.end(), number).ptr != text.end())
      continue;
    for (const auto& agent : system_->world().agents) {
      if (agent->label == text.substr(0, colon)) names.emplace_back(agent->index, number);
    }
  }
  return names;
}

Id Sandbox::save(Agent& agent) {
  World& world = system_->world();
  Local local{.agent = agent.index, .has_work = agent.has_work, .has_notice = !agent.mailbox.empty()};
  const auto note_deadline = [&](const Timer* timer) {
    if (timer != nullptr && timer->is_linked())
      local.next_deadline = std::min(local.next_deadline.value_or(INT64_MAX), timer->deadline - world.clock.now);
  };
  for (const Intention* intention : agent.intentions()) note_deadline(intention->timer.get());
  for_each_known_conversation(agent, [&](const Conversation& conversation) {
    if (conversation.initiator != nullptr)
      local.mentions.emplace_back(conversation.initiator->index, conversation.number);
    for (const Thread& thread : conversation.threads) {
      note_deadline(thread.timer.get());
      if (const Agent* peer = world.find(thread.peer)) local.peers.push_back(peer->index);
    }
  });
  for (const Mail* notice = agent.mailbox.first(); notice != nullptr; notice = notice->next) {
    if (notice->initiator != nullptr) local.mentions.emplace_back(notice->initiator->index, notice->number);
  }
  for (const Claim* claim : world.arbiter.claims()) {
    if (claim->conversation->initiator != &agent) continue;
    std::vector<Id>& words = local.claims.emplace_back(1, claim->conversation->number);
    for (const Thread& thread : claim->conversation->threads) {
      if (const Agent* peer = world.find(thread.peer)) words.push_back(peer->index);
    }
    local.awaits_admission = local.awaits_admission || claim->stage != Claim::Stage::ongoing;
  }

  canonicalise(world, agent, curiosity_);
  std::vector<Term> texts;

  const auto [found, is_new] = local_ids_.try_emplace(save_part(world, agent, texts), locals_.size());
  if (!is_new) return found->second;
  std::ranges::copy(names_in(texts), std::back_inserter(local.mentions));
  make_set(local.mentions);
  make_set(local.peers);
  local.saved = &found->first;
  bytes_ += found->first.size() + (2 * sizeof(Local));
  locals_.push_back(std::move(local));
  return found->second;
}

Step Sandbox::start() {
  build_system({});
  system_->start();
  Step step{.roster = current_roster(), .fault = fault_};
  for (const auto& agent : system_->world().agents) step.spawned.push_back(save(*agent));
  loaded_roster_ = none;
  return step;
}

void Sandbox::collect_post(const Agent& sender, Step& step) {
  World& world = system_->world();
  while (const std::unique_ptr<Mail> mail = world.post.pop()) {
    // This arbiter sees only one agent's claims. The model has the whole queue.
    if (mail->kind == Mail::Kind::admitted) continue;
    const Agent* receiver = mail->receiver != nullptr ? mail->receiver : world.find(mail->receiver_name);
    if (receiver == nullptr) {
      system_->turn_away_lost(*mail);
      continue;
    }
    Parcel parcel{.sender = sender.index,
                  .kind = mail->kind,
                  .opens = mail->opens,
                  .overtaken = mail->overtaken,
                  .is_exclusive = mail->initiator == &sender && mail->protocol != nullptr && mail->protocol->exclusive,
                  .conversation = {mail->initiator->index, mail->number},
                  .thread = mail->thread};
    if (mail->kind == Mail::Kind::message) {
      parcel.protocol = mail->protocol;
      parcel.performative = mail->performative;
      parcel.content = mail->content;
      Packer packer;
      packer.term(mail->content);
      parcel.mentions = names_in(packer.texts());
    }
    parcel.mentions.push_back(parcel.conversation);
    step.sends.emplace_back(receiver->index, post_.intern(std::move(parcel)));
  }
}

Step Sandbox::run(Id roster, Id local, Id parcel, Words numbers) {
  Agent& agent = load(roster, local);
  World& world = system_->world();
  if (parcel != none) {
    const Parcel& given = post_[parcel];
    auto mail = std::make_unique<Mail>(given.kind);
    mail->opens = given.opens;
    mail->overtaken = given.overtaken;
    mail->thread = given.thread;
    mail->sender = given.sender == arbiter ? nullptr : world.agents[given.sender].get();
    mail->receiver = &agent;
    mail->initiator = world.agents[given.conversation.first].get();
    mail->number = given.conversation.second;
    mail->protocol = given.protocol;
    mail->performative = given.performative;
    mail->content = given.content;
    agent.mailbox.push(std::move(mail));
  }
  Numbering numbering{.spare = {numbers.begin(), numbers.end()}};
  const std::size_t agents = world.agents.size();
  const bool was_stopped = agent.stopped;
  world.numbering = &numbering;
  system_->step_alone(agent, agent.mailbox.empty() ? std::nullopt : std::optional<std::size_t>(0));
  world.numbering = nullptr;

  Step step{.roster = roster, .opened = static_cast<Id>(numbering.taken)};
  collect_post(agent, step);
  step.fault = fault_;
  step.needs = needs_;
  if (world.agents.size() != agents || agent.stopped != was_stopped) step.roster = current_roster();
  step.local = save(agent);
  for (std::size_t index = agents; index < world.agents.size(); ++index)
    step.spawned.push_back(save(*world.agents[index]));
  if (!step.spawned.empty()) loaded_roster_ = none;
  return step;
}

/// An agent that has done something gets one more cycle. If that would change nothing, it need not be waited for.
Id Sandbox::rested(Id roster, Id local) {
  if (!locals_[local].has_work || locals_[local].has_notice) return local;
  Agent& agent = load(roster, local);
  if (!agent.queue.empty() || agent.ended != nullptr) return local;
  agent.has_work = false;
  const Id asleep = save(agent);
  const Step idle = run(roster, local, none, {});
  return idle.local == asleep && idle.roster == roster && idle.sends.empty() && idle.fault.empty() ? asleep : local;
}

const Step& Sandbox::step(Id roster, Id local, Id parcel, Words numbers) {
  key_.assign({roster, local, parcel});
  key_.insert(key_.end(), numbers.begin(), numbers.end());
  const auto [id, is_new] = step_keys_.intern(key_);
  if (!is_new) return steps_[id];
  Step& made = steps_.emplace_back(run(roster, local, parcel, numbers));
  if (made.opened <= numbers.size()) made.local = rested(made.roster, made.local);
  bytes_ += 2 * sizeof(Step);
  return made;
}

Id Sandbox::after_time(Id roster, Id local, std::int64_t time) {
  if (!curiosity_.reads_time && !locals_[local].next_deadline) return local;
  const auto [later, is_new] = later_.try_emplace({roster, local, time});
  if (is_new) {
    Agent& agent = load(roster, local);
    system_->round({.time = system_->world().clock.now + time});
    later->second = save(agent);
  }
  return later->second;
}

/// The numbers that the checker gives to conversations depend on what others remember, which the agent cannot know.
Id Sandbox::view(Id roster, Id local) {
  Agent& agent = load(roster, local);
  World& world = system_->world();
  agent.has_work = false;
  canonicalise(world, agent, curiosity_);
  for_each_known_conversation(agent, [](Conversation& conversation) { conversation.number = 0; });
  std::vector<Term> texts;
  return views_.try_emplace(save_part(world, agent, texts), views_.size()).first->second;
}

}  // namespace tropism::explore

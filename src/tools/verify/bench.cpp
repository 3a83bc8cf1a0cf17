#include "tools/verify/bench.hpp"

#include "engine/runtime/ledger.hpp"
#include "language/term/spelling.hpp"

namespace tropism::verify {
namespace {

/// Past the serial of any timer in a saved agent.
constexpr std::uint64_t timers_set = std::uint64_t{1} << 32U;
/// An agent that remembers more conversations than this will hardly come back to a state, and to look for a free number
/// at each step would cost more than it saves.
constexpr std::size_t most_remembered_names = 256;

/// In its next cycle, which may also form the intention.
bool may_spawn_inhabitant(const Program& program, const Agent& agent) {
  return std::ranges::any_of(program.spawnable, [](const auto& plan) { return plan.second->habitat != nullptr; }) &&
         std::ranges::any_of(agent.rules.all, [](const Rule* rule) { return !rule->outline->spawns.empty(); });
}

template <class T>
void make_set(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace

Bench::Bench(Program& program, Sink& sink, std::function<void(World&)> prepare, ExtraState extra_state,
             bool keeps_deadlines)
    : program_(program),
      sink_(sink),
      prepare_(std::move(prepare)),
      extra_state_(extra_state),
      naming_(program),
      memories_(naming_, extra_state.reads_all_beliefs),
      on_spelling_([this](Term term) { shown_.reads_names = shown_.reads_names || naming_.has_name(term); }) {
  extra_state_.reads_names = extra_state_.reads_names || naming_.is_name_written();
  shown_ = extra_state_;
  detail_ = {extra_state_.reads_time, extra_state_.reads_names, keeps_deadlines};
  spelling_listener = &on_spelling_;
}

Bench::~Bench() { spelling_listener = nullptr; }

void Bench::note_extra_state() {
  if (!system_) return;
  const Solver& solver = system_->world().solver;
  shown_.reads_time = shown_.reads_time || solver.has_read_time;
  shown_.reads_all_beliefs = shown_.reads_all_beliefs || solver.has_listed_beliefs;
}

void Bench::check_extra_state() {
  note_extra_state();
  if (shown_ != extra_state_) throw Misled{shown_};  // NOLINT(*-exception-baseclass): it is no error
}

System& Bench::set_empty() {
  note_extra_state();
  system_.reset();
  residents_.clear();
  system_ = std::make_unique<System>(
      program_, sink_, nullptr, [](Interpreter& interpreter) { return std::make_unique<CheckerSite>(interpreter); });
  prepare_(system_->world());
  scene_ = none;
  loaded_.clear();
  return *system_;
}

System& Bench::set(Id scene) {
  World& world = set_empty().world();
  const auto& [members, ledger] = *scenes_[scene];
  for (const Member& member : members)
    world.add_agent(*member.rules, member.name, member.number).stopped = member.stopped;
  if (world.mirrors.ledger) {
    Unpacker bytes(ledger, world.terms);
    world.mirrors.ledger->load(bytes);
  }
  scene_ = scene;
  return *system_;
}

Id Bench::close_scene() {
  const World& world = system_->world();
  Scene scene;
  for (const auto& agent : world.agents)
    scene.first.push_back({&agent->rules, agent->name, agent->number, agent->stopped});
  std::vector<Name> mentions;
  if (const auto& ledger = world.mirrors.ledger) {
    Packer packer;
    ledger->save_canonical(packer);
    mentions = names_in(packer.texts());
    for (const std::uint64_t thread : ledger->threads()) mentions.push_back(threads_.at(thread));
    scene.second = packer.take();
  }
  const auto [found, is_new] = scene_ids_.try_emplace(std::move(scene), scenes_.size());
  if (is_new) {
    scenes_.push_back(&found->first);
    scene_mentions_.push_back(std::move(mentions));
    bytes_ += found->first.second.size() + (world.agents.size() * sizeof(Member));
  }
  scene_ = none;
  return found->second;
}

void Bench::note_thread(const Mail& message) {
  threads_[Ledger::thread_of(message)] = Name(message.initiator->index, message.number);
}

std::vector<Term> Bench::names(Id scene) const {
  std::vector<Term> all;
  std::ranges::transform(scenes_[scene]->first, std::back_inserter(all), &Member::name);
  return all;
}

Resident& Bench::resident(Agent& agent) {
  residents_.resize(system_->world().agents.size());
  std::unique_ptr<Resident>& kept = residents_[agent.index];
  if (!kept) kept = std::make_unique<Resident>(memories_, agent);
  return *kept;
}

Agent& Bench::load(Id scene, Id local, Words others) {
  check_extra_state();
  if (scene != scene_) set(scene);
  for (Agent* agent : loaded_) clear_part(system_->world(), *agent);
  loaded_.clear();
  for (const Id other : others) {
    if (other != local) bring_to_life(other).has_work = false;
  }
  return bring_to_life(local);
}

Agent& Bench::bring_to_life(Id local) {
  World& world = system_->world();
  Agent& agent = *loaded_.emplace_back(world.agents[locals_[local].agent].get());
  agent.has_work = false;
  const Words words = local_ids_[local];
  const std::uint64_t age = resident(agent).recall(words.subspan(1));
  world.clock.timers_set = timers_set;
  load_part(world, system_->interpreter(), agent, *parts_[words.front()]);
  agent.clock = std::max(agent.clock, age);
  world.next_round.clear();
  return agent;
}

std::vector<Name> Bench::names_in(std::span<const Term> terms) {
  std::vector<Name> names;
  if (extra_state_.reads_names) return names;
  Packer packer;
  for (const Term term : terms) {
    if (naming_.has_name(term)) packer.term(term);
  }
  for (const Term text : packer.texts()) {
    const auto name = conversation_named(text);
    for (const auto& agent : system_->world().agents) {
      if (name && agent->label == name->initiator) names.emplace_back(agent->index, name->number);
    }
  }
  return names;
}

Local Bench::describe(Agent& agent) const {
  const World& world = system_->world();
  Local local{.agent = agent.index,
              .is_external = agent.is_external,
              .is_environment = static_cast<bool>(agent.rules.environment),
              .needs_environments = may_spawn_inhabitant(program_, agent),
              .has_work = agent.has_work,
              .has_notice = !agent.mailbox.empty()};
  for (const Timer* timer : pending_timers(agent)) {
    ++local.timers;
    local.next_deadline = std::min(local.next_deadline, timer->deadline - world.clock.now);
  }
  for_each_known_conversation(agent, [&](const Conversation& conversation) {
    if (conversation.initiator != nullptr)
      local.records.emplace_back(conversation.initiator->index, conversation.number);
    for (const Thread& thread : conversation.threads) {
      if (const Agent* peer = world.find(thread.peer)) local.peers.push_back(peer->index);
    }
  });
  local.mentions = local.records;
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
  std::ranges::transform(debts_of(agent, world), std::back_inserter(local.debts), &OpenDebt::debt);
  return local;
}

std::vector<Id> Bench::pack(Agent& agent, std::vector<Term>& texts) {
  Resident& own = resident(agent);
  const auto [part, is_new] =
      part_ids_.try_emplace(save_part(system_->world(), agent, own.tied(), texts), parts_.size());
  if (is_new) {
    parts_.push_back(&part->first);
    bytes_ += part->first.size() + (3 * sizeof(std::string));
  }
  std::vector<Id> words{part->second};
  own.append_memory(words);
  return words;
}

Id Bench::save(Agent& agent) {
  canonicalise(system_->world(), agent, resident(agent).tied(), detail_);
  std::vector<Term> texts;
  const std::vector<Id> words = pack(agent, texts);
  const auto [id, is_new] = local_ids_.intern(words);
  if (!is_new) return id;
  Local& local = locals_.emplace_back(describe(agent));
  if (!extra_state_.reads_names) {
    const std::vector<Term> remembered = memories_.named_in(Words(words).subspan(1));
    texts.insert(texts.end(), remembered.begin(), remembered.end());
    std::ranges::copy(names_in(texts), std::back_inserter(local.mentions));
    shown_.reads_names = shown_.reads_names || remembered.size() > most_remembered_names;
  }
  make_set(local.mentions);
  make_set(local.peers);
  bytes_ += 2 * sizeof(Local);
  return id;
}

/// The numbers that the checker gives to conversations depend on what others remember, which the agent cannot know.
Id Bench::view(Agent& agent) {
  agent.has_work = false;
  canonicalise(system_->world(), agent, resident(agent).tied(), detail_);
  if (!extra_state_.reads_names) for_each_known_conversation(agent, [](Conversation& each) { each.number = 0; });
  std::vector<Term> texts;
  return views_(pack(agent, texts));
}

}  // namespace tropism::verify

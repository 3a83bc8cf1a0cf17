#include "engine/runtime/cluster.hpp"

#include <algorithm>

namespace tropism {
namespace {

constexpr auto require = Unpacker::require;

/// Changed rules may be fed an answer to a conversation that they never opened.
bool may_belong(const Mail& mail) {
  if (mail.receiver != mail.initiator) return true;
  const Conversation* conversation = mail.receiver->conversation(mail.conversation());
  return !mail.opens && (conversation != nullptr ? mail.thread < conversation->threads.size()
                                                 : mail.number <= mail.receiver->conversation_count);
}

}  // namespace

Cluster::Cluster(World& world, Interpreter& interpreter)
    : dispatch(world, world.placement->nodes.size()),
      world_(world),
      interpreter_(interpreter),
      placement_(*world.placement) {}

bool Cluster::forward(const Mail& mail) {
  const Agent* receiver = mail.receiver;
  const std::uint32_t node =
      receiver != nullptr ? receiver->node : placement_.home_of(world_.bindings, mail.receiver_name);
  if (node == placement_.self) return false;
  MailRecord record{mail.kind, receiver != nullptr ? receiver->name : mail.receiver_name, mail.initiator->name,
                    mail.number, mail.thread};
  if (mail.kind == Mail::Kind::message) {
    record.serial = mail.serial;
    record.sender = mail.sender->name;
    record.protocol = mail.protocol->name;
    record.performative = mail.performative;
    record.content = mail.content;
    record.read = mail.read;
    record.opens = mail.opens;
    record.overtaken = mail.overtaken;
    record.postscript = mail.postscript.shifted(-world_.clock.now);
  }
  dispatch.write(node, record);
  return true;
}

void Cluster::take(std::uint32_t /*node*/, const MailRecord& record) {
  auto mail = std::make_unique<Mail>(record.kind);
  mail->receiver_name = record.receiver;
  mail->receiver = world_.find(record.receiver);
  mail->initiator = &agent_named(record.initiator);
  mail->number = record.number;
  mail->thread = record.thread;
  if (mail->kind == Mail::Kind::message) {
    mail->serial = record.serial;
    mail->sender = &agent_named(record.sender);
    mail->protocol = mail->sender->rules.language->protocol(record.protocol);
    require(mail->protocol != nullptr);
    mail->performative = record.performative;
    mail->content = record.content;
    mail->read = record.read;
    mail->opens = record.opens;
    mail->overtaken = record.overtaken;
    mail->postscript = record.postscript.shifted(world_.clock.now);
  }
  ++arrived_[mail->receiver];
  if (may_belong(*mail)) world_.post.push(std::move(mail));
}

void Cluster::announce(Agent& agent) {
  if (agent.stopped != (agent.comings_and_goings % 2 == 1)) ++agent.comings_and_goings;
  dispatch.news.push_back(&agent);
  has_news_ = true;
}

void Cluster::take(std::uint32_t /*node*/, const NewsRecord& news) {
  const auto [name, plan, changes] = news;
  const RuleSet* rules = world_.program.plan_to_spawn(plan);
  Agent* agent = world_.find(name);
  if (agent != nullptr && changes <= agent->comings_and_goings) return;
  require(agent != nullptr || rules != nullptr);
  if (agent == nullptr) agent = &world_.add_agent(*rules, name, {});
  require(agent->is_remote);
  agent->comings_and_goings = changes;
  agent->stopped = changes % 2 == 1;
  world_.note_roster();
  dispatch.news.push_back(agent);
}

void Cluster::ask_to_spawn(std::uint32_t node, const Agent& asker, Term name, Term plan) {
  dispatch.write(node, SpawnRecord{asker.name, name, plan});
}

void Cluster::take(std::uint32_t node, const SpawnRecord& spawn) {
  spawning_for = &agent_named(spawn.asker);
  const Term made = interpreter_.spawn_for_another_node(spawn.name, spawn.plan);
  spawning_for = nullptr;
  dispatch.write(node, SpawnedRecord{spawn.asker, made});
}

void Cluster::take(std::uint32_t /*node*/, const SpawnedRecord& spawned) {
  const auto [asker, made] = spawned;
  require(!made || (made.is_ground() && world_.find(made) != nullptr));
  interpreter_.hear_of_spawn(agent_named(asker), made);
}

Agent& Cluster::agent_named(Term name) const {
  Agent* agent = world_.find(name);
  require(agent != nullptr);
  return *agent;
}

void Cluster::read(std::uint32_t node, Unpacker& in) {
  std::visit([&](const auto& record) { this->take(node, record); }, read_record(in));
}

bool Cluster::follow_up() {
  if (std::exchange(has_news_, false)) {
    for (std::uint32_t node = 0; node < placement_.nodes.size(); ++node) dispatch.tell(node);
  }
  for (const auto& [conversation, has_begun] : closing_) report_closed(*conversation, has_begun);
  closing_.clear();
  const std::string own = dispatch.take_own();
  for (Unpacker in(own, world_.terms); !in.at_end();) read(placement_.self, in);
  return !own.empty();
}

std::size_t Cluster::take_depth() {
  std::size_t depth = 0;
  for (const auto& [agent, count] : std::exchange(arrived_, {})) depth = std::max(depth, count);
  return depth;
}

void Cluster::before_sweep() {
  dispatch.seal();
  for (const auto& [key, plea] : pleas_) {
    for (const Thread& thread : plea.conversation->threads) world_.terms.mark(thread.peer);
  }
}

void Cluster::save(Packer& out) const {
  out.number(dispatch.news.size());
  for (const Agent* agent : dispatch.news) {
    out.term(agent->name);
    out.number(agent->comings_and_goings);
  }
  for (const std::size_t told : dispatch.told) out.number(told);
  out.number(pleas_.size());
  for (const Claim* claim : arbiter_.claims()) {
    write_fields(out, claim_of(*claim->conversation));
    out.number(pleas_.at(claim->conversation->key).releases);
  }
}

void Cluster::load(Unpacker& in) {
  for (std::uint32_t left = in.count(); left > 0; --left) {
    Agent& agent = agent_named(in.ground());
    agent.comings_and_goings = in.below(UINT32_MAX);
    dispatch.news.push_back(&agent);
  }
  for (std::size_t& told : dispatch.told) told = in.below(dispatch.news.size() + 1);
  for (std::uint64_t left = in.number(); left > 0; --left) {
    const Claim& claim = enter(read_claim(in));
    pleas_.at(claim.conversation->key).releases = in.number();
  }
}

}  // namespace tropism

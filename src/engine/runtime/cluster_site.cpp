#include "engine/runtime/cluster_site.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/section.hpp"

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

void ClusterSite::route(std::unique_ptr<Mail> mail) {
  const Agent* receiver = mail->receiver;
  const std::uint32_t node =
      receiver != nullptr ? receiver->node : placement_.home_of(world_.bindings, mail->receiver_name);
  if (node == placement_.self) return LocalSite::route(std::move(mail));
  MailRecord record{*mail, receiver != nullptr ? receiver->name : mail->receiver_name, mail->initiator->name};
  if (mail->kind == Mail::Kind::message) {
    record.sender = mail->sender->name;
    record.protocol = mail->protocol->name;
    record.postscript = mail->postscript.shifted(-world_.clock.now);
  }
  parcels.write(node, record);
}

void ClusterSite::unpack(const Parcel& parcel) try {
  for (Unpacker in(parcel.bytes, world_.terms); !in.at_end(); deliver()) read(parcel.node, in);
} catch (const SnapshotError&) {
  throw InputError(
      fmt::format("parcel {} from node {} does not fit this program", parcel.number, placement_.nodes.at(parcel.node)));
}

void ClusterSite::place(Agent& agent) {
  agent.node = static_cast<std::uint16_t>(placement_.home_of(world_.bindings, agent.name));
  agent.is_remote = agent.node != placement_.self;
}

void ClusterSite::take(std::uint32_t /*node*/, const MailRecord& record) {
  auto mail = std::make_unique<Mail>(record);
  mail->receiver_name = record.receiver;
  mail->receiver = world_.find(record.receiver);
  mail->initiator = &agent_named(record.initiator);
  if (mail->kind == Mail::Kind::message) {
    mail->sender = &agent_named(record.sender);
    mail->protocol = mail->sender->rules.language->protocol(record.protocol);
    require(mail->protocol != nullptr);
    mail->postscript = record.postscript.shifted(world_.clock.now);
  }
  ++arrived_[mail->receiver];
  if (may_belong(*mail)) world_.in_transit.push(std::move(mail));
}

void ClusterSite::announce(Agent& agent) {
  if (agent.stopped != (agent.comings_and_goings % 2 == 1)) ++agent.comings_and_goings;
  parcels.news.push_back(&agent);
  has_news_ = true;
}

void ClusterSite::take(std::uint32_t /*node*/, const NewsRecord& news) {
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
  parcels.news.push_back(agent);
}

void ClusterSite::ask_to_spawn(const Agent& asker, Term name, Term wanted, Term plan) {
  parcels.write(placement_.home_of(world_.bindings, name), SpawnRecord{asker.name, wanted, plan});
}

void ClusterSite::take(std::uint32_t node, const SpawnRecord& spawn) {
  const Term made = interpreter_.spawner().spawn_for(agent_named(spawn.asker), spawn.name, spawn.plan);
  parcels.write(node, SpawnedRecord{spawn.asker, made});
}

void ClusterSite::take(std::uint32_t /*node*/, const SpawnedRecord& spawned) {
  const auto [asker, made] = spawned;
  require(!made || (made.is_ground() && world_.find(made) != nullptr));
  interpreter_.spawner().hear(agent_named(asker), made);
}

Agent& ClusterSite::agent_named(Term name) const {
  Agent* agent = world_.find(name);
  require(agent != nullptr);
  return *agent;
}

void ClusterSite::read(std::uint32_t node, Unpacker& in) {
  std::visit([&](const auto& record) { this->take(node, record); }, read_record(in));
}

bool ClusterSite::follow_up() {
  if (std::exchange(has_news_, false)) {
    for (std::uint32_t node = 0; node < placement_.nodes.size(); ++node) parcels.tell(node);
  }
  for (const auto& [conversation, has_begun] : closing_) report_closed(*conversation, has_begun);
  closing_.clear();
  const std::string own = parcels.take_own();
  for (Unpacker in(own, world_.terms); !in.at_end();) read(placement_.self, in);
  return !own.empty();
}

std::size_t ClusterSite::take_depth() {
  std::size_t depth = 0;
  for (const auto& [agent, count] : std::exchange(arrived_, {})) depth = std::max(depth, count);
  return depth;
}

void ClusterSite::mark() {
  parcels.seal();
  for (const auto& [key, claimant] : claimants_) {
    for (const Thread& thread : claimant.conversation->threads) world_.terms.mark(thread.peer);
  }
}

void ClusterSite::save(Packer& out) const {
  begin_section(out, Section::site);
  out.number(parcels.news.size());
  for (const Agent* agent : parcels.news) {
    out.term(agent->name);
    out.number(agent->comings_and_goings);
  }
  for (const std::size_t told : parcels.told) out.number(told);
  out.number(claimants_.size());
  for (const Claim* claim : arbiter_.claims()) {
    write_fields(out, claim_of(*claim->conversation));
    out.number(claimants_.at(claim->conversation->key).releases);
  }
}

void ClusterSite::load(Unpacker& in) {
  for (std::uint32_t left = in.count(); left > 0; --left) {
    Agent& agent = agent_named(in.ground());
    agent.comings_and_goings = in.below(UINT32_MAX);
    parcels.news.push_back(&agent);
  }
  for (std::size_t& told : parcels.told) told = in.below(parcels.news.size() + 1);
  for (std::uint64_t left = in.number(); left > 0; --left) {
    const Claim& claim = line_up(read_claim(in));
    claimants_.at(claim.conversation->key).releases = in.number();
  }
}

}  // namespace tropism

#include "runtime/cluster.hpp"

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
  Packer& out = dispatch.write(node, Record::mail);
  out.number(static_cast<std::uint64_t>(mail.kind));
  out.term(receiver != nullptr ? receiver->name : mail.receiver_name);
  out.term(mail.initiator->name);
  out.number(mail.number);
  out.number(mail.thread);
  if (mail.kind != Mail::Kind::message) return true;
  out.number(mail.serial);
  for (const Term part : {mail.sender->name, mail.protocol->name, mail.performative, mail.content}) out.term(part);
  out.number(mail.read);
  out.flag(mail.opens);
  out.flag(mail.overtaken);
  return true;
}

void Cluster::read_mail(Unpacker& in) {
  auto mail = std::make_unique<Mail>(static_cast<Mail::Kind>(in.below(5)));
  require(mail->kind != Mail::Kind::timeout && mail->kind != Mail::Kind::waited);
  mail->receiver_name = in.ground();
  mail->receiver = world_.find(mail->receiver_name);
  mail->initiator = &read_agent(in);
  mail->number = in.number();
  mail->thread = in.below(UINT32_MAX);
  if (mail->kind == Mail::Kind::message) {
    mail->serial = in.number();
    mail->sender = &read_agent(in);
    mail->protocol = mail->sender->rules.language->protocol(in.ground());
    mail->performative = in.ground();
    require(mail->protocol != nullptr && mail->performative.kind() == Kind::atom);
    mail->content = in.ground();
    mail->read = in.below(std::uint64_t{1} << 32U);
    mail->opens = in.flag();
    mail->overtaken = in.flag();
  }
  ++arrived_[mail->receiver];
  if (may_belong(*mail)) world_.post.push(std::move(mail));
}

void Cluster::announce(Agent& agent) {
  if (agent.stopped != (agent.comings_and_goings % 2 == 1)) ++agent.comings_and_goings;
  dispatch.news.push_back(&agent);
  has_news_ = true;
}

void Cluster::read_news(Unpacker& in) {
  const Term name = in.ground();
  const RuleSet* rules = world_.program.plan_to_spawn(in.term());
  const std::uint32_t changes = in.below(UINT32_MAX);
  Agent* agent = world_.find(name);
  if (agent != nullptr && changes <= agent->comings_and_goings) return;
  require(agent != nullptr || rules != nullptr);
  if (agent == nullptr) agent = &world_.add_agent(*rules, name, {});
  require(agent->is_remote);
  agent->comings_and_goings = changes;
  agent->stopped = changes % 2 == 1;
  dispatch.news.push_back(agent);
}

void Cluster::ask_to_spawn(std::uint32_t node, const Agent& asker, Term name, Term plan) {
  Packer& out = dispatch.write(node, Record::spawn);
  for (const Term part : {asker.name, name, plan}) out.term(part);
}

void Cluster::read_spawn(std::uint32_t node, Unpacker& in) {
  const Agent& asker = read_agent(in);
  const Term wanted = in.ground();
  spawning_for = &asker;
  const Term made = interpreter_.spawn_for_another_node(wanted, in.ground());
  spawning_for = nullptr;
  Packer& out = dispatch.write(node, Record::spawned);
  out.term(asker.name);
  out.term(made);
}

Agent& Cluster::read_agent(Unpacker& in) const {
  Agent* agent = world_.find(in.ground());
  require(agent != nullptr);
  return *agent;
}

void Cluster::read(std::uint32_t node, Unpacker& in) {
  switch (static_cast<Record>(in.below(static_cast<std::uint64_t>(Record::released) + 1))) {
    case Record::mail:
      return read_mail(in);
    case Record::news:
      return read_news(in);
    case Record::spawn:
      return read_spawn(node, in);
    case Record::spawned: {
      Agent& asker = read_agent(in);
      const Term made = in.term();
      require(!made || (made.is_ground() && world_.find(made) != nullptr));
      return interpreter_.hear_of_spawn(asker, made);
    }
    case Record::claim:
      return admit(read_claim(in));
    case Record::closed:
      return read_closed(in);
    case Record::released:
      return read_released(in);
  }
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
    write_claim(out, *claim->conversation);
    out.number(pleas_.at(claim->conversation->key).releases);
  }
}

void Cluster::load(Unpacker& in) {
  for (std::uint32_t left = in.count(); left > 0; --left) {
    Agent& agent = read_agent(in);
    agent.comings_and_goings = in.below(UINT32_MAX);
    dispatch.news.push_back(&agent);
  }
  for (std::size_t& told : dispatch.told) told = in.below(dispatch.news.size() + 1);
  for (std::uint64_t left = in.number(); left > 0; --left) {
    const Claim& claim = read_claim(in);
    pleas_.at(claim.conversation->key).releases = in.number();
  }
}

}  // namespace tropism

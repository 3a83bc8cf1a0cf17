#include "tools/history/moment.hpp"

#include <fmt/core.h>

namespace tropism {
namespace {

/// Leaves the rest of the round undone, since `visit` may have changed the minds.
struct Reached {};

}  // namespace

void require_message(const Archive& archive, std::uint64_t seq) {
  if (seq > archive.progress().messages) {
    throw InputError(
        fmt::format("there is no message {}: {} has {}", seq, archive.path().string(), archive.progress().messages));
  }
  if (archive.horizon().events > 0 && seq <= archive.horizon().messages) {
    throw InputError(fmt::format("{} lies in the part of {} that was pruned; the minds are kept from message {} on",
                                 seq == 0 ? "the start" : fmt::format("message {}", seq), archive.path().string(),
                                 archive.horizon().messages + 1));
  }
}

const Agent& find_agent(WorldView world, const std::string& label) {
  constexpr std::size_t most_candidates = 10'000;
  std::vector<std::string> labels;
  for (const Agent* agent : world.agents()) {
    if (agent->label == label && agent->is_remote) {
      throw InputError(
          fmt::format("{} lives on node {}, so its mind is in that node's database", label, world.node_of(*agent)));
    }
    if (agent->label == label) return *agent;
    if (labels.size() < most_candidates) labels.push_back(agent->label);
  }
  const auto meant = nearest(label, labels);
  throw InputError(fmt::format("there is no agent {} at that moment{}", label,
                               meant ? fmt::format("; did you mean {}?", *meant) : ""));
}

std::vector<const Mail*> unread_mail(WorldView world, const Agent& agent) {
  std::vector<const Mail*> unread;
  for (const Mail* mail = agent.mailbox.first(); mail != nullptr; mail = mail->next) unread.push_back(mail);
  for (const Mail* mail = world.in_transit().first(); mail != nullptr; mail = mail->next) {
    if (mail->receiver == &agent || mail->receiver_name == agent.name) unread.push_back(mail);
  }
  return unread;
}

Moment::Moment(Archive& archive, std::optional<std::uint64_t> seq) : archive_(archive), seq_(seq) {
  if (seq) require_message(archive, *seq);
}

void Moment::reach(const std::function<void(System&)>& visit, std::unique_ptr<Program> program, bool from_start) {
  const std::optional<std::uint64_t> before =
      from_start || seq_ == 0 ? std::nullopt : std::optional(seq_.value_or(UINT64_MAX) - 1);
  Rerun rerun(archive_, before, nullptr, std::move(program));
  if (archive_.progress().stage == Stage::created) rerun.system().start();
  rerun.system().observe(this);
  system = &rerun.system();
  rerun_ = &rerun;
  visit_ = &visit;
  try {
    while (seq_ != 0 && rerun.round()) {
    }
    visit(*std::exchange(system, nullptr));
  } catch (const Reached&) {
    return;
  }
}

void Moment::cycle_ended(Agent& /*agent*/) {
  if (!seq_ || system->view().tally().messages() < *seq_) return;
  rerun_->check();
  (*visit_)(*std::exchange(system, nullptr));
  throw Reached{};  // NOLINT(*-exception-baseclass): no error
}

}  // namespace tropism

#include "tools/history/moment.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace tropism {
namespace {

/// Leaves the rest of the round undone, since `visit` may have changed the minds.
struct Reached {};

/// The latest snapshot that `is_early` accepts. Throws InputError if that part of the run was pruned.
template <class IsEarly>
Progress latest_start(Archive& archive, IsEarly is_early) {
  Progress start = starting_point(archive, std::nullopt);
  if (!is_early(start)) {
    throw InputError(
        fmt::format("that moment lies in the part of {} that was pruned; the minds are kept from round {}, "
                    "at {}, on",
                    archive.path().string(), start.round, duration_text(start.time)));
  }
  for (const Progress& snapshot : archive.snapshots()) {
    if (is_early(snapshot)) start = snapshot;
  }
  return start;
}

std::uint64_t last_round_by(Archive& archive, std::int64_t time) {
  if (time >= archive.progress().time) return archive.progress().round;
  Rerun rerun(archive, latest_start(archive, [&](const Progress& start) { return start.time <= time; }));
  const WorldView world = rerun.system().view();
  std::uint64_t last = world.round();
  while (rerun.round() && world.now() <= time) last = world.round();
  return last;
}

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

Moment::Moment(Archive& archive, When when) : archive_(archive) {
  if (when.kind == When::Kind::message) {
    require_message(archive, when.value);
    when.value == 0 ? last_round_ = 0 : seq_.emplace(when.value);
  } else if (when.kind == When::Kind::time) {
    last_round_ = last_round_by(archive, static_cast<std::int64_t>(when.value));
  } else if (when.kind == When::Kind::round) {
    last_round_ = when.value;
    if (last_round_ > archive.progress().round) {
      throw InputError(fmt::format("there is no round {}: {} has {}", last_round_, archive.path().string(),
                                   archive.progress().round));
    }
  }
}

Progress Moment::nearest_start() const {
  if (seq_) return starting_point(archive_, *seq_ - 1);
  return latest_start(archive_, [&](const Progress& start) { return start.round <= last_round_; });
}

void Moment::reach(const std::function<void(System&)>& visit, std::unique_ptr<Program> program, bool from_start) {
  const Progress nearest = nearest_start();
  Rerun rerun(archive_, from_start || last_round_ == 0 ? starting_point(archive_, std::nullopt) : nearest, this,
              std::move(program), [&](System& made) { began(made.view()); });
  if (archive_.progress().stage == Stage::created) rerun.system().start();
  system = &rerun.system();
  rerun_ = &rerun;
  visit_ = &visit;
  try {
    while (system->view().round() < last_round_ && rerun.round()) {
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

#include "host/rerun.hpp"

#include <fmt/core.h>

namespace tropism {

KeptEvent::KeptEvent(const Event& event) : event_(event) {
  const auto fields = {&event_.agent,        &event_.conversation, &event_.protocol, &event_.sender, &event_.receiver,
                       &event_.performative, &event_.content,      &event_.state,    &event_.text};
  for (const std::string_view* field : fields) *text_ += *field;
  std::size_t at = 0;
  for (std::string_view* field : fields) {
    *field = std::string_view(*text_).substr(at, field->size());
    at += field->size();
  }
}

bool same_happening(Event left, Event right) {
  if (left.kind != EventKind::print) left.text = right.text = {};
  return left == right;
}

Divergence::Divergence(const Archive& archive, std::uint64_t position)
    : StoreError(fmt::format("running the program in {0} again does not give the stored run, from event {1} on; "
                             "`tropism replay {0} --verify` shows how",
                             archive.path().string(), position + 1)) {}

Progress starting_point(Archive& archive, std::optional<std::uint64_t> messages) {
  const std::vector<Progress> snapshots = archive.snapshots();
  Progress start = archive.horizon().events > 0 ? snapshots.front() : Progress{};
  for (const Progress& snapshot : snapshots) {
    if (messages && snapshot.messages <= *messages) start = snapshot;
  }
  return start;
}

void restore(System& system, Archive& archive, std::uint64_t round) {
  const Snapshot snapshot = archive.snapshot_at(round);
  archive.decoding([&] { system.load(snapshot.state, snapshot.format); });
}

Rerun::Rerun(Archive& archive, const Progress& start, Observer* observer, std::unique_ptr<Program> program,
             const std::function<void(System&)>& prepare)
    : archive_(archive),
      program_(program ? std::move(program) : compile_program(archive.text())),
      system_(std::make_unique<System>(*program_, static_cast<Sink&>(*this))),
      stored_(std::make_unique<EventCursor>(archive, EventRange{.from_event = start.events, .conversation = {}})),
      feed_(archive, start.round),
      events_(start.events) {
  if (start.stage != Stage::created) restore(*system_, archive, start.round);
  system_->observe(observer);
  if (prepare) prepare(*system_);
  if (start.stage == Stage::created && archive.progress().stage != Stage::created) system_->start();
  check();
}

Rerun::~Rerun() = default;

void Rerun::record(const Event& event) {
  if (first_difference_) return;
  const Event* stored = stored_->next();
  if (stored == nullptr || !same_happening(*stored, event)) first_difference_ = events_;
  ++events_;
}

void Rerun::check() const {
  if (first_difference_) throw Divergence(archive_, *first_difference_);
}

bool Rerun::round() {
  if (system_->world().round >= archive_.progress().round || !feed_.has_round(*system_)) return false;
  feed_.round(*system_);
  check();
  return true;
}

void Rerun::to_end() {
  while (round()) {
  }
  feed_.finish(*system_);
  check();
  if (stored_->next() != nullptr) throw Divergence(archive_, events_);
}

std::pair<std::unique_ptr<Program>, std::unique_ptr<System>> Rerun::hand_over(Sink& sink) {
  system_->world().recorder.redirect(sink);
  return {std::move(program_), std::move(system_)};
}

}  // namespace tropism

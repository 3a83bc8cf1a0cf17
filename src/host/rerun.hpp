// Runs a stored program again from a snapshot, and checks each event against the stored one.
// Resume, `mind`, `why` and `prune` all reach their moment this way.
#pragma once

#include <optional>

#include "host/feed.hpp"

namespace tropism {

/// An event that owns its text.
class KeptEvent {
 public:
  explicit KeptEvent(const Event& event);
  [[nodiscard]] const Event& get() const { return event_; }

 private:
  std::shared_ptr<std::string> text_ = std::make_shared<std::string>();
  Event event_;
};

/// The wording of a reason may change between versions, and names files; what happened may not.
bool same_happening(Event left, Event right);

/// Running the stored program did not give the stored events.
class Divergence : public StoreError {
 public:
  Divergence(const Archive& archive, std::uint64_t position);
};

/// The latest snapshot by which no more than `messages` had been sent; with none, the earliest start there is.
Progress starting_point(Archive& archive, std::optional<std::uint64_t> messages);

/// Gives a new system the state of the snapshot at that round.
void restore(System& system, Archive& archive, std::uint64_t round);

class Rerun final : Sink {
 public:
  Rerun(Archive& archive, std::optional<std::uint64_t> messages, Observer* observer = nullptr,
        std::unique_ptr<Program> program = nullptr)
      : Rerun(archive, starting_point(archive, messages), observer, std::move(program)) {}
  /// Starts from one of the archive's snapshots, or from the beginning. `prepare` is called before anything runs.
  Rerun(Archive& archive, const Progress& start, Observer* observer = nullptr,
        std::unique_ptr<Program> program = nullptr, const std::function<void(System&)>& prepare = {});
  Rerun(const Rerun&) = delete;
  Rerun& operator=(const Rerun&) = delete;
  ~Rerun();

  /// Runs a round, unless the stored run has no more. Throws Divergence.
  bool round();
  /// Runs the remaining rounds, and the `expect`s if the stored run did.
  void to_end();
  /// Throws Divergence if an event so far differed, for one who stops inside a round.
  void check() const;

  [[nodiscard]] System& system() { return *system_; }
  [[nodiscard]] Program& program() { return *program_; }
  /// How many there have been by now.
  [[nodiscard]] std::uint64_t events() const { return events_; }
  /// Gives up the system, whose events go to `sink` from now on.
  std::pair<std::unique_ptr<Program>, std::unique_ptr<System>> hand_over(Sink& sink);

 private:
  void record(const Event& event) override;

  Archive& archive_;
  std::unique_ptr<Program> program_;
  std::unique_ptr<System> system_;
  std::unique_ptr<EventCursor> stored_;
  Feed feed_;
  std::uint64_t events_ = 0;
  std::optional<std::uint64_t> first_difference_;
};

}  // namespace tropism

// What stands behind an Engine. It drives a run, and holds back events and actions until their rounds are committed.
#pragma once

#include <deque>

#include "api/inbox.hpp"
#include "api/open_file.hpp"
#include "host/run.hpp"
#include "language/compile/queries.hpp"

namespace tropism::inline v0 {

class Session final : Console, Embedder {
 public:
  using Load = std::function<std::unique_ptr<Program>(const std::vector<std::string>& settings)>;
  enum class Ending : std::uint8_t { quietly, closed, finished };

  Session(Setup setup, const Load& load);
  Session(Setup setup, const std::filesystem::path& database);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  Inbox& inbox() { return *inbox_; }
  void stop();
  void observe(std::function<void(const Engine::Event&)> observer);
  std::vector<Engine::Answer> query(std::string_view agent_name, std::string_view condition);
  [[nodiscard]] std::int64_t now() const { return time_; }

  bool step();
  /// With no duration, until nothing is left to do, unless it `serves`.
  void run(std::optional<std::int64_t> duration, bool serves);
  /// Returns whether the run was free of faults.
  bool end(Ending ending);

 private:
  /// What the driving thread is in the middle of.
  enum class Activity : std::uint8_t { nothing, callback, round };
  /// An action that has been begun in the run, and not yet out here.
  struct Order {
    Value agent;
    Value act;
    input::Result result;
    bool is_retry = false;
  };

  void show(const Event& event) override;
  bool release(const Output& /*output*/) override { return true; }
  void begin(const Agent& agent, const Intention& action) override;
  std::string answer(const Agent& agent, Term question) override;
  std::size_t choose(const Agent& agent, const std::vector<const Intention*>& queued) override;

  [[nodiscard]] std::vector<std::string> bindings() const;
  void open();
  void let_go();
  template <class Work>
  auto exclusively(Activity allowed, Work work);
  World& world() { return run_->system().world(); }
  bool round(std::int64_t horizon);
  bool advance(std::int64_t horizon, bool waits_for_actions);
  [[nodiscard]] bool has_news();
  bool flush();
  void tell_listeners();
  void start_actions();
  void deliver();

  Setup setup_;
  RunOptions options_;
  std::shared_ptr<Inbox> inbox_;
  std::optional<OpenFile> file_;
  std::unique_ptr<Run> run_;
  std::unique_ptr<Queries> queries_;
  std::deque<std::function<void(const Engine::Event&)>> observers_;
  std::deque<Engine::Event> events_;
  std::deque<Inbox::Answered> answered_;
  std::deque<Order> orders_;

  std::recursive_mutex driving_;
  Activity activity_ = Activity::nothing;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<std::int64_t> time_ = 0;
  bool is_sound_ = true;
  std::optional<std::uint64_t> flushed_round_;
  std::chrono::steady_clock::time_point flushed_at_;
};

}  // namespace tropism::inline v0

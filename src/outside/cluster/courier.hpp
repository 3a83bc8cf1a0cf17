// Carries a node's parcels and its status over NATS, on a thread of its own. It is given only what has been committed.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "outside/cluster/bus.hpp"
#include "outside/cluster/known_nodes.hpp"

namespace tropism {

/// Never 0.
std::uint64_t random_identity();

class Courier {
 public:
  Courier(const Program& program, NodeState state, std::vector<Parcel> outbox, Secrets secrets,
          std::function<void(std::string_view)> report);
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;
  ~Courier();

  /// As it was when this process began.
  [[nodiscard]] const NodeState& first_state() const { return first_state_; }

  /// Throws InputError if the cluster refuses this node, and NetworkError if the server does, or if a new run cannot
  /// reach it. Until the first `commit`, the node only answers calls, so one that fails to start leaves no trace.
  void join(Arrival arrival);
  /// `wake` is called on any thread when there is news, and must not wait. It may be empty.
  void on_news(std::function<void()> wake);
  void commit(const NodeStatus& status, std::span<const std::shared_ptr<const Parcel>> sealed);
  /// Says goodbye. After a finished run it first gives the others a few seconds to hear of that.
  void leave(const std::atomic<bool>* interrupted);

  /// Nothing if they have not changed since the last call. Throws InputError once the cluster has refused this node.
  std::optional<Statuses> take_statuses();
  /// The next ones from each node, up to about so many bytes of each, and of no later tick.
  std::vector<Parcel> take_parcels(std::size_t most_bytes, std::uint64_t ticks);
  [[nodiscard]] bool is_held_back() const { return is_held_back_; }
  [[nodiscard]] bool are_all_present();

 private:
  using Lock = std::unique_lock<std::mutex>;

  [[nodiscard]] std::string subject(std::string_view kind, std::uint32_t node) const;
  void open(Arrival arrival);
  void call(const std::string& name, Arrival arrival);
  std::string hear_status(std::string_view json, bool is_live);
  std::string hear_frame(std::string_view to, std::string_view frame);
  void close();
  void work();
  void serve();
  void send_parcels(Lock& lock);
  void send_status(Lock& lock, bool is_kept);
  void note_news(Instant now);
  void lose(const NetworkError& error);

  NodeState first_state_;
  Secrets secrets_;
  std::function<void(std::string_view)> report_;
  /// Of all subjects, and of the streams' names.
  std::string prefix_;
  std::string stream_;
  /// These two belong to the thread, once it runs.
  std::unique_ptr<Bus> bus_;
  std::string last_trouble_;

  std::mutex mutex_;
  std::condition_variable changed_;
  KnownNodes known_nodes_;
  std::function<void()> wake_;
  std::exception_ptr refusal_;
  bool has_committed_ = false;
  bool has_work_ = false;
  bool is_status_due_ = false;
  bool has_seen_double_ = false;
  bool is_closing_ = false;
  std::atomic<bool> has_statuses_ = false;
  std::atomic<bool> is_held_back_ = false;
  std::thread thread_;
};

}  // namespace tropism

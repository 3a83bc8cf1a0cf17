// The part of an engine that any thread may use. An action shares it, and so may outlive its engine.
#pragma once

#include <mutex>

#include "outside/link/exchange.hpp"
#include "tropism/tropism.hpp"

namespace tropism {

class Inbox {
 public:
  /// Inputs that the engine has yet to take.
  static constexpr std::size_t most_waiting = 1'000'000;

  /// A receipt, on its way to the thread that drives the engine.
  struct Answered {
    Receipt receipt;
    std::function<void(const Engine::Receipt&)> listener;
  };

  explicit Inbox(Exchange& exchange) : exchange_(&exchange) {}

  /// Throws Error if it is full or closed.
  void add(Input input, std::function<void(const Engine::Receipt&)> listener = {});
  /// One that comes after `close` is dropped, so a resumed run offers its action again.
  void add_result(input::Result result);
  void wake();
  void close();

  /// Those that have a listener, and the refusals that have none.
  std::vector<Answered> take_answered();
  /// How many inputs have no receipt yet.
  [[nodiscard]] std::size_t waiting() const { return waiting_; }

  /// The actions that have been handed out, and whose results are not yet committed.
  std::atomic<std::size_t> unfinished = 0;

 private:
  std::mutex mutex_;
  Exchange* exchange_;
  std::atomic<std::size_t> waiting_ = 0;
  std::mutex answering_;
  std::vector<Answered> answered_;
};

inline namespace v0 {

/// What the copies of an Action share.
struct Deed {
  Deed(std::shared_ptr<Inbox> inbox, const Value& its_agent, const Value& its_act, input::Result result);
  Deed(const Deed&) = delete;
  Deed& operator=(const Deed&) = delete;
  ~Deed();

  void believe(const Value& belief);
  void give(std::size_t index, const Value& value);
  /// A fault is reported as a rule error.
  void finish(bool succeeded, std::string fault = {}, std::string reason = {});

  std::string id;
  Value agent;
  Value act;
  bool is_retry = false;

 private:
  std::mutex mutex_;
  /// Null once it has finished.
  std::shared_ptr<Inbox> inbox_;
  input::Result result_;
  /// The act's arguments, once one has been given a value.
  std::vector<Value> arguments_;
};

}  // namespace v0
}  // namespace tropism

// What the links that push letters to one party have in common: a thread, and the loop that delivers the letters.
#pragma once

#include <poll.h>

#include <cassert>
#include <chrono>
#include <thread>

#include "outside/link/exchange.hpp"

namespace tropism {

/// How much later the run's own signal may come, when nothing shows that the party had one.
constexpr std::chrono::milliseconds signal_lag(500);

/// A derived class calls `start` last in its constructor, and `join` in its destructor.
class PartyLink : public OutsideLink {
 public:
  ~PartyLink() override { assert(!thread_.joinable()); }

  void begin_closing() override;
  void close() override { join(); }
  /// Ends a `wait`. From any thread.
  virtual void wake() { bell_.ring(); }

 protected:
  PartyLink(Exchange& exchange, std::uint32_t party);

  void start();
  void join();
  /// All that the thread does.
  virtual void work() = 0;
  /// Returns false if the letter has to be left for a resume.
  virtual bool send(LetterRow& letter) = 0;
  /// After `work` has thrown.
  virtual void cut_off(const std::string& line);

  [[nodiscard]] HostClock::Time now() const { return exchange_.clock().now(); }
  [[nodiscard]] bool has_letters() const { return cursor_ < exchange_.latest(party_); }
  /// Sends the next few, except those that are stale. Returns false if `send` did.
  bool deliver();
  /// Until `wake` or one of the events, or for so many milliseconds; a negative time is no limit.
  template <std::same_as<pollfd>... Events>
  void wait(int milliseconds, Events&... events) const {
    std::array all{pollfd{bell_.get(), POLLIN, 0}, events...};
    poll(all.data(), all.size(), milliseconds);
    if (all[0].revents != 0) bell_.silence();
    [[maybe_unused]] std::size_t place = 0;
    ((events = all[++place]), ...);
  }
  /// A party that seems to have left may only have been stopped along with the run, a moment before it. So this waits
  /// for `least`, and up to `most` while the run may need the party. If the link closes meanwhile, its threads stay
  /// open.
  void leave(std::chrono::milliseconds least, std::chrono::milliseconds most);

  Exchange& exchange_;
  const std::uint32_t party_;
  const std::string name_;
  /// The last letter that has been sent or passed over.
  std::uint64_t cursor_;
  std::atomic<bool> closing_ = false;

 private:
  Bell bell_;
  std::thread thread_;
};

}  // namespace tropism

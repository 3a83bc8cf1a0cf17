// Where the links meet the run. They hand in inputs, and read letters, from threads of their own.
//
// A link sees nothing before it is on disk: letters are read from the store, and a receipt comes after its commit.
#pragma once

#include <atomic>
#include <cassert>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "base/descriptor.hpp"
#include "outside/link/host_clock.hpp"
#include "record/input.hpp"
#include "store/correspondence.hpp"

namespace tropism {

/// An external agent.
struct Party {
  /// As a transcript prints it.
  std::string name;
  std::vector<std::string> performatives{};
  std::vector<std::string> protocols{};
  /// After a resume it may have missed all its letters after `read_up_to`, and has yet to answer these earlier ones.
  std::vector<Letter> unanswered{};
  std::uint64_t read_up_to = 0;
  /// The names of its conversations that were open then.
  std::vector<std::string> open_conversations{};
  /// The letters after `read_up_to` that call a thread open which has since broken or timed out. They are not sent
  /// again.
  std::set<std::uint64_t> stale{};
  /// What a person had typed ahead when the run stopped.
  std::vector<KeptLine> typed{};
};

struct Submission {
  Input input;
  /// Called once, on any thread, and must not wait. May be empty.
  std::function<void(const Receipt&)> done{};
  /// Its link limits how many it hands in at once, so it is never refused for a full queue.
  bool is_patient = false;
  /// The number of the kept line that it comes from, if any.
  std::uint64_t spends = 0;
};

class Exchange {
 public:
  /// Inputs that wait for the run to take them.
  static constexpr std::size_t most_waiting = 4096;
  /// A run that is not stored keeps at least so many letters for each party. One that a link pushes to may lag as far.
  static constexpr std::uint64_t most_unread = 100'000;
  static constexpr std::uint64_t not_pushed = UINT64_MAX;
  /// The reason of a `busy` receipt once no more inputs are taken.
  static constexpr const char* stopping = "the run is stopping; send it again when it has been resumed";

  /// With no path, the letters are kept in memory.
  Exchange(std::vector<Party> parties, const std::filesystem::path& path, std::function<void(std::string_view)> report,
           const HostClock& clock = machine_clock);

  [[nodiscard]] const std::vector<Party>& parties() const { return parties_; }
  [[nodiscard]] std::optional<std::uint32_t> party_named(std::string_view name) const;
  /// When the run's clock read 0, in milliseconds since 1970.
  [[nodiscard]] std::int64_t epoch() const { return epoch_; }
  [[nodiscard]] const HostClock& clock() const { return clock_; }
  /// One line for the person who runs it.
  void report(std::string_view line) const { report_(line); }

  void submit(Submission submission);
  /// The party has gone, which breaks its open threads. Nothing more is pushed to it.
  void leave(std::uint32_t party);
  /// As of the last commit, its leaving would break a thread, or the run may yet have something to tell it.
  [[nodiscard]] bool may_need(std::uint32_t party) const { return counts_[party].has_threads || may_go_on_; }
  /// For a link that closes: these lines have had no answer but `stopping`, and wait for a resume. They take the place
  /// of any that were kept before.
  void keep(std::uint32_t party, bool are_typed, std::deque<std::string> lines);
  [[nodiscard]] bool is_stored() const { return is_stored_; }
  /// For a link that closes: the run is stored and has not finished, so what is not delivered now can be later.
  [[nodiscard]] bool will_resume() const { return is_stored_ && !has_finished_; }
  /// Calls `read` with the letters, which it must not keep. Throws StoreError.
  template <class Read>
  auto read(Read read) {
    const std::scoped_lock lock(reading_);
    return read(correspondence_);
  }
  /// At most so many of the party's letters, from the one after `number` on. Throws StoreError.
  std::vector<LetterRow> letters_after(std::uint32_t party, std::uint64_t number, std::size_t most);
  /// The number of the party's newest letter.
  [[nodiscard]] std::uint64_t latest(std::uint32_t party) const { return counts_[party].latest; }
  /// `notify` is called, on any thread, when the party has new letters. It must not wait. Only while links are opened.
  void subscribe(std::uint32_t party, std::function<void()> notify) {
    assert(!counts_[party].notify);
    counts_[party].notify = std::move(notify);
  }
  /// A link that pushes letters says how far it has come. The run pauses while that is too far behind.
  void note_delivered(std::uint32_t party, std::uint64_t number);
  /// These letters need not be sent again after a resume.
  void acknowledge(std::uint32_t party, std::uint64_t number);
  /// Between these a link is delivering, and the run is not idle: a failure may yet come of it.
  void begin_delivery() { ++deliveries_; }
  void end_delivery() {
    assert(deliveries_ > 0);
    has_delivered_ = true;
    --deliveries_;
    wake();
  }
  /// Whether one has been under way since this was last asked.
  bool take_delivery_news() { return deliveries_ > 0 || has_delivered_.exchange(false); }
  /// Ends the run's wait.
  void wake() const { bell_.ring(); }

 private:
  friend class Gateway;
  friend class PartyBooks;

  struct Counts {
    std::atomic<std::uint64_t> latest = 0;
    std::atomic<std::uint64_t> delivered = not_pushed;
    std::atomic<bool> has_threads = false;
    std::uint64_t dropped = 0;
    std::function<void()> notify;
  };

  std::vector<Submission> take(std::size_t most);
  /// Adds what the links want stored: their acknowledgements and kept lines.
  void collect(PartyRows& rows);
  /// Until `wake` or the alarm, or for so many milliseconds; a negative time is no limit.
  void wait(std::int64_t milliseconds, const Bell* alarm) const;
  /// They have been committed.
  void publish(const PartyRows& rows);
  /// Refuses what still waits, and all that follows.
  void close();

  std::vector<Party> parties_;
  std::map<std::string, std::uint32_t, std::less<>> places_;
  std::vector<Counts> counts_;
  std::function<void(std::string_view)> report_;
  const HostClock& clock_;
  bool is_stored_;
  std::mutex reading_;
  Database database_;
  Correspondence correspondence_;
  std::int64_t epoch_ = 0;
  Bell bell_;
  std::atomic<int> deliveries_ = 0;
  std::atomic<bool> has_delivered_ = false;
  std::atomic<bool> may_go_on_ = false;
  std::atomic<bool> has_finished_ = false;

  std::mutex queueing_;
  std::deque<Submission> waiting_;
  std::size_t impatient_ = 0;
  PartyRows uncollected_;
  bool closed_ = false;
};

/// A way to outside parties. It lives from before the first round until after the last commit.
class OutsideLink {
 public:
  OutsideLink() = default;
  OutsideLink(const OutsideLink&) = delete;
  OutsideLink& operator=(const OutsideLink&) = delete;
  virtual ~OutsideLink() = default;

  /// Comes to all links before `close` comes to any, so that they need not wait one after another.
  virtual void begin_closing() {}
  /// There will be no more letters, and every receipt has been given. It delivers what it has, within a few seconds,
  /// and stops. After a failure of the store it is destroyed without this.
  virtual void close() = 0;
};

using Links = std::vector<std::unique_ptr<OutsideLink>>;

}  // namespace tropism

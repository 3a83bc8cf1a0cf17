#include "outside/process/process.hpp"

#include <fmt/core.h>

#include <cassert>
#include <chrono>

#include "outside/link/line_reader.hpp"
#include "outside/link/party_link.hpp"
#include "outside/process/child.hpp"
#include "outside/process/child_input.hpp"
#include "outside/process/repeats.hpp"
#include "outside/wire/party_lines.hpp"

namespace tropism {
namespace {

using namespace std::chrono_literals;

/// Its messages that have no receipt yet, and the receipts that it has not read. Past either, it is not listened to.
constexpr std::size_t most_outstanding = 4096;
constexpr std::size_t most_outstanding_bytes = std::size_t{32} << 20U;
/// In place of the first, once the run takes no more.
constexpr std::size_t most_kept = 100'000;
/// At a stop, it gets so long to read what is left.
constexpr auto reading_time = 500ms;
/// And so long to finish what it has read. Supervisors commonly kill after ten seconds.
constexpr auto working_time = 5s;
/// The silence that shows it to be done, when it has answered as often as it was asked.
constexpr auto short_silence = 200ms;

// NOLINTBEGIN(*-avoid-non-const-global-variables): a signal handler can reach nothing else
std::atomic<int> children_leaving = 0;
std::atomic<bool> is_hurried = false;
// NOLINTEND(*-avoid-non-const-global-variables)

class ProcessLink final : public PartyLink {
 public:
  ProcessLink(Exchange& exchange, std::uint32_t party, const std::string& command)
      : PartyLink(exchange, party),
        resending_(exchange, party),
        repeats_(exchange, party, resending_),
        child_(command),
        input_(std::move(child_.to)) {
    cursor_ = resending_.start();
    for (const LetterRow& letter : exchange.parties()[party].unanswered) {
      if (letter.number <= cursor_) input_.add(letter, cursor_);
    }
    exchange.note_delivered(party, cursor_);
    start();
  }
  ~ProcessLink() override { join(); }

  void close() override {
    join();
    exchange_.keep(party_, false, std::exchange(outstanding_, {}));
  }

 private:
  bool send(LetterRow& letter) override {
    if (resending_.includes(letter)) input_.add(letter, cursor_);
    return true;
  }

  void work() override {
    while (!closing_ && !child_.has_exited()) turn(-1);
    if (closing_) return take_leave();
    hear_last_words();
    exchange_.report(fmt::format("{} {}", name_, child_.ending()));
    std::chrono::milliseconds least = is_behind() ? signal_lag : 0ms;
    if (child_.was_stopped()) least = Child::grace;
    leave(least, exchange_.latest(party_) > 0 ? signal_lag : 0ms);
  }

  /// What it said before it exited still counts. A process that it started may hold the pipe open.
  void hear_last_words() {
    lines_.read_waiting(child_.from.get(), hear_);
    lines_.finish(hear_);
  }

  void take_leave() {
    ++children_leaving;
    deliver_the_rest();
    const bool is_done = exchange_.is_stored() && let_finish();
    const bool has_all = !child_.has_exited() && input_.descriptor() >= 0 && !refill();
    input_.close();
    await_exit(true);
    const bool has_succeeded = child_.has_exited() && child_.succeeded();
    for (const int signal : {SIGTERM, SIGKILL}) {
      if (!child_.has_exited()) child_.signal(signal);
      await_exit(signal != SIGKILL);
    }
    hear_last_words();
    --children_leaving;
    // The end of its input may make it drop its work, so success alone proves nothing.
    if (has_all && has_succeeded && (is_done || !is_behind())) exchange_.acknowledge(party_, cursor_);
  }

  /// If no resume is to come, for as long as it reads.
  void deliver_the_rest() {
    const bool can_wait = exchange_.will_resume();
    auto limit = now() + (can_wait ? reading_time : Child::grace);
    while (!child_.has_exited() && (refill() || (can_wait && input_.unread() > 0)) && now() < limit) {
      if (turn(10) && !can_wait) limit = now() + Child::grace;
      active_at_ = now();
      if (is_hurried) break;
    }
    if (can_wait) cursor_ = input_.retract().value_or(cursor_);
  }

  /// Only its silence shows that it has done its errands. Returns false if it is still at work.
  bool let_finish() {
    const auto began = now();
    for (std::size_t unread = input_.unread(); !child_.has_exited(); turn(10)) {
      if (const std::size_t left = input_.unread(); std::exchange(unread, left) != left) active_at_ = now();
      if (input_.errands() == 0 && (!refill() || now() - active_at_ >= Child::grace)) return true;
      if (now() - active_at_ >= (is_behind() ? Child::grace : short_silence)) return true;
      if (now() - began >= working_time || is_hurried) break;
    }
    return false;
  }

  void await_exit(bool may_hurry) {
    const auto limit = now() + Child::grace;
    while (!child_.has_exited() && now() < limit && !(may_hurry && is_hurried)) turn(100);
  }

  [[nodiscard]] bool is_behind() const { return lines_heard_ < input_.errands(); }

  /// Returns whether there is anything to write. Receipts come after the letters that are due.
  bool refill() {
    if (!input_.is_written()) return true;
    const bool is_deaf = input_.is_deaf();
    exchange_.note_delivered(party_, is_deaf ? Exchange::not_pushed : cursor_);
    const std::scoped_lock lock(mutex_);
    while (!is_deaf && input_.is_written() && has_letters()) deliver();
    if (const std::string receipts = std::exchange(receipts_, {}); !is_deaf) input_.add_receipts(receipts);
    return !input_.is_written();
  }

  /// The caller holds the lock.
  [[nodiscard]] bool is_full() const {
    return outstanding_.size() >= (closing_ ? most_kept : most_outstanding) ||
           outstanding_bytes_ + receipts_.size() >= most_outstanding_bytes;
  }

  bool is_listening() {
    const std::scoped_lock lock(mutex_);
    return !is_full();
  }

  /// Waits for something to do, and does it. Returns whether it wrote.
  bool turn(int milliseconds) {
    pollfd exit{child_.exited.get(), POLLIN, 0};
    pollfd to{refill() ? input_.descriptor() : -1, POLLOUT, 0};
    pollfd from{is_listening() ? child_.from.get() : -1, POLLIN, 0};
    wait(milliseconds, exit, to, from);
    if (from.revents != 0 && lines_.read(child_.from.get(), hear_) == LineReader::Result::ended) {
      lines_.finish(hear_);
      child_.from.close();
    }
    const bool wrote = to.revents != 0 && input_.write();
    if (wrote || from.revents != 0) active_at_ = now();
    return wrote;
  }

  void hear(std::string_view line) {
    ++lines_heard_;
    input::Say input = read_message_of(name_, line);
    const std::optional<Receipt> repeat = repeats_.find(input);
    {
      const std::scoped_lock lock(mutex_);
      if (repeat) return void((receipts_ += receipt_json(*repeat, {})) += '\n');
      outstanding_.emplace_back(line);
      outstanding_bytes_ += line.size();
    }
    auto done = [this, id = input.id](const Receipt& receipt) { answer(receipt, id); };
    exchange_.submit({std::move(input), std::move(done), true});
  }

  void answer(const Receipt& receipt, std::string_view id) {
    constexpr std::uint64_t most_reported = 20;
    if (receipt.reason == Exchange::stopping) return;
    // What is on record comes back as a letter.
    const bool has_letter = receipt.is_on_record() && receipt.status != Receipt::Status::held;
    if (receipt.status > Receipt::Status::duplicate && ++rejected_ <= most_reported)
      exchange_.report(fmt::format("a message from {} was rejected: {}", name_, receipt.reason));
    const std::scoped_lock lock(mutex_);
    const bool was_full = is_full();
    // The receipts of one commit may be in any order, but they are for the oldest lines.
    assert(!outstanding_.empty());
    outstanding_bytes_ -= outstanding_.front().size();
    outstanding_.pop_front();
    if (!has_letter) (receipts_ += receipt_json(receipt, id)) += '\n';
    if (was_full || !has_letter) wake();
  }

  Resending resending_;
  Repeats repeats_;
  LineReader lines_;
  std::function<void(std::string_view)> hear_ = [this](std::string_view line) { hear(line); };
  std::uint64_t lines_heard_ = 0;
  /// When it last wrote, or may have read.
  HostClock::Time active_at_ = now();
  std::atomic<std::uint64_t> rejected_ = 0;

  std::mutex mutex_;
  std::string receipts_;
  /// Its lines that the run has yet to commit.
  std::deque<std::string> outstanding_;
  std::size_t outstanding_bytes_ = 0;

  Child child_;
  ChildInput input_;
};

}  // namespace

bool hurry_children() { return children_leaving > 0 && !is_hurried.exchange(true); }

std::unique_ptr<OutsideLink> attach_process(Exchange& exchange, std::uint32_t party, const std::string& command) {
  return std::make_unique<ProcessLink>(exchange, party, command);
}

}  // namespace tropism

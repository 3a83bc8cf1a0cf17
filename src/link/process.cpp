#include "link/process.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <chrono>
#include <thread>

#include "link/child.hpp"
#include "wire/party_lines.hpp"

namespace tropism {
namespace {

using SteadyClock = std::chrono::steady_clock;

/// Its messages that have no receipt yet, and the receipts that it has not read. Past either, it is not listened to.
constexpr std::size_t most_outstanding = 4096;
constexpr std::size_t most_outstanding_bytes = std::size_t{32} << 20U;

class ProcessLink final : public OutsideLink {
 public:
  ProcessLink(Exchange& exchange, std::uint32_t party, const std::string& command)
      : exchange_(exchange),
        party_(party),
        name_(exchange.parties()[party].name),
        cursor_(exchange.parties()[party].read_up_to),
        child_(command) {
    for (const Letter& letter : exchange.parties()[party].unanswered) (unwritten_ += letter.line) += '\n';
    exchange.note_delivered(party, cursor_);
    exchange.subscribe([this](std::uint32_t whose) {
      if (whose == party_) bell_.ring();
    });
    thread_ = std::thread([this] { work(); });
  }
  ~ProcessLink() override { close(); }

  void close() override {
    closing_ = true;
    bell_.ring();
    if (thread_.joinable()) thread_.join();
  }

 private:
  void work() {
    std::string why;
    try {
      while (!closing_ && !child_.has_exited()) turn(-1);
      if (closing_) return take_leave();
      // What it said before it exited still counts. A process that it started may hold the pipe open.
      int left = 0;
      ioctl(child_.from.get(), FIONREAD, &left);  // NOLINT(*-vararg)
      for (int reads = left / (64 << 10); reads >= 0; --reads) lines_.read(child_.from.get(), hear_);
      lines_.finish(hear_);
      why = child_.ending();
    } catch (const std::exception& error) {
      why = fmt::format("is cut off: {}", error.what());
    }
    exchange_.report(fmt::format("{} {}", name_, why));
    exchange_.leave(party_);
  }

  void take_leave() {
    for (auto limit = SteadyClock::now() + Child::grace;
         !child_.has_exited() && refill() && SteadyClock::now() < limit;) {
      if (turn(100)) limit = SteadyClock::now() + Child::grace;
    }
    const bool has_all = !refill() && child_.to.get() >= 0;
    child_.to.close();
    for (const auto limit = SteadyClock::now() + Child::grace; !child_.has_exited() && SteadyClock::now() < limit;)
      turn(100);
    if (has_all && child_.has_exited() && child_.succeeded()) exchange_.acknowledge(party_, cursor_);
  }

  /// Returns whether there is anything to write.
  bool refill() {
    if (written_ < unwritten_.size()) return true;
    unwritten_.clear();
    written_ = 0;
    const bool is_deaf = child_.to.get() < 0;
    exchange_.note_delivered(party_, is_deaf ? Exchange::not_pushed : cursor_);
    const std::scoped_lock lock(mutex_);
    if (is_deaf) {
      receipts_.clear();
    } else if (cursor_ < exchange_.latest(party_)) {
      for (const Letter& letter : exchange_.letters_after(party_, cursor_, 1024)) {
        (unwritten_ += letter.line) += '\n';
        cursor_ = letter.number;
      }
    }
    unwritten_ += std::exchange(receipts_, {});
    return !unwritten_.empty();
  }

  /// The caller holds the lock.
  [[nodiscard]] bool is_full() const {
    return outstanding_ >= most_outstanding || outstanding_bytes_ + receipts_.size() >= most_outstanding_bytes;
  }

  bool is_listening() {
    const std::scoped_lock lock(mutex_);
    return !is_full();
  }

  /// Waits for something to do, and does it. Returns whether it wrote.
  bool turn(int milliseconds) {
    std::array<pollfd, 4> events{{{bell_.get(), POLLIN, 0},
                                  {child_.exited.get(), POLLIN, 0},
                                  {refill() ? child_.to.get() : -1, POLLOUT, 0},
                                  {is_listening() ? child_.from.get() : -1, POLLIN, 0}}};
    poll(events.data(), events.size(), milliseconds);
    if (events[0].revents != 0) bell_.silence();
    if (events[3].revents != 0 && lines_.read(child_.from.get(), hear_) == LineReader::Result::ended) {
      lines_.finish(hear_);
      child_.from.close();
    }
    if (events[2].revents == 0) return false;
    const ssize_t count = write(child_.to.get(), unwritten_.data() + written_, unwritten_.size() - written_);
    if (count < 0 && errno == EPIPE) {
      child_.to.close();
      written_ = unwritten_.size();
    }
    written_ += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    return count > 0;
  }

  void hear(std::string_view line) {
    if (closing_) return;
    Input input = read_message(line);
    if (!input.agent.empty() && input.agent != name_)
      input.fault = fmt::format("this process speaks only as {}", name_);
    input.agent = name_;
    {
      const std::scoped_lock lock(mutex_);
      ++outstanding_;
      outstanding_bytes_ += line.size();
    }
    auto done = [this, id = input.id, bytes = line.size()](const Receipt& receipt) { answer(receipt, id, bytes); };
    exchange_.submit({std::move(input), std::move(done), true});
  }

  void answer(const Receipt& receipt, std::string_view id, std::size_t bytes) {
    constexpr std::uint64_t most_reported = 20;
    // What is on record comes back as a letter.
    const bool has_letter = receipt.is_on_record() && receipt.status != Receipt::Status::held;
    if (receipt.status > Receipt::Status::duplicate && ++rejected_ <= most_reported)
      exchange_.report(fmt::format("a message from {} was rejected: {}", name_, receipt.reason));
    const std::scoped_lock lock(mutex_);
    const bool was_full = is_full();
    --outstanding_;
    outstanding_bytes_ -= bytes;
    if (!has_letter) (receipts_ += receipt_json(receipt, id)) += '\n';
    if (was_full || !has_letter) bell_.ring();
  }

  Exchange& exchange_;
  std::uint32_t party_;
  std::string name_;
  /// The last letter that is written, or in `unwritten_`.
  std::uint64_t cursor_;
  std::string unwritten_;
  std::size_t written_ = 0;
  LineReader lines_;
  std::function<void(std::string_view)> hear_ = [this](std::string_view line) { hear(line); };
  Bell bell_;
  std::atomic<bool> closing_ = false;
  std::atomic<std::uint64_t> rejected_ = 0;

  std::mutex mutex_;
  std::string receipts_;
  std::size_t outstanding_ = 0;
  std::size_t outstanding_bytes_ = 0;

  Child child_;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<OutsideLink> attach_process(Exchange& exchange, std::uint32_t party, const std::string& command) {
  return std::make_unique<ProcessLink>(exchange, party, command);
}

}  // namespace tropism

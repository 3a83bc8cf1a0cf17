// Posts one party's letters to its platform, in order, from a thread of its own.
#pragma once

#include "outside/fipa/letters.hpp"
#include "outside/fipa/names.hpp"
#include "outside/link/party_link.hpp"

namespace tropism {

/// Tells the person who runs it of the first few troubles.
class FipaTroubles {
 public:
  explicit FipaTroubles(const Exchange& exchange) : exchange_(exchange) {}
  void report(std::string_view line);

 private:
  const Exchange& exchange_;
  std::atomic<std::uint64_t> count_ = 0;
};

class FipaOutbox final : public PartyLink {
 public:
  /// `owner` keeps the names and the troubles alive.
  FipaOutbox(Exchange& exchange, std::uint32_t party, FipaNames& names, FipaTroubles& troubles,
             std::shared_ptr<const void> owner);
  ~FipaOutbox() override { join(); }

  // These may be called from any thread, and do not wait.
  void wake() override;
  /// Answers a message that is on no record.
  void turn_away(wire::Message heading, std::string reason);
  /// To the platform of that AMS.
  void post_again(Letter letter, std::string ams);
  void begin_closing() override;

 private:
  using Time = HostClock::Time;

  void work() override;
  bool send(LetterRow& row) override;
  void cut_off(const std::string& line) override;
  bool comes_to_rest();
  void run_tasks();
  void add_task(std::function<void()> task);
  [[nodiscard]] bool is_out_of_time() const;
  /// False if the run stopped first.
  bool deal_with(const Letter& letter);
  bool is_worth_refusing(const Letter& letter, const wire::Message& heading);
  bool post_letter(const Letter& letter);
  void refuse(const wire::Message& heading, const std::string& act, const std::string& reason);
  void tell_of_break(const Letter& letter);
  std::optional<wire::Message> heading_before(const Letter& letter, const std::string& conversation);
  std::optional<wire::Message> heading_answered(const Letter& letter);
  wire::Message reply_in(const Letter& letter);
  [[nodiscard]] wire::Message reply_to(const wire::Message& heading) const;
  std::optional<std::string> post(const wire::Message& message);
  std::optional<std::string> post_to(std::uint32_t party, const wire::Message& message);

  FipaNames& names_;
  FipaTroubles& troubles_;
  std::shared_ptr<const void> owner_;
  /// For its own party, and for those that it names in a `:reply-to`.
  std::map<std::uint32_t, HttpClient> clients_;
  /// Of the party's last message in each conversation. It only saves looking back.
  std::map<std::string, std::optional<wire::Message>> headings_;
  /// The letters that were waiting when the platform proved out of reach share that fate, or each would wait as long.
  std::uint64_t doomed_up_to_ = 0;
  std::string doom_;

  std::mutex mutex_;
  std::deque<std::function<void()>> tasks_;
  bool is_busy_ = false;
  std::atomic<Time> closes_at_ = Time::max();
};

}  // namespace tropism

// The run's books on its outside parties: their letters, the ids that they have used, and the receipts owed to them.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "host/console.hpp"
#include "host/crossing.hpp"
#include "outside/link/exchange.hpp"
#include "store/encoder.hpp"

namespace tropism {

class PartyBooks {
 public:
  PartyBooks(World& world, Exchange& exchange);

  /// Whether a child's last lines before a stop are among the first inputs.
  [[nodiscard]] bool has_kept_lines() const { return has_kept_lines_ && !deferred_.empty(); }
  /// Tells the links what each party may have missed. All letters so far must have been committed.
  void find_missed();

  /// The inputs for one round. A retry is answered here, and is not among them.
  std::vector<Submission> take();
  /// What became of one of those. `done` is called after the next commit, and may be empty.
  void settle(const Input& input, Receipt receipt, std::function<void(const Receipt&)> done);
  /// Numbers it, and adds it to the next commit.
  void notify(Letter&& letter, const input::Say* cause);

  /// Whether some party's letters may be piling up.
  [[nodiscard]] bool may_stall() const { return !lagging_.empty(); }
  void look_for_stall();
  /// At the last look, a party had too many unread letters.
  [[nodiscard]] bool is_stalled() const { return stalled_by_.has_value(); }
  [[nodiscard]] bool have_all_left() const;

  [[nodiscard]] bool has_news() const { return !rows_.empty() || !answers_.empty(); }
  void collect_from_links() { exchange_.collect(rows_); }
  void hand_over(Batch& batch, Output& output);
  /// Takes no more inputs.
  void close();

 private:
  struct Account {
    Agent* agent;
    std::uint64_t letters = 0;
    std::uint64_t seq = 0;
  };
  using IdKey = std::pair<std::uint32_t, std::string>;
  /// By the round's earlier inputs, each with its party.
  struct Touched {
    std::set<IdKey> ids;
    std::set<std::pair<std::uint32_t, std::uint64_t>> conversations;
  };

  [[nodiscard]] std::optional<UsedId> find_id(std::uint32_t party, const std::string& id);
  /// False if it is answered here as a retry, or put off.
  bool admit(Submission& submission, Touched& touched);
  void take_up_kept_lines();
  void recall(input::Say& input, std::uint32_t party, Touched& touched);
  void recall(input::Undelivered& input);
  /// Fills in the peer, if it is left out and there is only one. Returns whether the party has had word of it.
  bool recall_conversation(std::uint32_t party, const std::string& name, std::string& peer);
  /// The latest of a conversation, committed or not. They last until the next call or letter.
  const Moves& moves_of(std::uint32_t party, std::string_view conversation);

  World& world_;
  Exchange& exchange_;
  std::vector<Account> accounts_;
  /// Taken, but put off for a round.
  std::vector<Submission> deferred_;
  bool has_kept_lines_ = false;
  /// For the round's inputs whose conversations are over, better reasons than the runtime has.
  std::map<const input::Say*, std::string> reasons_;
  /// By party and conversation. A whole stream of messages may have crossed one of ours.
  std::map<IdKey, Moves> recalled_;

  std::optional<std::uint32_t> stalled_by_;
  std::set<std::uint32_t> lagging_;
  bool has_reported_stall_ = false;

  PartyRows rows_;
  std::vector<std::pair<std::function<void(const Receipt&)>, Receipt>> answers_;
  /// The rows, newest first, and the used ids that the exchange cannot read yet.
  std::mutex unpublished_mutex_;
  std::deque<std::shared_ptr<const PartyRows>> unpublished_rows_;
  std::map<IdKey, UsedId> unpublished_ids_;
};

}  // namespace tropism

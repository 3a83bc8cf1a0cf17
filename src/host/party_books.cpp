#include "host/party_books.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <ranges>

#include "host/implied_protocol.hpp"
#include "host/missed.hpp"
#include "outside/wire/party_lines.hpp"

namespace tropism {
namespace {

constexpr std::size_t most_inputs_a_round = 1024;
constexpr std::size_t most_moves = 1000;
constexpr std::size_t most_recalled = 64;

}  // namespace

PartyBooks::PartyBooks(World& world, Exchange& exchange) : world_(world), exchange_(exchange) {
  for (Agent* agent : world.recorder.parties()) {
    const auto party = static_cast<std::uint32_t>(accounts_.size());
    Account& account = accounts_.emplace_back(Account{agent});
    exchange_.read([&](Correspondence& letters) {
      for (const Letter& last : letters.last(party, 1)) account = {agent, last.number, last.seq};
      exchange_.counts_[party].latest = account.letters;
      if (account.letters == 0) return;
      for (Letter& letter : untold_breaks(letters, party, *agent, world.clock.now)) notify(std::move(letter), nullptr);
    });
    exchange_.counts_[party].has_threads = !agent->conversations.empty();
    if (agent->stopped) deferred_.push_back({.input = input::Join{agent->label}});
  }
  take_up_kept_lines();
}

void PartyBooks::take_up_kept_lines() {
  constexpr int most_reported = 20;
  const auto rejected = std::make_shared<int>(0);
  for (KeptLine& kept : exchange_.read([](Correspondence& letters) { return letters.kept(); })) {
    if (kept.party >= accounts_.size()) continue;
    Party& party = exchange_.parties_[kept.party];
    if (kept.is_typed) {
      party.typed.push_back(std::move(kept));
      continue;
    }
    const auto done = [this, &party, rejected](const Receipt& receipt) {
      if (receipt.status > Receipt::Status::duplicate && ++*rejected <= most_reported)
        exchange_.report(fmt::format("a message from {} was rejected: {}", party.name, receipt.reason));
    };
    deferred_.push_back({.input = read_message_of(party.name, kept.line), .done = done, .spends = kept.number});
    has_kept_lines_ = true;
  }
}

void PartyBooks::find_missed() {
  assert(rows_.letters.empty());
  has_kept_lines_ = false;
  exchange_.read([&](Correspondence& letters) {
    for (std::uint32_t party = 0; party < accounts_.size(); ++party) {
      tropism::find_missed(letters, party, *accounts_[party].agent, exchange_.parties_[party]);
    }
  });
}

void PartyBooks::notify(Letter&& letter, const input::Say* cause) {
  Account& account = accounts_[letter.party];
  if (!recalled_.empty() && letter.is_move()) recalled_.erase({letter.party, letter.conversation});
  // The party has just spoken in a conversation that the runtime has forgotten.
  if (letter.event == EventKind::late && cause != nullptr && !letter.status) {
    if (std::string reason = explain_end(moves_of(letter.party, letter.conversation), letter.peer()); !reason.empty())
      letter.reason = reasons_[cause] = std::move(reason);
  }
  letter.number = ++account.letters;
  letter.seq = account.seq = std::max(account.seq, letter.message_seq);
  letter.line = letter_json(letter, cause != nullptr ? cause->id : std::string_view());
  if (account.letters % 1024 == 0) lagging_.insert(letter.party);
  rows_.letters.push_back(std::move(letter));
}

const Moves& PartyBooks::moves_of(std::uint32_t party, std::string_view conversation) {
  if (recalled_.size() > most_recalled) recalled_.clear();
  const auto [place, is_new] = recalled_.try_emplace({party, std::string(conversation)});
  Moves& moves = place->second;
  if (!is_new) return moves;
  std::uint64_t before = INT64_MAX;
  const auto add = [&](const LetterRow& row) {
    if (row.party != party || row.conversation != conversation || moves.size() == most_moves) return;
    before = row.number;
    if (!moves.emplace_back(row).is_move()) moves.pop_back();
  };
  std::ranges::for_each(std::views::reverse(rows_.letters), add);
  {
    const std::scoped_lock lock(unpublished_mutex_);
    for (const auto& rows : unpublished_rows_) std::ranges::for_each(std::views::reverse(rows->letters), add);
  }
  exchange_.read([&](Correspondence& all) {
    std::ranges::move(all.moves(party, conversation, most_moves - moves.size(), before), std::back_inserter(moves));
  });
  return moves;
}

void PartyBooks::look_for_stall() {
  stalled_by_.reset();
  std::erase_if(lagging_, [&](std::uint32_t party) {
    const std::uint64_t delivered = exchange_.counts_[party].delivered;
    const bool lags = delivered != Exchange::not_pushed && accounts_[party].letters - delivered > Exchange::most_unread;
    if (lags) stalled_by_ = party;
    return !lags;
  });
  if (!stalled_by_ || std::exchange(has_reported_stall_, true)) return;
  exchange_.report(fmt::format("{} has {} unread messages, which is the limit; the run waits for it to read",
                               accounts_[*stalled_by_].agent->label, Exchange::most_unread));
}

std::optional<UsedId> PartyBooks::find_id(std::uint32_t party, const std::string& id) {
  {
    const std::scoped_lock lock(unpublished_mutex_);
    if (const auto found = unpublished_ids_.find({party, id}); found != unpublished_ids_.end()) return found->second;
  }
  return exchange_.read([&](Correspondence& letters) {
    std::optional<UsedId> used = letters.find_id(party, id);
    if (const std::string rounded = used ? "" : rounded_id(id); !rounded.empty())
      used = letters.find_id(party, rounded);
    return used;
  });
}

bool PartyBooks::admit(Submission& submission, Touched& touched) {
  if (auto* lost = std::get_if<input::Undelivered>(&submission.input)) recall(*lost);
  auto* say = std::get_if<input::Say>(&submission.input);
  const auto party = say != nullptr ? exchange_.party_named(say->agent) : std::nullopt;
  if (!party) return true;
  // Whether it is a retry depends on what becomes of the first one.
  if (touched.ids.contains({*party, say->id})) {
    deferred_.push_back(std::move(submission));
    return false;
  }
  if (submission.spends != 0) rows_.spent.push_back({*party, !has_kept_lines_, {}, submission.spends});
  if (const std::optional<UsedId> used = say->id.empty() ? std::nullopt : find_id(*party, say->id)) {
    answers_.emplace_back(std::move(submission.done),
                          Receipt{Receipt::Status::duplicate, used->seq, used->conversation});
    return false;
  }
  if (!say->id.empty()) touched.ids.emplace(*party, say->id);
  recall(*say, *party, touched);
  return true;
}

std::vector<Submission> PartyBooks::take() {
  std::vector<Submission> taken;
  Touched touched;
  for (std::vector<Submission> all; taken.empty();) {
    all = deferred_.empty() ? exchange_.take(most_inputs_a_round) : std::exchange(deferred_, {});
    if (all.empty()) break;
    for (Submission& submission : all) {
      if (!deferred_.empty())
        deferred_.push_back(std::move(submission));
      else if (admit(submission, touched))
        taken.push_back(std::move(submission));
    }
  }
  return taken;
}

/// The runtime forgets a conversation that is over, but the party's letters do not.
bool PartyBooks::recall_conversation(std::uint32_t party, const std::string& name, std::string& peer) {
  const auto key = conversation_key(name);
  if (!key) return false;
  // One that is live may end in this very round, before the input is reached.
  const Conversation* live = accounts_[party].agent->conversation(*key);
  if (live != nullptr && (!peer.empty() || live->threads.size() != 1)) return true;
  const std::vector<Letter> last =
      exchange_.read([&](Correspondence& letters) { return letters.of_conversation(party, name, 1); });
  if (peer.empty() && !last.empty()) peer = last.front().peer();
  return live != nullptr || !last.empty();
}

void PartyBooks::recall(input::Undelivered& input) {
  input.knows_conversation =
      recall_conversation(exchange_.party_named(input.agent).value(), input.conversation, input.peer);
}

void PartyBooks::recall(input::Say& input, std::uint32_t party, Touched& touched) {
  const Agent& agent = *accounts_[party].agent;
  // Only FIPA's messages have an envelope.
  if (!input.envelope.empty() && input.conversation.empty() && input.protocol.empty())
    input.protocol = implied_protocol(world_, agent, input);
  input.knows_conversation = recall_conversation(party, input.conversation, input.receiver);
  const auto key = conversation_key(input.conversation);
  const Conversation* live = key ? agent.conversation(*key) : nullptr;
  if (live == nullptr) return;
  // What is allowed now may not be after the round's deadlines and parcels. It is the party's own doing, though, if
  // that comes of an earlier input.
  const bool is_first = touched.conversations.emplace(party, *key).second;
  input.crossed = was_allowed(world_, agent, *live, input, is_first,
                              [&]() -> const Moves& { return moves_of(party, input.conversation); });
}

void PartyBooks::settle(const Input& input, Receipt receipt, std::function<void(const Receipt&)> done) {
  const auto* say = std::get_if<input::Say>(&input);
  if (say != nullptr && receipt.is_accepted() && !say->id.empty()) {
    const std::uint32_t party = exchange_.party_named(say->agent).value();
    const std::scoped_lock lock(unpublished_mutex_);
    unpublished_ids_[{party, say->id}] =
        rows_.ids.emplace_back(UsedId{party, say->id, receipt.seq, receipt.conversation});
  }
  if (auto reason = reasons_.extract(say)) receipt.reason = std::move(reason.mapped());
  if (done) answers_.emplace_back(std::move(done), std::move(receipt));
}

bool PartyBooks::have_all_left() const {
  return std::ranges::all_of(accounts_, [](const Account& each) { return each.agent->stopped; });
}

void PartyBooks::close() {
  // Kept lines stay in the store until they are taken.
  if (has_kept_lines_) deferred_.clear();
  for (Submission& submission : std::exchange(deferred_, {})) exchange_.submit(std::move(submission));
  exchange_.close();
}

void PartyBooks::hand_over(Batch& batch, Output& output) {
  collect_from_links();
  exchange_.may_go_on_ =
      !world_.next_round.empty() || !world_.clock.deadlines.empty() || accounts_.size() > 1 || world_.program.placement;
  if (!has_news()) return;
  batch.party_rows = std::make_shared<PartyRows>(std::exchange(rows_, {}));
  for (const LetterRow& letter : batch.party_rows->letters)
    exchange_.counts_[letter.party].has_threads = !accounts_[letter.party].agent->conversations.empty();
  {
    const std::scoped_lock lock(unpublished_mutex_);
    unpublished_rows_.push_front(batch.party_rows);
  }
  output.sequel = [this, rows = batch.party_rows, answers = std::exchange(answers_, {})] {
    exchange_.publish(*rows);
    {
      const std::scoped_lock lock(unpublished_mutex_);
      assert(unpublished_rows_.back() == rows);
      unpublished_rows_.pop_back();
      for (const UsedId& used : rows->ids) unpublished_ids_.erase({used.party, used.id});
    }
    for (const auto& [done, receipt] : answers) {
      if (done) done(receipt);
    }
  };
}

}  // namespace tropism

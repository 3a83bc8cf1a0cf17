#include "host/mailroom.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/missed.hpp"
#include "wire/party_lines.hpp"

namespace tropism {
namespace {

constexpr std::size_t most_inputs_a_round = 1024;

}  // namespace

Mailroom::Mailroom(World& world, Exchange& exchange) : exchange_(exchange) {
  for (Agent* agent : world.recorder.parties()) {
    const auto party = static_cast<std::uint32_t>(accounts_.size());
    Account& account = accounts_.emplace_back(Account{agent});
    exchange_.read([&](Correspondence& letters) {
      for (const Letter& last : letters.last(party, 1)) account = {agent, last.number, last.seq};
      find_missed(letters, party, *agent, exchange_.parties_[party]);
    });
    exchange_.counts_[party].latest = account.letters;
    if (agent->stopped) deferred_.push_back({.input = {.kind = Input::Kind::join, .agent = agent->label}});
  }
}

void Mailroom::notify(const Notice& notice) {
  Account& account = accounts_[notice.party];
  const Event& event = notice.event;
  Letter::Kind kind = Letter::Kind::other;
  if (event.kind == EventKind::sent) {
    kind = notice.is_own ? Letter::Kind::own : Letter::Kind::incoming;
    account.seq = std::max(account.seq, event.seq);
  }
  ++account.letters;
  bag_.letters.push_back({notice.party, account.letters, account.seq, kind, std::string(event.conversation),
                          notice_json(notice, account.letters)});
  if (account.letters % 1024 == 0) lagging_.insert(notice.party);
}

void Mailroom::look_for_stall() {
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

bool Mailroom::is_duplicate(Submission& submission, std::uint32_t party) {
  std::optional<UsedId> used;
  {
    const std::scoped_lock lock(unpublished_mutex_);
    if (const auto found = unpublished_.find({party, submission.input.id}); found != unpublished_.end())
      used = found->second;
  }
  if (!used)
    used = exchange_.read([&](Correspondence& letters) { return letters.find_id(party, submission.input.id); });
  if (!used) return false;
  answers_.emplace_back(
      std::move(submission.done),
      Receipt{.status = Receipt::Status::duplicate, .seq = used->seq, .conversation = used->conversation});
  return true;
}

std::vector<Submission> Mailroom::take() {
  std::vector<Submission> taken;
  std::set<IdKey> ids;
  for (std::vector<Submission> all; taken.empty();) {
    all = deferred_.empty() ? exchange_.take(most_inputs_a_round) : std::exchange(deferred_, {});
    if (all.empty()) break;
    for (Submission& submission : all) {
      const auto party = exchange_.party_named(submission.input.agent);
      const bool has_id = party && !submission.input.id.empty();
      // Whether it is a retry depends on what becomes of the first one.
      if (!deferred_.empty() || (has_id && ids.contains({*party, submission.input.id}))) {
        deferred_.push_back(std::move(submission));
      } else if (!has_id || !is_duplicate(submission, *party)) {
        if (has_id) ids.emplace(*party, submission.input.id);
        if (party) recall(submission.input, *party);
        taken.push_back(std::move(submission));
      }
    }
  }
  return taken;
}

/// The runtime forgets a conversation that is over, but the party's letters do not.
void Mailroom::recall(Input& input, std::uint32_t party) {
  const auto key = conversation_key(input.conversation);
  if (!key) return;
  // It may end in this very round, before the input is reached.
  input.knows_conversation = accounts_[party].agent->conversation(*key) != nullptr;
  if (input.knows_conversation && !input.receiver.empty()) return;
  const std::vector<Letter> last =
      exchange_.read([&](Correspondence& letters) { return letters.of_conversation(party, input.conversation, 1); });
  input.knows_conversation = input.knows_conversation || !last.empty();
  const Conversation* live = accounts_[party].agent->conversation(*key);
  if (input.receiver.empty() && !last.empty() && (live == nullptr || live->threads.size() == 1))
    input.receiver = LetterFields(last.front()).peer;
}

void Mailroom::settle(const Input& input, Receipt receipt, std::function<void(const Receipt&)> done) {
  if (const auto party = exchange_.party_named(input.agent); party && receipt.is_accepted() && !input.id.empty()) {
    const std::scoped_lock lock(unpublished_mutex_);
    unpublished_[{*party, input.id}] =
        bag_.ids.emplace_back(UsedId{*party, input.id, receipt.seq, receipt.conversation});
  }
  if (done) answers_.emplace_back(std::move(done), std::move(receipt));
}

bool Mailroom::have_all_left() const {
  return std::ranges::all_of(accounts_, [](const Account& each) { return each.agent->stopped; });
}

void Mailroom::close() {
  for (Submission& submission : std::exchange(deferred_, {})) exchange_.submit(std::move(submission));
  exchange_.close();
}

void Mailroom::collect_acknowledgements() {
  std::ranges::copy(exchange_.take_acknowledgements(), std::back_inserter(bag_.acknowledgements));
}

void Mailroom::hand_over(Batch& batch, Output& output) {
  collect_acknowledgements();
  if (!has_news()) return;
  batch.bag = std::make_shared<Postbag>(std::exchange(bag_, {}));
  output.sequel = [this, bag = batch.bag, answers = std::exchange(answers_, {})] {
    exchange_.publish(*bag);
    {
      const std::scoped_lock lock(unpublished_mutex_);
      for (const UsedId& used : bag->ids) unpublished_.erase({used.party, used.id});
    }
    for (const auto& [done, receipt] : answers) {
      if (done) done(receipt);
    }
  };
}

}  // namespace tropism

#include "outside/link/exchange.hpp"

#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <cassert>

#include "store/journal.hpp"

namespace tropism {
namespace {

Database open_letters(const std::filesystem::path& path) {
  if (!path.empty()) return {path, Database::Access::read, path.string()};
  Database database({}, Database::Access::memory, "the letters");
  database.execute(outside_schema);
  Journal::start_clock(database);
  return database;
}

void refuse(const Submission& submission, std::string reason) {
  if (submission.done) submission.done({.status = Receipt::Status::busy, .reason = std::move(reason)});
}

}  // namespace

Exchange::Exchange(std::vector<Party> parties, const std::filesystem::path& path,
                   std::function<void(std::string_view)> report, const HostClock& clock)
    : parties_(std::move(parties)),
      counts_(parties_.size()),
      report_(std::move(report)),
      clock_(clock),
      is_stored_(!path.empty()),
      database_(open_letters(path)),
      correspondence_(database_) {
  for (const Party& party : parties_) places_.emplace(party.name, places_.size());
  epoch_ = Journal::clock_start(database_).value_or(epoch_);
}

std::optional<std::uint32_t> Exchange::party_named(std::string_view name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

void Exchange::submit(Submission submission) {
  std::unique_lock lock(queueing_);
  if (closed_ || (!submission.is_patient && impatient_ >= most_waiting)) {
    const std::string reason =
        closed_ ? stopping : fmt::format("{} messages are waiting, which is the limit; try again", most_waiting);
    lock.unlock();
    return refuse(submission, reason);
  }
  if (!submission.is_patient) ++impatient_;
  waiting_.push_back(std::move(submission));
  if (waiting_.size() == 1) wake();
}

void Exchange::leave(std::uint32_t party) {
  note_delivered(party, not_pushed);
  submit({.input = input::Leave{parties_[party].name}, .is_patient = true});
}

std::vector<LetterRow> Exchange::letters_after(std::uint32_t party, std::uint64_t number, std::size_t most) {
  return read([&](Correspondence& all) { return all.after(party, number, most); });
}

std::vector<Submission> Exchange::take(std::size_t most) {
  const std::scoped_lock lock(queueing_);
  std::vector<Submission> taken;
  for (; taken.size() < most && !waiting_.empty(); waiting_.pop_front()) {
    if (!waiting_.front().is_patient) --impatient_;
    taken.push_back(std::move(waiting_.front()));
  }
  return taken;
}

void Exchange::close() {
  {
    const std::scoped_lock lock(queueing_);
    closed_ = true;
  }
  for (const Submission& submission : take(SIZE_MAX)) refuse(submission, stopping);
}

void Exchange::note_delivered(std::uint32_t party, std::uint64_t number) {
  const std::uint64_t before = counts_[party].delivered.exchange(number);
  if (before != not_pushed && latest(party) - before > most_unread / 2) wake();
}

void Exchange::acknowledge(std::uint32_t party, std::uint64_t number) {
  const std::scoped_lock lock(queueing_);
  uncollected_.acknowledgements.push_back({party, number});
  wake();
}

void Exchange::keep(std::uint32_t party, bool are_typed, std::deque<std::string> lines) {
  if (!lines.empty()) {
    const bool is_one = lines.size() == 1;
    report(fmt::format("{} {} from {} {} {}", lines.size(), is_one ? "line" : "lines", parties_[party].name,
                       is_one ? "is" : "are", is_stored_ ? "kept for a resume" : "left untaken"));
  }
  if (!is_stored_) return;
  const std::scoped_lock lock(queueing_);
  if (are_typed && !parties_[party].typed.empty()) uncollected_.spent.push_back(parties_[party].typed.back());
  for (std::string& line : lines) uncollected_.kept.push_back({party, are_typed, std::move(line)});
}

void Exchange::collect(PartyRows& rows) {
  const std::scoped_lock lock(queueing_);
  const auto hand = [&](auto part) {
    std::ranges::move(uncollected_.*part, std::back_inserter(rows.*part));
    (uncollected_.*part).clear();
  };
  hand(&PartyRows::acknowledgements);
  hand(&PartyRows::spent);
  hand(&PartyRows::kept);
}

void Exchange::wait(std::int64_t milliseconds, const Bell* alarm) const {
  std::array<pollfd, 2> bells{{{bell_.get(), POLLIN, 0}, {alarm == nullptr ? -1 : alarm->get(), POLLIN, 0}}};
  milliseconds = clock_.nap(std::chrono::milliseconds(milliseconds)).count();
  poll(bells.data(), bells.size(), static_cast<int>(std::min<std::int64_t>(milliseconds, INT32_MAX)));
  bell_.silence();
}

void Exchange::publish(const PartyRows& rows) {
  std::vector<std::uint32_t> written;
  for (const LetterRow& letter : rows.letters) written.push_back(letter.party);
  std::ranges::sort(written);
  written.erase(std::ranges::unique(written).begin(), written.end());
  if (!is_stored_) {
    const std::scoped_lock lock(reading_);
    Transaction transaction(database_);
    correspondence_.add(rows);
    for (const std::uint32_t party : written) {
      Counts& counts = counts_[party];
      const std::uint64_t done_with = std::min<std::uint64_t>(counts.latest, counts.delivered);
      if (done_with >= counts.dropped + (2 * most_unread))
        correspondence_.drop_up_to(party, counts.dropped = done_with - most_unread);
    }
    transaction.commit();
  }
  for (const LetterRow& letter : rows.letters) {
    assert(letter.number == latest(letter.party) + 1);
    counts_[letter.party].latest = letter.number;
  }
  for (const std::uint32_t party : written) {
    if (counts_[party].notify) counts_[party].notify();
  }
}

}  // namespace tropism

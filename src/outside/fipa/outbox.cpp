#include "outside/fipa/outbox.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "outside/fipa/content.hpp"
#include "outside/wire/content.hpp"
#include "outside/wire/dates.hpp"
#include "outside/wire/envelope.hpp"
#include "outside/wire/short_forms.hpp"
#include "outside/wire/string_encoding.hpp"
#include "store/journal.hpp"

namespace tropism {
namespace {

/// For a platform that is starting or busy.
constexpr auto retry_time = std::chrono::seconds(2);
constexpr auto closing_time = std::chrono::seconds(3);
constexpr std::size_t most_tasks = 4096;
constexpr std::size_t most_headings = 10'000;

}  // namespace

void FipaTroubles::report(std::string_view line) {
  constexpr std::uint64_t most_reported = 20;
  const std::uint64_t count = ++count_;
  if (count <= most_reported) exchange_.report(line);
  if (count == most_reported) exchange_.report("further troubles with FIPA messages are not shown");
}

FipaOutbox::FipaOutbox(Exchange& exchange, std::uint32_t party, FipaNames& names, FipaTroubles& troubles,
                       std::shared_ptr<const void> owner)
    : PartyLink(exchange, party), names_(names), troubles_(troubles), owner_(std::move(owner)) {
  exchange.note_delivered(party, cursor_);
  wake();
  start();
}

void FipaOutbox::wake() {
  if (const std::scoped_lock lock(mutex_); !std::exchange(is_busy_, true)) exchange_.begin_delivery();
  PartyLink::wake();
}

void FipaOutbox::add_task(std::function<void()> task) {
  if (const std::scoped_lock lock(mutex_); tasks_.size() < most_tasks) tasks_.push_back(std::move(task));
  wake();
}

void FipaOutbox::turn_away(wire::Message heading, std::string reason) {
  add_task(
      [this, heading = std::move(heading), reason = std::move(reason)] { refuse(heading, "not-understood", reason); });
}

void FipaOutbox::post_again(Letter letter, std::string ams) {
  add_task([this, letter = std::move(letter), ams = std::move(ams)] {
    names_.learn_platform(party_, ams);
    post_letter(letter);
  });
}

void FipaOutbox::begin_closing() {
  if (!closing_) closes_at_ = now() + closing_time;
  PartyLink::begin_closing();
}

bool FipaOutbox::is_out_of_time() const { return now() >= closes_at_.load(); }

bool FipaOutbox::comes_to_rest() {
  const std::scoped_lock lock(mutex_);
  if (!tasks_.empty() || has_letters()) return false;
  if (std::exchange(is_busy_, false)) exchange_.end_delivery();
  return true;
}

void FipaOutbox::run_tasks() {
  std::unique_lock lock(mutex_);
  const auto tasks = std::exchange(tasks_, {});
  lock.unlock();
  for (const auto& task : tasks) task();
}

void FipaOutbox::work() {
  for (;;) {
    // All that came before the closing is then seen below.
    const bool was_closing = closing_;
    if (comes_to_rest()) {
      if (was_closing) return;
      wait(-1);
      continue;
    }
    run_tasks();
    if (is_out_of_time() || !deliver()) return;
    exchange_.note_delivered(party_, cursor_);
  }
}

bool FipaOutbox::send(LetterRow& row) {
  const Letter letter(std::move(row));
  if (!deal_with(letter)) return false;
  // A platform would act on a message again, so as few as can be are left to be sent twice.
  if (letter.kind != Letter::Kind::own) exchange_.acknowledge(party_, letter.number);
  return true;
}

void FipaOutbox::cut_off(const std::string& line) {
  PartyLink::cut_off(line);
  exchange_.end_delivery();
}

bool FipaOutbox::deal_with(const Letter& letter) {
  if (headings_.size() >= most_headings) headings_.clear();
  if (letter.kind == Letter::Kind::incoming) {
    names_.await_platform(party_);
    run_tasks();  // the message that tried the guess keeps its turn
    return post_letter(letter);
  }
  if (letter.kind == Letter::Kind::own) {
    headings_[letter.conversation] = heading_of(letter);
  } else if (letter.event == EventKind::broken) {
    // With a reason, the break is on the party's side, and one that has never spoken here may not exist.
    if (letter.reason.empty() || heading_before(letter, letter.conversation)) tell_of_break(letter);
  } else if (const std::optional<wire::Message> heading = heading_of(letter)) {
    if (letter.event == EventKind::late && letter.performative == "propose")
      refuse(*heading, "reject-proposal", "late: " + letter.reason);
    else if (letter.event == EventKind::violation || is_worth_refusing(letter, *heading))
      refuse(*heading, "not-understood", letter.reason);
  }
  return true;
}

/// Of a late message. One that only crossed ours gets no answer, which would end a thread that is still of use. Nor do
/// a cancel and its answer, once the final reply has settled the matter.
bool FipaOutbox::is_worth_refusing(const Letter& letter, const wire::Message& heading) {
  return !letter.is_open() && letter.performative != "cancel" && !cites_cancel(exchange_, names_, party_, heading);
}

bool FipaOutbox::post_letter(const Letter& letter) {
  wire::Message message = reply_in(letter);
  message.performative = wire::hyphenated(letter.performative);
  message.reply_with = names_.reply_with(letter.conversation, letter.seq);
  if (letter.deadline && letter.awaits_reply()) {
    constexpr std::int64_t end_of_year_9999 = 253'402'300'799'999;
    message.reply_by =
        wire::fipa_date({exchange_.epoch() + std::min(*letter.deadline, end_of_year_9999 - exchange_.epoch())});
  }
  say_content(exchange_, names_, party_, message, letter);
  const std::optional<std::string> failure = post(message);
  if (!failure) return true;
  // It is left for a resume.
  if (closing_) {
    troubles_.report(fmt::format("message {} to {} is not delivered yet: {}", letter.seq, name_, *failure));
    return false;
  }
  troubles_.report(fmt::format("message {} of {} could not be delivered to {}: {}", letter.seq, letter.conversation,
                               name_, *failure));
  exchange_.submit({.input = input::Undelivered{name_, letter.peer(), letter.conversation}, .is_patient = true});
  return true;
}

void FipaOutbox::refuse(const wire::Message& heading, const std::string& act, const std::string& reason) {
  if (heading.performative == "not-understood") return;
  wire::Message message = reply_to(heading);
  Terms& terms = scratch_terms();
  // Before the act is set, as the reason is no action.
  wire::set_content(terms, message, terms.compound(terms.symbol("reason", 1), {terms.string(reason)}));
  message.performative = act;
  post(message);
}

/// As a platform's AMS says that a message found no agent, which every protocol of JADE's is ready for.
void FipaOutbox::tell_of_break(const Letter& letter) {
  wire::Message message = reply_in(letter);
  std::string content = "((action ";
  wire::append_agent_id(content, message.receivers.front());
  wire::append_agent_id(content += " (ACLMessage)) (MTS-error ", message.sender);
  message.content = content + " (internal-error \"Agent unreachable: it has stopped, or cannot go on\")))";
  message.performative = "failure";
  message.language = "fipa-sl";
  message.sender = names_.own_id("ams");
  post(message);
}

std::optional<wire::Message> FipaOutbox::heading_before(const Letter& letter, const std::string& conversation) {
  const auto [place, is_new] = headings_.try_emplace(conversation);
  const auto is_own = [](const Letter& each) { return each.kind == Letter::Kind::own; };
  if (is_new) {
    if (auto last = look_back(exchange_, party_, conversation, is_own, letter.number))
      place->second = heading_of(*last);
  }
  return place->second;
}

/// That of the party's message to which the letter is the reply.
std::optional<wire::Message> FipaOutbox::heading_answered(const Letter& letter) {
  std::optional<wire::Message> heading =
      heading_before(letter, letter.in_reply_to.empty() ? letter.conversation : letter.in_reply_to);
  if (!heading || heading->performative != "cancel" || answers_cancel(letter)) return heading;
  // By what it cites, the party tells a final reply from the answer to its cancel.
  const auto is_no_cancel = [](const Letter& each) {
    return each.kind == Letter::Kind::own && each.performative != "cancel";
  };
  const auto earlier = look_back(exchange_, party_, letter.conversation, is_no_cancel, letter.number);
  return earlier ? heading_of(*earlier) : heading;
}

wire::Message FipaOutbox::reply_in(const Letter& letter) {
  wire::Message message;
  if (const std::optional<wire::Message> heading = heading_answered(letter)) {
    message = reply_to(*heading);
  } else {
    message.sender = names_.own_id(letter.peer());
    message.receivers = {names_.id_of(party_)};
    message.conversation = names_.conversation_id(letter.conversation);
  }
  // A party that opened it with none gets none back.
  const bool is_its_own = letter.conversation.starts_with(name_ + ':');
  if (message.protocol.empty() && letter.protocol != "no_protocol" && !is_its_own)
    message.protocol = wire::hyphenated(letter.protocol);
  if (message.ontology.empty()) message.ontology = names_.settings_of(party_).ontology;
  return message;
}

wire::Message FipaOutbox::reply_to(const wire::Message& heading) const {
  wire::Message message;
  message.sender = {heading.receivers.at(0).name, names_.own_id("").addresses};
  message.receivers = {{heading.sender.name, names_.id_of(party_).addresses}};
  // In a request that a recruiter of ours passed on, it names the client, whom the agent tells by itself.
  if (!heading.reply_to.empty() && !(wire::is_marked_short(heading) && heading.performative == "request"))
    message.receivers = heading.reply_to;
  for (wire::AgentId& receiver : message.receivers) {
    const auto party = names_.party_called(receiver.name);
    if (party && names_.settings_of(*party).url) receiver.addresses = names_.id_of(*party).addresses;
  }
  message.conversation = heading.conversation;
  message.protocol = heading.protocol;
  message.language = heading.language;
  message.ontology = heading.ontology;
  message.in_reply_to = heading.reply_with;
  return message;
}

/// Gives the reason if it fails. A receiver that is attached gets it at its own address, and any other by way of the
/// party's platform.
std::optional<std::string> FipaOutbox::post(const wire::Message& message) {
  if (cursor_ < doomed_up_to_) return doom_;
  wire::Message copy = message;
  for (const wire::AgentId& receiver : message.receivers) {
    const std::uint32_t called = names_.party_called(receiver.name).value_or(party_);
    copy.receivers = {receiver};
    if (auto failure = post_to(names_.settings_of(called).url ? called : party_, copy)) return failure;
  }
  return std::nullopt;
}

std::optional<std::string> FipaOutbox::post_to(std::uint32_t party, const wire::Message& message) {
  HttpClient& client = clients_
                           .try_emplace(party, names_.settings_of(party).url.value(), exchange_.clock(),
                                        [this] { return is_out_of_time(); })
                           .first->second;
  const wire::Packed packed = wire::pack(message, Journal::wall_clock());
  const Time limit = now() + retry_time;
  for (auto pause = std::chrono::milliseconds(10);; pause = std::min(2 * pause, std::chrono::milliseconds(200))) {
    const std::optional<PostFailure> failure = client.post(packed.content_type, packed.body);
    if (!failure) return std::nullopt;
    std::string reason = fmt::format("{}: {}", names_.id_of(party).addresses.at(0), failure->reason);
    if (failure->kind == PostFailure::Kind::refused) return reason;
    if (failure->kind == PostFailure::Kind::silent || now() >= limit || is_out_of_time()) {
      doomed_up_to_ = exchange_.latest(party_);
      return doom_ = reason;
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace tropism

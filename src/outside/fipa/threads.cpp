#include "outside/fipa/threads.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/hash.hpp"
#include "outside/wire/short_forms.hpp"
#include "outside/wire/string_encoding.hpp"

namespace tropism {
namespace {

/// A platform may use one :conversation-id for many dialogues, one after another. The ids of their openings are
/// numbered from 1.
class Openings {
 public:
  Openings(Exchange& exchange, std::uint32_t party, const wire::Message& message)
      : exchange_(exchange),
        party_(party),
        key_(hash_text(fmt::format("{} {}", wire::lower_case(wire::local_name(message.receivers.at(0).name)),
                                   message.conversation))) {
    // Steps that double and then halve find the last in few looks.
    std::uint64_t step = 1;
    while (advance(step)) step *= 2;
    while (step > 1) advance(step /= 2);
  }

  [[nodiscard]] std::string next_id() const { return id(count_ + 1); }

  std::optional<UsedId> last;

 private:
  [[nodiscard]] std::string id(std::uint64_t number) const { return fmt::format("\"fipa-{:x}-{}\"", key_, number); }

  bool advance(std::uint64_t step) {
    auto used = exchange_.read([&](Correspondence& all) { return all.find_id(party_, id(count_ + step)); });
    if (!used) return false;
    last = std::move(used);
    count_ += step;
    return true;
  }

  Exchange& exchange_;
  std::uint32_t party_;
  std::uint64_t key_;
  std::uint64_t count_ = 0;
};

/// Without a :reply-with of its own, a message cannot be told from one that says the same again. JADE makes that of a
/// reply from the receiver's name and the time, so two may have the same.
std::string retry_id(const wire::Message& message) {
  if (message.reply_with.empty() || message.reply_with.starts_with(message.receivers.at(0).name)) return {};
  return fmt::format("\"fipa-{}\"", message.parameters.at(0).value);
}

bool is_opening(const wire::Message& message) {
  const std::string& act = message.performative;
  return act.starts_with("request") || act.starts_with("query") || act == "cfp" || act == "subscribe" ||
         act == "proxy" || (act == "propose" && wire::same_but_for_case(message.protocol, "fipa-propose"));
}

/// Whether it begins a dialogue under the name of one that is over.
bool begins_anew(const wire::Message& message, const Letter& last) {
  if (last.allows(wire::underscored(message.performative))) return false;
  // One who names no protocol has not promised to finish.
  if (last.is_open()) return message.protocol.empty() && is_opening(message) && message.in_reply_to.empty();
  return last.protocol == "no_protocol" || is_opening(message);
}

}  // namespace

void add_digest(wire::Message& message) {
  std::string text;
  wire::append_fipa(text, message);
  const bool is_short = wire::is_marked_short(message);
  message.parameters = {{"digest", fmt::format("{:x}", hash_text(text))}};
  if (is_short) message.parameters.push_back({std::string(wire::short_form_mark), "short"});
}

FipaThread find_thread(Exchange& exchange, const FipaNames& names, std::uint32_t party, const wire::Message& message,
                       bool continues) {
  const std::string retry = retry_id(message);
  if (!retry.empty() && exchange.read([&](Correspondence& all) { return all.find_id(party, retry); }))
    return {.id = retry};
  std::optional<Openings> openings;
  std::string conversation;
  if (!message.conversation.empty()) openings.emplace(exchange, party, message);
  if (openings && openings->last) {
    const auto opening = letter_with_seq(exchange, party, openings->last->seq);
    const auto heading = opening && !message.reply_with.empty() ? heading_of(*opening) : std::nullopt;
    if (heading && heading->parameters == message.parameters) return {.id = openings->last->id};
    conversation = openings->last->conversation;
  } else if (const auto ours = names.reference(message.conversation)) {
    conversation = ours->conversation;
  }
  // A reply that was made from an old message may have been given a new conversation.
  const auto answered = names.reference(message.in_reply_to);
  if (answered && (message.conversation.empty() || !conversation.empty())) conversation = answered->conversation;

  bool is_stray = false;
  if (!conversation.empty()) {
    const auto last = last_move(exchange, party, conversation);
    // With no letter yet, the party either has no part in it, or has opened it and is held.
    const bool is_its_own = openings && openings->last;
    if (continues || (last ? !begins_anew(message, *last) : is_its_own)) return {conversation, retry};
    is_stray = !is_opening(message);
  }
  return {.id = openings ? openings->next_id() : retry, .is_stray = is_stray};
}

std::optional<std::uint32_t> party_behind(Exchange& exchange, const FipaNames& names, const wire::Message& message,
                                          std::string_view agent) {
  const auto cited = names.reference(message.in_reply_to);
  if (!cited) return std::nullopt;
  const auto is_addressee = [&](std::uint32_t party) {
    return letter_with_seq(exchange, party, cited->seq).has_value();
  };
  if (const auto itself = names.party_called(agent); itself && is_addressee(*itself)) return std::nullopt;
  const auto names_it = [&](const Letter& each) {
    const auto heading = heading_of(each);
    return heading && std::ranges::any_of(heading->reply_to, [&](const wire::AgentId& other) {
             return wire::same_but_for_case(wire::local_name(other.name), wire::local_name(agent));
           });
  };
  for (const std::uint32_t party : names.parties()) {
    const auto letter = letter_with_seq(exchange, party, cited->seq);
    if (letter &&
        look_back(exchange, party, letter->in_reply_to.empty() ? letter->conversation : letter->in_reply_to, names_it))
      return party;
  }
  return std::nullopt;
}

}  // namespace tropism

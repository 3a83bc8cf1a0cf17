#include "link/fipa_threads.hpp"

#include <fmt/core.h>

#include "term/hash.hpp"
#include "wire/string_encoding.hpp"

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

/// Whether it begins a dialogue under the name of one that is over.
bool begins_anew(const wire::Message& message, const FipaLetter& last) {
  if (last.is_open || last.allows(wire::underscored(message.performative))) return false;
  if (last.protocol == "no_protocol") return true;
  const std::string& act = message.performative;
  return act.starts_with("request") || act.starts_with("query") || act == "cfp" || act == "subscribe" ||
         act == "proxy" || (act == "propose" && wire::same_but_for_case(message.protocol, "fipa-propose"));
}

}  // namespace

void add_digest(wire::Message& message) {
  std::string text;
  wire::append_fipa(text, message);
  message.parameters = {{"digest", fmt::format("{:x}", hash_text(text))}};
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
    if (!message.reply_with.empty() && opening && opening->heading &&
        opening->heading->parameters == message.parameters)
      return {.id = openings->last->id};
    conversation = openings->last->conversation;
  } else if (const auto ours = names.reference(message.conversation)) {
    conversation = ours->conversation;
  }
  // A reply that was made from an old message may have been given a new conversation.
  const auto answered = names.reference(message.in_reply_to);
  if (answered && (message.conversation.empty() || !conversation.empty())) conversation = answered->conversation;

  if (!conversation.empty()) {
    const auto tells_state = [](const FipaLetter& each) { return each.event != "late" && each.event != "violation"; };
    const auto last = look_back(exchange, party, conversation, tells_state);
    if (continues || !last || !begins_anew(message, *last)) return {conversation, retry};
  }
  return {.id = openings ? openings->next_id() : retry};
}

}  // namespace tropism

#include "outside/fipa/content.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "language/compile/program.hpp"
#include "language/compile/read_term.hpp"
#include "language/term/print.hpp"
#include "outside/wire/content.hpp"
#include "outside/wire/frames.hpp"

namespace tropism {
namespace {

bool is_inquiry(std::string_view protocol) { return protocol == "fipa_query" || protocol == "fipa_subscribe"; }

/// Whether it says what its conversation is about.
bool is_task(const Letter& letter) {
  constexpr std::array<std::string_view, 6> acts{"request",  "request_when", "cfp",
                                                 "query_if", "query_ref",    "subscribe"};
  return letter.event == EventKind::sent && std::ranges::find(acts, letter.performative) != acts.end();
}

std::optional<std::string> task_of(Exchange& exchange, std::uint32_t party, const std::string& conversation) {
  constexpr int furthest = 100;
  int looked_at = 0;
  const auto task = look_back(exchange, party, conversation,
                              [&](const Letter& each) { return is_task(each) || ++looked_at == furthest; });
  return task && is_task(*task) ? std::optional(task->content) : std::nullopt;
}

bool is_our_cancel(const std::optional<Letter>& letter) {
  return letter && letter->kind == Letter::Kind::incoming && letter->state == "cancelling";
}

Term with_full_names(Terms& terms, const FipaNames& names, Term term) {
  if (term.kind() != Kind::compound) return term;
  if (wire::is_named(term, "agent-identifier", 1) && wire::name_of_agent(term) != term) {
    const std::optional<wire::AgentId> id = names.id_of_label(to_string(wire::name_of_agent(term)));
    return id ? wire::identifier(terms, *id) : term;
  }
  std::vector<Term> parts;
  for (; term.sense() == Sense::cons; term = term.arg(1)) parts.push_back(with_full_names(terms, names, term.arg(0)));
  if (parts.empty()) {
    for (const Term arg : term.args()) parts.push_back(with_full_names(terms, names, arg));
    return terms.compound(term.functor(), parts.data());
  }
  for (; !parts.empty(); parts.pop_back()) term = terms.compound(Sense::cons, {parts.back(), term});
  return term;
}

}  // namespace

bool cites_cancel(Exchange& exchange, const FipaNames& names, std::uint32_t party, const wire::Message& message) {
  const auto cited = names.reference(message.in_reply_to);
  return cited && is_our_cancel(letter_with_seq(exchange, party, cited->seq));
}

std::string content_heard(Exchange& exchange, const FipaNames& names, std::uint32_t party, const wire::Message& message,
                          const std::string& conversation) {
  Terms& terms = scratch_terms();
  const Term content = wire::content_of(terms, message);
  const std::string& act = message.performative;
  if (conversation.empty() || act == "propose") return to_string(content);

  if (act == "inform" || act == "failure" || act == "refuse") {
    const std::optional<Letter> last = last_move(exchange, party, conversation);
    if (is_our_cancel(last)) {
      const bool cites_it = names.reference(message.in_reply_to) ? cites_cancel(exchange, names, party, message)
                                                                 : !message.content && act == "inform";
      const Term answer = wire::answer_to_cancel(terms, act, content, cites_it);
      if (answer != content) return to_string(answer);
    }
    // The form of this confirmation differs from one platform to the next.
    if (last && last->protocol == "fipa_brokering" && act == "inform" &&
        wire::is_named(wire::subject_of(content), "proxy"))
      return "proxied";
    if (last && is_inquiry(last->protocol) && act == "inform") return to_string(content);
  }
  // JADE's agents often reply with no content. That stands for what the conversation is about.
  if (const auto task = message.content ? std::nullopt : task_of(exchange, party, conversation))
    return act == "inform" ? "DONE(" + *task + ')' : *task;
  return to_string(content);
}

void say_content(Exchange& exchange, const FipaNames& names, std::uint32_t party, wire::Message& message,
                 const Letter& letter) {
  // These acts are about an action, which a question is not. With no content, they stand for it all the same.
  if (is_inquiry(letter.protocol) && letter.performative != "inform" && !is_task(letter) &&
      task_of(exchange, party, letter.conversation).value_or(letter.performative == "cancel" ? letter.content : "") ==
          letter.content)
    return;
  std::string content = letter.content;
  try {
    if (content.find("agent-identifier") != std::string::npos) {
      // Looking up a name may sweep the scratch table.
      Terms terms;
      content = to_string(with_full_names(terms, names, read_term(terms, content)));
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): what is too deep to read goes as it is
  } catch (const RuleError&) {   // NOLINT(bugprone-empty-catch): and so does what would grow too deep
  }
  wire::set_content(scratch_terms(), message, std::move(content), letter.state);
  for (wire::AgentId& other : message.reply_to) other = names.id_of_label(other.name).value_or(other);
  // The other agent hears the replies, so this side has no use for a protocol, but the receiver goes by it.
  if (!message.reply_to.empty()) message.protocol = "fipa-request";
}

bool answers_cancel(const Letter& letter) {
  return letter.state == "cancelled" || letter.performative == "not_understood" ||
         ((letter.performative == "failure" || letter.performative == "refuse") &&
          letter.content.starts_with("cancel("));
}

}  // namespace tropism

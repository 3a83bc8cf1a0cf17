#include "tools/report/describe.hpp"

#include <fmt/core.h>

#include "language/term/print.hpp"
#include "language/term/summary.hpp"

namespace tropism {

std::string describe(WorldView world, const Mail& mail) {
  if (mail.kind == Mail::Kind::waited) {
    return mail.wait && mail.wait->phase != Intention::Phase::over ? "the end of " + brief(mail.wait->act)
                                                                   : "the end of an abandoned wait";
  }
  if (mail.kind == Mail::Kind::errand)
    return fmt::format("the action {} of {}", brief(mail.content), mail.initiator->label);
  if (mail.kind == Mail::Kind::outcome) {
    return fmt::format(fmt::runtime(mail.opens ? "word from {} that {} is done" : "word from {} of a failure: {}"),
                       mail.initiator->label, brief(mail.content));
  }
  const std::string conversation = ConversationId{mail.initiator->label, mail.number}.text();
  if (mail.kind == Mail::Kind::admitted) return "the turn of " + conversation;
  if (mail.kind != Mail::Kind::message)
    return fmt::format("a {} in {}", mail.kind == Mail::Kind::timeout ? "timeout" : "break", conversation);
  const std::string node = mail.sender->is_remote ? " of node " + world.node_of(*mail.sender) : "";
  return fmt::format("message {}{}, {} {} from {} in {}", mail.serial, node, mail.performative.text(),
                     brief(mail.content), mail.sender->label, conversation);
}

std::string hold_text(const Arbiter& arbiter, const Conversation& conversation) {
  const Claim* claim = arbiter.find(conversation);
  if (claim == nullptr || claim->stage == Claim::Stage::ongoing) return {};
  if (claim->stage == Claim::Stage::admitted) return "held, and about to begin";
  if (claim->seats.empty()) return "held until the first node admits it";
  const auto [party, ahead] = Arbiter::obstacle(*claim);
  return fmt::format("held behind {}, which {} {}", conversation_label(*ahead->conversation),
                     ahead->stage == Claim::Stage::held ? "is also waiting for" : "has", brief(party));
}

std::string bindings_text(const Rule& rule, const Term* frame) {
  std::string text;
  for (std::uint32_t slot = 0; slot < rule.frame_size; ++slot) {
    const Term name = rule.outline->slots[slot].name;
    if (!name || name.text().starts_with('_') || !frame[slot].is_ground() || is_summary(frame[slot])) continue;
    if (!text.empty()) text += ", ";
    ((text += name.text()) += " = ") += brief(frame[slot]);
  }
  return text;
}

}  // namespace tropism

#include "tools/audit/moves.hpp"

#include "outside/wire/content.hpp"

namespace tropism::audit {

Bookkeeper::Bookkeeper(Rulebook& rules, Auditor& auditor)
    : bindings(rules.terms()), commitments(bindings), rules_(rules) {
  auditor.on_message = [this](const Said& said) { play(said); };
  auditor.on_break = [this](std::uint64_t thread, std::string_view told) {
    commitments.break_off(thread, told.empty() ? Term{} : rules_.terms().atom(told));
    on_change(nullptr);
  };
}

void Bookkeeper::play(const Said& said) {
  const std::span languages = rules_.languages_of(said.sender);
  const auto has_act = [&](const Language* each) { return each->performative(said.performative) != nullptr; };
  const auto language = std::ranges::find_if(languages, has_act);
  if (language == languages.end()) return;
  Terms& terms = rules_.terms();
  const wire::Message& message = said.entry.message;
  const Term content = wire::content_of(terms, message);
  DialogueMove move{
      .turn = said.entry.seq,
      .sender = terms.atom(said.sender),
      .receiver = terms.atom(said.receiver),
      .performative = said.performative,
      .content = said.answers_cancel ? wire::answer_to_cancel(terms, said.performative.text(), content) : content,
      .language = *language,
      .thread = said.thread,
      .protocol = said.protocol,
      .dialogue = said.is_foreign() ? said.dialogue : 0,
      .role = said.role,
      .opens = said.opens,
      .wants_reply = said.wants_reply};
  if (move.protocol == nullptr) {
    const Term named = rules_.protocol(message.protocol);
    move.protocol = (*language)->protocol(named);
    // A protocol that is not known is as good as none.
    move.wants_reply = move.opens = !named && !message.protocol.empty();
    if (move.protocol == nullptr) move.protocol = &(*language)->no_protocol();
  }
  commitments.play(move);
  on_change(&move);
}

void sweep_if_due(Rulebook& rules, Auditor& auditor, const Bookkeeper* books) {
  if (!rules.terms().wants_sweep()) return;
  auditor.mark();
  if (books != nullptr) books->commitments.mark();
  rules.terms().sweep();
}

}  // namespace tropism::audit

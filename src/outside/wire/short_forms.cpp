#include "outside/wire/short_forms.hpp"

#include <algorithm>

#include "language/term/blanks.hpp"
#include "language/term/functions.hpp"
#include "outside/wire/frames.hpp"

namespace tropism::wire {
namespace {

Term make(Terms& terms, std::string_view name, Term first, Term second) {
  return terms.compound(terms.symbol(name, 2), {first, second});
}
Term pair(Terms& terms, Term first, Term second) { return terms.list(std::array{first, second}); }
Term blank(Terms& terms, std::string_view name) { return terms.compound(Sense::blank, {terms.atom(name)}); }

bool is_pair(Term term) { return is_whole_list(term) && elements_of(term).size() == 2; }
bool is_description(Term term) {
  return is_named(term, "iota", 2) || is_named(term, "any", 2) || is_named(term, "all", 2);
}
bool has_condition(std::string_view act) {
  return act == "request-when" || act == "request-whenever" || act == "agree" || act == "cancel";
}
bool has_description(std::string_view act) { return act == "query-ref" || act == "subscribe"; }

/// An inform that says that the act before it was done, and the state to which that leads.
struct Confirmation {
  std::string_view word;
  std::string_view act;
  std::string_view state;
};
constexpr std::array<Confirmation, 2> confirmations{
    {{"cancelled", "cancel", "cancelled"}, {"proxied", "proxy", "relaying"}}};

Term describe(Terms& terms, Term question) {
  const std::vector<Term> blanks = blanks_of(question);
  if (blanks.empty() || question.sense() == Sense::blank || is_description(question)) return {};
  return make(terms, "all", blanks.size() == 1 ? blanks.front() : terms.list(blanks), question);
}

}  // namespace

Term anything(Terms& terms) { return make(terms, "any", blank(terms, "x"), terms.truth()); }

bool is_anything(Term description) {
  return is_named(description, "any", 2) && description.arg(1).sense() == Sense::truth;
}

bool is_marked_short(const Message& message) {
  return std::ranges::any_of(message.parameters,
                             [](const Parameter& each) { return same_but_for_case(each.name, short_form_mark); });
}

Term long_form(Terms& terms, Message& message, Term content, std::string_view state) {
  const std::string act = hyphenated(message.performative);
  if (has_condition(act) && is_named(content, "when", 2)) return pair(terms, content.arg(0), content.arg(1));
  if (has_description(act)) return describe(terms, content);
  if (act == "cfp" && is_named(content, "beat", 2) && message.protocol == "fipa-iterated-contract-net") {
    const Term price = blank(terms, "price");
    return pair(terms, content.arg(0), make(terms, "any", price, make(terms, "<", price, content.arg(1))));
  }
  if (act == "request" && is_named(content, "reply_to", 2) && content.arg(0).kind() == Kind::atom &&
      message.protocol.empty() && message.reply_to.empty()) {
    message.reply_to = {{std::string(content.arg(0).text())}};
    return content.arg(1);
  }
  for (const Confirmation& each : confirmations) {
    if (act == "inform" && state == each.state && content == terms.atom(each.word))
      return terms.compound(Sense::done, {terms.atom(each.act)});
  }
  return {};
}

Term short_form(Terms& terms, const Message& message, Term content) {
  const std::string act = hyphenated(message.performative);
  if (has_condition(act)) {
    return is_pair(content) ? make(terms, "when", content.arg(0), content.arg(1).arg(0))
                            : make(terms, "when", content, terms.truth());
  }
  if (has_description(act) && is_description(content)) return content.arg(1);
  if (act == "cfp" && is_pair(content)) {
    const Term description = content.arg(1).arg(0);
    if (is_description(description) && is_named(description.arg(1), "<", 2))
      return make(terms, "beat", content.arg(0), description.arg(1).arg(1));
  }
  if (act == "request" && !message.reply_to.empty())
    return make(terms, "reply_to", terms.atom(local_name(message.reply_to.front().name)), content);
  for (const Confirmation& each : confirmations) {
    if (act == "inform" && content.sense() == Sense::done && is_named(content.arg(0), each.act))
      return terms.atom(each.word);
  }
  return content;
}

}  // namespace tropism::wire

#include "outside/wire/proxy.hpp"

#include <algorithm>

#include "language/term/functions.hpp"
#include "outside/wire/content.hpp"
#include "outside/wire/frames.hpp"
#include "outside/wire/short_forms.hpp"

namespace tropism::wire {
namespace {

std::string text_of(Term term) {
  return term && (term.kind() == Kind::atom || term.kind() == Kind::string) ? std::string(term.text()) : "";
}

bool is_message(Term part) {
  const Term frame = deed_of(part);
  return slot_of(frame, "content") && is_fipa_act(lower_case(frame.functor()->name()));
}

/// The local name of the first agent in a set or a sequence.
std::string first_agent(Term agents) {
  if (agents && agents.sense() == Sense::set) agents = agents.arg(0);
  if (agents && agents.sense() == Sense::cons) agents = agents.arg(0);
  return agents ? std::string(local_name(text_of(name_of_agent(agents)))) : "";
}

Term read_embedded(Terms& terms, const Message& proxy, Term frame) {
  Message inner;
  inner.performative = lower_case(frame.functor()->name());
  inner.language = text_of(slot_of(frame, "language"));
  Term content = slot_of(frame, "content");
  // A proxy inside a proxy stays text, which bounds the depth.
  if (content.kind() == Kind::string && inner.performative != "proxy" && inner.performative != "propagate") {
    inner.content = content.text();
    content = content_of(terms, inner);
  } else if (content.sense() == Sense::cons && content.arg(1) == terms.nil()) {
    content = content.arg(0);
  }
  content = deed_of(content);
  const std::string other = first_agent(slot_of(frame, "reply-to"));
  if (!other.empty() && !same_but_for_case(other, local_name(proxy.sender.name)))
    content = terms.compound(terms.symbol("reply_to", 2), {terms.atom(other), content});
  return terms.compound(terms.symbol(underscored(inner.performative), 1), {content});
}

Term write_embedded(Terms& terms, const Message& proxy, Term targets, Term act) {
  Message inner;
  inner.performative = hyphenated(act.functor()->name());
  const bool is_request = inner.performative == "request";
  Term content = act.arg(0);
  // Its actor is whichever target gets it.
  if (is_request && content.kind() != Kind::string && targets.arity() == 2)
    content = terms.compound(terms.symbol("action", 2), {targets.arg(0), content});
  set_content(terms, inner, content);
  Slots slots{{"content", terms.string(inner.content.value_or(""))}};
  if (!inner.language.empty()) slots.emplace_back("language", terms.atom(inner.language));
  if (is_request || inner.performative.starts_with("query"))
    slots.emplace_back("protocol", terms.atom(is_request ? "fipa-request" : "fipa-query"));
  if (proxy.protocol == "fipa-recruiting")
    slots.emplace_back("reply-to",
                       terms.compound(Sense::set, {terms.list(std::array{identifier(terms, proxy.sender)})}));
  return terms.compound(terms.symbol("action", 2),
                        {identifier(terms, {proxy.receivers.empty() ? "" : proxy.receivers.front().name}),
                         frame(terms, inner.performative, slots)});
}

}  // namespace

Term read_proxy(Terms& terms, const Message& proxy, const std::vector<Term>& parts) {
  const auto embedded = std::ranges::find_if(parts, is_message);
  if (embedded == parts.end() || embedded - parts.begin() > 1 || parts.end() - embedded > 2) return {};
  const Term targets = embedded == parts.begin() ? anything(terms) : parts.front();
  const Term act = read_embedded(terms, proxy, deed_of(*embedded));
  const Term condition = embedded + 1 == parts.end() ? terms.truth() : parts.back();
  if (is_anything(targets) && is_named(act, "request") && condition == terms.truth()) return act.arg(0);
  return terms.list(std::array{targets, act, condition});
}

std::vector<Term> proxy_parts(Terms& terms, const Message& proxy, Term content) {
  std::vector<Term> parts = is_whole_list(content) ? elements_of(content) : std::vector<Term>{};
  if (parts.size() != 3 || parts[1].arity() != 1 || !is_fipa_act(hyphenated(parts[1].functor()->name())))
    parts = {anything(terms), terms.compound(terms.symbol("request", 1), {content}), terms.truth()};
  parts[1] = write_embedded(terms, proxy, parts[0], parts[1]);
  return parts;
}

}  // namespace tropism::wire

#include "outside/wire/content.hpp"

#include <algorithm>
#include <boost/algorithm/hex.hpp>

#include "base/errors.hpp"
#include "language/compile/program.hpp"
#include "language/compile/read_term.hpp"
#include "language/term/functions.hpp"
#include "language/term/print.hpp"
#include "outside/wire/frames.hpp"
#include "outside/wire/proxy.hpp"
#include "outside/wire/short_forms.hpp"
#include "outside/wire/sl.hpp"

namespace tropism::wire {
namespace {

/// What FIPA says of an act's content.
struct Act {
  std::string_view name;
  bool receiver_acts;
  bool begins_with_action;
  /// A condition or a reason follows the action. Where there is none to give, it is `true`.
  bool needs_second_part;
};

constexpr auto acts = std::to_array<Act>({{"request", true, true, false},
                                          {"request-when", true, true, false},
                                          {"request-whenever", true, true, false},
                                          {"cfp", true, true, false},
                                          {"cancel", true, true, false},
                                          {"accept-proposal", true, true, true},
                                          {"reject-proposal", true, true, true},
                                          {"agree", false, true, true},
                                          {"refuse", false, true, true},
                                          {"failure", false, true, true},
                                          {"not-understood", false, true, true},
                                          {"query-if", true, false, false},
                                          {"query-ref", true, false, false},
                                          {"subscribe", true, false, false}});

Act act_of(const Message& message) {
  const auto* found = std::ranges::find(acts, hyphenated(message.performative), &Act::name);
  return found == acts.end() ? Act{"", false, false, false} : *found;
}

bool is_sl(std::string_view language) {
  const std::string name = lower_case(language);
  return name.starts_with("fipa-sl") || name.starts_with("fipa_sl") || name == "sl" ||
         (name.size() == 3 && name.starts_with("sl"));
}

/// Whether the content is a list of expressions, as SL has it, and not one expression, as KQML has.
bool has_parts(const Message& message) { return message.syntax != Syntax::kqml || is_sl(message.language); }

SlSetting setting_of(const Message& message) {
  if (!has_parts(message)) return {Syntax::kqml, {}};
  if (!act_of(message).receiver_acts) return {Syntax::fipa, message.sender};
  return {Syntax::fipa, message.receivers.empty() ? AgentId{} : message.receivers.front()};
}

Term own_term(Terms& terms, std::string_view text) try { return read_term(terms, text); } catch (const InputError&) {
  return {};
}

/// A number that begins with a needless 0 is more likely a code.
bool is_amount(std::string_view text) {
  return looks_like_number(text) && !text.starts_with('+') && (!text.starts_with('0') || text == "0" || text[1] == '.');
}

Term from_parts(Terms& terms, const Message& message, std::vector<Term> parts, const AgentId& actor) {
  const Act act = act_of(message);
  if (const Term proxy = message.performative == "proxy" ? read_proxy(terms, message, parts) : Term{}) return proxy;
  if (act.begins_with_action || message.performative == "propose") {
    parts.front() = without_actor(parts.front(), actor);
    // One call may go to many, and name any of them.
    for (std::size_t index = 1; act.receiver_acts && index < message.receivers.size(); ++index)
      parts.front() = without_actor(parts.front(), message.receivers[index]);
    const bool says_nothing = (parts.back() == terms.truth() && !act.name.starts_with("request-when")) ||
                              (act.name == "cfp" && is_anything(parts.back()));
    if (parts.size() == 2 && says_nothing) parts.pop_back();
  }
  return parts.size() == 1 ? parts.front() : terms.list(parts);
}

Term parsed(Terms& terms, const Message& message, std::string_view text) {
  if (message.syntax == Syntax::tropism || same_but_for_case(message.language, own_language))
    return own_term(terms, text);
  const SlSetting setting = setting_of(message);
  if (!has_parts(message)) return message.form == ContentForm::expression ? read_sl(terms, text, setting) : Term{};
  if (is_amount(text)) return read_sl(terms, text, setting);
  if (!message.language.empty() && !is_sl(message.language) && !same_but_for_case(message.language, "kif")) return {};
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || text[first] != '(')
    return message.syntax == Syntax::unknown && message.language.empty() ? own_term(terms, text) : Term{};
  // Our own formulas may begin with a bracket too, and SL has none of their signs.
  if (message.syntax == Syntax::unknown && message.language.empty() &&
      (text.find_first_of("&|~") != std::string_view::npos || text.find("->") != std::string_view::npos)) {
    if (const Term formula = own_term(terms, text)) return formula;
  }
  const Term whole = read_sl(terms, text, setting);
  if (!whole) return {};
  // Many leave out the outer brackets.
  const std::size_t second = text.find_first_not_of(" \t\r\n", first + 1);
  const bool is_list = text[second] == '(' || looks_like_number(text.substr(second, 1));
  return from_parts(terms, message, is_list && whole.sense() == Sense::cons ? elements_of(whole) : std::vector{whole},
                    setting.actor);
}

std::string as_sl(Terms& terms, const Message& message, Term content) {
  const Act act = act_of(message);
  const SlSetting setting = setting_of(message);
  std::vector<Term> parts = is_whole_list(content) ? elements_of(content) : std::vector<Term>{};
  if (parts.size() < 2) parts = {content};
  if (message.performative == "proxy") parts = proxy_parts(terms, message, content);
  const Term first = parts.front();
  const bool is_offer = message.performative == "propose" && (parts.size() > 1 || message.protocol == "fipa-propose");
  const bool is_deed = act.begins_with_action || is_offer;
  std::string out = "(";
  append_sl(out, first, is_deed ? Slot::action : Slot::content, setting);
  const bool is_action = out.starts_with("((action ");
  if (is_deed && !is_action) append_sl(out = "(", first, Slot::content, setting);
  for (const Term part : std::span(parts).subspan(1)) append_sl(out += ' ', part, Slot::content, setting);
  if (is_action && parts.size() == 1) {
    if (act.needs_second_part || is_offer) out += " true";
    if (act.name == "cfp") append_sl(out += ' ', anything(terms), Slot::content, setting);
  }
  return out + ')';
}

/// JADE trims what it passes on.
bool is_trimmed(std::string_view text) {
  return text.empty() ||
         (static_cast<unsigned char>(text.front()) > ' ' && static_cast<unsigned char>(text.back()) > ' ');
}

/// Leaves the message as it was unless it succeeds.
bool set_long_form(Terms& terms, Message& message, Term content, std::string_view state) try {
  if (!has_parts(message) || same_but_for_case(message.language, own_language)) return false;
  Message marked = message;
  const Term longer = long_form(terms, marked, content, state);
  if (!longer) return false;
  if (!is_sl(marked.language)) marked.language = "fipa-sl";
  marked.content = as_sl(terms, marked, longer);
  marked.form = ContentForm::text;
  marked.parameters.push_back({std::string(short_form_mark), "short"});
  if (content_of(terms, marked) != content) return false;
  message = std::move(marked);
  return true;
} catch (const LimitError&) {
  return false;
}

}  // namespace

Term answer_to_cancel(Terms& terms, std::string_view performative, Term content, bool cites_it) {
  const bool names_it = is_named(subject_of(content), "cancel");
  const auto about_cancel = [&] { return terms.wrap(terms.symbol("cancel", 1), {content}); };
  if (!cites_it && !names_it) return content;
  if (performative == "failure" || performative == "refuse")
    return is_named(content, "cancel", 1) ? content : about_cancel();
  if (performative != "inform") return content;
  const Term cancelled = terms.atom("cancelled");
  if (names_it || content == cancelled || content == terms.string("") || content.sense() == Sense::done)
    return cancelled;
  // A result or an answer is the final reply, whatever it cites.
  if (is_named(content, "result", 2) || content.sense() == Sense::equal) return content;
  return terms.wrap(terms.symbol(Sense::done), {about_cancel()});
}

Term content_of(Terms& terms, const Message& message) try {
  if (!message.content) return terms.string("");
  if (message.form == ContentForm::bytes && !is_utf8(*message.content))
    return terms.compound(terms.symbol("bytes", 1), {terms.string(boost::algorithm::hex_lower(*message.content))});
  const Term term = parsed(terms, message, *message.content);
  if (!term) return terms.string(*message.content);
  return is_marked_short(message) ? short_form(terms, message, term) : term;
} catch (const LimitError&) {
  return terms.string(*message.content);
}

void set_content(Terms& terms, Message& message, Term content, std::string_view state) {
  take_parameter(message, short_form_mark);
  if (set_long_form(terms, message, content, state)) return;
  const auto says = [&](std::string text, ContentForm form) {
    message.content = text.empty() ? std::nullopt : std::optional(std::move(text));
    message.form = form;
    return content_of(terms, message) == content;
  };
  if (same_but_for_case(message.language, own_language) && says(to_string(content), ContentForm::text)) return;
  if (content.kind() == Kind::string && (!has_parts(message) || is_trimmed(content.text())) &&
      says(std::string(content.text()), ContentForm::text)) {
    return;
  }
  std::string text;
  if (!has_parts(message)) {
    append_sl(text, content, Slot::content, setting_of(message));
    if (says(std::move(text), ContentForm::expression)) return;
  }
  // SL has no content that is only a number, so it goes in no language.
  if (content.is_number() && is_sl(message.language)) message.language.clear();
  if (content.is_number() && says(to_string(content), ContentForm::text)) return;
  if (!is_sl(message.language)) message.language = "fipa-sl";
  if (says(as_sl(terms, message, content), ContentForm::text)) return;
  // A list that would be taken for something else. As a sequence, it cannot be.
  text = "((" + std::string(value_functor) + ' ';
  append_sl(text, content, Slot::term, setting_of(message));
  if (says(text + "))", ContentForm::text)) return;
  message.language = own_language;
  says(to_string(content), ContentForm::text);
}

void set_content(Terms& terms, Message& message, std::string printed, std::string_view state) {
  if (const Term term = own_term(terms, printed)) return set_content(terms, message, term, state);
  message.content = std::move(printed);
  message.language = own_language;
}

}  // namespace tropism::wire

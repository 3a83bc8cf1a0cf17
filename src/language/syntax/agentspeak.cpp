#include "language/syntax/agentspeak.hpp"

#include <fmt/core.h>

#include <map>
#include <string>

namespace tropism::syntax {
namespace {

using Explanation = std::optional<Diagnostic>;

Explanation of_agentspeak(const Token& token, std::string_view what, std::string hint) {
  return Diagnostic{token.span(), fmt::format("{} of AgentSpeak is not part of Tropism", what), std::move(hint)};
}

bool has_body(const Token& start) {
  for (const auto* token = &start; !ends_item(*token) && !token->is(Kind::close_brace, Kind::end); ++token) {
    if (token->text == "<-") return true;
  }
  return false;
}

Explanation plan(const Failure& failure) {
  const auto& start = failure.start;
  if (!start.is(Kind::plus, Kind::minus, Kind::at) || !has_body(start)) return std::nullopt;
  std::string hint =
      "to react to a belief, write `trigger name: p & context -> I(act).`; to a message, "
      "`tropism name: [Sender, inform(self, p)] I(act).`";
  if (start.is(Kind::minus)) hint = "to react to a lost belief, write `trigger name: not p & context -> I(act).`";
  if (start.is(Kind::at) || start.next().text == "!") {
    hint = start.is(Kind::minus) ? "to react to a failure, write `tropism name: [self, act] failed(act) -> I(other).`"
                                 : "write `trigger name: D(goal) & context -> I(act).`, or `action name: steps.`";
  }
  if (failure.place == Place::file) hint += " inside `agent name { ... }`";
  return of_agentspeak(start, "a plan", std::move(hint));
}

Explanation internal_action(const Failure& failure) {
  static const std::map<std::string_view, std::string_view> instead{
      {"print", "`I(print(...))`"},
      {"println", "`I(print(...))`"},
      {"send", "the performative itself, as in `I(inform(bob, p))`"},
      {"broadcast", "`I(inform(allother, p))`"},
      {"wait", "`I(wait(1s))`"},
      {"my_name", "`self`"},
      {"create_agent", "`I(spawn(Name, Plan))`"},
      {"drop_intention", "`not I(act)`"},
      {"drop_desire", "`not D(goal)`"},
      {"abolish", "`not p(_)`"}};
  const auto& dot = failure.found;
  if (!dot.is(Kind::stop) || ends_item(dot) || !dot.next().is(Kind::name) || failure.place == Place::file ||
      (ends_term(dot.previous()) && dot.glued())) {
    return std::nullopt;
  }
  const auto known = instead.find(dot.next().text);
  return of_agentspeak(dot, "an internal action",
                       known == instead.end() ? "leave out the dot: a test is `member(X, List)`, and an action `I(act)`"
                                              : fmt::format("write {}", known->second));
}

Explanation step(const Failure& failure) {
  const auto& found = failure.found;
  const auto& before = found.previous();
  if (found.is(Kind::plus) && before.is(Kind::minus))
    return of_agentspeak(before, "the `-+`", "write `set name(Value)` to replace a belief");
  if (found.is(Kind::open_round) && before.is(Kind::blank))
    return of_agentspeak(before, "a test goal", "test it in a condition: `(p(X) -> effects)`");
  if (found.is(Kind::open_square) && found.glued() && ends_term(before) && !found.opens_head) {
    return of_agentspeak(found, "an annotation",
                         "make it an argument; a sender is known from `tropism name: [Sender, inform(self, P)] ...`");
  }
  return std::nullopt;
}

/// As in `if (p) {`.
Explanation block(const Failure& failure) {
  const auto& brace = failure.found;
  if (failure.place != Place::body || !brace.is(Kind::open_brace) || !brace.previous().is(Kind::close_round))
    return std::nullopt;
  const Token* word = &brace.previous();
  for (int depth = 1; depth > 0 && word > &failure.start;) {
    --word;
    depth += static_cast<int>(is_closing(*word)) - static_cast<int>(is_opening(*word));
  }
  --word;
  if (word->is_word("if")) return of_agentspeak(*word, "the `if`", "write `(condition -> effects | else -> effects)`");
  if (word->is_word("for")) return of_agentspeak(*word, "the `for`", "write `each (condition -> effects)`");
  if (word->is_word("while"))
    return of_agentspeak(*word, "the `while`", "let an action intend itself: `action go: c -> I(go) | else -> true.`");
  return std::nullopt;
}

Explanation project(const Failure& failure) {
  if (failure.place != Place::file || (failure.start.text != "MAS" && failure.start.text != "mas")) return std::nullopt;
  return Diagnostic{failure.start.span(), "a system needs no project of Jason's kind",
                    "declare each agent at the top level: `agent name speaks fipa { ... }`"};
}

}  // namespace

std::optional<Diagnostic> explain_agentspeak(const Failure& failure) {
  for (const auto cause : {plan, internal_action, step, block, project}) {
    if (auto explanation = cause(failure)) return explanation;
  }
  return std::nullopt;
}

}  // namespace tropism::syntax

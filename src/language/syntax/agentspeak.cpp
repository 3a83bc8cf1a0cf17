#include "language/syntax/agentspeak.hpp"

#include <fmt/format.h>

#include <map>
#include <set>
#include <string>

#include "language/syntax/lexer.hpp"

namespace tropism::syntax {
namespace {

using Explanation = std::optional<Diagnostic>;

Explanation of_agentspeak(const Token& token, std::string_view what, std::string hint) {
  return Diagnostic{token.span(), fmt::format("{} of AgentSpeak is not part of Tropism", what), std::move(hint)};
}

bool is_last(const Token& token) { return ends_item(token) || token.is(Kind::end); }

bool has_body(const Token& start) {
  for (const auto* token = &start; !is_last(*token) && !token->is(Kind::close_brace); ++token) {
    if (token->text == "<-") return true;
  }
  return false;
}

bool is_maths(const Token& token) {
  return token.is_word("math") && token.next().is(Kind::stop) && token.next().glued() && !ends_item(token.next()) &&
         token.next().next().is(Kind::name);
}

std::string for_maths(std::string_view name) {
  static const std::map<std::string_view, std::string_view> instead{
      {"random", "the condition `random(X)`"}, {"ceil", "`ceiling(X)`"},
      {"pi", "`3.141592653589793`"},           {"e", "`exp(1)`"},
      {"average", "`sum(L) / length(L)`"},     {"atan", "`atan2(X, 1)`"}};
  const auto known = instead.find(name);
  return known != instead.end() ? std::string(known->second)
                                : fmt::format("the function `{}(…)`, in arithmetic or a comparison", name);
}

/// Empty if it is none of Jason's own.
std::string_view for_internal_action(const Token& name) {
  static const std::map<std::string_view, std::string_view> instead{
      {"print", "`I(print(...))`"},
      {"println", "`I(print(...))`"},
      {"send", "the performative itself, as in `I(inform(bob, p))`"},
      {"broadcast", "`I(inform(allother, p))`"},
      {"wait", "`I(wait(1s))` for a time, or `I(await(condition))`"},
      {"at", "`I(wait(1s, label)) & [self, wait(_, label)] effects`"},
      {"fail", "`I(fail(Reason))`"},
      {"fail_goal", "`I(fail(Reason))`, or `not I(act)` from outside it"},
      {"my_name", "`self`"},
      {"create_agent", "`I(spawn(Name, Plan))`"},
      {"kill_agent", "`I(stop)`, in the agent itself"},
      {"stopMAS", "`I(stop)`; a run ends when no agent has work"},
      {"desire", "the condition `D(goal)`"},
      {"intend", "the condition `I(act)`"},
      {"drop_intention", "`not I(act)`"},
      {"drop_all_intentions", "`not I(_)`"},
      {"drop_desire", "`not D(goal)`"},
      {"drop_all_desires", "`not D(_)`"},
      {"abolish", "`not p(_)`"},
      {"concat", "the condition `join(Parts, \"\", Text)`, or `append(Front, Back, List)`"},
      {"range", "the condition `between(Low, High, X)`"},
      {"nth", "the condition `nth(N, List, X)`, which counts from 1"},
      {"time", "the condition `now(T)`"},
      {"df_register",
       "`I(request(df, register(Service), fipa_request))` to an agent that extends the shipped `directory`"}};
  const auto known = instead.find(name.text);
  return known == instead.end() ? "" : known->second;
}

/// A plan's mistake is reported at its head, so the forms in its body that have no look-alike are named there too.
std::string for_body(const Token& start) {
  std::set<std::string> notes;
  for (const auto* token = &start; !is_last(*token); ++token) {
    const bool is_internal = token->previous().is(Kind::stop) && token->glued();
    if (is_internal && (token->is_word("wait") || token->is_word("fail") || token->is_word("fail_goal")))
      notes.insert(fmt::format("for `.{}`, write {}", token->text, for_internal_action(*token)));
    if (token->is_word("while")) notes.emplace("for `while`, write `while (condition -> effects)`");
    if (is_maths(*token)) {
      const std::string_view name = token->next().next().text;
      notes.insert(fmt::format("for `math.{}`, write {}", name, for_maths(name)));
    }
    if (token->is_word("percept") && token->previous().previous().is_word("source"))
      notes.emplace("percepts come from the `environment` that the agent `inhabits`");
  }
  return notes.empty() ? "" : fmt::format("; {}", fmt::join(notes, "; "));
}

std::string for_plan(const Token& start) {
  const Token* sign = &start;
  while (!sign->is(Kind::plus, Kind::minus) && !is_last(*sign)) ++sign;
  if (!is_last(*sign) && sign->next().text == "!") {
    return sign->is(Kind::minus)
               ? "to recover from a failure, write `try I(goal) else (reason(Why) -> effects)` in an action, or "
                 "`tropism name: [self, act] failed(act) -> I(other).`"
               : "write `action goal: context -> I(step) & I(step).`, with one such clause for each plan of the goal, "
                 "or "
                 "`trigger name: D(goal) & context -> I(act).`";
  }
  if (!is_last(*sign) && sign->next().is(Kind::blank))
    return "write a knowledge rule, or an action with a result: `action price(Item, P): cost(Item, P) -> true.`";
  if (sign->is(Kind::minus)) return "to react to a lost belief, write `trigger name: not p & context -> I(act).`";
  return "to react to a belief or a percept, write `trigger name: p & context -> I(act).`; to a message, "
         "`tropism name: [Sender, inform(self, p)] I(act).`";
}

Explanation plan(const Failure& failure) {
  const auto& start = failure.start;
  const bool has_goal = !start.is(Kind::end) && start.next().text == "!";
  if (!start.is(Kind::plus, Kind::minus, Kind::at) || !(has_goal || has_body(start))) return std::nullopt;
  return of_agentspeak(
      start, "a plan",
      for_plan(start) + (failure.place == Place::file ? " inside `agent name { ... }`" : "") + for_body(start));
}

/// A whole `.asl` file, which begins with beliefs or goals.
Explanation program(const Failure& failure) {
  if (failure.place != Place::file || !failure.start.previous().text.empty() || opens_declaration(failure.start))
    return std::nullopt;
  const auto* token = &failure.start;
  for (; !token->is(Kind::end) &&
         !(token->is(Kind::plus, Kind::minus, Kind::at) && token->starts_line && has_body(*token));
       ++token) {
    if (opens_declaration(*token) && token->starts_line) return std::nullopt;
  }
  if (token->is(Kind::end)) return std::nullopt;
  return of_agentspeak(
      failure.start, "a program",
      "put it inside `agent name { ... }`: beliefs and rules stay, `!g` is `I(g)`, each `+!g` plan is a "
      "clause of `action g`, `-!g` is `try … else`, and `+b` is a `trigger`");
}

Diagnostic maths(const Token& word) {
  return *of_agentspeak(word, "the `math.`", "write " + for_maths(word.next().next().text));
}

Explanation internal_action(const Failure& failure) {
  const auto& dot = failure.found;
  if (dot.is(Kind::stop) && is_maths(dot.previous())) return maths(dot.previous());
  if (!dot.is(Kind::stop) || ends_item(dot) || !dot.next().is(Kind::name) || failure.place == Place::file ||
      (ends_term(dot.previous()) && dot.glued())) {
    return std::nullopt;
  }
  const std::string_view known = for_internal_action(dot.next());
  return of_agentspeak(dot, "an internal action",
                       known.empty() ? "leave out the dot: a test is `member(X, List)`, and an action `I(act)`"
                                     : fmt::format("write {}", known));
}

Explanation step(const Failure& failure) {
  const auto& found = failure.found;
  const auto& before = found.previous();
  if (found.is(Kind::plus) && before.is(Kind::minus))
    return of_agentspeak(before, "the `-+`", "write `set name(Value)` to replace a belief");
  if (found.is(Kind::open_round) && before.is(Kind::blank))
    return of_agentspeak(
        before, "a test goal",
        "test it in a condition: `(p(X) -> effects)`; a step such as `I(price(egg, P))` can give results");
  if (found.is(Kind::star) && before.is(Kind::star)) return of_agentspeak(before, "the `**`", "write `pow(X, Y)`");
  if (found.text == "<-" && failure.start.is_word("action"))
    return of_agentspeak(found, "the `<-`", "write `action goal: context -> I(step) & I(step).`");
  if (found.is(Kind::open_brace) && found.next().is_word("include"))
    return of_agentspeak(found, "an `include`",
                         "write `import \"file\".` at the top level, and let the agent extend its plan");
  if (found.is(Kind::open_square) && found.glued() && ends_term(before) && !found.opens_head) {
    return of_agentspeak(
        found, "an annotation",
        "make it an argument; a sender is known from `tropism name: [Sender, inform(self, P)] ...`, and "
        "percepts come from the `environment` that the agent `inhabits`");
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
    return of_agentspeak(*word, "the `while`", "write `while (condition -> effects)` in an action");
  return std::nullopt;
}

Explanation project(const Failure& failure) {
  if (failure.place != Place::file || (failure.start.text != "MAS" && failure.start.text != "mas")) return std::nullopt;
  return Diagnostic{failure.start.span(), "a system needs no project of Jason's kind",
                    "declare each agent at the top level: `agent name speaks fipa { ... }`; an environment is "
                    "`environment name { ... }`, with `percept` rules and actions, and an agent `inhabits` it"};
}

}  // namespace

std::optional<Diagnostic> explain_agentspeak(const Failure& failure) {
  for (const auto cause : {plan, project, program, internal_action, step, block}) {
    if (auto explanation = cause(failure)) return explanation;
  }
  return std::nullopt;
}

void refuse_maths(std::string_view text, std::uint32_t file, Diagnostics& diagnostics) {
  if (text.find("math.") == std::string_view::npos) return;
  Diagnostics unread;
  for (const Token& token : tokenise(text, file, unread).all) {
    if (!is_maths(token) || diagnostics.full()) continue;
    const Diagnostic mistake = maths(token);
    diagnostics.error(mistake.span, mistake.message, mistake.hint);
  }
}

}  // namespace tropism::syntax

// Random clauses, recovery, loops and results, and an environment.
#include "writer.hpp"

namespace naive {

/// The text of an error is the engine's own.
std::string Writer::tell_reason() {
  const std::string why = "Why" + std::to_string(++names_);
  return cat({"(reason(error(_)) -> I(print(erred)) | reason(", why, ") -> I(print(", why, ")))"});
}

/// What only an action can do.
std::string Writer::step(Scope& scope, int depth) {
  const auto with_result = [&](const std::string& name) {
    const std::string given = number(scope, Use::ground);
    if (chance(15)) return cat({"I(", name, "(", given, ", _))"});
    const std::string result = fresh(scope, Type::number);
    return cat(
        {"I(", name, "(", given, ", ", result, ")) & ", chance(50) ? "u(" + result + ")" : "I(print(" + result + "))"});
  };
  return choose({{depth > 0 ? 12 : 0, [&] { return attempt(scope, depth - 1); }},
                 {depth > 0 ? 4 : 0, [&] { return loop(scope, depth - 1); }},
                 {2, [&] { return fill("I(fail(because(#)))", scope, Use::ground); }},
                 {6, [&] { return with_result(chance(50) ? "r0" : "r1"); }},
                 {4 * inhabits_, [&] { return with_result("peek"); }},
                 {2, [&] { return await(scope); }}});
}

std::string Writer::attempt(const Scope& scope, int depth) {
  Scope inner = scope;
  const std::string risk = choose({{3, [&] { return fill("I(fail(because(#)))", inner, Use::ground); }},
                                   {3, [&] { return own_action(inner, 0); }},
                                   {3 * talk_, [&] { return opening(inner, 0); }},
                                   {2, [&] { return cat({"(", condition(inner, 0), " -> true)"}); }},
                                   {2, [&] {
                                      const std::string each = fresh(inner, Type::number);
                                      return cat({"each (between(0, 2, ", each, ") -> I(print(", each, ")) & (", each,
                                                  " != ", std::to_string(roll(0, 3)), " -> true))"});
                                    }}});
  return cat(
      {"(try (", effects(scope, depth), " & ", risk, ") else (", tell_reason(), " & ", effects(scope, depth), "))"});
}

std::string Writer::loop(Scope scope, int depth) {
  const std::string fuel = "F" + std::to_string(++names_);
  const std::string test = chance(50) ? " & " + condition(scope, 0) : "";
  return cat({"while (fuel(", fuel, ") & ", fuel, " > 2", test, " -> set fuel(", fuel, " - 2) & ",
              effects(scope, depth), ")"});
}

/// With no arithmetic, which the intention would show as it is written.
std::string Writer::await(Scope& scope) {
  const auto part = [&] {
    Scope none;
    return choose({{3, [&] { return literal(none, Use::loose); }},
                   {2, [&] { return "not " + literal(none, Use::loose); }},
                   {2, [&] { return "u(" + number(scope, Use::ground) + ")"; }}});
  };
  return cat({"I(await(", part(), chance(30) ? " & " + part() : "", "))"});
}

/// One that goes before the action's last.
std::string Writer::clause(std::size_t index) {
  Scope scope = rule_scope();
  scope.actions = index;
  scope.in_action = true;
  const std::string head =
      cat({"action a", std::to_string(index), "(", chance(30) ? "2" : fresh(scope, Type::number), "): "});
  return cat({head, condition(scope, 0), " -> ", effects(scope, 1)});
}

Words Writer::actions_with_results() {
  Scope scope;
  const auto some = [&] { return std::to_string(roll(0, 4)); };
  return {
      cat({"action r0(X, X2): e(X, X2) & X2 > ", some(), " -> ", change(scope)}),
      cat({"action r0(", some(), ", ", some(), "): I(wait(5, nap(0)))"}),
      cat({"action r0(X, X2): each (u(X2) -> v(X2)) & while (v(X2) -> not v(X2)) & (X > ", some(),
           " -> (X2 = X + 1 -> true)", mishaps_ != 0 ? " | else -> true)" : ")"}),
      cat({"action r1(X, X2): try (I(r0(X, X2)) & (X2 != ", some(), " -> true)) else (X2 = ", some(), " -> true)"})};
}

std::string Writer::environment() {
  Scope scope;
  const auto some = [&](const std::string& shape) { return "  " + fill(shape, scope, Use::ground) + ".\n"; };
  const auto maybe = [&](const std::string& shape) { return chance(60) ? some(shape) : ""; };
  return cat({"environment hall {\n", some("lit(#). lit(#). lamp(#, #). lamp(#, #). lamp(#, #). in(ann, #)"),
              some("percept(_, u(X)) :- lit(X)"), maybe("percept(Who, e(R, X)) :- lamp(R, X) & lit(X) & in(Who, R)"),
              maybe("percept(Who, u(R + 1)) :- in(Who, R) & not lit(R)"),
              maybe("percept(bob, ~p) :- count(lit(_), N) & N > #"), maybe("percept(ann, goal(#))"),
              chance(30) ? some("percept(_, P) :- posted(P). posted(p)") : "",
              maybe("trigger bell: lit(X) & X > # -> percept(ann, goal(X))"),
              maybe("I(wait(10, dusk)). tropism dusk: [self, wait(_, dusk)] not lit(#) & not I(slow(_, _))"),
              some("action flip(_, X): lit(X) -> not lit(X) & not percept(_, goal(X))"),
              some("action flip(_, X): X != # -> lit(X) & posted(w(X, X))"),
              some("action go(Who, R): set in(Who, R) & not posted(p)"),
              some("action slow(Who, X): I(wait(5)) & I(flip(Who, X))"),
              some("action peek(Who, R, X): lamp(R, X) -> true | in(Who, X) -> true"), "}\n"});
}

}  // namespace naive

// What another agent says can reach any built-in, so each must take any kind of term, if only to give a rule error.
#include <fmt/core.h>

#include "support/catch.hpp"
#include "support/process.hpp"

namespace tropism::test {
namespace {

/// Tries the effects with each pair of values as X and Y, beside an instance of a class.
void check_survives(std::string_view effects) {
  constexpr std::string_view values = R"x([3, -1, 9223372036854775807, 0.5, a, c(1), 'C', "a", "", [], [1, a], [a | b],
      ?blank, '?'(3), ~p, ~3, (p & 3), (p | q), (p -> q), not(p), true, B(a, 3), D(3, p), DONE(3), f(g(1)), cell,
      {a: 1}, '{}'(3)])x";
  const Outcome outcome = run_source(fmt::format(R"(
    class C {{ activity {{ skip }} }} main {{ c := new(C); }}
    plan cell {{ }}
    agent a speaks fipa {{
      each (member(V, {}) -> value(V)).
      each (value(X) & value(Y) -> I(try(X, Y))).
      action try(X, Y): I(wait(1s)) & {}.
    }})",
                                                 values, effects),
                                     {"--max-rounds", "6000"});
  INFO(effects << '\n' << outcome.err.substr(0, 2000));
  CHECK(outcome.status <= 1);
  CHECK_THAT(outcome.err, contains("Finished"));
}

}  // namespace

TEST_CASE("every condition takes any value", "[language]") {
  const std::string condition = GENERATE(
      "join(X, Y, _)", "split(X, Y, _)", "compare(X, Y, _)", "contains(X, Y)", "text_length(X, _)", "to_text(X, _)",
      "to_atom(X, _)", "to_number(X, _)", "append(X, Y, _)", "nth(X, Y, _)", "delete(X, Y, _)", "reverse(X, _)",
      "abs(X, _)", "round(X, _)", "floor(X, _)", "ceiling(X, _)", "is_list(X)", "'has type'(X, Y)", "'has class'(X, Y)",
      "'halt with'(X)", "member(X, Y)", "between(X, Y, _)", "length(X, _)", "min(X, _)", "max(X, _)", "sum(X, _)",
      "sort(X, _)", "random(X, Y, _)", "consistent(X & Y)", "entails(X -> Y)", "lookup(X, _)", "state(X, Y, _)",
      "conversation(X, Y, _)", "B(X, Y)", "D(X, Y)", "K(X, Y)", "DONE(X, Y)", "B(X) | D(X) | I(X)", "X < Y",
      "_ = X mod Y", "_ = pow(X, Y)", "_ = max(X, Y)", "_ = atan2(X, Y)", "_ = log(X) + exp(Y)", "_ = sum(X)",
      "format(X, Y, _)", R"(format("{:{}} {0:.1f}", [X, Y], _))", "field(X, Y, _)", "field(X, _, Y)", "put(X, Y, Y, _)",
      "X = {a: _ | Y}", "Z = {b: X | Y} & B(Z)");
  check_survives(fmt::format("(({}) -> true | else -> true)", condition));
}

TEST_CASE("every effect takes any value", "[language]") {
  check_survives(GENERATE("B(X) & not B(Y)", "D(X) & not D(Y)", "B(X, Y)", "D(X, Y)", "K(X, Y)", "not B(X, Y)",
                          "not D(X, Y)", "I(X)", "I(wait(X))", "I(spawn(X, Y))", "I(print(X, Y))", "I(inform(X, Y))",
                          "I(request(a, X, Y))", "I(inform(a, Y) @ X)"));
}

}  // namespace tropism::test

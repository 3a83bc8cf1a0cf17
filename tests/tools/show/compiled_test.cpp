#include "support/catch.hpp"
#include "support/folder.hpp"
#include "support/process.hpp"

namespace tropism::test {
namespace {

std::string compiled(std::string_view source, const std::string& name) {
  const TemporaryFolder folder;
  folder.write("main.mas", source);
  const Outcome outcome = run_tropism({"show", "main.mas", name, "--compiled"}, folder.path());
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

}  // namespace

TEST_CASE("show --compiled writes triggers and tropisms as the paper does", "[show]") {
  const std::string text = compiled(R"(
    plan base speaks core_sacl { trigger tell: old -> true. }
    agent s extends base {
      trigger tell: B(P) & D(B(R, P)) -> I(inform(R, P)).
      tropism answer: [S, query(self, P)] B(P) -> I(inform(S, P)) | else -> I(inform(S, ~P)).
    })",
                                    "s");
  CHECK_THAT(text, !contains("old"));
  // The compiler has put off `B(P)` until P is bound.
  CHECK_THAT(text, contains(R"(trigger(inform(R, P)) :-
    desires(s, believes(R, P)),
    believes(s, P),
    assert(intends(s, inform(R, P))).
)"));
  CHECK_THAT(text, contains(R"(process_message(S, query(s, P, _)) :-
    (   believes(s, P)
    ->  assert(intends(s, inform(S, P)))
    ;   assert(intends(s, inform(S, not(P))))
    ).
)"));
}

TEST_CASE("show --compiled works out parameters, and keeps the scopes of variables apart", "[show]") {
  const std::string text = compiled(R"(param step = 2.
    agent cell(N) for N in 1..2 {
      trigger t: (on(table) | X = table & on(X)) & not off(N) -> (p(Y) -> q(Y + $step * 2)) & each (p(Y) -> not r(Y)).
    })",
                                    "cell");
  CHECK_THAT(text, contains(R"(trigger([]) :-
    self(Self),
    range(1, Member),
    (   believes(Self, on(table))
    ;   X = (table),
        believes(Self, on(X))
    ),
    \+ believes(Self, off(Member)),
    (   believes(Self, p(Y))
    ->  T is Y + 4,
        assert(believes(Self, q(T)))
    ;   true
    ),
    forall(
        believes(Self, p(Y_2)),
        retractall(believes(Self, r(Y_2)))).
)"));
}

TEST_CASE("show --compiled tells a family's ranges apart", "[show]") {
  CHECK_THAT(compiled("agent cell(X, Y) for X in 1..2, Y in [a, b] { trigger t: at(Y, X) -> true. }", "cell"),
             contains("range(1, Member_2),\n    range(2, Member),\n    believes(Self, at(Member, Member_2))"));
}

TEST_CASE("show --compiled has each clause of an action, with its loops and its recovery", "[show]") {
  const std::string text = compiled(R"(agent a {
    action work: while (hungry -> try I(eat) else (reason(Why) -> I(await(food(Why))))).
    action eat: food(_) -> not hungry.
    action eat: I(fail(no_food)).
  })",
                                    "a");
  CHECK_THAT(text, contains(R"(execute(work) :-
    while(
        believes(a, hungry),
        try(
            step(eat),
            (   reason(Why)
            ->  step(await(believes(a, food(Why))))
            ;   fail
            ))).
)"));
  CHECK_THAT(text, contains("execute(eat) :-\n    step(fail(no_food)).\n"));
}

}  // namespace tropism::test

// Why an action failed, and what lies behind a percept.
#include "support/catch.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

constexpr std::string_view cook = R"(agent cook {
  stock(egg, 0). stock(ham, 0). cost(egg, 3).
  I(work).
  action work: (try I(take(ham)) else true) & I(price(egg, P)) & I(print(P)) & I(fry).
  action fry: I(take(egg)).
  action take(Item): stock(Item, N) & N > 0 -> set stock(Item, N - 1).
  action take(Item): I(fail(out_of(Item))).
  action price(Item, P): cost(Item, P) -> true.
})";

constexpr std::string_view hall = R"(environment hall {
  shut. holder(porter).
  percept(_, open) :- not shut.
  percept(_, opened_by(Who)) :- opener(Who).
  percept(Who, has_key) :- holder(Who).
  action unlock(Who): holder(Who) -> not shut & opener(Who).
}
agent porter inhabits hall { trigger let_in: has_key -> I(unlock). }
agent guest inhabits hall { I(force). action force: I(unlock). trigger enter: open -> inside. })";

}  // namespace

TEST_CASE("why gives a failure's innermost step, its reason and the clauses that it passed over", "[history]") {
  const StoredRun run(cook);
  if (GENERATE(false, true)) run.plant_snapshots(2);
  CHECK(column(run.json("why", {"failure"}), "term") == Texts{"work", "take(egg)", "take(egg)", "fry", "work"});
  const std::string said = run.ask("why", {"failure"}).out;
  CHECK_THAT(said, contains("cook failed at work") && contains("2 levels down") &&
                       contains("for the reason out_of(egg)") &&
                       contains("the goal `N > 0` failed with Item = egg, N = 0 (main.mas:6:39)"));
  CHECK(run.ask("why", {"cook", "work"}).out == said);
  CHECK(run.ask("why", {"cook", "failed(work)"}).out == said);
  CHECK_THAT(run.ask("why", {"cook", "take(ham)"}).out, contains("for the reason out_of(ham)"));
  CHECK_THAT(run.ask("why", {"cook", "price(egg, _)"}).out, contains("when it succeeded"));
  CHECK_THAT(run.ask("why", {"failure:2"}).err, contains("there is no failure:2"));
}

TEST_CASE("why names the branches that an action came to after a step, or that no head matches", "[history]") {
  const StoredRun run(R"(agent a {
    n(1). I(go). I(turn(2)).
    action go: (n(1) -> began) & I(print(hi)) & (hot -> true | n(N) & N > 1 -> true).
    action turn(1): true.
  })");
  CHECK_THAT(run.ask("why", {"a", "go"}).out, contains("no_branch(go)") && contains("the goal `hot` failed") &&
                                                  contains("`N > 1` failed with N = 1") && !contains("`n(1)`"));
  CHECK_THAT(run.ask("why", {"a", "turn(_)"}).out, contains("no head of that action matches"));
}

TEST_CASE("why follows a percept into the environment, and on to who acted there", "[history]") {
  const StoredRun run(hall);
  if (GENERATE(false, true)) run.plant_snapshots(1);
  const std::vector<Event> chain = run.json("why", {"guest", "inside"});
  CHECK(column(chain, "term") == Texts{"inside", "open", "unlock(porter)", "unlock", "has_key", "holder(porter)"});
  CHECK(column(chain, "agent") == Texts{"guest", "guest", "hall", "porter", "porter", "hall"});
  CHECK(field(chain[1], "occasion") == "a percept from hall (main.mas:3:3)");
  CHECK(column(run.json("why", {"guest", "opened_by(_)"}), "term").at(1) == "opener(porter)");
  CHECK_THAT(run.ask("why", {"guest", "has_key"}).out,
             contains("it is no percept from hall") && contains("`holder(Who)` failed"));
  CHECK_THAT(run.ask("why", {"failure"}).out, contains("guest failed at force") &&
                                                  contains("hall failed at unlock(guest)") &&
                                                  contains("`holder(Who)` failed with Who = guest"));
  CHECK_THAT(run.ask("mind", {"porter", "--at", "round:0"}).out, contains("Percepts\n  has_key\n"));
}

}  // namespace tropism::test

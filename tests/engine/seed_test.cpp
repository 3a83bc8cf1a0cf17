#include "support/catch.hpp"
#include "support/process.hpp"

namespace tropism::test {
namespace {

constexpr std::string_view dice = "agent a { each (between(1, 5, _) & random(1, 1000000, X) -> I(print(X))). }";

TEST_CASE("the seed alone decides the random numbers") {
  const Outcome first = run_source(dice, {"--seed", "1"});
  REQUIRE(first.events("print").size() == 5);
  CHECK(run_source(dice, {"--seed", "1"}).out == first.out);
  CHECK(run_source(dice, {"--seed", "2"}).out != first.out);
  CHECK(run_source(dice).out == run_source(dice, {"--seed", "0"}).out);
}

TEST_CASE("a run's own settings cannot be given as parameters") {
  const std::string setting = GENERATE("--seed=abc", "--scheduled=true", "--cluster=x");
  const Outcome outcome = run_source(dice, {"--set=" + setting});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("unknown parameter"));
}

TEST_CASE("a stored run keeps its seed") {
  const TemporaryFolder folder;
  folder.write("dice.mas", dice);
  REQUIRE(run_tropism({"run", "dice.mas", "--seed", "9"}, folder.path()).status == 0);
  CHECK(run_tropism({"replay", "--verify"}, folder.path()).status == 0);
  CHECK(run_tropism({"replay", "--with", "dice.mas"}, folder.path()).status == 0);
}

}  // namespace
}  // namespace tropism::test

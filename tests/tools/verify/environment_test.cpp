// Environments, `await` and recovery under every schedule.
#include "support/paths.hpp"
#include "tools/verify/checked.hpp"

namespace tropism::test {
namespace {

constexpr const char* crossing = R"(
  environment bridge {
    percept(_, free) :- not on(_).
    action enter(Who): GUARD -> on(Who).
    action leave(Who): not on(Who).
  }
  agent car(N) for N in 1..2 inhabits bridge {
    I(cross).
    action cross: I(await(free)) & try (I(enter) & I(leave) & over) else I(cross).
  }
  expect car(_): over.
  property alone: AG(not holds(bridge, on(car(1)) & on(car(2)))).)";

}  // namespace

TEST_CASE("to look and then act is a race, unless the environment's action tests again", "[verify]") {
  CHECK(refuted(replaced(crossing, "GUARD", "true")).property("alone") == "refuted");
  const Checked guarded = verify(replaced(replaced(crossing, "GUARD", "not on(_)"), "else I(cross)", "else over"));
  CHECK(guarded["verdict"] == "proved");
}

TEST_CASE("percepts change with each step of the environment", "[verify]") {
  const Checked checked = refuted(R"(
    environment lamp { I(blink). percept(_, lit) :- on. action blink: on & I(wait(0)) & not on. }
    agent moth inhabits lamp { }
    property seen: EF(holds(moth, lit)).
    property dark_at_last: AF(AG(not holds(moth, lit))).
    property never: AG(not holds(moth, lit)).)");
  CHECK(checked.property("seen") == "proved");
  CHECK(checked.property("dark_at_last") == "proved");
  CHECK(checked.property("never") == "refuted");
}

TEST_CASE("inhabitants that act for ever have few states", "[verify]") {
  const Checked checked = verify(R"(
    environment lamp { percept(_, lit) :- on. action flip(_): (on -> not on | else -> on). }
    agent child inhabits lamp { I(play). action play: while (true -> I(flip)). }
    property again: AG(AF(holds(child, lit))).)");
  CHECK(checked.property("again") == "proved");
}

TEST_CASE("a spawned inhabitant begins with what the environment holds at that moment", "[verify]") {
  const std::string program = R"(
    environment pond { I(dusk). percept(_, dark) :- night. action dusk: night. }
    plan frog inhabits pond { (dark -> born(late) | else -> born(early)). }
    agent nature { I(spawn(kermit, frog)). }
    property p: EF(holds(kermit, born(late))) & EF(holds(kermit, born(early))).)";
  CHECK(verify(program).property("p") == "proved");
  CHECK(refuted(program + " expect kermit: born(late).")["verdict"] == "refuted");
}

TEST_CASE("a rule error that a new percept leads to is found", "[verify]") {
  const Checked checked = refuted(R"(
    environment e { I(go). percept(_, n(0)) :- gone. action go: gone. }
    agent a inhabits e { D(big). big :- n(N) & 1 / N > 1. })");
  CHECK_THAT(checked["reason"], contains("rule error at a"));
}

TEST_CASE("the examples of recovery and of environments are proved", "[verify]") {
  for (const char* example : {"recovery", "blocks_world", "domestic_robot"}) {
    INFO(example);
    CHECK(verify(read_file(source_root() / "examples" / (std::string(example) + ".mas")))["verdict"] == "proved");
  }
}

}  // namespace tropism::test

#include <fmt/core.h>

#include "language/classes/ask.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

constexpr std::string_view ring = R"(
  class Peer {
    var other: Peer;
    method meet(o: Peer) { self.other := o; }
    method greet() { skip }
    activity { answer(meet); self.other.greet(); answer(greet) }
  }
  main { a := new(Peer); b := new(Peer); a.meet(b); b.meet(a); c := new(Peer); c.greet() })";

Outcome verify(std::string_view source) { return ask_of_source("verify", source, {"--no-db"}); }

}  // namespace

TEST_CASE("a deadlock is reported with who waits for whom", "[classes]") {
  const Outcome outcome = run_source(ring);
  CHECK(outcome.status == 1);
  CHECK(column(outcome.events("deadlock"), "reason") ==
        Texts{"main.mas:8:80 c.greet(): main waits for peer(3), which is at 6:16 answer(meet)",
              "main.mas:6:30 self.other.greet(): peer(1) waits for peer(2), which waits for peer(1)",
              "main.mas:6:30 self.other.greet(): peer(2) waits for peer(1), which waits for peer(2)"});
  CHECK(verify(ring).events("deadlock").size() == 3);

  const StoredRun stored(ring, Arguments{"--max-rounds", "3"});
  CHECK(stored.ask("resume").status == 1);
  CHECK(stored.ask("replay", {"--format", "jsonl"}).events() == outcome.events());
}

TEST_CASE("to wait for an outside party, even through others, is no deadlock", "[classes]") {
  const std::string source = std::string(ring) + R"(
    interface Desk { method ask(); }
    external desk speaks rendezvous.
    class Relay { method pass() { var d: Desk; d := desk; d.ask() } activity { answer(pass) } }
    class Asker { activity { relay.pass() } }
    agent relay extends Relay {}
    agent asker(N) for N in 1..2 extends Asker {})";
  const Outcome outcome = run_source(source, {"--attach", "desk=cat >/dev/null", "--idle-exit", "50ms"});
  CHECK(column(outcome.events("deadlock"), "agent") == Texts{"main", "peer(1)", "peer(2)"});
}

TEST_CASE("an error in the rules of a class shows the statement", "[classes]") {
  std::string sum = "x";
  for (int doubling = 0; doubling < 13; ++doubling) sum = fmt::format("({0} + {0})", sum);
  const Outcome outcome = run_source("main { x := 1;\n  total := " + sum + " }");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("main.mas:2:3: error"));
  CHECK_THAT(outcome.err, contains("2 |   total := "));
}

TEST_CASE("an instance executes one statement in each cycle", "[classes]") {
  const std::string source =
      "class C { var n: int; activity { self.n := 1; if true then self.n := 2 fi; self.n := 3 } }"
      "agent c extends C {}";
  const Texts values{"1", "1", "2", "3"};
  for (std::size_t rounds = 1; rounds <= values.size(); ++rounds) {
    const StoredRun run(source, Arguments{"--max-rounds", std::to_string(rounds)});
    CHECK_THAT(field(run.mind("c"), "beliefs"), contains("field(n, " + values[rounds - 1] + ")"));
  }
}

TEST_CASE("a run of classes goes on in the same way from a snapshot of any round", "[classes]") {
  const std::string bank = read_file(source_root() / "examples/bank.mas");
  const std::vector<Event> whole = run_source(bank).events();
  for (int rounds = 2; rounds < 45; rounds += 3) {
    INFO(rounds);
    const StoredRun run(bank, Arguments{"--max-rounds", std::to_string(rounds)});
    run.plant_snapshots(1);
    CHECK(run.ask("mind", {"main", "--query", "control(at, _)"}).status == 0);
    REQUIRE(run.ask("resume").status == 0);
    CHECK(run.json("replay") == whole);
  }
}

TEST_CASE("verify finds the order of calls that a run hides", "[classes]") {
  const std::string race = R"(
    class Cell { var n: int; method get(): int { return self.n; } method put(n: int) { self.n := n; }
                 activity { while true do answer(get, put) od } }
    class Adder { method go(c: Cell) { n := c.get(); c.put(n + 1); } activity { answer(go) } }
    class Starter { method go(c: Cell) { skip } activity { answer(go); n := cell.get(); cell.put(n + 1) } }
    agent cell extends Cell {}
    main { s := new(Starter); s.go(cell); i := 0; while i < 9 do i := i + 1 od; a := new(Adder); a.go(cell) }
    expect cell: field(n, 2).)";
  CHECK(run_source(race).status == 0);
  const Outcome checked = verify(race);
  CHECK(checked.status == 1);
  CHECK(checked.events("unmet").size() == 1);
  CHECK(verify(read_file(source_root() / "examples/bank.mas")).status == 0);
}

}  // namespace tropism::test

// Looking into a run that has one agent, and so no messages.
#include "support/catch.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

constexpr std::string_view climber = R"(agent a {
  height(0). peak(3). rope.
  D(on_top).
  high :- height(H) & H > 1 & not tired.
  proud :- high & (lucky | rope).
  trigger start: D(on_top) & peak(P) -> I(climb(P)).
  action climb(P): height(P) -> on_top & I(print(hurray))
    | height(H) -> I(wait(1m)) & set height(H + 1) & I(climb(P)).
})";

std::string height_at(const StoredRun& run, const std::string& moment) {
  return run.ask("mind", {"a", "--at", moment, "--query", "height(H)"}).out;
}

}  // namespace

TEST_CASE("the option --at takes a round or a time", "[history]") {
  const StoredRun run(climber);
  if (GENERATE(false, true)) run.plant_snapshots(2);
  CHECK(height_at(run, "round:0") == "H = 0\n");
  CHECK(height_at(run, "round:3") == "H = 0\n");
  CHECK(height_at(run, "round:4") == "H = 1\n");
  CHECK(height_at(run, "59s") == "H = 0\n");
  CHECK(height_at(run, "1m") == "H = 1\n");
  CHECK(height_at(run, "150s") == "H = 2\n");
  CHECK(height_at(run, "1d") == "H = 3\n");
  CHECK_THAT(run.ask("mind", {"a", "--at", "round:999"}).err, contains("there is no round 999"));
  CHECK_THAT(run.ask("mind", {"a", "--at", "noon"}).err, contains("round:12"));
  CHECK(column(run.json("why", {"--not", "a", "start", "--at", "round:1"}), "finding") == Texts{"already_fired"});
}

TEST_CASE("why follows a belief back to the initial state", "[history]") {
  const StoredRun run(climber);
  if (GENERATE(false, true)) run.plant_snapshots(2);
  const std::vector<Event> chain = run.json("why", {"a", "height(N)", "--at", "2m"});
  CHECK(column(chain, "term") == Texts{"height(2)", "climb(3)", "climb(3)", "on_top"});
  CHECK(column(chain, "rule") == Texts{"action climb", "action climb", "trigger start", "the initial state"});
  CHECK(column(chain, "time") == Texts{"120000", "60000", "0", "0"});
  CHECK(field(chain.front(), "bindings") == "P = 3, H = 1");
  CHECK_THAT(run.ask("why", {"a", "rope"}).out, contains("a believes rope\n        by the initial state"));
}

TEST_CASE("why explains a desire and an intention, now or in the past", "[history]") {
  const StoredRun run(climber);
  const auto said = [&](const Arguments& words) { return run.ask("why", joined({"a"}, words)).out; };
  CHECK_THAT(said({"D(on_top)", "--at", "1m"}), contains("a desires on_top"));
  CHECK_THAT(said({"I(wait(_))", "--at", "1m"}), contains("a intends wait(60000)") && contains("by action climb"));
  CHECK_THAT(said({"D(on_top)"}), contains("a desired on_top") && contains("at 3m, when it was met"));
  CHECK_THAT(said({"print(_)"}), contains("a intended print(hurray)") && contains("when it succeeded"));
  CHECK_THAT(said({"height(0)"}), contains("until round 4, at 1m, when action climb") && contains("the initial state"));
  CHECK_THAT(said({"wings"}), contains("a has never believed wings"));
  CHECK(run.ask("why", {"a", "rope & high"}).status == 2);
  CHECK(column(run.json("why", {"print"}), "event").front() == "print");
}

TEST_CASE("why gives the knowledge rules behind a derived belief, or where they get stuck", "[history]") {
  const StoredRun run(climber);
  const Texts terms = column(run.json("why", {"a", "proud", "--depth", "1"}), "term");
  CHECK(terms == Texts{"proud", "high", "height(3)"});
  CHECK_THAT(run.ask("why", {"a", "proud"}).out,
             contains("by the knowledge rule `proud :- high & (lucky | rope).` (main.mas:5:3)") &&
                 contains("from high and rope") && contains("from height(3), H > 1 and not tired"));
  CHECK_THAT(run.ask("why", {"a", "high", "--at", "1m"}).out,
             contains("a does not believe high") && contains("the goal `H > 1` failed with H = 1"));
}

TEST_CASE("why follows a recursive rule over cyclic data", "[history]") {
  const StoredRun run(
      "agent a { road(x, y). road(y, x). road(y, z). path(X, Y) :- road(X, Y) | road(X, Z) & path(Z, Y). }");
  CHECK(column(run.json("why", {"a", "path(x, z)"}), "term") == Texts{"path(x, z)", "path(y, z)", "road(y, z)"});
}

TEST_CASE("why explains a violation, at the sender or the receiver", "[history]") {
  const StoredRun run(R"(agent a speaks fipa {
    lonely.
    trigger mutter: lonely -> I(inform(self, hello)) & I(inform(nobody, hello)).
  })");
  if (GENERATE(false, true)) run.plant_snapshots(1);
  CHECK(column(run.json("why", {"violation"}), "event") == Texts{"violation", "intention", "belief"});
  CHECK_THAT(run.ask("why", {"violation"}).out, contains("intended inform(a, hello") && contains("trigger mutter"));
  CHECK(column(run.json("why", {"violation:2"}), "event") == Texts{"violation", "sent", "intention", "belief"});
  CHECK_THAT(run.ask("why", {"violation:3"}).err, contains("there is no violation:3"));
}

TEST_CASE("mind folds many DONEs and the frames of a recursion, unless asked", "[history]") {
  const StoredRun run(R"(agent a {
    I(down(50)).
    action down(N): N > 0 -> I(tick(N)) & I(down(N - 1)) | else -> I(wait(1h)).
    action tick(_): true.
  })");
  const std::string folded = run.ask("mind", {"a", "--at", "1m"}).out;
  CHECK_THAT(folded, contains("50 DONEs of tick(…)") && contains("48 more frames of down(…)") &&
                         contains("down(0)  (waits for its step wait(3600000))") && !contains("DONE(tick"));
  CHECK_THAT(run.ask("mind", {"a", "--at", "1m", "--all"}).out, contains("DONE(tick(25))") && contains("down(25)  "));
  CHECK_THAT(run.ask("mind", {"a", "--format", "jsonl"}).out, contains("DONE(tick(25))"));
}

TEST_CASE("mind --query takes a family", "[history]") {
  const StoredRun run("agent cell(N) for N in 1..3 { square(N * N). } agent other { square(0). }");
  CHECK(run.ask("mind", {"cell(N)", "--query", "square(S) & S > N"}).out ==
        "cell(2): N = 2, S = 4\ncell(3): N = 3, S = 9\n");
  CHECK(run.ask("mind", {"cell", "--query", "square(4)"}).out == "cell(2): yes\n");
  CHECK(run.ask("mind", {"cell(_)", "--query", "square(5)"}).out == "no\n");
  CHECK(column(run.json("mind", {"_", "--query", "square(S) & S < 2"}), "agent") == Texts{"cell(1)", "other"});
  CHECK_THAT(run.ask("mind", {"cel(N)", "--query", "true"}).err, contains("no agent matches cel(N)"));
}

}  // namespace tropism::test

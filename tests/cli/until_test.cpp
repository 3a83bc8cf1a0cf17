#include "outside/cluster/checks.hpp"
#include "support/catch.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

const std::string chimes = R"(agent bell {
  I(chime(1)).
  action chime(N): I(wait(1m)) & I(print(N)) & rung(N).
  tropism again: [self, chime(N)] N < 5 -> I(chime(N + 1)).
})";
const std::string five_chimes = chimes + " expect bell: rung(5).";

}  // namespace

TEST_CASE("until does what is due by then, and nothing later", "[until]") {
  const auto [time, count] =
      GENERATE(table<std::string, std::size_t>({{"0s", 0}, {"119999ms", 1}, {"2m", 2}, {"4.5m", 4}}));
  const Outcome outcome = run_source(five_chimes, {"--until", time});
  CHECK(outcome.status == 0);
  CHECK(outcome.events().size() == count);
  CHECK_THAT(outcome.err, contains("Stopped after") && contains("no expect was tested"));
}

TEST_CASE("a run that ends in time is judged as ever", "[until]") {
  const Outcome outcome =
      run_source(chimes + " expect bell: rung(6).", {"--until", GENERATE("5m", "9223372036854775807ms")});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, contains("Finished after") && contains("1 unmet expect"));
}

TEST_CASE("until needs a unit", "[until]") {
  const Outcome outcome = run_source(chimes, {"--until", GENERATE("5", "soon", "-1s")});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("--until"));
}

TEST_CASE("a run is resumed past its until", "[until]") {
  const StoredRun run(five_chimes, Arguments{"--until", "2m"});
  CHECK(run.ask("mind", {"bell", "--query", "rung(N)"}).out == "N = 1\nN = 2\n");
  CHECK(run.json("resume", {"--until", "1m"}).empty());
  CHECK(column(run.json("resume", {"--until", "3m"}), "text") == Texts{"3"});
  CHECK(column(run.json("resume"), "text") == Texts{"4", "5"});
  CHECK(run.json("replay") == run_source(five_chimes).events());
  CHECK(run.ask("replay", {"--verify"}).status == 0);
}

TEST_CASE("test passes no expect that until left untested", "[until]") {
  const TemporaryFolder folder;
  folder.write("1.mas", chimes);
  folder.write("2.mas", five_chimes);
  folder.write("3.mas", five_chimes + "agent b { n(0). trigger t: n(N) -> m(1 / N). }");
  const Outcome outcome = run_tropism({"test", ".", "--until", "2m"}, folder.path());
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, contains("ok    ./1.mas  (stopped at 2m, 0 messages)") &&
                              contains("skip  ./2.mas  (stopped at 2m with 1 expect untested, 0 messages)") &&
                              contains("FAIL  ./3.mas") && contains("1 passed, 1 failed, 1 skipped"));
}

TEST_CASE("until stops a run that waits for an outside party", "[until]") {
  const Outcome outcome = run_source("external ear speaks fipa. agent a { I(wait(1d)). } expect a: never.",
                                     {"--attach", "ear=cat >/dev/null", "--until", "200ms"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("Stopped after") && contains("no expect was tested"));
}

TEST_CASE("until stops all the nodes of a cluster at one time", "[until][cluster]") {
  const NatsServer server;
  Nodes nodes(server.url(), five_chimes + "agent other { I(wait(150s)) & [self, wait(_)] I(print(late)). }",
              {"bell=a", "_=b"});
  nodes.start_all({"--until", "2m"});
  for (const auto& [node, outcome] : nodes.wait_all())
    CHECK_THAT(outcome.err, contains("Stopped after") && contains("at 2m"));
  CHECK(column(verified_events(nodes), "text") == Texts{"1", "2"});
  for (const std::string& node : nodes.names()) nodes.resume(node);
  nodes.wait_all();
  check_events(nodes, on_one_machine(nodes));
}

}  // namespace tropism::test

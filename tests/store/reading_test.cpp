// What `replay` and `conversations` print of a stored run, and what `run` says beside its transcript.
#include "store/plain_sqlite.hpp"
#include "store/runs.hpp"
#include "store/workloads.hpp"
#include "support/catch.hpp"

namespace tropism::test {

TEST_CASE("a replay prints what the run printed, from any folder, and writes nothing", "[store]") {
  const std::string format = GENERATE("text", "jsonl");
  const Scene scene(GENERATE(auctions, workshop), 6);
  std::string printed =
      scene.tropism({"run", "main.mas", "--set", "n=6", "--db", "run.db", "--format", format, "--max-rounds", "9"}).out;
  std::filesystem::remove(scene.folder() / "main.mas");
  printed += scene.tropism({"resume", "run.db", "--format", format}).out;
  const auto written = last_write_time(scene.database());

  const TemporaryFolder elsewhere;
  const Outcome replay = run_tropism({"replay", scene.database().string(), "--format", format}, elsewhere.path());
  CHECK(replay.status == 0);
  CHECK(std::ranges::count(printed, '\n') > 20);
  CHECK_THAT(difference(printed, replay.out), is_empty());
  CHECK((last_write_time(scene.database()) == written));
  CHECK(names_in(scene.folder()) == "run.db");
  CHECK(names_in(elsewhere.path()).empty());
}

TEST_CASE("a replay of one conversation finds all of it, in whichever blocks", "[store]") {
  const Scene scene(auctions, 12);
  Recording console;
  scene.create(scene.database(), console)->drive(small_steps);
  for (int number = 1; number <= 12; ++number) {
    const std::string name = "owner:" + std::to_string(number);
    auto expected = parse_events(console.printed);
    std::erase_if(expected, [&](const auto& event) { return field(event, "conversation") != name; });
    CHECK(expected.size() == 12);
    CHECK((scene.tropism({"replay", "run.db", name, "--format", "jsonl"}).events() == expected));
  }
  const Outcome unknown = scene.tropism({"replay", "run.db", "owner:13"});
  CHECK(unknown.status == 2);
  CHECK_THAT(unknown.err, contains("run.db has no conversation owner:13"));
}

TEST_CASE("the filters on conversations select what SQL selects", "[store]") {
  const Scene scene(std::string(auctions) + "agent gossip speaks fipa { I(inform(roofer(1), news)). }");
  scene.tropism(scene.run({"--max-rounds", "14"}));
  const auto check_filter = [&](Arguments filter, const std::string& condition) {
    CAPTURE(condition);
    filter.insert(filter.begin(), {"conversations", "run.db", "--format", "jsonl"});
    std::string listed;
    for (const auto& side : scene.tropism(filter).events())
      listed += field(side, "conversation") + '|' + field(side, "agent") + '|' + field(side, "peer") + '\n';
    PlainSqlite sqlite(scene.database());
    CHECK(listed == sqlite.rows("SELECT conversation, agent, peer FROM conversations WHERE " + condition));
    CHECK(!listed.empty());
    CHECK(sqlite.number("SELECT count(*) FROM conversations WHERE NOT (" + condition + ")") > 0);
  };
  check_filter({"--open"}, "status = 'open'");
  check_filter({"--agent", "roofer( 1 )"}, "agent = 'roofer(1)'");
  check_filter({"--protocol", "no_protocol"}, "protocol = 'no_protocol'");
  check_filter({"--open", "--agent", "owner", "--protocol", "fipa_contract_net"},
               "status = 'open' AND agent = 'owner'");

  const Outcome none = scene.tropism({"conversations", "run.db", "--agent", "nobody"});
  CHECK(none.status == 0);
  CHECK(none.out.empty());
  CHECK(none.err == "No conversation matches.\n");
}

TEST_CASE("the summary names the database and all that is left hanging", "[store]") {
  const Scene scene(R"(
    agent asker speaks fipa { I(query_ref(mute, price(?p), fipa_query)). D(rich). }
    agent mute speaks fipa { })");
  const Outcome stopped = scene.tropism({"run", "main.mas", "--db", "my run.db", "--max-rounds", "1", "--quiet"});
  CHECK(stopped.out.empty());
  CHECK(stopped.err.ends_with(
      "\nStopped after 1 round: 2 agents, 1 message.\nStored in my run.db\nTo go on: tropism resume 'my run.db'\n"));
  const Outcome finished = scene.tropism({"resume", "my run.db"});
  CHECK(finished.status == 0);
  for (const char* line : {"Finished after 2 rounds: 2 agents, 1 message.\nLeft hanging:\n",
                           "  mute owes asker a reply in asker:1 (fipa_query: ",
                           "  asker desires rich, which nothing serves\n", "Stored in my run.db\n"}) {
    CHECK_THAT(finished.err, contains(line));
  }
}

TEST_CASE("a run with many large messages is read back whole", "[store]") {
  const Scene scene("agent b speaks fipa { } agent a speaks fipa { each (between(1, 40, N) -> I(inform(b, p(N, \"" +
                    std::string(std::size_t{2'200'000}, 'x') + "\")))). }");
  const Outcome printed = scene.tropism(scene.run());
  REQUIRE(printed.status == 0);
  const Outcome replayed = scene.tropism({"replay", "run.db", "--format", "jsonl"});
  CHECK(replayed.err.empty());
  CHECK_THAT(difference(printed.out, replayed.out), is_empty());
}

TEST_CASE("a trace shows each step on stderr, and goes on where it stopped", "[store]") {
  const Scene scene(requests, 1);
  const std::string whole = scene.tropism(scene.run({"--trace"})).err;
  for (const char* line : {"round 1: client(1)\n  trigger_all  trigger delegate with A = job(1), R = server\n",
                           "  execute_one  request(server, job(1), fipa_request)\n",
                           "  read_one     message 1, request job(1) from client(1) in client(1):1\n",
                           " - B(served(0))\n", " + B(served(1))\n", " - D(DONE(job(1)))\n"}) {
    CHECK_THAT(whole, contains(line));
  }
  scene.remove_run();
  const std::string first = scene.tropism(scene.run({"--trace", "--max-rounds", "4"})).err;
  const std::string rest = scene.tropism(Scene::resume({"--trace"})).err;
  CHECK_THAT(difference(whole, first.substr(0, first.find("Stopped after")) + rest), is_empty());
}

}  // namespace tropism::test

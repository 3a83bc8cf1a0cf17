// Runs stored in each format must stay readable. tests/fixtures/README.md says how they were made.
#include "outside/cluster/checks.hpp"
#include "store/archive.hpp"
#include "store/plain_sqlite.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"

namespace tropism::test {
namespace {

StoredRun fixture() { return StoredRun::copy_of(source_root() / "tests/fixtures/format-3-rules.db"); }

std::vector<Event> transcript() {
  return parse_events(read_file(source_root() / "tests/fixtures/format-3-rules.jsonl"));
}

constexpr std::ptrdiff_t stored_events = 13;

struct Format3 {
  Format3() {
    for (const std::string& node : nodes.names())
      nodes.folder.write(node + ".db", read_file(source_root() / ("tests/fixtures/format-3-" + node + ".db")));
  }

  NatsServer server;
  Nodes nodes{server.url(), read_file(source_root() / "tests/fixtures/format-3.mas"), {"boss=a", "_=b"}};
};

}  // namespace

TEST_CASE("a format-3 run replays and verifies", "[history]") {
  const StoredRun run = fixture();
  const std::vector<Event> all = transcript();
  CHECK(run.json("replay") == std::vector(all.begin(), all.begin() + stored_events));
  CHECK(column(run.json("replay", {"boss:2"}), "seq") == Texts{"8", "9"});
  CHECK(run.json("conversations", {"--open"}).size() == 9);
  CHECK(field(run.json("replay", {"--verify"}).at(0), "agreed") == std::to_string(stored_events));
}

TEST_CASE("a format-3 snapshot gives the minds that running from the beginning gives", "[history]") {
  const StoredRun run = fixture();
  const StoredRun from_beginning = fixture();
  from_beginning.execute("DELETE FROM snapshots");
  REQUIRE(Archive(run.path()).snapshots().at(0).messages == 11);
  for (const char* agent : {"boss", "buyer", "idler", "relay", "hand", "counter(1)"})
    CHECK(run.mind(agent) == from_beginning.mind(agent));

  CHECK_THAT(field(run.mind("boss"), "intentions"), contains("waits for its step request(hand, job(2)"));
  CHECK_THAT(field(run.mind("hand"), "intentions"), contains("waits until 3s"));
  CHECK_THAT(field(run.mind("idler"), "mail"), contains("message 11"));
  CHECK(column(run.json("why", {"--not", "buyer", "delegate"}), "finding") == Texts{"held_back", "already_fired"});
}

TEST_CASE("a format-3 run resumes to its end", "[history]") {
  const StoredRun run = fixture();
  const std::vector<Event> all = transcript();
  CHECK(run.json("resume") == std::vector(all.begin() + stored_events, all.end()));
  CHECK(run.json("replay") == all);
  CHECK(run.ask("replay", {"--verify"}).status == 0);
}

TEST_CASE("reading leaves a format-3 run as it is, and a resume migrates it with all its rows", "[history]") {
  const std::string name = GENERATE("rules", "inputs", "classes", "parties", "pruned", "minds", "commitments");
  CAPTURE(name);
  const StoredRun run = StoredRun::copy_of(source_root() / ("tests/fixtures/format-3-" + name + ".db"));
  const auto story = [&] {
    PlainSqlite sqlite(run.path());
    return sqlite.rows("SELECT * FROM messages; SELECT * FROM conversations") + run.ask("replay").out +
           run.ask("conversations").out + run.ask("replay", {"--verify"}).out;
  };
  const std::string bytes = read_file(run.path());
  const std::string before = story();
  CHECK((read_file(run.path()) == bytes));

  CHECK(run.ask("resume", {"--max-rounds=0"}).status <= 1);
  CHECK(PlainSqlite(run.path()).rows("PRAGMA user_version; PRAGMA integrity_check") == "4\nok\n");
  CHECK(story() == before);
  run.execute("DELETE FROM open_sides; DELETE FROM ended_sides");
  CHECK(run.ask("replay", {"--verify"}).status == 3);
}

TEST_CASE("a format-3 run that crashed resumes from its log, and is refused without it", "[history]") {
  const std::filesystem::path crashed = source_root() / "tests/fixtures/format-3-crashed.db";
  const StoredRun run = StoredRun::copy_of(crashed);
  CHECK_THAT(run.ask("replay", {"--verify"}).err, contains("run.db-wal is missing"));
  CHECK(run.ask("resume").status == 3);

  run.folder().write("run.db-wal", read_file(crashed.string() + "-wal"));
  CHECK(run.json("replay").size() >= 14);
  CHECK(run.ask("replay", {"--verify"}).status == 0);
  CHECK(run.ask("resume").status == 0);
  CHECK(run.json("replay") == parse_events(read_file(source_root() / "tests/fixtures/format-3-jobs.jsonl")));
  CHECK(run.ask("replay", {"--verify"}).status == 0);
}

TEST_CASE("a pruned format-3 run goes on from the snapshot that is all it has of its past", "[history]") {
  const StoredRun run = StoredRun::copy_of(source_root() / "tests/fixtures/format-3-pruned.db");
  const auto all = parse_events(read_file(source_root() / "tests/fixtures/format-3-jobs.jsonl"));
  CHECK(run.json("resume") == std::vector(all.end() - 2, all.end()));
  CHECK(run.ask("replay", {"--verify"}).status == 0);
  CHECK(run.ask("prune", {"--before=15"}).status == 0);
  CHECK(run.ask("replay", {"--verify"}).status == 0);
  CHECK(PlainSqlite(run.path()).rows("SELECT seq FROM messages WHERE conversation = 'client:6'") == "16\n17\n18\n");
}

TEST_CASE("a run of a format that was never released is refused", "[history]") {
  const StoredRun run = fixture();
  run.execute("PRAGMA user_version = 2");
  const Outcome outcome = run.ask(GENERATE("replay", "resume"));
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("run.db is in format 2, from before the first release"));
}

TEST_CASE("a run of classes goes on with the rules that it was stored with", "[history]") {
  const StoredRun run(R"(main { print("written") })", Arguments{"--max-rounds", "0"});
  {
    Database database(run.path(), Database::Access::write, "run.db");
    StoredProgram program = read_program(database);
    for (auto& [origin, line] : program.text.class_rules) {
      if (const auto at = line.rfind("I(print("); at != std::string::npos) line.insert(at + 8, R"("as ", )");
    }
    write_program(database, program);
  }
  CHECK(column(run.json("resume"), "text") == Texts{"as written"});
}

TEST_CASE("a format-3 run replays from its inputs, and resumes with the ids that it has seen", "[history]") {
  const StoredRun run = StoredRun::copy_of(source_root() / "tests/fixtures/format-3-inputs.db");
  CHECK(run.json("replay") == parse_events(read_file(source_root() / "tests/fixtures/format-3-inputs.jsonl")));
  CHECK(field(run.json("replay", {"--verify"}).at(0), "agreed") == "3");
  CHECK_THAT(field(run.mind("visitor(1)"), "beliefs"), contains("stamped(1)"));

  const std::string clerk = R"sh(clerk=for id in first second; do
    printf '{"performative":"inform","conversation":"visitor(2):1","content":"%s","id":"%s"}\n' $id $id; done)sh";
  const Texts said = column(run.json("resume", {"--attach", clerk}), "content");
  REQUIRE_FALSE(said.empty());
  CHECK(said.front() == "second");
}

TEST_CASE("a format-3 run keeps its verdicts and its ids, and its party learns what broke", "[history]") {
  const StoredRun run = StoredRun::copy_of(source_root() / "tests/fixtures/format-3-parties.db");
  const auto stored = parse_events(read_file(source_root() / "tests/fixtures/format-3-parties.jsonl"));
  CHECK(column(stored, "event") == Texts{"sent", "sent", "violation", "sent", "broken"});
  CHECK(run.json("replay") == stored);
  CHECK(field(run.json("replay", {"--verify"}).at(0), "agreed") == "5");

  const std::string retry = R"({"receiver":"seller","performative":"inform","content":"again","id":1.5})";
  CHECK(run.ask("resume", {"--attach", "bidder=echo '" + retry + "'; sed /broken/q >heard"}).status == 1);
  CHECK(run.json("replay") == stored);
  const auto heard = parse_events(read_file(run.folder().path() / "heard"));
  CHECK(std::ranges::count(column(heard, "status"), "open") == 0);
  CHECK(field(heard.back(), "conversation") == "seller:1");
  CHECK(PlainSqlite(run.path()).rows("PRAGMA user_version") == "4\n");
  CHECK(run.ask("replay", {"--verify"}).status == 0);
}

TEST_CASE("a run of the first version keeps that version's meaning of minds", "[history]") {
  const StoredRun run = StoredRun::copy_of(source_root() / "tests/fixtures/format-3-minds.db");
  const auto all = parse_events(read_file(source_root() / "tests/fixtures/format-3-minds.jsonl"));
  REQUIRE(Archive(run.path()).snapshots().at(0).messages == 5);
  CHECK(field(run.json("replay", {"--verify"}).at(0), "agreed") == "5");
  CHECK(run.json("resume") == std::vector(all.begin() + 5, all.end()));
  CHECK(run.ask("replay", {"--verify"}).status == 0);
}

TEST_CASE("a format-3 run goes on with the penalties that its rules have read", "[history][commitments]") {
  const std::filesystem::path stem = source_root() / "tests/fixtures/format-3-commitments";
  const auto all = parse_events(read_file(stem.string() + ".jsonl"));
  for (const bool has_snapshot : {true, false}) {
    const StoredRun run = StoredRun::copy_of(stem.string() + ".db");
    REQUIRE(Archive(run.path()).snapshots().at(0).messages == 5);
    if (!has_snapshot) run.execute("DELETE FROM snapshots");
    CHECK(run.ask("replay", {"--verify"}).status == 0);
    CHECK(run.ask("resume", {"--max-rounds=5020"}).status == 0);
    run.plant_snapshots(5005);
    CHECK(run.ask("resume").status == 0);
    CHECK(run.json("replay") == all);
    CHECK(run.ask("replay", {"--verify"}).status == 0);
    CHECK_THAT(run.ask("audit", {"--commitments"}).out, contains("shop: honesty 0, cooperation 0"));
  }
}

TEST_CASE_METHOD(Format3, "format-3 nodes replay alone, and resume together with a new server", "[history]") {
  for (const std::string& node : nodes.names()) REQUIRE(stored_number(nodes, node, "SELECT round FROM snapshots") > 0);
  REQUIRE(stored_number(nodes, "a", "SELECT number FROM outbox") > 0);
  CHECK(column(verified_events(nodes), "content") == Texts{"work", "hurry", "busy", "work"});
  CHECK_THAT(nodes.tropism({"mind", "b.db", "rival"}).out, contains("held"));

  for (const std::string& node : nodes.names()) nodes.resume(node, {"--nats", server.url()});
  nodes.wait_all();
  check_events(nodes, on_one_machine(nodes));
}

TEST_CASE("a run of classes resumes from a snapshot in the middle of a call", "[history]") {
  const StoredRun run = StoredRun::copy_of(source_root() / "tests/fixtures/format-3-classes.db");
  REQUIRE(Archive(run.path()).snapshots().size() == 1);
  CHECK_THAT(field(run.mind("tally"), "beliefs"), contains("control(serving('main:2'), main)"));
  CHECK_THAT(field(run.mind("tally"), "beliefs"), contains("pending(count, 'idler(1):1', idler(1), count(3))"));
  REQUIRE(run.ask("resume").status == 0);
  CHECK(run.json("replay") == parse_events(read_file(source_root() / "tests/fixtures/format-3-classes.jsonl")));
}

}  // namespace tropism::test

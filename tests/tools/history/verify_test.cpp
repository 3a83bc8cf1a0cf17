#include "store/archive.hpp"
#include "store/journal.hpp"
#include "support/catch.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

/// Edits the stored source, and makes its checksum right.
void forge_program(const StoredRun& run, const std::string& from, const std::string& to) {
  Database database(run.path(), Database::Access::write, "run.db");
  StoredProgram program = read_program(database);
  for (SourceFile& file : program.text.files) {
    if (file.name == "main.mas") file.text.replace(file.text.find(from), from.size(), to);
  }
  write_program(database, program);
}

/// Writes the events again, each as often and in what form `edit` adds it, with all checksums right.
void forge_events(const StoredRun& run, const std::function<void(tropism::Event, Encoder&)>& edit) {
  Batch batch;
  {
    Archive archive(run.path());
    Encoder encoder(archive.words(), 0);
    EventCursor cursor(archive, {});
    while (const tropism::Event* event = cursor.next()) edit(*event, encoder);
    batch = encoder.take();
    batch.progress = archive.progress();
    batch.progress.events = encoder.events();
  }
  Journal journal(run.path());
  journal.rewrite([&] {
    journal.database().execute("DELETE FROM blocks; DELETE FROM block_filters; DELETE FROM block_events");
    return true;
  });
  journal.commit(std::span(&batch, 1));
}

void forge_message(const StoredRun& run, std::uint64_t seq) {
  forge_events(run, [&](tropism::Event event, Encoder& encoder) {
    if (event.seq == seq) event.content = "forged";
    encoder.add(event);
  });
}

}  // namespace

TEST_CASE("every test program verifies, event for event", "[history]") {
  for (const TestProgram& program : runnable_programs()) {
    INFO(program.name);
    const StoredRun run(program, {});
    const Event result = run.json("replay", {"--verify"}).at(0);
    CHECK(field(result, "same") == "true");
    CHECK(field(result, "agreed") == std::to_string(Archive(run.path()).progress().events));
  }
}

TEST_CASE("a run verifies wherever it was stopped, and verifying writes nothing", "[history]") {
  const StoredRun run(jobs_source(3), Arguments{"--max-rounds", GENERATE("0", "1", "2", "7")});
  const std::string before = read_file(run.path());
  CHECK(run.ask("replay", {"--verify"}).status == 0);
  CHECK((read_file(run.path()) == before));
}

TEST_CASE("verify finds a program that was changed behind its checksum", "[history]") {
  const StoredRun run(jobs_source(3));
  forge_program(run, "ok_to_do(job(_))", "ok_to_do(job(1))");
  REQUIRE(run.ask("replay").status == 0);

  const Outcome outcome = run.ask("replay", {"--verify", "--format", "jsonl"});
  CHECK(outcome.status == 1);
  const Event result = outcome.events().at(0);
  const Event& difference = result.at("difference").as_object();
  CHECK(field(result, "agreed") == "4");
  CHECK(field(difference.at("stored").as_object(), "performative") == "agree");
  CHECK(field(difference.at("rerun").as_object(), "performative") == "refuse");
  CHECK_THAT(field(difference, "rerun_rule"), contains("tropism serve (plans/request.plan:"));
}

TEST_CASE("verify finds a program that goes on after the stored run's last round", "[history]") {
  const StoredRun run("agent a { I(go). action go: I(print(1)). }");
  forge_program(run, "I(print(1))", "I(print(1)) & I(wait(1s)) & I(wait(1s)) & I(print(2))");
  const Outcome outcome = run.ask("replay", {"--verify"});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, contains("Stored:\n      nothing more\n"));
}

TEST_CASE("verify finds events that were changed behind their checksums", "[history]") {
  const StoredRun run(jobs_source(3));
  std::string expected;
  SECTION("one altered") {
    forge_message(run, 5);
    expected = "after 4 events";
  }
  SECTION("one left out") {
    forge_events(run, [](const tropism::Event& event, Encoder& encoder) {
      if (event.seq != 9) encoder.add(event);
    });
    expected = "Stored:\n      nothing more\n";
  }
  SECTION("one added") {
    forge_events(run, [](const tropism::Event& event, Encoder& encoder) {
      encoder.add(event);
      if (event.seq == 9) encoder.add(event);
    });
    expected = "Run again:\n      nothing more\n";
  }
  REQUIRE(run.ask("replay").status == 0);
  const Outcome outcome = run.ask("replay", {"--verify"});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, contains(expected));
}

TEST_CASE("a narrowed verify judges only what is selected", "[history]") {
  const StoredRun run(jobs_source(3));
  if (GENERATE(false, true)) run.plant_snapshots(2);
  forge_message(run, 5);
  CHECK(field(run.json("replay", {"--verify", "--to", "4"}).at(0), "agreed") == "4");
  CHECK(field(run.json("replay", {"--verify", "--from", "6"}).at(0), "agreed") == "4");
  CHECK(field(run.json("replay", {"client:3", "--verify"}).at(0), "agreed") == "3");
  CHECK(run.ask("replay", {"--verify", "--from", "5", "--to", "5"}).status == 1);
  CHECK(run.ask("replay", {"client:2", "--verify"}).status == 1);
  CHECK(run.ask("replay", {"--verify", "--agent", "nobody"}).status == 2);
  CHECK(run.ask("replay", {"--verify", "--from", "10"}).status == 2);
}

TEST_CASE("verify finds damage in the parts that a replay does not read", "[history]") {
  const StoredRun run(jobs_source(3));
  run.plant_snapshots(5);
  run.execute(GENERATE("UPDATE snapshots SET state = x'00' WHERE round = 10", "UPDATE ended_sides SET sides = '[]'"));
  REQUIRE(run.ask("replay").status == 0);
  CHECK(run.ask("replay", {"--verify"}).status == 3);
}

TEST_CASE("nothing is explained from a run that its program does not give", "[history]") {
  const StoredRun run(jobs_source(3));
  forge_message(run, 5);
  for (const Outcome& outcome : {run.ask("mind", {"server", "--at", "5"}), run.ask("why", {"5"}),
                                 run.ask("why", {"--not", "server", "serve"}), run.ask("prune", {"--before", "9"})}) {
    CHECK(outcome.status == 3);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, contains("from event 5 on"));
  }
}

}  // namespace tropism::test

// An answer must not depend on where the snapshots fall.
#include <fmt/format.h>

#include <random>
#include <regex>

#include "store/archive.hpp"
#include "support/catch.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

/// Asks about some messages, their parties and the rules behind them. Returns how many questions that was.
int check_same_answers(const StoredRun& from_snapshots, int messages, std::mt19937_64& random) {
  const StoredRun from_beginning = StoredRun::copy_of(from_snapshots.path());
  from_beginning.execute("DELETE FROM snapshots");
  int asked = 0;
  const auto check = [&](const std::string& command, Arguments arguments) {
    INFO(command << ' ' << fmt::to_string(fmt::join(arguments, " ")));
    arguments.insert(arguments.end(), {"--format", "jsonl"});
    const Outcome expected = from_beginning.ask(command, arguments);
    const Outcome actual = from_snapshots.ask(command, arguments);
    CHECK(expected.status == 0);
    CHECK(actual.out + actual.err == expected.out + expected.err);
    ++asked;
    return expected.events();
  };

  const std::vector<Event> sent = from_beginning.ask("replay", {"--format", "jsonl"}).events("sent");
  for (int count = 0; count < messages && !sent.empty(); ++count) {
    const Event& message = sent[random() % sent.size()];
    const std::string seq = field(message, "seq");
    const std::string sender = field(message, "sender");
    check("mind", {sender, "--at", seq});
    check("mind", {field(sent.front(), "sender"), "--at", seq});
    const std::string rule = field(check("why", {seq}).at(1), "rule");
    const std::string later = field(sent[random() % sent.size()], "seq");
    if (rule != "the initial state" && sender == field(sent.front(), "sender"))
      check("why", {"--not", sender, std::regex_replace(rule, std::regex("^.*?(trigger|tropism|action) "), ""), "--at",
                    later});
  }
  return asked;
}

}  // namespace

TEST_CASE("mind and why give the same from any snapshot as from the beginning", "[history]") {
  std::mt19937_64 random(1);
  int asked = 0;
  for (const Specimen& specimen : specimens()) {
    INFO(specimen.name);
    const StoredRun run = specimen.run(200);
    run.plant_snapshots(1 + (random() % 3));
    asked += check_same_answers(run, 3, random);
  }
  CHECK(asked > 300);
}

TEST_CASE("mind and why give the same from the snapshots that a run takes itself", "[history]") {
  std::mt19937_64 random(2);
  const StoredRun run(jobs_source(1500), RunOptions{.max_rounds = {}, .commit_bytes = 4096, .always_snapshot = true});
  const std::vector<Progress> snapshots = Archive(run.path()).snapshots();
  REQUIRE(snapshots.size() > 3);
  check_same_answers(run, 10, random);

  // This chain crosses every snapshot.
  const Arguments whole_chain{"4500", "--depth", "4500", "--format", "jsonl"};
  const Outcome actual = run.ask("why", whole_chain);
  CHECK(actual.events("sent").size() == 3000);
  run.execute("DELETE FROM snapshots");
  CHECK((actual.out == run.ask("why", whole_chain).out));
}

}  // namespace tropism::test

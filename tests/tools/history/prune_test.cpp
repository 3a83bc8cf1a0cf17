#include <algorithm>
#include <csignal>
#include <random>
#include <set>

#include "store/archive.hpp"
#include "store/run_file.hpp"
#include "support/catch.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

namespace fs = std::filesystem;

void prune_before(const StoredRun& run, const std::string& cutoff) {
  const Outcome outcome = run.ask("prune", {"--before", cutoff});
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
}

Texts seqs(const StoredRun& run) { return column(run.json("replay"), "seq"); }

/// All that is missing must be events and ended sides of conversations that had begun before the horizon.
void check_only_bygones_are_missing(const StoredRun& pruned, const StoredRun& whole) {
  const std::vector<Event> kept_sides = pruned.json("conversations");
  const Texts kept = column(kept_sides, "conversation");
  std::set<std::string> dropped;
  std::vector<Event> sides = whole.json("conversations");
  std::erase_if(sides, [&](const Event& side) {
    if (std::ranges::count(kept, field(side, "conversation")) > 0) return false;
    CHECK(field(side, "status") != "open");
    dropped.insert(field(side, "conversation"));
    return true;
  });
  CHECK(kept_sides == sides);

  const std::vector<Event> all = whole.json("replay");
  const std::uint64_t horizon = Archive(pruned.path()).horizon().events;
  std::vector<Event> expected;
  for (std::size_t position = 0; position < all.size(); ++position) {
    const std::string conversation = field(all[position], "conversation");
    if (position >= horizon || conversation.empty() || std::ranges::count(kept, conversation) > 0)
      expected.push_back(all[position]);
  }
  // A refused opening has an event but no side, so it may have gone or stayed.
  const auto has_no_side = [&](const Event& event) {
    const std::string conversation = field(event, "conversation");
    return !conversation.empty() && !dropped.contains(conversation) && std::ranges::count(kept, conversation) == 0;
  };
  std::vector<Event> actual = pruned.json("replay");
  std::erase_if(actual, has_no_side);
  std::erase_if(expected, has_no_side);
  CHECK(actual == expected);
}

}  // namespace

TEST_CASE("a run that is pruned, twice, goes on to the same events and minds", "[history]") {
  constexpr std::uint64_t rounds = 200;
  std::mt19937_64 random(3);
  int were_pruned = 0;
  for (const Specimen& specimen : specimens()) {
    INFO(specimen.name);
    const StoredRun whole = specimen.run(rounds);
    const std::uint64_t stop = random() % (Archive(whole.path()).progress().round + 1);
    const StoredRun run = specimen.run(stop);
    const auto prune_somewhere = [&] {
      const std::uint64_t messages = Archive(run.path()).progress().messages;
      prune_before(run, std::to_string(messages + 1 - (random() % (messages / 2 + 1))));
    };
    prune_somewhere();
    REQUIRE(run.ask("resume", {"--max-rounds", std::to_string(rounds - stop)}).status <= 1);
    prune_somewhere();

    were_pruned += Archive(run.path()).horizon().events > 0 ? 1 : 0;
    check_only_bygones_are_missing(run, whole);
    CHECK(run.ask("replay", {"--verify"}).status == 0);
    const Texts agents = column(whole.json("conversations"), "agent");
    for (const std::string& agent : std::set(agents.begin(), agents.end())) CHECK(run.mind(agent) == whole.mind(agent));
  }
  CHECK(were_pruned > 20);
}

TEST_CASE("prune keeps open conversations whole, and events outside conversations", "[history]") {
  const StoredRun run(jobs_source(3) + R"(
    agent waiter speaks fipa { I(request(idler, x, fipa_request)). I(print(hello)). }
    agent idler speaks fipa { })");
  prune_before(run, "10");
  CHECK(column(run.json("replay"), "conversation") == Texts{"waiter:1", "", "client:3", "client:3", "client:3"});
  CHECK(column(run.json("conversations", {"--open"}), "agent") == Texts{"waiter", "idler"});
  CHECK(column(run.json("replay", {"waiter:1"}), "seq") == Texts{"2"});
}

TEST_CASE("prune by age counts back from the run's own latest time", "[history]") {
  const StoredRun run(jobs_source(4));
  prune_before(run, "3m");
  CHECK(seqs(run).size() == 12);
  prune_before(run, "90s");
  CHECK(seqs(run) == Texts{"7", "8", "9", "10", "11", "12"});
}

TEST_CASE("prune by age keeps a conversation that timed out since", "[history]") {
  const StoredRun run(R"(
    acl hasty extends fipa { protocol fipa_request { requested -> expired : after 1h. fails at expired. } }
    agent a speaks hasty { I(request(b, x, fipa_request)). }
    agent b speaks hasty { })");
  prune_before(run, "30m");
  CHECK(run.json("replay").size() == 3);
}

TEST_CASE("commands say what was pruned", "[history]") {
  const StoredRun run(jobs_source(3));
  CHECK_THAT(run.ask("prune", {"--before", "5"}).err, contains("Dropped 1 conversation with 3 messages"));
  for (const Outcome& outcome : {run.ask("replay"), run.ask("conversations"), run.ask("why", {"6"})}) {
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.err, contains("was pruned"));
  }
  for (const Outcome& outcome : {run.ask("replay", {"client:1"}), run.ask("why", {"2"}),
                                 run.ask("mind", {"server", "--at", "4"}), run.ask("mind", {"server", "--at", "0"})}) {
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, contains("was pruned"));
  }
  CHECK(run.ask("replay", {"--with", "main.mas"}).status == 0);
  prune_before(run, "10");
  CHECK_THAT(run.ask("why", {"--not", "server", "serve"}).out, contains("since message 9"));
}

TEST_CASE("why does not take a pruned message for the origin", "[history]") {
  const StoredRun run(jobs_source(1) + R"(
    acl chat { performative say: assertive. reply say -> say | null. }
    agent a speaks chat { I(say(b, first)). }
    agent b speaks chat {
      I(wait(1h)).  tropism wake: [self, wait(_)] awake.
      trigger answer: DONE(a, say(self, _)) & awake -> I(say(a, second)).
    })");
  prune_before(run, "5");
  CHECK(run.ask("why", {"5"}).err == "What came before this was pruned.\n");
}

TEST_CASE("prune gives the space back, even after it was cut short", "[history]") {
  const StoredRun run(jobs_source(5000));
  const std::uintmax_t whole = fs::file_size(run.path());
  prune_before(run, "14000");
  const std::uintmax_t pruned = fs::file_size(run.path());
  CHECK(pruned < whole / 3);
  run.execute("CREATE TABLE slack AS SELECT zeroblob(1000000); DROP TABLE slack");
  prune_before(run, "14000");
  CHECK(fs::file_size(run.path()) == pruned);
}

TEST_CASE("a prune that is killed leaves the run as it was, or pruned", "[history]") {
  const StoredRun original(jobs_source(20000));
  const std::uintmax_t logged = GENERATE(0U, 100'000U, 1'000'000U, 3'000'000U);
  const StoredRun run = StoredRun::copy_of(original.path());
  Process pruning({"prune", "run.db", "--before", "15001"}, run.folder().path());
  const bool is_midway = pruning.wait_until([&] {
    std::error_code missing;
    return fs::file_size(run.path().string() + "-wal", missing) >= logged && !missing;
  });
  if (is_midway) pruning.signal(SIGKILL);
  pruning.wait();

  const std::string agreed = field(run.json("replay", {"--verify"}).at(0), "agreed");
  CHECK((agreed == "60000" || agreed == "45000"));
  prune_before(run, "15001");
  CHECK(field(run.json("replay", {"--to", "15001"}).at(0), "conversation") == "client:5000");
  CHECK(fs::file_size(run.path()) < fs::file_size(original.path()) * 9 / 10);
}

TEST_CASE("prune refuses a bad cutoff, and a run that is being driven", "[history]") {
  const StoredRun run(jobs_source(3));
  for (const char* cutoff : {"soon", "1.5", "-3d", "30 days", ""})
    CHECK(run.ask("prune", {std::string("--before=") + cutoff}).status == 2);
  CHECK_THAT(run.ask("prune", {"--before", "3000"}).err, contains("there is no message 3000"));
  const RunLock lock(run.path());
  CHECK(run.ask("prune", {"--before", "7"}).status == 3);
  CHECK(seqs(run).size() == 9);
}

}  // namespace tropism::test

// kill -9 at seeded moments, again and again on one run. TROPISM_KILLS sets how many kills each program gets.
#include <chrono>
#include <csignal>
#include <random>
#include <thread>

#include "store/plain_sqlite.hpp"
#include "store/runs.hpp"
#include "store/workloads.hpp"
#include "support/catch.hpp"

namespace tropism::test {
namespace {

constexpr int killed = 128 + SIGKILL;
constexpr int most_kills_on_one_run = 8;

class Killer {
 public:
  Killer(const char* source, int n, int status) : scene_(source, n), status_(status) {}

  /// Returns the number of kills that the run survived.
  int survive_one_run() {
    int kills = 0;
    stored_ = 0;
    scene_.remove_run();
    while (kills < most_kills_on_one_run && stored_ < expected_.transcript.size())
      kills += check(run_until_killed()).status == killed ? 1 : 0;
    REQUIRE(check(scene_.tropism(command({}))).status == status_);
    REQUIRE_THAT(difference(expected_, stored_result(scene_.database())), is_empty());
    REQUIRE(PlainSqlite(scene_.database()).rows("PRAGMA integrity_check") == "ok\n");
    return kills;
  }

 private:
  [[nodiscard]] Arguments command(const Arguments& more) const {
    return exists(scene_.database()) ? Scene::resume(more) : scene_.run(more);
  }

  Outcome run_until_killed() {
    // A trace commits every round, so the kill falls within a commit. A near stop brings a snapshot and the closing.
    const std::array<Arguments, 4> ways{{{}, {}, {"--trace"}, {"--max-rounds", std::to_string(random_() % 10'000)}}};
    Process process(command(ways.at(random_() % ways.size())), scene_.folder());
    // Counted from the first output, the delay falls in the run proper however slow the machine is.
    if (random_() % 3 != 0) process.wait_until([&] { return !process.out().empty(); });
    const auto longest = 100U << (random_() % 10);
    std::this_thread::sleep_for(std::chrono::microseconds(random_() % longest));
    process.signal(SIGKILL);
    return process.wait();
  }

  /// It must have printed from where the store stood, and no further than the store stands now.
  Outcome check(Outcome outcome) {
    CAPTURE(outcome.status, outcome.err.substr(0, 500));
    REQUIRE((outcome.status == killed || outcome.status <= status_));
    const std::string stored = exists(scene_.database()) ? stored_transcript(scene_.database()) : "";
    REQUIRE_THAT(difference(expected_.transcript.substr(0, stored.size()), stored), is_empty());
    REQUIRE(stored.size() >= stored_ + outcome.out.size());
    REQUIRE_THAT(difference(stored.substr(stored_, outcome.out.size()), outcome.out), is_empty());
    stored_ = stored.size();
    return outcome;
  }

  Scene scene_;
  int status_;
  RunResult expected_ = scene_.uninterrupted();
  std::mt19937 random_{static_cast<unsigned>(environment_number("TROPISM_FIRST_SEED", 1))};
  std::size_t stored_ = 0;
};

void kill_repeatedly(const char* source, int n, int status) {
  Killer killer(source, n, status);
  const int wanted = environment_number("TROPISM_KILLS", 8);
  int kills = 0;
  for (int runs = 0; kills < wanted && runs < 10 * wanted; ++runs) kills += killer.survive_one_run();
  CHECK(kills >= wanted);
}

}  // namespace

TEST_CASE("killed requests resume to the same result", "[store][kill]") { kill_repeatedly(requests, 10'000, 0); }
TEST_CASE("killed auctions resume to the same result", "[store][kill]") { kill_repeatedly(auctions, 8'000, 0); }
TEST_CASE("a killed workshop resumes to the same result", "[store][kill]") { kill_repeatedly(workshop, 15'000, 1); }

}  // namespace tropism::test

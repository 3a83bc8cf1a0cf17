// However a run stops, nothing that a party has said or has yet to answer is lost. TROPISM_SEEDS widens the search.
#include <fmt/core.h>

#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include "store/plain_sqlite.hpp"
#include "store/runs.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

/// The first jobs are only told, so no thread is open for them. The others are asked for.
constexpr std::string_view jobs = R"(
param n = 0.
external worker speaks fipa.
agent boss speaks fipa {
  trigger tell: between(1, $n, X) & X mod 3 > 0 -> I(inform(worker, job(X)) @ new).
  trigger ask: between(1, $n, X) & X mod 3 < 1 -> I(request(worker, job(X), fipa_request) @ new).
  tropism note: [worker, inform(self, P)] B(P).
}
expect boss: count(finished(_), $n).)";
constexpr int job_count = 60;

constexpr std::string_view listening = "external worker speaks fipa. agent boss speaks fipa { }";

enum class Way : std::uint8_t { interrupt, child_first, run_first, twice, rounds, idle, kill, closed_pipe };

std::string worker(std::string_view seconds, std::string_view traits) {
  return fmt::format("worker=exec python3 '{}' {} {}", (source_root() / "tests/outside/process/worker.py").string(),
                     seconds, traits);
}

std::size_t count_of(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// What the worker has said with this performative, sorted.
Texts said(const Scene& scene, std::string_view performative) {
  Texts contents;
  for (const Event& event : scene.tropism({"replay", "run.db", "--format", "jsonl"}).events("sent")) {
    if (field(event, "sender") == "worker" && field(event, "performative") == performative)
      contents.push_back(field(event, "content"));
  }
  std::ranges::sort(contents);
  return contents;
}

Texts numbered(std::string_view before, int count, std::string_view after) {
  Texts all;
  for (int number = 1; number <= count; ++number) all.push_back(fmt::format("{}{}{}", before, number, after));
  std::ranges::sort(all);
  return all;
}

void stop(const Scene& scene, Way way, const std::string& traits, std::mt19937& random) {
  const Arguments command = scene.run({"--attach", worker("0.002", traits)});
  if (way == Way::rounds || way == Way::idle) {
    scene.tropism(joined(command, way == Way::idle
                                      ? Arguments{"--idle-exit", "1ms"}
                                      : Arguments{"--max-rounds", std::to_string(1 + (random() % job_count))}));
    return;
  }
  const std::size_t results = 1 + (random() % (job_count / 2));
  if (way == Way::closed_pipe) {
    // If all was printed before `head` went, nothing shows that it has.
    const std::string script = fmt::format(R"("$0" "$@" --idle-exit 1s | head -n {})", job_count + results);
    Process("sh", joined({"-c", script, binary().string()}, command), scene.folder()).wait();
    return;
  }
  Process run(command, scene.folder());
  REQUIRE(run.wait_until([&] { return count_of(run.out(), "finished(") >= results; }));
  const pid_t child = std::stoi(read_file(scene.folder() / "pid"));
  const auto a_moment = [&] { std::this_thread::sleep_for(std::chrono::milliseconds(random() % 20)); };
  if (way == Way::child_first) {
    kill(child, SIGTERM);
    a_moment();
  }
  run.signal(way == Way::interrupt ? SIGINT : (way == Way::kill ? SIGKILL : SIGTERM));
  if (way == Way::twice || way == Way::run_first) a_moment();
  if (way == Way::twice) run.signal(SIGTERM);
  // The run reaps it only at its very end.
  if (way == Way::run_first && run.running()) kill(child, SIGTERM);
  const Outcome outcome = run.wait();
  if (way != Way::twice) CHECK(outcome.status == (way == Way::kill ? 128 + SIGKILL : 0));
}

void check_survives(Way way) {
  const Texts all_traits{"", "ids", "trap", "ahead", "ahead trap", "ids ahead trap"};
  const int first = environment_number("TROPISM_FIRST_SEED", 0);
  for (int seed = first; seed < first + environment_number("TROPISM_SEEDS", 2); ++seed) {
    // Of two seeds in a row, one reads ahead.
    const auto choice = static_cast<std::size_t>((3 * (seed % 2)) + (((seed / 2) + static_cast<int>(way)) % 3));
    const std::string& traits = all_traits[choice];
    INFO("way " << static_cast<int>(way) << ", seed " << seed << ", a worker with: " << traits);
    std::mt19937 random(static_cast<unsigned>((8 * seed) + static_cast<int>(way)));
    const Scene scene(jobs, job_count);
    stop(scene, way, traits, random);

    const std::size_t before = said(scene, "inform").size();
    Process resumed(Scene::resume({"--attach", worker("0", traits)}), scene.folder());
    // It has caught its signals by the time that it prints.
    if (before < job_count) {
      REQUIRE(resumed.wait_until([&] { return before + count_of(resumed.out(), "finished(") >= job_count; }));
      resumed.signal(SIGINT);
    } else {
      resumed.signal(SIGKILL);
    }
    resumed.wait();
    // This takes what was kept, and tests the `expect`.
    const Outcome end = scene.tropism(Scene::resume({"--attach", "worker=true"}));
    INFO(end.err);
    CHECK(end.status == 0);
    CHECK_THAT(end.err, !contains("late") && !contains("broken"));
    CHECK(said(scene, "inform") == numbered("finished(job(", job_count, "))"));
    CHECK(scene.tropism({"replay", "run.db", "--verify"}).status == 0);
  }
}

std::string facts(int count, std::string_view form) {
  std::string lines;
  for (int number = 1; number <= count; ++number) (lines += fmt::format(fmt::runtime(form), number)) += '\n';
  return lines;
}

constexpr std::string_view fact_as_json =
    R"x({{"receiver": "boss", "performative": "inform", "content": "fact({})"}})x";

void write(const Scene& scene, const std::string& name, const std::string& text) {
  std::ofstream(scene.folder() / name) << text;
}

}  // namespace

TEST_CASE("each job is finished once after a signal to the run", "[outside][stopping]") {
  check_survives(GENERATE(Way::interrupt, Way::twice, Way::kill));
}

TEST_CASE("each job is finished once after signals to the child and the run", "[outside][stopping]") {
  check_survives(GENERATE(Way::child_first, Way::run_first));
}

TEST_CASE("each job is finished once after the run has stopped by itself", "[outside][stopping]") {
  check_survives(GENERATE(Way::rounds, Way::idle, Way::closed_pipe));
}

TEST_CASE("what a child says unasked is kept through stop after stop", "[outside][stopping]") {
  const Scene scene(listening);
  write(scene, "facts", facts(5000, fact_as_json));
  const Outcome first = scene.tropism(scene.run({"--attach", "worker=cat facts", "--max-rounds", "0"}));
  CHECK_THAT(first.err, contains("Stopped after 0 rounds") && contains("5000 lines from worker are kept for a resume"));
  CHECK(scene.tropism(Scene::resume({"--attach", "worker=true", "--max-rounds", "0"})).out.empty());
  CHECK_THAT(scene.tropism(Scene::resume({"--attach", "worker=true", "--max-rounds", "1"})).err,
             contains("Stopped after 1 round"));
  CHECK(scene.tropism(Scene::resume({"--attach", "worker=true"})).status == 0);
  CHECK(said(scene, "inform") == numbered("fact(", 5000, ")"));
}

TEST_CASE("a reply that was written in time is not late for having been kept", "[outside][stopping]") {
  const Scene scene(R"(
acl hasty extends fipa { protocol fipa_request { requested -> expired : after 1h. fails at expired. } }
external worker speaks hasty.
agent boss speaks hasty { I(request(worker, job(1), fipa_request)). })");
  // It replies only when its input ends.
  write(scene, "reply", R"({"conversation": "boss:1", "performative": "inform", "content": "done"})");
  scene.tropism(scene.run({"--attach", "worker=cat >/dev/null; cat reply", "--max-rounds", "1"}));
  PlainSqlite(scene.database()).rows("UPDATE clock SET epoch = epoch - 7200000");
  const Outcome resumed = scene.tropism(Scene::resume({"--attach", "worker=cat >heard", "--max-rounds", "2"}));
  CHECK(column(resumed.events(), "state") == Texts{"done"});
  CHECK_THAT(read_file(scene.folder() / "heard"), !contains("request\",\"content"));
}

TEST_CASE("what a child said in a round that is abandoned is kept", "[outside][stopping]") {
  const Scene scene(R"(
external worker speaks fipa.
agent boss speaks fipa { }
// The limit on work stops each of them soon, so it takes many to make a round that outlasts the test.
agent toiler(T) for T in 1..1000 {
  I(print(hello)) & I(toil).
  action toil: count(between(1, 1000000000000, N) & N > 0, Sum) -> sum(Sum).
})");
  write(scene, "facts", facts(3, fact_as_json));
  Process run(scene.run({"--attach", "worker=sleep 0.1; cat facts; : >said; cat >/dev/null"}), scene.folder());
  REQUIRE(run.wait_until([&] { return exists(scene.folder() / "said"); }));
  run.signal(SIGINT);
  CHECK_THAT(run.wait().err, contains("abandoned"));
  const std::string kept = PlainSqlite(scene.database()).rows("SELECT count(*) FROM kept_lines");
  CHECK(std::stoul(kept) + said(scene, "inform").size() == 3);
}

TEST_CASE("a hang-up stops a run in good order, and a second signal only hurries its child", "[outside][stopping]") {
  const Scene scene(listening);
  write(scene, "facts", facts(3, fact_as_json));
  Process run(
      scene.run({"--attach", "worker=trap '' TERM; : >up; cat >/dev/null; cat facts; sleep 0.4; : >said; sleep 60"}),
      scene.folder());
  REQUIRE(run.wait_until([&] { return exists(scene.folder() / "up"); }));
  run.signal(SIGHUP);
  if (run.wait_until([&] { return exists(scene.folder() / "said"); })) run.signal(SIGINT);
  CHECK(run.wait().status == 0);
  CHECK(PlainSqlite(scene.database()).rows("SELECT count(*) FROM kept_lines").starts_with("3"));
}

TEST_CASE("a value that comes again in a stream is not taken for a repeated answer", "[outside][stopping]") {
  const Scene scene("external worker speaks fipa. agent boss speaks fipa { I(inform(worker, heat)). }");
  write(scene, "readings",
        facts(2, R"x({{"receiver": "boss", "performative": "inform", "content": "level(heat, {})"}})x"));
  const Arguments sensor{"--attach", "worker=head -n 1 >/dev/null; cat readings"};
  scene.tropism(scene.run(sensor));
  scene.tropism(Scene::resume(sensor));
  CHECK(said(scene, "inform").size() == 4);
}

TEST_CASE("a child that has only read is sent nothing again after an orderly stop", "[outside][stopping]") {
  const Scene scene("external worker speaks fipa. agent boss speaks fipa { I(inform(worker, news)). }");
  const Arguments logger{"--attach", "worker=cat >>log", "--idle-exit", "10ms"};
  scene.tropism(scene.run(logger));
  scene.tropism(Scene::resume(logger));
  CHECK(parse_events(read_file(scene.folder() / "log")).size() == 1);
}

TEST_CASE("what a person has typed ahead is kept through stop after stop", "[outside][stopping]") {
  const Scene scene(listening);
  std::string typed = facts(20, "open boss no_protocol inform fact({})");
  typed.pop_back();
  write(scene, "typed", typed);
  const Arguments command = scene.run({"--attach", "worker=console", "--max-rounds", "3"});
  const Outcome first =
      Process("sh", joined({"-c", R"("$0" "$@" <typed)", binary().string()}, command), scene.folder()).wait();
  CHECK_THAT(first.err, contains("lines from worker are kept for a resume"));
  for (const std::string rounds : {"0", "5", "1000"})
    scene.tropism(Scene::resume({"--attach", "worker=console", "--max-rounds", rounds}));
  CHECK(said(scene, "inform") == numbered("fact(", 20, ")"));
}

TEST_CASE("a child that is ended just before the run breaks no thread", "[outside][stopping]") {
  const Scene scene(jobs, 3);
  Process run(scene.run({"--attach", "worker=grep -q fipa_request; kill $$"}), scene.folder());
  REQUIRE(run.wait_until([&] { return run.err().find("worker was killed") != std::string::npos; }));
  run.signal(SIGTERM);
  CHECK_THAT(run.wait().err, contains("Stopped after") && !contains("broken"));
  scene.tropism(Scene::resume({"--attach", "worker=head -n 3 >heard"}));
  CHECK(column(parse_events(read_file(scene.folder() / "heard")), "state") == Texts{"inform", "inform", "requested"});
}

TEST_CASE("a thread that broke is not offered again, and the party is told", "[outside][stopping]") {
  const Scene scene(jobs, 3);
  scene.tropism(scene.run({"--attach", "worker=grep -q fipa_request"}));
  const std::string person = scene.tropism(Scene::resume({"--attach", "worker=console"})).err;
  CHECK_THAT(person, contains("boss:3 with boss: broken") && !contains("request") && !contains("may send"));
  scene.tropism(Scene::resume({"--attach", "worker=head -n 3 >heard"}));
  const std::vector<Event> heard = parse_events(read_file(scene.folder() / "heard"));
  CHECK(column(heard, "state") == Texts{"inform", "inform", "broken"});
  CHECK(column(heard, "status") == Texts{"succeeded", "succeeded", "failed"});
}

}  // namespace tropism::test

// Programs that never end, as people write them by mistake.
#include <fmt/core.h>

#include <csignal>
#include <ctime>
#include <tropism/tropism.hpp>

#include "host/resources.hpp"
#include "limits/capped.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

constexpr std::string_view hoarder = "agent a { p(1). trigger split: p(N) -> p(2 * N) & p(2 * N + 1). }";
constexpr std::string_view printer =
    R"(agent a { n(0). trigger up: n(N) -> set n(N + 1) & I(print("the same old thing", N)). })";
/// Its third round would take hours.
constexpr std::string_view slow_round = R"(
  agent herald { I(print(ready)). }
  agent a(N) for N in 1..1000 { I(go). action go: I(wait(1s)) & (between(1, 1000000000, K) & K < 0 -> found). })";

/// A sanitizer takes much for itself.
constexpr unsigned little_memory = is_sanitized ? 600 : 70;

Arguments with_little_memory(const Arguments& arguments) {
  return joined(arguments, {"--max-memory", std::to_string(little_memory)});
}

void check_outgrown(const Outcome& outcome, const std::string& cause, const std::string& option) {
  INFO(outcome.err);
  CHECK(outcome.status == 3);
  CHECK(matches("...Likely cause: " + cause + "...allow more with " + option + "...", outcome.err));
}

void check_sound(const Capped& run) {
  const Outcome outcome = run.tropism({"replay", "--verify"});
  INFO(outcome.out << outcome.err);
  CHECK(outcome.status == 0);
}

/// The only thing that takes a third of a second of CPU time is the long round.
Outcome interrupted(const Capped& run, const Arguments& arguments, int signal) {
  const auto process = run.start(arguments);
  clockid_t clock{};
  REQUIRE(clock_getcpuclockid(process->id(), &clock) == 0);
  REQUIRE(process->wait_until([&] {
    timespec used{};
    return clock_gettime(clock, &used) == 0 && (used.tv_sec > 0 || used.tv_nsec > 333'000'000);
  }));
  process->signal(signal);
  return process->wait();
}

}  // namespace

TEST_CASE("a run that fills the memory is stopped, with its cause", "[limits][runaway]") {
  const auto [source, cause] = GENERATE(table<std::string_view, std::string>(
      {{hoarder, "a has ... beliefs, such as p/1"},
       {"plan cell { I(spawn(?name, cell)). I(spawn(?name, cell)). } agent eve extends cell { }",
        "there are ... agents, ... of them spawned; the newest is cell(...)"},
       {"agent talker(N) for N in 1..50 speaks fipa { n(0). trigger t: n(K) -> set n(K + 1) & I(inform(ear, news)). }"
        "agent ear speaks fipa { }",
        "ear has ... unread messages, such as news"},
       {"agent a { I(job(1)). action job(_): true. tropism t: [self, job(N)] I(job(2 * N)) & I(job(2 * N + 1)). }",
        "...a has ... intentions, such as job/1"},
       {"agent a { I(go). action go: each (between(1, 4000, X) -> each (between(1, 4000, Y) -> p(X, Y))). }",
        "a has ... beliefs, such as p/2"},
       {"agent a { each (between(1, 2000, X) -> p(X)). trigger t: p(X) & p(Y) & p(Z) -> q(X, Y, Z). }",
        "a has ... beliefs, such as q/3"},
       {"agent a { each (between(1, 2000, X) -> p(X)). trigger t: p(X) & p(Y) & p(Z) & sqrt(X + Y + Z) > 0 -> q. }",
        "a rule of a has very many solutions..."}}));
  INFO(source);
  check_outgrown(Capped(source).run(with_little_memory({"--quiet"})), cause, "--max-memory");
}

TEST_CASE("by default a run announces its growth, and stops short of its rlimit", "[limits][runaway]") {
  if (is_sanitized) return;
  Capped run(hoarder);
  run.megabytes = 900;
  const Outcome outcome = run.run();
  check_outgrown(outcome, "a has ... beliefs, such as p/1", "--max-memory");
  CHECK_THAT(outcome.err, contains("; it will be stopped at about "));
}

TEST_CASE("a run that was stopped for its memory goes on with more, as if it never had been", "[limits][runaway]") {
  const int count = is_sanitized ? 2'000'000 : 500'000;
  const Capped run(fmt::format(R"(
    agent a {{ n(0). trigger up: n(N) & N < {0} -> set n(N + 1) & seen(N) & (N mod 1000 = 0 -> I(print(N)) | else -> true). }}
    expect a: n({0}).)",
                               count));
  const Outcome first = run.tropism(with_little_memory({"run", "main.mas"}));
  check_outgrown(first, "a has ... beliefs, such as seen/1", "--max-memory");
  CHECK_THAT(first.err, contains("To go on: tropism resume runs/main-1.db"));
  const Outcome again = run.tropism(with_little_memory({"resume"}));
  CHECK(again.status == 3);
  const Outcome rest = run.tropism({"resume"});
  CHECK(rest.status == 0);
  CHECK_THAT(rest.err, contains("Finished"));
  CHECK(lines_of(first.out + again.out + rest.out).size() == static_cast<std::size_t>(count / 1000));
  CHECK(first.out + again.out + rest.out == run.tropism({"replay"}).out);
}

TEST_CASE("a run that fills the disk is stopped, and can go on", "[limits][runaway]") {
  const Capped run(printer);
  const Outcome stored = run.tropism({"run", "main.mas", "--quiet", "--max-disk", "10"});
  check_outgrown(stored, "there have been ... `print` events, and a is still at work", "--max-disk");
  CHECK_THAT(stored.err, contains("this run's store has grown to "));
  CHECK(run.tropism({"resume", "--quiet", "--max-disk", "0", "--max-rounds", "1000"}).status == 0);
  check_sound(run);

  const Outcome redirected = run.run({"--max-disk", "10"});
  check_outgrown(redirected, "there have been ... `print` events, and a is still at work", "--max-disk");
  CHECK_THAT(redirected.err, contains("this run's output has grown to "));
}

TEST_CASE("a signal ends a round that would take hours, and the run can be resumed", "[limits][runaway]") {
  const Capped run(slow_round);
  const Outcome first = interrupted(run, {"run", "main.mas", "--db", "run.db"}, SIGINT);
  CHECK(first.status == 0);
  CHECK_THAT(first.err, contains("To go on: tropism resume run.db\n"));
  const Outcome second = interrupted(run, {"resume", "run.db"}, SIGTERM);
  CHECK(second.status == 0);
  CHECK_THAT(second.err, contains("To go on: tropism resume run.db\n"));
  CHECK(first.out + second.out == run.tropism({"replay", "run.db"}).out);
  CHECK(run.tropism({"replay", "run.db", "--verify"}).status == 0);
}

TEST_CASE("test and replay stop a program that fills the memory", "[limits][runaway]") {
  const Capped run(hoarder);
  const Outcome tested = run.tropism(with_little_memory({"test", "main.mas"}));
  CHECK(tested.status == 1);
  CHECK_THAT(tested.out, contains("needs too much memory") && contains("beliefs, such as p/1"));

  run.folder.write("tame.mas", "agent a { p(1). }");
  REQUIRE(run.tropism({"run", "tame.mas"}).status == 0);
  check_outgrown(run.tropism(with_little_memory({"replay", "--with", "main.mas"})), "a has ... beliefs, such as p/1",
                 "--max-memory");
}

TEST_CASE("an engine that fills the memory throws, and closes", "[limits][runaway]") {
  Setup setup;
  setup.max_memory((resident_memory() >> 20U) + 200);
  Engine engine = Engine::from_text(hoarder, setup);
  CHECK_THROWS_WITH(engine.run(), contains("this run's memory has grown to"));
  CHECK_THROWS_WITH(engine.believe("a", Value::atom("more")), contains("closed"));
}

TEST_CASE("a child that only has its messages rejected does not keep a run from being idle", "[limits][runaway]") {
  const char* child =
      GENERATE("shop=echo junk; while read -r line; do echo junk; done", "shop=yes junk & cat >/dev/null; kill $!");
  const Outcome outcome =
      Capped("external shop speaks fipa. agent a { }").run({"--attach", child, "--idle-exit", "200ms"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("was rejected") && contains("Finished"));
}

TEST_CASE("the memory that is left is the least that the machine and each cgroup leave", "[limits]") {
  const TemporaryFolder root;
  root.write("proc/meminfo", "MemTotal:  9000 kB\nMemFree:  10 kB\nMemAvailable:   5000 kB\n");
  CHECK(memory_left(root.path()) == 5'120'000);

  root.write("proc/self/cgroup", "4:memory:/not/mounted\n1:cpu:/\n0::/outer/inner\n");
  root.write("sys/fs/cgroup/outer/inner/memory.max", "max\n");
  root.write("sys/fs/cgroup/outer/memory.max", "900000\n");
  root.write("sys/fs/cgroup/outer/memory.current", "800000\n");
  root.write("sys/fs/cgroup/outer/memory.stat", "anon 500000\ninactive_file 200000\nactive_file 100000\n");
  CHECK(memory_left(root.path()) == 400'000);

  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "300000\n");
  root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "290000\n");
  root.write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 50000\n");
  CHECK(memory_left(root.path()) == 60'000);
}

}  // namespace tropism::test

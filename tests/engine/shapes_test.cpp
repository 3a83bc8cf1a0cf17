// The engine changes its way of following a costly condition. Each test hides the same condition from that, and
// compares.
#include "engine/naive/shapes.hpp"

#include <fmt/core.h>

#include "support/catch.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

/// Also stops it once on the way, since a resumed agent begins with plain trees again. The places of errors are left
/// out.
std::vector<std::string> transcript_of(const std::string& program, unsigned stop_at) {
  const TemporaryFolder folder;
  folder.write("main.mas", program);
  std::vector<std::string> lines;
  for (const Arguments& command :
       {Arguments{"run", "main.mas", "--db", "run.db", "--max-rounds", std::to_string(stop_at)},
        Arguments{"resume", "run.db", "--max-rounds", std::to_string(1500 - stop_at)}}) {
    const Outcome outcome = run_tropism(joined(command, {"--format", "jsonl"}), folder.path());
    INFO(outcome.err);
    REQUIRE(outcome.status <= 1);
    for (const Event& event : outcome.events())
      lines.push_back(fmt::format("{} {} {}", field(event, "event"), field(event, "time"), field(event, "text")));
  }
  return lines;
}

}  // namespace

TEST_CASE("a joined trigger fires as its whole tree would", "[shapes]") {
  std::size_t lines = 0;
  for (unsigned seed = 1; seed <= 40; ++seed) {
    const std::string program = naive::program_with_joins(seed, 24, 80);
    const std::vector<std::string> joined = transcript_of(program, 40 + (3 * seed));
    INFO(program);
    REQUIRE(joined == transcript_of(naive::program_with_joins(seed, 24, 80, true), 1));
    lines += joined.size();
  }
  CHECK(lines > 5000);
}

TEST_CASE("kept tables give what new ones would", "[shapes]") {
  std::size_t lines = 0;
  for (unsigned seed = 1; seed <= 40; ++seed) {
    const std::string program = naive::program_with_tables(seed, false);
    const std::vector<std::string> kept = transcript_of(program, 60 + (3 * seed));
    INFO(program);
    REQUIRE(kept == transcript_of(naive::program_with_tables(seed, true), 1));
    lines += kept.size();
  }
  CHECK(lines > 1000);
}

TEST_CASE("a long list that is only measured does not fire its trigger again after a resume", "[shapes]") {
  const std::string program = R"(agent a {
    each (between(1, 100, X) -> sale(X, X mod 7)).
    trigger total: findall(P, sale(_, P), Prices) & sum(Prices, S) -> I(print(S)).
    I(go).
    action go: each (between(1, 6, X) -> I(wait(1)) & not sale(X, _) & sale(X, X mod 7) & I(wait(1)) & other(X)).
  })";
  const std::vector<std::string> whole = transcript_of(program, 1000);
  // The sum stays, but the list is in another order each time.
  CHECK(whole.size() == 7);
  for (unsigned round = 1; round < 45; round += 4) CHECK(transcript_of(program, round) == whole);
}

TEST_CASE("many nested rules each hear only their own message, and in order", "[shapes]") {
  const Outcome outcome = run_source(R"(
    acl feed { performative watch, tell: assertive.
      protocol feed { start, open -> open : initiator watch. open -> open : participant tell.
        open -> over : after 1s. succeeds at over. } }
    agent a speaks feed {
      I(watch(b, 0, feed) @ new C) & each (between(1, 50, N) -> I(watch(b, N) @ C)
        & [b, tell(self, item(M))] (M > 40 -> I(print(N, " any ", M)))).
      tropism more: [self, watch(b, N)] N > 0 & N <= 50 -> I(watch(b, 50 + N)) & [b, tell(self, own(N))] I(print(N)).
    }
    agent b speaks feed {
      tropism reply: [A, watch(self, 100)] each (between(1, 50, N) -> I(tell(A, own(51 - N))) & I(tell(A, own(51 - N))))
        & I(tell(A, item(41))).
    })");
  std::vector<std::string> expected;
  for (int number = 50; number > 0; --number) expected.push_back(std::to_string(number));
  for (int number = 1; number <= 50; ++number) expected.push_back(fmt::format("{} any 41", number));
  std::vector<std::string> printed;
  for (const Event& event : outcome.events("print")) printed.push_back(field(event, "text"));
  INFO(outcome.err);
  CHECK(printed == expected);
}

}  // namespace tropism::test

// Sincerity through the commands. tests/language/sincerity has the language's side.
#include <fmt/core.h>

#include <random>

#include "store/runs.hpp"
#include "support/catch.hpp"

namespace tropism::test {
namespace {

/// An agent that changes its beliefs at random. It asks what follows after each change, and its triggers do too.
std::string changing_mind(unsigned seed) {
  std::mt19937 random(seed);
  const auto atom = [&] { return fmt::format("{}({})", "pppqr"[random() % 5], random() % 3); };
  const auto literal = [&] { return std::string(random() % 2, '~') += atom(); };
  const auto formula = [&] {
    constexpr std::array shapes{"{} | {}", "{} -> {}", "~({} & {})", "{0} | ({1} & {0})"};
    const std::string left = literal();
    return fmt::format(fmt::runtime(shapes.at(random() % shapes.size())), left, literal());
  };
  std::string source = R"(param idle = 0.
    agent a {
      q(N) :- p(N) & ~p((N + 1) mod 3).
      ~r(1) :- entails(p(2) | q(1)).
      ~safe :- guess & entails(p(0)).
      each (between(1, $idle, N) -> B(idle(N) | busy(N))).
      I(go).
  )";
  for (int trigger = 0; trigger < 4; ++trigger)
    source +=
        fmt::format("trigger t{0}: entails({1}) -> I(print(t{0})).\n", trigger, trigger < 2 ? literal() : formula());
  source += "action go: true";
  std::vector<std::string> held;
  for (int step = 0; step < 60; ++step) {
    if (held.size() > 2 + (random() % 8)) {
      std::swap(held.back(), held[random() % held.size()]);
      source += fmt::format(" & not B({})", held.back());
      held.pop_back();
    } else {
      source += fmt::format(" & B({})", held.emplace_back(random() % 3 == 0 ? literal() : formula()));
    }
    source +=
        fmt::format(" & (entails({}) -> I(print(yes)) | else -> I(print(no)))", step % 2 == 0 ? literal() : formula());
    source +=
        fmt::format(" & (consistent(guess & safe & {}) -> I(print(may)) | else -> true) & I(wait(1s))\n", literal());
  }
  return source + ". }";
}

}  // namespace

TEST_CASE("formulas about other things change nothing that is entailed", "[sincerity]") {
  const std::string source = changing_mind(GENERATE(range(1U, 25U)));
  INFO(source);
  const Outcome alone = run_source(source);
  REQUIRE(alone.status == 0);
  REQUIRE_THAT(alone.out, contains("yes") && contains("no"));
  // Past a few formulas, the premises are kept from one question to the next.
  for (const char* idle : {"idle=5", "idle=20"})
    CHECK_THAT(difference(alone.out, run_source(source, {"--set", idle}).out), is_empty());
}

TEST_CASE("why follows what is entailed back to a message, among many formulas too", "[sincerity]") {
  const Scene scene(R"(agent a speaks core_sacl {
                         each (between(1, 20, N) -> B(idle(N) | busy(N))). B(p | z). ~k :- j.
                         tropism learn: [_, inform(self, P)] B(P).
                         trigger tell: entails(z) -> I(inform(b, z)).
                       }
                       agent b speaks core_sacl { I(inform(a, ~p)). })");
  REQUIRE(scene.tropism(scene.run()).status == 0);
  CHECK_THAT(scene.tropism({"why", "run.db", "2"}).out, contains("because a believed ~p"));
}

TEST_CASE("an insincere act is stored, resumed, replayed and converted", "[sincerity]") {
  const Scene scene(R"(agent a speaks sincere_fipa { I(inform(b, p)). I(inform(b, q)). I(inform(b, r)). q. }
                       agent b speaks fipa {})");
  const Outcome first = scene.tropism(scene.run({"--max-rounds", "1"}));
  const Outcome rest = scene.tropism(Scene::resume());
  CHECK(first.status == 1);
  CHECK(rest.status == 1);
  CHECK_THAT(rest.err, Catch::Matchers::EndsWith("Stored in run.db\n"));
  CHECK(rest.err.find("1 message, 2 insincere acts") != std::string::npos);
  REQUIRE(first.events("insincere").size() == 1);
  CHECK(field(first.events().front(), "reason") ==
        "sincere_fipa requires entails(P) & not entails(K(R, P) | U(R, P) | U(R, ~P))");

  CHECK(scene.tropism({"replay", "run.db", "--format", "jsonl"}).out == first.out + rest.out);
  CHECK(scene.tropism({"replay", "run.db", "--verify"}).status == 0);
  CHECK(scene.tropism({"convert", "run.db", "--to", "jsonl"}).events("insincere").front() == first.events().front());
}

}  // namespace tropism::test

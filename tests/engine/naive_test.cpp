// The engine's indexes and incremental triggers, checked on random programs against an evaluator that has neither.
#include <algorithm>
#include <boost/json/serialize.hpp>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "engine/naive/evaluator.hpp"
#include "engine/naive/generator.hpp"
#include "engine/naive/shapes.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

namespace tropism::test {
namespace {

constexpr const char* sheet_name = "edges.csv";
constexpr const char* sheet = "from,to\n2,1\n0,2\n1,4\n2,1\n6,0\n1,1\n0,3\n";

int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): no test changes the environment
  return value != nullptr ? std::stoi(value) : otherwise;
}

std::string describe(const naive::Event& event) {
  std::ostringstream text;
  for (const auto& [name, value] : event) text << name << "=" << value << "  ";
  return text.str();
}

bool agree(const naive::Event& expected, const Event& actual) {
  return std::ranges::all_of(expected, [&](const auto& entry) { return field(actual, entry.first) == entry.second; });
}

struct Comparison {
  naive::Run expected;
  bool accepted = false;   // by the engine's static checks
  std::string difference;  // the first, if there is one
};

std::string first_difference(const naive::Run& run, const Outcome& outcome) {
  const std::vector<naive::Event>& expected = run.events;
  const std::vector<Event> actual = outcome.events();
  const auto [want, got] = std::ranges::mismatch(expected, actual, agree);
  if (want == expected.end() && !run.ended) return "";
  if (want != expected.end() || got != actual.end()) {
    return "event " + std::to_string(want - expected.begin() + 1) +
           "\n  naive:  " + (want != expected.end() ? describe(*want) : "none") +
           "\n  engine: " + (got != actual.end() ? boost::json::serialize(*got) : "none");
  }
  const bool faulty = std::ranges::any_of(expected, [](const naive::Event& event) {
    return event.at("event") == "error" || event.at("event") == "violation";
  });
  return outcome.status == (faulty ? 1 : 0) ? "" : "exit status " + std::to_string(outcome.status);
}

Comparison compare(const std::string& program) {
  // Spare rounds, since a cycle in which nothing happens shows only in their count.
  const std::string rounds = std::to_string(2 * naive::generated_rounds);
  const TemporaryFolder folder;
  folder.write("main.mas", program);
  folder.write(sheet_name, sheet);
  const Outcome outcome =
      run_tropism({"run", "main.mas", "--no-db", "--format", "jsonl", "--max-rounds", rounds}, folder.path());
  if (outcome.status == 2) return {{}, false, outcome.err};
  Comparison comparison{naive::evaluate(program, naive::generated_rounds, naive::usual_effort, {{sheet_name, sheet}}),
                        true, ""};
  comparison.difference = first_difference(comparison.expected, outcome);
  return comparison;
}

/// Drops lines, last first, for as long as the two still disagree.
std::string shrink(std::string program) {
  for (std::size_t end = program.size(); end > 1;) {
    const std::size_t begin = program.rfind('\n', end - 2) + 1;
    const std::string shorter = program.substr(0, begin) + program.substr(end);
    const Comparison comparison = compare(shorter);
    if (comparison.accepted && !comparison.difference.empty()) program = shorter;
    end = begin;
  }
  return program;
}

/// Triggers over enough beliefs that their `not`s, `count`s and `findall`s are kept between cycles.
std::string program_with_large_aggregates(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned limit) { return std::to_string(random() % limit); };
  std::string program = R"(agent a {
  trigger stock: true -> each (between(1, 90, N) -> item(N, N mod 3)).
  odd(X) :- item(X, _) & bad(X).
  odd(X) :- bad(X) & X > 85.
  clear(G) :- not (item(X, G) & bad(X)).
  trigger counted: count((item(X, _) & not bad(X)), N) -> I(print("count ", N)).
  trigger grouped: group(G) & count((item(X, G) & X > 5 & not odd(X)), N) -> I(print("group ", G, " ", N)).
  trigger listed: findall(p(X, G), (item(X, G) & odd(X)), L) -> I(print(L)).
  trigger summed: findall(X - 9, (item(X, _) & not bad(X)), L) & sum(L, S) & min(L, Least) -> I(print(S, " ", Least)).
  trigger reordered: findall(G, item(_, G), L) & L != [] & length(L) > 80 -> I(print("other groups")).
  trigger halves: findall(X / 2, (item(X, G) & G != 1), L) & max(L, Most) & S = sum(L) -> I(print(S, " ", Most)).
  spotless :- forall(item(X, _), (not bad(X) | X < 20)) & bad(_).
  trigger tidy: step(_) -> D(spotless & divisor(3) | group(2) & spotless).
  trigger untidy: not D(_) -> I(print("met")).
  trigger none: step(S) & not (item(X, _) & bad(X)) -> I(print("none at ", S)).
  trigger cleared: group(G) & clear(G) -> I(print("clear ", G)).
  trigger every: forall(item(X, _), (X < 80 | not bad(X))) -> I(print("every")).
  trigger faulty: step(_) & count((item(X, _) & divisor(Y) & X div Y > 3), N) -> I(print("quotients ", N)).
  I(go).
  action go: true)";
  for (int step = 0; step < 40; ++step) {
    const std::vector<std::string> changes{
        "bad(" + below(91) + ")",         "not bad(_)",
        "not item(" + below(91) + ", _)", "item(" + below(91) + ", " + below(3) + ")",
        "group(" + below(3) + ")",        "not group(" + below(3) + ")",
        "set divisor(" + below(9) + ")",  "set step(" + std::to_string(step) + ")"};
    program +=
        "\n    & " + changes[random() % changes.size()] + " & " + changes[random() % changes.size()] + " & I(wait(1))";
  }
  return program + ".\n}\n";
}

}  // namespace

TEST_CASE("large aggregates in triggers follow their beliefs as the naive evaluator's do", "[naive]") {
  for (unsigned seed = 1; seed <= 4; ++seed) {
    const std::string program = program_with_large_aggregates(seed);
    const naive::Run expected = naive::evaluate(program, 2000, SIZE_MAX);
    INFO(program);
    REQUIRE(expected.ended);
    CHECK(expected.events.size() > 30);
    const std::string difference = first_difference(expected, run_source(program));
    INFO(difference);
    CHECK(difference.empty());
  }
}

TEST_CASE("triggers that come to be joined fire as the naive evaluator's do", "[naive]") {
  std::size_t events = 0;
  for (int seed = 1; seed <= setting("TROPISM_SEEDS", 300) / 10; ++seed) {
    const std::string program = naive::program_with_joins(static_cast<std::uint64_t>(seed), 8, 60);
    const naive::Run expected = naive::evaluate(program, 600, 50 * naive::usual_effort);
    events += expected.events.size();
    const std::string difference = first_difference(expected, run_source(program, {"--max-rounds", "1200"}));
    INFO(program << difference);
    REQUIRE(difference.empty());
  }
  CHECK(events > 1000);
}

TEST_CASE("random programs run as the naive evaluator runs them", "[naive]") {
  const int first = setting("TROPISM_FIRST_SEED", 1);
  const int seeds = setting("TROPISM_SEEDS", 300);
  std::map<std::string, int> seen;
  for (int seed = first; seed < first + seeds; ++seed) {
    const std::string program = naive::generate_program(static_cast<std::uint64_t>(seed), sheet_name);
    const Comparison comparison = compare(program);
    if (!comparison.difference.empty()) {
      const std::string small = comparison.accepted ? shrink(program) : program;
      std::cout << small << compare(small).difference << "\n";  // Catch2 would wrap the lines
      FAIL("the program above is shrunk from TROPISM_FIRST_SEED=" << seed);
    }
    const naive::Run& run = comparison.expected;
    for (const naive::Event& event : run.events) seen[event.at("event")] += 1;
    seen["firing"] += run.firings;
    seen["refiring"] += run.refirings;
    seen["deferral"] += run.deferrals;
    seen["end"] += run.ended ? 1 : 0;
  }

  // Agreement on programs that do nothing would prove nothing.
  if (seeds < 100) return;
  const std::map<std::string, double> least_per_program = {
      {"firing", 20}, {"refiring", 2},    {"deferral", 5},  {"sent", 10},    {"print", 15}, {"timeout", 2},
      {"late", 0.2},  {"violation", 0.2}, {"broken", 0.02}, {"error", 0.02}, {"end", 0.9}};
  for (const auto& [what, least] : least_per_program) {
    INFO(what);
    CHECK(seen[what] >= least * seeds);
  }
}

}  // namespace tropism::test

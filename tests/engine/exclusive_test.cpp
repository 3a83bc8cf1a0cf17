// Exclusive conversations, against a literal reading of Hindriks and van Riemsdijk's Definitions 12 and 13.
#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

struct Opening {
  int id;
  std::set<int> agents;  // the initiator and its group
  int length;
};

/// The paper's A and Q.
class Environment {
 public:
  void initiate(const Opening& opening, int now) {
    const bool is_free = !meets(opening, active_) && !meets(opening, queue_);
    is_free ? activate(opening, now) : queue_.push_back(opening);
  }

  void close_due(int now) {
    for (std::size_t index = 0; index < active_.size(); ++index) {
      if (began.at(active_[index].id) + active_[index].length != now) continue;
      active_.erase(active_.begin() + static_cast<std::ptrdiff_t>(index));
      promote(now);
      return close_due(now);
    }
  }

  std::map<int, int> began;

 private:
  static bool meets(const Opening& opening, const std::vector<Opening>& others) {
    return std::ranges::any_of(others, [&](const Opening& other) {
      return std::ranges::any_of(opening.agents, [&](int agent) { return other.agents.contains(agent); });
    });
  }
  void activate(const Opening& opening, int now) {
    active_.push_back(opening);
    began[opening.id] = now;
  }
  /// The maximal fifo-set.
  void promote(int now) {
    const std::vector<Opening> ongoing = active_;
    std::vector<Opening> earlier;
    for (const Opening& opening : std::exchange(queue_, {})) {
      meets(opening, ongoing) || meets(opening, earlier) ? queue_.push_back(opening) : activate(opening, now);
      earlier.push_back(opening);
    }
  }

  std::vector<Opening> active_;
  std::vector<Opening> queue_;
};

constexpr std::string_view queue_of_three = R"(
agent a speaks exclusive_moods { I(urge(x, p, talk) @ new C) & I(wait(1s)) & [self, wait(_)] I(close(x, bye) @ C). }
agent b speaks exclusive_moods { I(urge(x, q, talk)). }
agent c speaks exclusive_moods { I(urge(x, r, talk)). }
agent x speaks exclusive_moods { tropism hear: [c, urge(self, _)] heard. }
)";

}  // namespace

TEST_CASE("exclusive conversations begin when the paper's queue says", "[exclusive]") {
  constexpr int agents = 7;
  int held = 0;
  for (unsigned seed = 1; seed <= 60; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](int limit) { return static_cast<int>(random() % static_cast<unsigned>(limit)); };
    // One opening every 3 ms, each closed some time after it begins.
    std::string program = "agent p(N) for N in 0..6 speaks exclusive_moods {\n";
    Environment paper;
    for (int now = 1; now < 1000; ++now) {
      paper.close_due(now);
      if (now % 3 != 0 || now > 75) continue;
      const int initiator = below(agents);
      Opening opening{now, {initiator}, 1 + below(14)};
      std::string group;
      for (int size = 1 + below(3); size > 0; --size) {
        const int member = (initiator + 1 + below(agents - 1)) % agents;
        opening.agents.insert(member);
        group += (group.empty() ? "p(" : ", p(") + std::to_string(member) + ")";
      }
      program += "due(" + std::to_string(initiator) + ", " + std::to_string(now) + ", [" + group + "], " +
                 std::to_string(opening.length) + ").\n";
      paper.initiate(opening, now);
      held += paper.began.contains(now) ? 0 : 1;
    }
    program += R"(
  trigger plan: due(N, Time, Group, Length) -> I(wait(Time)) & [self, wait(_)]
    (I(urge(Group, Time, talk) @ new C) & [self, urge(_, _)] (I(wait(Length)) & [self, wait(_)] I(close(allother, Time) @ C))).
})";
    const Outcome outcome = run_source(program);
    INFO(program << outcome.err);
    std::map<int, int> began;
    for (const Event& event : outcome.events()) {
      REQUIRE(field(event, "event") == "sent");
      if (field(event, "performative") == "urge")
        began[std::stoi(field(event, "content"))] = std::stoi(field(event, "time"));
    }
    REQUIRE(began == paper.began);
  }
  CHECK(held > 600);
}

TEST_CASE("no fork is held twice, and no philosopher starves", "[exclusive]") {
  constexpr int meals = 3;
  for (int size = 2; size <= 50; ++size) {
    const Outcome outcome = run_tropism({"run", "examples/philosophers.mas", "--no-db", "--trace", "--format", "jsonl",
                                         "--set", "philosophers=" + std::to_string(size)},
                                        source_root());
    INFO(size << " philosophers");
    REQUIRE(outcome.status == 0);
    std::map<std::string, int> eaten;
    for (const Event& event : outcome.events("print")) ++eaten[field(event, "agent")];
    CHECK(std::ssize(eaten) == size);
    CHECK(std::ranges::all_of(eaten, [](const auto& entry) { return entry.second == meals; }));

    // The trace has each change to a philosopher's own beliefs.
    std::map<std::string, int> holders;
    int taken = 0;
    for (const std::string& line : lines_of(outcome.err)) {
      const std::size_t at = line.find(" B(hold(fork(");
      if (at == std::string::npos) continue;
      taken += line[at - 1] == '+' ? 1 : 0;
      REQUIRE((holders[line.substr(at)] += line[at - 1] == '+' ? 1 : -1) <= 1);
    }
    CHECK(taken >= 2 * size);
  }
}

TEST_CASE("held conversations are shown, and outlast the process", "[exclusive]") {
  const TemporaryFolder folder;
  folder.write("main.mas", queue_of_three);
  const auto tropism = [&](const Arguments& arguments) { return run_tropism(arguments, folder.path()); };
  const Outcome first = tropism({"run", "main.mas", "--max-rounds", "3"});
  CHECK_THAT(first.err, contains("b:1 (talk) is held behind a:1, which has x"));
  CHECK_THAT(first.err, contains("c:1 (talk) is held behind b:1, which is also waiting for x"));
  const auto states = [&] {
    std::string all;
    for (const Event& side : tropism({"conversations", "--open", "--format", "jsonl"}).events())
      all += field(side, "agent") + " " + field(side, "state") + "; ";
    return all;
  };
  CHECK(states() == "a talking; b held; c held; x talking; ");
  CHECK_THAT(tropism({"mind", "b"}).out, contains("urge(x, q, talk) @ b:1  (held behind a:1, which has x)"));

  CHECK(tropism({"resume"}).status == 0);
  CHECK(states() == "b talking; c held; x talking; ");
  CHECK_THAT(tropism({"why", "3"}).out, contains("after it was held behind a:1"));
  CHECK_THAT(tropism({"why", "--not", "x", "hear"}).out, contains("its conversation c:1 is held behind b:1"));
  CHECK(tropism({"replay", "--verify"}).status == 0);
}

}  // namespace tropism::test

#include <fmt/format.h>

#include <map>
#include <set>

#include "outside/cluster/checks.hpp"
#include "support/catch.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

/// Each runner prints its number in the same round, once a second.
std::string race_of(int runners, int laps) {
  return fmt::format(R"(agent runner(N) for N in 1..{} {{
    I(lap(1)).
    action lap(L): I(print(N)) & I(wait(1s)).
    tropism again: [self, lap(L)] L < {} -> I(lap(L + 1)).
  }})",
                     runners, laps);
}

Texts order_of(const std::string& source, const Arguments& options) {
  return column(run_source(source, options).events("print"), "text");
}

constexpr std::string_view scramble = R"(
  agent buyer(N) for N in 1..5 speaks fipa {
    I(request(shop, item(1), fipa_request)).
    tropism next: [shop, inform(self, got(I, Place))] got(I, Place) & (I < 3 -> I(request(shop, item(I + 1), fipa_request) @ new)).
  }
  agent shop speaks fipa {
    sold(0).
    tropism sell: [B, request(self, item(I))] sold(S) -> set sold(S + 1) & I(inform(B, got(I, S))).
  })";

}  // namespace

TEST_CASE("the seed alone decides a shuffled order", "[shuffle]") {
  const std::string race = race_of(6, 1);
  CHECK(order_of(race, {"--seed", "1"}) == Texts{"1", "2", "3", "4", "5", "6"});
  // Stored runs depend on this very order.
  CHECK(order_of(race, {"--seed", "1", "--shuffle"}) == Texts{"5", "4", "6", "2", "3", "1"});
  CHECK(order_of(race, {"--seed", "2", "--shuffle"}) != order_of(race, {"--seed", "1", "--shuffle"}));

  Texts with_one_more = order_of(race_of(7, 1), {"--seed", "1", "--shuffle"});
  std::erase(with_one_more, "7");
  CHECK(with_one_more == order_of(race, {"--seed", "1", "--shuffle"}));
}

TEST_CASE("every order of a shuffled round is as likely", "[shuffle]") {
  const Texts prints = order_of(race_of(4, 2400), {"--shuffle", "--seed", GENERATE("0", "1", "2")});
  REQUIRE(prints.size() == 9600);
  std::map<std::string, int> orders;
  for (auto lap = prints.begin(); lap != prints.end(); lap += 4) ++orders[fmt::to_string(fmt::join(lap, lap + 4, ""))];
  REQUIRE(orders.size() == 24);
  double chi_squared = 0;
  for (const auto& [order, count] : orders) chi_squared += (count - 100) * (count - 100) / 100.0;
  // Passed by 999 in 1,000 fair samples, with 23 degrees of freedom.
  CHECK(chi_squared < 49.7);
}

TEST_CASE("a shuffled run resumes, replays and is explained as it ran", "[shuffle]") {
  const Arguments options{"--shuffle", "--seed", GENERATE("3", "4")};
  const std::vector<Event> whole = run_source(scramble, options).events();
  REQUIRE(whole.size() == 30);
  CHECK(whole != run_source(scramble).events());

  const StoredRun run(scramble, joined(options, {"--max-rounds", "1"}));
  do {
    run.plant_snapshots(1);
  } while (run.ask("resume", {"--max-rounds", "2"}).err.find("Finished") == std::string::npos);
  CHECK(run.json("replay") == whole);
  CHECK(run.ask("replay", {"--verify"}).status == 0);
  CHECK(run.ask("replay", {"--with", (run.folder().path() / "main.mas").string()}).status == 0);
  const Event& last = whole.back();
  CHECK(run.ask("mind", {field(last, "receiver"), "--query", field(last, "content")}).out == "yes\n");
  CHECK_THAT(run.ask("why", {"30"}).out, contains(field(last, "content")) && contains("sell"));
}

TEST_CASE("test shuffles too", "[shuffle]") {
  const TemporaryFolder folder;
  folder.write("main.mas", std::string(scramble) + "expect buyer(1): got(1, 0).");
  std::set<int> statuses;
  for (const char* seed : {"1", "2", "3"}) {
    CHECK(run_tropism({"test", "main.mas", "--seed", seed}, folder.path()).status == 0);
    statuses.insert(run_tropism({"test", "main.mas", "--seed", seed, "--shuffle"}, folder.path()).status);
  }
  CHECK(statuses == std::set{0, 1});
}

TEST_CASE("the nodes of a cluster shuffle, and replay as they ran", "[shuffle][cluster]") {
  const NatsServer server;
  Nodes nodes(server.url(), scramble, {"shop=a", "_=b"}, {"--shuffle", "--seed", "3"});
  nodes.start_all();
  nodes.wait_all();
  CHECK(verified_events(nodes).size() == 30);
  const auto first_askers = [](const std::vector<Event>& events) {
    Texts senders = column(events, "sender");
    senders.resize(5);
    return senders;
  };
  CHECK(first_askers(nodes.tropism({"replay", "b.db", "--format", "jsonl"}).events("sent")) ==
        first_askers(run_source(scramble, {"--shuffle", "--seed", "3"}).events("sent")));
}

}  // namespace tropism::test

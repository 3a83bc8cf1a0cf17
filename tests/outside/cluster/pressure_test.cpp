// A node that does not keep up holds its senders back.
#include <fmt/core.h>

#include <csignal>
#include <sstream>
#include <thread>

#include "outside/cluster/checks.hpp"

namespace tropism::test {
namespace {

constexpr std::int64_t megabyte = 1 << 20;
constexpr const char* outbox_bytes = "SELECT sum(length(bytes)) FROM outbox";
const std::string held_back = "which is the limit, so this node is held back";

/// Each source tells its sink so many texts, which must all come, in order.
std::string flood(int pairs, int texts, std::size_t text_bytes) {
  return fmt::format(R"(
    acl telling {{ performative tell: assertive. }}
    agent source(N) for N in 1..{0} speaks telling {{
      I(tell(sink(N), item(1, ""))).
      tropism next: [self, tell(Sink, item(K, _))] K < {1} & join([K, "{2}"], "", Text)
        -> I(tell(Sink, item(K + 1, Text)) @ new).
    }}
    agent sink(N) for N in 1..{0} speaks telling {{
      got(0).
      tropism take: [_, tell(self, item(K, _))] got(K - 1) -> set got(K) | else -> disorder.
    }}
    expect sink(_): got({1}) & not disorder.)",
                     pairs, texts, std::string(text_bytes, 'x'));
}

/// Of all its threads, in hundredths of a second.
std::int64_t processor_time(const Process& process) {
  const std::string stat = read_file(fmt::format("/proc/{}/stat", process.id()));
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));
  const Texts words{std::istream_iterator<std::string>(fields), {}};
  return std::stoll(words.at(11)) + std::stoll(words.at(12));
}

}  // namespace

TEST_CASE("an absent node holds a flood back, at no cost, until it comes", "[cluster]") {
  const NatsServer server;
  Nodes nodes(server.url(), flood(1, 3000, 16'000), {"source(_)=a", "_=b"}, {"--quiet"});
  Process& sender = nodes.start("a");
  await(sender, "waiting for node b, which has not joined yet");
  await(sender, held_back);

  // The commits that were under way may still be written. A slow machine only makes the use of a second smaller.
  std::int64_t used = 100;
  for (int tries = 0; tries < 30 && used > 5; ++tries) {
    const std::int64_t before = processor_time(sender);
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    used = processor_time(sender) - before;
  }
  CHECK(used <= 5);
  CHECK(stored_number(nodes, "a", outbox_bytes) > 7 * megabyte);
  CHECK(stored_number(nodes, "a", outbox_bytes) < 44 * megabyte);
  CHECK(stored_messages(nodes, "a") < 3000);

  nodes.start("b");
  CHECK_THAT(nodes.wait_all().at("a").err, contains("3,000 messages"));
  CHECK(stored_number(nodes, "a", "SELECT count(*) + 1 FROM outbox") == 1);
}

TEST_CASE("a frozen node holds a flood back until it thaws", "[cluster]") {
  const NatsServer server;
  Nodes nodes(server.url(), flood(1, 3000, 16'000), {"source(_)=a", "_=b"}, {"--quiet"});
  Process& receiver = nodes.start("b");
  // The flood cannot be over before the receiver is frozen, as its source stops early.
  nodes.start("a", {"--max-rounds", "1"}).wait();
  REQUIRE(receiver.wait_until([&] { return stored_number(nodes, "b", "SELECT round FROM progress") > 0; }));
  receiver.signal(SIGSTOP);
  await(nodes.resume("a", {"--quiet"}), held_back);
  CHECK(stored_messages(nodes, "a") < 3000);
  receiver.signal(SIGCONT);
  nodes.wait_all();
}

TEST_CASE("nodes that flood each other go on, though each is at its limit", "[cluster]") {
  const NatsServer server;
  Nodes nodes(server.url(), flood(2, 1500, 16'000), {"source(1)=a", "sink(2)=a", "_=b"}, {"--quiet"});
  await(nodes.start("a"), held_back);
  nodes.kill("a");
  await(nodes.start("b"), held_back);
  nodes.resume("a", {"--quiet"});
  for (const auto& [node, outcome] : nodes.wait_all()) CHECK_THAT(outcome.err, contains("1,500 messages"));
}

TEST_CASE("a node takes mail no faster than its agents read it", "[cluster]") {
  const NatsServer server;
  Nodes nodes(server.url(), flood(1, 4000, 1000), {"source(_)=a", "_=b"}, {"--quiet"});
  REQUIRE(nodes.start("a").wait_until([&] { return stored_messages(nodes, "a") == 4000; }));
  nodes.start("b", {"--max-rounds", "500"}).wait();
  const std::int64_t taken = stored_number(nodes, "b", "SELECT sum(length(bytes)) FROM inbox");
  CHECK(taken > 400'000);
  CHECK(taken < megabyte);
  nodes.resume("b", {"--quiet"});
  nodes.wait_all();
}

}  // namespace tropism::test

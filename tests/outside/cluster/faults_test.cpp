// Nodes, the server and the links between them fail, and the run comes out as on one machine.
#include <csignal>
#include <random>

#include "outside/cluster/checks.hpp"
#include "outside/cluster/proxy.hpp"
#include "outside/link/line_reader.hpp"
#include "store/runs.hpp"
#include "support/http.hpp"

namespace tropism::test {
namespace {

struct Workload {
  std::string file;
  Arguments settings;
  Arguments places;
};

Workload crowd(Arguments places) {
  return {"tests/bench/request.mas",
          {"--set", "clients=40", "--set", "servers=4", "--set", "dialogues=100"},
          std::move(places)};
}

Workload contract_net(Arguments places) {
  return {"tests/bench/contract_net.mas",
          {"--set", "managers=4", "--set", "bidders=10", "--set", "tasks=80"},
          std::move(places)};
}

enum class Fault : std::uint8_t { node, all_nodes, server, store, link, everything, silence, stream };

/// Each node has a link of its own. Those let so little through at a time that the run cannot get far, or end, while
/// the test is not looking.
class Ordeal {
 public:
  Ordeal(const Workload& work, int seed)
      : random_(static_cast<unsigned>(seed)),
        nodes_(server_.url(), importing(work.file), work.places, joined({"--quiet"}, work.settings)),
        names_(nodes_.names()),
        expected_(on_one_machine(nodes_, work.settings)) {
    for (const std::string& node : names_) {
      Proxy& link = links_.try_emplace(node, server_).first->second;
      link.allow(step_bytes);
      nodes_.url = link.url();
      nodes_.start(node);
    }
  }

  void undergo(std::vector<Fault> faults) {
    std::ranges::shuffle(faults, random_);
    const std::int64_t total = std::ssize(expected_);
    std::uniform_int_distribution<std::int64_t> gap(total / 50, total / 2 / std::ssize(faults));
    for (const Fault fault : faults) {
      advance_to(messages() + gap(random_));
      REQUIRE(messages() < total);
      strike(fault, names_[random_() % names_.size()]);
    }
    for (auto& [node, link] : links_) link.allow();
    nodes_.wait_all();
    check_events(nodes_, expected_);
    check_audit(total);
  }

 private:
  static constexpr std::int64_t step_bytes = 4096;

  [[nodiscard]] std::int64_t messages() const {
    std::int64_t sum = 0;
    for (const std::string& node : names_) sum += stored_messages(nodes_, node);
    return sum;
  }

  void advance_to(std::int64_t target) {
    const auto has_taken = [&](const std::string& node) { return stored_number(nodes_, node, "SELECT 1 FROM inbox"); };
    nodes_[names_.front()].wait_until([&] {
      for (auto& [node, link] : links_) {
        if (!nodes_[node].running()) FAIL(node << " has ended: " << nodes_[node].err());
        link.allow(step_bytes);
      }
      return messages() >= target && std::ranges::all_of(names_, has_taken);
    });
    REQUIRE(nodes_[names_.front()].running());
  }

  void strike(Fault fault, const std::string& victim) {
    const bool is_total = fault == Fault::everything;
    if (fault == Fault::node) nodes_.resume(victim, {"--quiet"});
    if (fault == Fault::link) links_.at(victim).cut();
    if (fault == Fault::silence) links_.at(victim).silence();
    if (fault == Fault::stream) lose_stream();
    if (fault == Fault::store || is_total) server_.wipe();
    if (fault == Fault::all_nodes || is_total) {
      for (const std::string& node : names_) nodes_.kill(node);
      for (const std::string& node : names_) nodes_.resume(node, {"--quiet"});
    }
    if (fault == Fault::server || fault == Fault::store || is_total) server_.restart();
  }

  /// Every connection stays up, so a node has to notice by itself that its mail has stopped.
  void lose_stream() const {
    const Descriptor socket = connect_to(server_.port());
    const std::string_view order = "CONNECT {}\r\nSUB r 1\r\nPUB $JS.API.STREAM.DELETE.tropism-test-post r 0\r\n\r\n";
    REQUIRE(write(socket.get(), order.data(), order.size()) == std::ssize(order));
    std::string answer;
    LineReader reader;
    while (answer.find("stream_delete_response") == std::string::npos)
      REQUIRE(reader.read(socket.get(), [&](std::string_view line) { answer += line; }) != LineReader::Result::ended);
    REQUIRE_THAT(answer, contains(R"("success":true)"));
  }

  void check_audit(std::int64_t total) const {
    Arguments command{"audit", "--format", "jsonl"};
    for (const std::string& node : names_) command.push_back(node + ".db");
    const Outcome audit = nodes_.tropism(command);
    INFO(audit.err << audit.out.substr(0, 1000));
    REQUIRE(audit.status == 0);
    const Event summary = audit.events("summary").at(0);
    CHECK(field(summary, "messages") == std::to_string(total));
    for (const char* count : {"violations", "late", "owed"}) CHECK(field(summary, count) == "0");
    const Event links = audit.events("links").at(0);
    for (const char* count : {"under_way", "unchecked", "lost", "doubled", "out_of_order", "altered"})
      CHECK(field(links, count) == "0");
  }

  std::mt19937 random_;
  NatsServer server_;
  std::map<std::string, Proxy> links_;
  Nodes nodes_;
  std::vector<std::string> names_;
  std::vector<Event> expected_;
};

void try_seeds(const Workload& work,
               const std::vector<Fault>& faults = {Fault::node, Fault::node, Fault::all_nodes, Fault::server,
                                                   Fault::store, Fault::link, Fault::everything}) {
  const int first = environment_number("TROPISM_FIRST_SEED", 1);
  for (int seed = first; seed < first + environment_number("TROPISM_SEEDS", 1); ++seed) {
    INFO("TROPISM_FIRST_SEED=" << seed);
    Ordeal(work, seed).undergo(faults);
  }
}

/// Node a has all but finished, and has stopped. Node b is at rest, and has a link of its own.
struct NearTheEnd {
  NearTheEnd() {
    nodes.start("a", {"--max-rounds", "50"});
    nodes.url = link.url();
    nodes.start("b");
    REQUIRE(nodes["a"].wait().status == 0);
    await(nodes["b"], "waiting for node a, which has stopped");
  }

  /// It does not wait for b to hear of that.
  void finish_a_alone() {
    Process& a = nodes.resume("a");
    REQUIRE(a.wait_until([&] { return stored_number(nodes, "a", "SELECT ticks FROM node") == 1; }));
    a.signal(SIGINT);
    check_ends(a.wait(), 0, "the run is over, but b may not know that");
  }

  void check_b_finishes() {
    check_ends(nodes["b"].wait(), 0, "Finished");
    check_events(nodes, on_one_machine(nodes));
  }

  NatsServer server;
  Proxy link{server};
  Nodes nodes{server.url(),
              R"(
    agent asker speaks fipa {
      I(query_ref(teller, time)).
      tropism muse: [teller, inform(self, _)] each (between(1, 100, N) -> I(print(N))).
    }
    agent teller speaks fipa { tropism tell: [S, query_ref(self, _)] I(inform(S, noon)). })",
              {"asker=a", "teller=b"}};
};

}  // namespace

TEST_CASE("a crowd on two nodes outlives faults", "[cluster][faults]") { try_seeds(crowd({"client(_)=a", "_=b"})); }

TEST_CASE("a crowd on three nodes outlives faults", "[cluster][faults]") {
  try_seeds(crowd({"client(_)=a", "server(1)=b", "server(2)=b", "_=c"}));
}

TEST_CASE("a contract net on two nodes outlives faults", "[cluster][faults]") {
  try_seeds(contract_net({"manager(_)=a", "bidder(1)=a", "_=b"}));
}

TEST_CASE("a contract net on three nodes outlives faults", "[cluster][faults]") {
  try_seeds(contract_net({"manager(1)=a", "manager(2)=b", "bidder(1)=a", "bidder(2)=b", "bidder(3)=b", "_=c"}));
}

TEST_CASE("a node gives up a link that has gone silent", "[cluster]") {
  try_seeds(crowd({"client(_)=a", "_=b"}), {Fault::silence});
}

TEST_CASE("nodes notice that the server has lost their mail", "[cluster]") {
  try_seeds(contract_net({"manager(_)=a", "_=b"}), {Fault::stream});
}

TEST_CASE_METHOD(NearTheEnd, "a node that is cut off as the run ends learns of that from the server", "[cluster]") {
  link.admit(false);
  link.silence(true);
  finish_a_alone();
  link.admit(true);
  link.cut();
  check_b_finishes();
}

TEST_CASE_METHOD(NearTheEnd, "a node that is down as the run ends learns of that when it is resumed", "[cluster]") {
  nodes["b"].signal(SIGTERM);
  check_ends(nodes["b"].wait(), 0, "Stopped");
  finish_a_alone();
  SECTION("from the server") {
    server.restart();
    nodes.resume("b");
  }
  SECTION("from a finished node, if the server has forgotten it") {
    server.wipe();
    server.restart();
    await(nodes.resume("b"), "waiting for node a, which is absent");
    check_ends(nodes.resume("a").wait(), 0, "already finished");
  }
  check_b_finishes();
  server.kill();
  check_ends(nodes.resume("b").wait(), 0, "already finished");
}

TEST_CASE("a resumed node waits for its server, or takes another", "[cluster]") {
  NatsServer server;
  Nodes nodes(server.url(), thirty_jobs, client_and_server);
  nodes.start("a", {"--max-rounds", "20"});
  nodes.start("b");
  nodes["a"].wait();
  server.kill();
  await(nodes["b"], "waiting for NATS at " + server.url());
  await(nodes.resume("a"), "waiting for NATS at " + server.url());
  const NatsServer other;
  for (const char* node : {"a", "b"}) nodes.resume(node, {"--nats", other.url()});
  nodes.wait_all();
  check_events(nodes, on_one_machine(nodes));
}

TEST_CASE("a node that stores nothing outlives the faults of others", "[cluster]") {
  NatsServer server;
  Nodes nodes(server.url(), thirty_jobs, client_and_server);
  nodes.start("a", {"--max-rounds", "20"});
  nodes.start("b", {"--no-db", "--format", "jsonl"});
  nodes["a"].wait();
  server.wipe();
  server.restart();
  nodes.resume("a");
  CHECK(nodes.wait_all().at("b").events("sent").size() == 60);
  CHECK(names_in(nodes.folder.path()) == "a.db main.mas");
}

}  // namespace tropism::test

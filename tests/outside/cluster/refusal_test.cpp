// Who may not join a cluster. Those that are running come to no harm.
#include <boost/algorithm/string/replace.hpp>
#include <csignal>

#include "outside/cluster/checks.hpp"
#include "store/runs.hpp"

namespace tropism::test {
namespace {

namespace fs = std::filesystem;

/// Node a has stopped in the middle of the run, and node b waits for it.
struct HalfWay {
  HalfWay() {
    nodes.start("b");
    REQUIRE(nodes.start("a", {"--max-rounds", "20"}).wait().status == 0);
  }

  void check_refused(const Arguments& command, const std::string& reason) const {
    check_ends(nodes.tropism(joined(command, {"--db", "other.db"})), 2, reason);
    CHECK_FALSE(fs::exists(nodes.folder.path() / "other.db"));
  }

  void copy(const char* from, const char* to) const { nodes.folder.write(to, read_file(nodes.folder.path() / from)); }

  void check_unharmed() {
    nodes.resume("a");
    nodes.wait_all();
    check_events(nodes, on_one_machine(nodes));
  }

  NatsServer server;
  Nodes nodes{server.url(), thirty_jobs, client_and_server};
};

}  // namespace

TEST_CASE_METHOD(HalfWay, "a new run cannot claim a node, alive or dead", "[cluster]") {
  check_refused(nodes.command("b"), "another process is already running as node b");
  check_refused(nodes.command("a"), "node b knows node a by another database");
  check_ends(nodes.tropism({"resume", "b.db"}), 3, "b.db");
  check_unharmed();
}

TEST_CASE_METHOD(HalfWay, "a copy of a database cannot be resumed beside its original", "[cluster]") {
  nodes["b"].signal(SIGTERM);
  nodes["b"].wait();
  copy("b.db", "copy.db");
  await(nodes.resume("b"), "waiting for node a");
  check_ends(nodes.tropism({"resume", "copy.db"}), 2, "another process is already running as node b");
  check_unharmed();
}

TEST_CASE_METHOD(HalfWay, "an old copy of a database is refused", "[cluster]") {
  copy("a.db", "old.db");
  nodes.resume("a", {"--max-rounds", "20"}).wait();
  check_ends(nodes.tropism({"resume", "old.db"}), 2, "is it an old copy?");
  check_unharmed();
}

TEST_CASE("an old copy is refused even if its node has only listened since", "[cluster]") {
  const NatsServer server;
  Nodes nodes(server.url(), R"(
    agent speaker speaks fipa { I(wait(1s)) & [self, wait(_)] I(inform(listener, news)). }
    agent listener speaks fipa { tropism muse: [_, inform(self, _)] each (between(1, 100, N) -> I(print(N))). })",
              {"listener=a", "_=b"});
  nodes.start("a", {"--max-rounds", "1"}).wait();
  nodes.folder.write("old.db", read_file(nodes.folder.path() / "a.db"));
  nodes.start("b");
  nodes.resume("a", {"--max-rounds", "50"}).wait();
  await(nodes["b"], "waiting for node a, which has stopped");
  check_ends(nodes.tropism({"resume", "old.db"}), 2, "is it an old copy?");
  nodes.resume("a");
  nodes.wait_all();
}

TEST_CASE("a newcomer needs the same program and places, but not the same folder or line ends", "[cluster]") {
  const NatsServer server;
  Nodes nodes(server.url(), thirty_jobs, client_and_server);
  Process& first = nodes.start("a");
  REQUIRE(first.wait_until([&] { return stored_messages(nodes, "a") > 0; }));

  const auto check_refused = [&](const std::string& source, const Arguments& places, const Arguments& options,
                                 const std::string& reason) {
    Nodes others(server.url(), source, places, options);
    check_ends(others.start("b").wait(), 2, reason);
    CHECK(names_in(others.folder.path()) == "main.mas");
  };
  check_refused(thirty_jobs + "agent spy {}", client_and_server, {}, "node a runs a different program");
  check_refused(thirty_jobs, client_and_server, {"--set", "jobs=31"}, "node a runs a different program");
  check_refused(thirty_jobs, client_and_server, {"--seed", "1"}, "node a runs a different program");
  check_refused(thirty_jobs, {"client=a", "server=b"}, {}, "node a has a different placement");
  check_refused(thirty_jobs, {"client=a", "server=b", "_=c"}, {}, "node a has a different placement");

  std::string saved_otherwise = "\xEF\xBB\xBF" + boost::replace_all_copy(thirty_jobs, "\n", "\r\n");
  saved_otherwise.resize(saved_otherwise.size() - 2);
  Nodes elsewhere(server.url(), saved_otherwise, {"client = a", "_=b"});
  check_ends(elsewhere.start("b").wait(), 0, "60 messages");
  check_ends(first.wait(), 0, "30 messages");
}

TEST_CASE_METHOD(HalfWay, "a cluster's name can be used again once its nodes have stopped", "[cluster]") {
  nodes.kill("b");
  for (const char* jobs : {"jobs=30", "jobs=30", "jobs=2"}) {
    Nodes later(server.url(), thirty_jobs, client_and_server, {"--set", jobs});
    later.start_all();
    later.wait_all();
    check_events(later, on_one_machine(later, {"--set", jobs}));
  }
  nodes.resume("b");
  check_unharmed();
}

TEST_CASE("options that make no cluster are refused", "[cluster]") {
  const NatsServer server;
  const Nodes nodes(server.url(), thirty_jobs, client_and_server);
  const auto check_with = [&](const std::string& word, const std::string& instead, const std::string& reason) {
    Arguments command = nodes.command("a");
    std::ranges::replace(command, word, instead);
    CAPTURE(instead);
    check_ends(nodes.tropism(command), 2, reason);
  };
  for (const std::string& url : {std::string(), "http" + server.url().substr(4), server.url() + "/path"})
    check_with(server.url(), url, "write it as nats://HOST:PORT");
  for (const std::string& name : Texts{"a.b", "a b", ">", "café", std::string(65, 'x')})
    check_with("test", name, "is no name");
  check_with("a", "c", "no --place names this node");
  check_with("_=b", "b", "write it as 'PATTERN=NODE'");
  check_with("_=b", "_=", "is no name");
  check_with("_=b", "server(=b", "--place");
  check_with("_=b", "other=b", "no --place matches the agent server");
  check_ends(nodes.tropism({"run", "main.mas", "--nats", server.url()}), 2, "--nats requires");
  check_ends(nodes.tropism({"run", "main.mas", "--node", "a"}), 2, "requires --nats");
  check_ends(nodes.tropism(joined(nodes.command("a"), {"--nats-ca", "none.pem"})), 2, "it cannot be read");
  check_ends(nodes.tropism(joined(nodes.command("a"), {"--nats-ca", "main.mas"})), 2, "--nats-ca");
  check_ends(nodes.tropism(joined(nodes.command("a"), {"--nats-creds", "main.mas"})), 2, "it holds no user's key");
  CHECK(names_in(nodes.folder.path()) == "main.mas");

  REQUIRE(nodes.tropism({"run", "main.mas", "--db", "alone.db", "--max-rounds", "1"}).status == 0);
  check_ends(nodes.tropism({"resume", "alone.db", "--nats", server.url()}), 2, "cannot join a cluster");
  REQUIRE(nodes.tropism(joined(nodes.command("a"), {"--db", "a.db", "--max-rounds", "1"})).status == 0);
  check_ends(nodes.tropism({"resume", "a.db", "--node", "b"}), 2, "cannot change");
}

TEST_CASE("a new run needs a server with JetStream", "[cluster]") {
  NatsServer server("", {});
  Nodes nodes(server.url(), thirty_jobs, client_and_server);
  check_ends(nodes.start("a").wait(), 3, "it has no JetStream");
  server.kill();
  check_ends(nodes.start("a").wait(), 3, "no server answers there");
  CHECK(names_in(nodes.folder.path()) == "main.mas");
}

}  // namespace tropism::test

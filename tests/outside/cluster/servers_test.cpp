// Three NATS servers that form one cluster, of which the one that leads the mail's stream dies.
#include <fmt/format.h>
#include <poll.h>

#include <array>
#include <boost/json/parse.hpp>
#include <deque>
#include <thread>

#include "outside/cluster/checks.hpp"
#include "outside/link/line_reader.hpp"

namespace tropism::test {
namespace {

class Servers {
 public:
  Servers() {
    std::vector<std::string> routes;
    for (const Port& port : route_ports_) routes.push_back(fmt::format("nats://127.0.0.1:{}", port.number));
    for (const std::string& route : routes) {
      all_.emplace_back("", Arguments{"-js", "--name", std::to_string(all_.size()), "--cluster_name", "three",
                                      "--cluster", route, "--routes", fmt::to_string(fmt::join(routes, ","))});
    }
    // Until they all know one another, there is no room for three replicas.
    insist("STREAM.CREATE.probe", R"({"name": "probe", "num_replicas": 3})");
  }

  [[nodiscard]] std::string urls() const {
    return fmt::format("{},{},{}", all_[0].url(), all_[1].url(), all_[2].url());
  }

  /// Asks until the answer names the stream's leader, and returns that server.
  NatsServer& insist(std::string_view request, std::string_view body = {}) {
    for (int tries = 0; tries < 600; ++tries) {
      boost::json::error_code none;
      const boost::json::value info = boost::json::parse(ask(request, body), none);
      if (const boost::json::value* leader = info.find_pointer("/cluster/leader", none))
        return all_.at(std::stoul(leader->as_string().c_str()));
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    throw std::runtime_error("JetStream does not answer");
  }

 private:
  /// Empty if there is no answer for a while.
  [[nodiscard]] std::string ask(std::string_view request, std::string_view body) const {
    const Descriptor socket = connect_to(all_[0].port());
    const std::string order =
        fmt::format("CONNECT {{}}\r\nSUB r 1\r\nPUB $JS.API.{} r {}\r\n{}\r\n", request, body.size(), body);
    REQUIRE(write(socket.get(), order.data(), order.size()) == std::ssize(order));
    std::string answer;
    LineReader reader;
    const auto hear = [&](std::string_view line) {
      if (line.starts_with('{')) answer = line;
    };
    pollfd ready{.fd = socket.get(), .events = POLLIN, .revents = 0};
    while (answer.empty() && poll(&ready, 1, 500) > 0)
      REQUIRE(reader.read(socket.get(), hear) != LineReader::Result::ended);
    return answer;
  }

  std::array<Port, 3> route_ports_;
  std::deque<NatsServer> all_;
};

constexpr std::string_view post = "tropism-test-post";

/// Node a has sent something, and has stopped, so the run cannot end before the test goes on.
void start_halfway(Nodes& nodes) {
  nodes.start("b", {"--quiet"});
  REQUIRE(nodes.start("a", {"--quiet", "--max-rounds", "20"}).wait().status == 0);
}

}  // namespace

TEST_CASE("a run goes on when one of three servers dies", "[cluster]") {
  Servers servers;
  Nodes nodes(servers.urls(), thirty_jobs, client_and_server);
  start_halfway(nodes);
  servers.insist(fmt::format("STREAM.INFO.{}", post)).kill();
  nodes.resume("a", {"--quiet"});
  nodes.wait_all();
  check_events(nodes, on_one_machine(nodes));
}

TEST_CASE("a node says which stream it waits for, if that was only on the server that died", "[cluster]") {
  Servers servers;
  const std::string single = fmt::format(R"({{"name": "{}", "subjects": ["tropism.test.post.>"]}})", post);
  servers.insist(fmt::format("STREAM.CREATE.{}", post), single);
  Nodes nodes(servers.urls(), thirty_jobs, client_and_server);
  start_halfway(nodes);
  servers.insist(fmt::format("STREAM.INFO.{}", post)).kill();
  await(nodes.resume("a", {"--quiet"}), fmt::format("no server answers for the stream {}", post));
}

}  // namespace tropism::test

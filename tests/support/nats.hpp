// A real NATS server on this machine's loopback, and the nodes of a cluster that use it.
#pragma once

#include <map>
#include <optional>

#include "support/http.hpp"

namespace tropism::test {

/// `nats-server`, which is ready when the constructor returns. Its port stays its own while it is down.
class NatsServer {
 public:
  /// `config` is the text of its configuration file.
  explicit NatsServer(std::string_view config = {}, Arguments options = {"-js"});

  [[nodiscard]] std::uint16_t port() const { return port_.number; }
  [[nodiscard]] std::string url() const;

  void kill() { process_.reset(); }
  /// Kills it, and removes all that it has stored.
  void wipe();
  /// Kills it first, if it is running.
  void restart();

 private:
  Port port_;
  TemporaryFolder folder_;
  Arguments options_;
  std::optional<Process> process_;
};

/// The nodes of one cluster. They run `main.mas` in one folder, where node `a` stores its run as `a.db`.
class Nodes {
 public:
  /// Each place is `PATTERN=NODE`. Every `run` is given `options`.
  Nodes(std::string url, std::string_view source, Arguments places, Arguments options = {});

  /// In the order in which the places name them.
  [[nodiscard]] std::vector<std::string> names() const;
  /// `run main.mas --nats URL --cluster test --node NODE --place …`, without the options or a database.
  [[nodiscard]] Arguments command(const std::string& node) const;

  /// These two first kill the node's process, if it has one.
  Process& start(const std::string& node, const Arguments& more = {});
  Process& resume(const std::string& node, const Arguments& more = {});
  void start_all(const Arguments& more = {});
  /// With SIGKILL.
  void kill(const std::string& node) { processes_.erase(node); }
  /// The node's latest process.
  Process& operator[](const std::string& node) { return processes_.at(node); }
  /// Waits for each to end, and throws unless all do so with this status. Returns their outcomes by node.
  std::map<std::string, Outcome> wait_all(int status = 0);

  /// Runs any command in the folder, to its end.
  [[nodiscard]] Outcome tropism(const Arguments& arguments) const { return run_tropism(arguments, folder.path()); }

  TemporaryFolder folder;
  std::string url;
  Arguments places;
  /// For the processes that start from now on, each as `NAME=VALUE`.
  Arguments variables;

 private:
  Process& launch(const std::string& node, const Arguments& arguments);

  Arguments options_;
  std::map<std::string, Process> processes_;
};

}  // namespace tropism::test

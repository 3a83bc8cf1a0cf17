#include "support/nats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "support/paths.hpp"

namespace tropism::test {

NatsServer::NatsServer(std::string_view config, Arguments options)
    : options_(joined(std::move(options),
                      {"-c", "nats.conf", "-sd", "store", "-a", "127.0.0.1", "-p", std::to_string(port())})) {
  folder_.write("nats.conf", fmt::format("server_name: test\n{}\n", config));
  restart();
}

std::string NatsServer::url() const { return fmt::format("nats://127.0.0.1:{}", port()); }

void NatsServer::wipe() {
  kill();
  std::filesystem::remove_all(folder_.path() / "store");
}

void NatsServer::restart() {
  // Debian puts it where an ordinary user's PATH does not lead.
  const std::filesystem::path debian = "/usr/sbin/nats-server";
  Process& server = process_.emplace(exists(debian) ? debian : debian.filename(), options_, folder_.path());
  if (!server.wait_until([&] { return server.err().find("Server is ready") != std::string::npos; }))
    throw std::runtime_error("nats-server does not start: " + server.err());
}

Nodes::Nodes(std::string its_url, std::string_view source, Arguments its_places, Arguments options)
    : url(std::move(its_url)), places(std::move(its_places)), options_(std::move(options)) {
  folder.write("main.mas", source);
}

std::vector<std::string> Nodes::names() const {
  std::vector<std::string> all;
  for (const std::string& place : places) {
    const std::string node = place.substr(place.rfind('=') + 1);
    if (std::ranges::count(all, node) == 0) all.push_back(node);
  }
  return all;
}

Arguments Nodes::command(const std::string& node) const {
  Arguments arguments{"run", "main.mas", "--nats", url, "--cluster", "test", "--node", node};
  for (const std::string& place : places) arguments.insert(arguments.end(), {"--place", place});
  return arguments;
}

Process& Nodes::launch(const std::string& node, const Arguments& arguments) {
  kill(node);
  return processes_.try_emplace(node, binary(), arguments, folder.path(), variables).first->second;
}

Process& Nodes::start(const std::string& node, const Arguments& more) {
  Arguments arguments = joined(joined(command(node), options_), more);
  if (std::ranges::count(arguments, "--no-db") == 0) arguments.insert(arguments.end(), {"--db", node + ".db"});
  return launch(node, arguments);
}

Process& Nodes::resume(const std::string& node, const Arguments& more) {
  return launch(node, joined({"resume", node + ".db"}, more));
}

void Nodes::start_all(const Arguments& more) {
  for (const std::string& node : names()) start(node, more);
}

std::map<std::string, Outcome> Nodes::wait_all(int status) {
  std::map<std::string, Outcome> outcomes;
  // The others would wait for ever for one that has failed.
  const auto check_all = [&] {
    for (auto& [node, process] : processes_) {
      if (process.running() || outcomes.contains(node)) continue;
      const Outcome& outcome = outcomes[node] = process.wait();
      if (outcome.status != status)
        throw std::runtime_error(fmt::format("node {} ends with status {}: {}", node, outcome.status, outcome.err));
    }
    return false;
  };
  for (auto& [node, process] : processes_) process.wait_until(check_all);
  return outcomes;
}

}  // namespace tropism::test

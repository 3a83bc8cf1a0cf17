// A link between a node and its server, on loopback, that a test can slow down and cut.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "support/nats.hpp"

namespace tropism::test {

class Proxy {
 public:
  explicit Proxy(const NatsServer& server);
  Proxy(const Proxy&) = delete;
  Proxy& operator=(const Proxy&) = delete;
  ~Proxy();

  [[nodiscard]] std::string url() const;

  /// From now on, the node gets about so many bytes through to the server. The rest waits for the next call.
  void allow(std::int64_t bytes = INT64_MAX);
  /// Closes the connections that there are.
  void cut();
  /// Those stay open, but lose all that the server sends, and unless the node is only to go deaf, all that it sends.
  void silence(bool only_deaf = false);
  /// Whether new connections are taken.
  void admit(bool is_open);

 private:
  struct Connection {
    Descriptor node;
    Descriptor server;
    bool is_deaf = false;
    bool is_mute = false;
  };

  void accept_all();
  void carry(const Connection& connection, bool to_server);

  std::uint16_t server_port_;
  Port port_;
  std::mutex mutex_;
  std::condition_variable allowed_;
  std::int64_t allowance_ = INT64_MAX;
  bool is_open_ = true;
  std::list<Connection> connections_;
  std::vector<std::jthread> carriers_;
  std::thread acceptor_;
};

}  // namespace tropism::test

#include "outside/cluster/proxy.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <stdexcept>

#include "support/http.hpp"

namespace tropism::test {

Proxy::Proxy(const NatsServer& server) : server_port_(server.port()) {
  if (listen(port_.socket.get(), SOMAXCONN) != 0) throw std::runtime_error("the proxy cannot listen");
  acceptor_ = std::thread([this] { accept_all(); });
}

Proxy::~Proxy() {
  shutdown(port_.socket.get(), SHUT_RDWR);
  acceptor_.join();
  cut();
  allow();
}

std::string Proxy::url() const { return fmt::format("nats://127.0.0.1:{}", port_.number); }

void Proxy::allow(std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  allowance_ = bytes;
  allowed_.notify_all();
}

void Proxy::cut() {
  const std::scoped_lock lock(mutex_);
  for (const Connection& each : connections_) {
    for (const int socket : {each.node.get(), each.server.get()}) shutdown(socket, SHUT_RDWR);
  }
}

void Proxy::silence(bool only_deaf) {
  const std::scoped_lock lock(mutex_);
  for (Connection& each : connections_) {
    each.is_deaf = true;
    each.is_mute = !only_deaf;
  }
}

void Proxy::admit(bool is_open) {
  const std::scoped_lock lock(mutex_);
  is_open_ = is_open;
}

void Proxy::accept_all() {
  while (true) {
    const int accepted = accept4(port_.socket.get(), nullptr, nullptr, SOCK_CLOEXEC);
    if (accepted < 0) return;
    Descriptor node(accepted, "");
    const std::scoped_lock lock(mutex_);
    Descriptor server = is_open_ ? connect_to(server_port_) : Descriptor();
    if (server.get() < 0) continue;
    const int yes = 1;
    for (const int socket : {node.get(), server.get()}) setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    const Connection& connection = connections_.emplace_back(Connection{std::move(node), std::move(server)});
    for (const bool to_server : {true, false})
      carriers_.emplace_back([this, &connection, to_server] { carry(connection, to_server); });
  }
}

void Proxy::carry(const Connection& connection, bool to_server) {
  const int from = (to_server ? connection.node : connection.server).get();
  const int to = (to_server ? connection.server : connection.node).get();
  for (std::array<char, 4096> bytes{};;) {
    const ssize_t count = recv(from, bytes.data(), bytes.size(), 0);
    std::unique_lock lock(mutex_);
    const bool is_lost = to_server ? connection.is_mute : connection.is_deaf;
    if (count <= 0) {
      if (!is_lost) shutdown(to, SHUT_RDWR);
      return;
    }
    if (is_lost) continue;
    if (to_server) {
      allowed_.wait(lock, [&] { return allowance_ > 0; });
      allowance_ -= count;
    }
    lock.unlock();
    send(to, bytes.data(), static_cast<std::size_t>(count), MSG_NOSIGNAL);
  }
}

}  // namespace tropism::test

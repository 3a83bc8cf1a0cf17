// A caller of a server on this machine's loopback, over a real socket.
#pragma once

#include <map>

#include "base/descriptor.hpp"
#include "support/process.hpp"

namespace tropism::test {

struct Answer {
  /// 0 if the connection ended first.
  int status = 0;
  std::string head;
  std::string body;

  [[nodiscard]] Event json() const;
  [[nodiscard]] std::string operator[](std::string_view name) const { return field(json(), name); }
  /// One field of each object in an array, with spaces between.
  [[nodiscard]] std::string column(std::string_view array, std::string_view name) const;
};

/// The port that the process says it listens on.
std::uint16_t port_of(Process& process);

/// A socket that is bound to a free port of 127.0.0.1. Until it listens, a server may share that port.
struct Port {
  Port();

  Descriptor socket;
  std::uint16_t number = 0;
};

/// The result is closed if nobody listens there.
Descriptor connect_to(std::uint16_t port);

class Caller {
 public:
  explicit Caller(std::uint16_t port);

  void send(std::string_view bytes) const;
  void send(const std::string& method, const std::string& target, const std::string& body) const;
  /// Throws if none comes.
  Answer receive();
  Answer get(const std::string& target);
  Answer post(const std::string& body, const std::string& target = "/messages");

  /// Those of every request.
  std::map<std::string, std::string> headers{{"Host", "localhost"}};

 private:
  Descriptor socket_;
  std::string unread_;
};

}  // namespace tropism::test

#include "support/http.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <array>
#include <boost/json/parse.hpp>
#include <stdexcept>

namespace tropism::test {

Event Answer::json() const { return boost::json::parse(body).as_object(); }

std::string Answer::column(std::string_view array, std::string_view name) const {
  const Event whole = json();
  std::string values;
  for (const auto& each : whole.at(array).as_array())
    (values += values.empty() ? "" : " ") += field(each.as_object(), name);
  return values;
}

std::uint16_t port_of(Process& process) {
  std::string text;
  const auto line_end = [&] { return text.find('\n', text.find("listening on")); };
  const auto has_said = [&] {
    text = process.err();
    return line_end() != std::string::npos;
  };
  if (!process.wait_until(has_said)) throw std::runtime_error("it does not listen: " + process.err());
  return static_cast<std::uint16_t>(std::stoi(text.substr(text.rfind(':', line_end()) + 1)));
}

Port::Port() : socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "no socket") {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);  // NOLINT(*-reinterpret-cast)
  if (bind(socket.get(), any, size) != 0 || getsockname(socket.get(), any, &size) != 0)
    throw std::runtime_error("no port is free");
  number = ntohs(address.sin_port);
  const int yes = 1;
  setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
}

Descriptor connect_to(std::uint16_t port) {
  Descriptor made(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "no socket");
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  // NOLINTNEXTLINE(*-reinterpret-cast)
  if (connect(made.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) made.close();
  return made;
}

Caller::Caller(std::uint16_t port) : socket_(connect_to(port)) {
  if (socket_.get() < 0) throw std::runtime_error("cannot connect");
  const timeval patience{.tv_sec = 40, .tv_usec = 0};
  setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

void Caller::send(std::string_view bytes) const { ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL); }

void Caller::send(const std::string& method, const std::string& target, const std::string& body) const {
  std::string text = fmt::format("{} {} HTTP/1.1\r\nContent-Length: {}\r\n", method, target, body.size());
  for (const auto& [name, value] : headers) text += fmt::format("{}: {}\r\n", name, value);
  send(text + "\r\n" + body);
}

Answer Caller::receive() {
  for (std::array<char, 16384> bytes{};;) {
    if (const std::size_t end = unread_.find("\r\n\r\n"); end != std::string::npos) {
      constexpr std::string_view length = "Content-Length:";
      const std::string head = unread_.substr(0, end + 4);
      const std::size_t at = head.find(length);
      const std::size_t size = at == std::string::npos ? 0 : std::stoul(head.substr(at + length.size()));
      if (unread_.size() >= head.size() + size) {
        Answer answer{std::stoi(head.substr(head.find(' '))), head, unread_.substr(head.size(), size)};
        unread_.erase(0, head.size() + size);
        return answer;
      }
    }
    const ssize_t count = recv(socket_.get(), bytes.data(), bytes.size(), 0);
    if (count < 0 && errno == EAGAIN) throw std::runtime_error("the server does not answer");
    if (count <= 0) return {};
    unread_.append(bytes.data(), static_cast<std::size_t>(count));
  }
}

Answer Caller::get(const std::string& target) {
  send("GET", target, "");
  return receive();
}

Answer Caller::post(const std::string& body, const std::string& target) {
  send("POST", target, body);
  return receive();
}

}  // namespace tropism::test

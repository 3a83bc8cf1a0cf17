// What a server and its connections share. Only their two files include this, as it brings in Asio.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <set>

#include "outside/http/server.hpp"

namespace tropism {

struct HttpCore : std::enable_shared_from_this<HttpCore> {
  using Tcp = boost::asio::ip::tcp;
  using Executor = boost::asio::io_context::executor_type;
  using Socket = boost::asio::basic_stream_socket<Tcp, Executor>;
  using SteadyClock = std::chrono::steady_clock;
  using Timer = boost::asio::basic_waitable_timer<SteadyClock, boost::asio::wait_traits<SteadyClock>, Executor>;

  HttpCore(HttpGuard its_guard, const HostClock& its_clock);

  void bind(const Tcp::endpoint& endpoint);
  void accept();
  void close();
  void dispatch(HttpRequest& request, const HttpResponder& respond) const;
  // These two are in connection.cpp.
  void serve(Socket socket);
  void wind_up_connections() const;

  boost::asio::io_context io{1};
  boost::asio::basic_socket_acceptor<Tcp, Executor> acceptor{io};
  Timer pause{io};
  HttpGuard guard;
  const HostClock& clock;
  std::string url;
  /// A path comes before those that it begins with.
  std::map<std::string, HttpServer::Handler, std::greater<>> routes;
  std::set<std::shared_ptr<HttpConnection>> connections;
  std::size_t most_connections;
  std::size_t body_bytes = 0;
  bool is_closing = false;
};

}  // namespace tropism

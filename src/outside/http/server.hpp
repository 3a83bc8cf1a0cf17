// An HTTP/1.1 server on one thread of its own. Its guards and limits hold for every route.
#pragma once

#include <functional>
#include <memory>

#include "outside/http/guard.hpp"
#include "outside/link/exchange.hpp"

namespace tropism {

class HttpConnection;
struct HttpCore;

struct HttpSettings {
  /// An IP address, or `localhost`.
  std::string address = "127.0.0.1";
  /// 0 picks a free one.
  std::uint16_t port = 0;
  std::vector<HttpToken> tokens{};
  std::uint64_t rate = HttpGuard::usual_rate;
  const HostClock* clock = &machine_clock;
};

/// Answers one request. It may be copied, and may outlive the server. Only the first answer counts.
class HttpResponder {
 public:
  /// From any thread. It does not wait.
  void operator()(HttpResponse response) const;
  /// Only within the route's handler. Unless it is answered by then, `expire` is called on the server's thread after so
  /// long, or sooner if the caller hangs up or the server closes.
  void wait_at_most(std::chrono::milliseconds time, std::function<void()> expire) const;

 private:
  friend class HttpConnection;
  HttpResponder(std::shared_ptr<HttpCore> core, std::weak_ptr<HttpConnection> connection, std::uint64_t request)
      : core_(std::move(core)), connection_(std::move(connection)), request_(request) {}

  std::shared_ptr<HttpCore> core_;
  std::weak_ptr<HttpConnection> connection_;
  std::uint64_t request_;
};

/// Copies are handles on the same server.
class HttpServer {
 public:
  /// Runs on the server's thread, and must not wait. An exception becomes status 500.
  using Handler = std::function<void(HttpRequest&, const HttpResponder&)>;

  /// Takes the port, but serves nothing yet. Throws InputError for bad settings, and std::runtime_error.
  explicit HttpServer(HttpSettings settings);

  /// As `http://127.0.0.1:8080`, with the port that it got.
  [[nodiscard]] const std::string& url() const;
  /// For this path and all below it, with any method. The longest path that fits wins. Only before `start`.
  void route(std::string path, Handler handler) const;
  /// Runs the task on the server's thread, unless that has ended. From any thread.
  void post(std::function<void()> task) const;
  /// Only on the server's thread.
  [[nodiscard]] bool is_closing() const;
  /// It serves until the link is closed or destroyed, which has to come before the end of what the handlers use.
  [[nodiscard]] std::unique_ptr<OutsideLink> start() const;

 private:
  std::shared_ptr<HttpCore> core_;
};

}  // namespace tropism

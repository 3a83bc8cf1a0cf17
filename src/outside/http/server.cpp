#include "outside/http/server.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <boost/asio/post.hpp>
#include <cassert>
#include <thread>

#include "language/compile/program.hpp"
#include "outside/http/core.hpp"

namespace tropism {
namespace {

namespace asio = boost::asio;
using Error = boost::system::error_code;
using std::chrono::milliseconds;

/// The run needs descriptors too.
std::size_t connection_limit() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return std::min<std::size_t>(4096, files.rlim_cur - std::min<std::size_t>(files.rlim_cur / 2, 256));
}

}  // namespace

HttpCore::HttpCore(HttpGuard its_guard, const HostClock& its_clock)
    : guard(std::move(its_guard)), clock(its_clock), most_connections(connection_limit()) {}

void HttpCore::bind(const Tcp::endpoint& endpoint) {
  const auto url_of = [](const Tcp::endpoint& place) {
    const std::string host = place.address().to_string();
    return fmt::format("http://{}:{}", place.address().is_v6() ? '[' + host + ']' : host, place.port());
  };
  try {
    acceptor.open(endpoint.protocol());
    acceptor.set_option(Tcp::acceptor::reuse_address(true));
    // A run that has just been killed may hold the port a moment longer.
    Error error;
    for (int tries = 0; acceptor.bind(endpoint, error) == asio::error::address_in_use && tries < 25; ++tries)
      std::this_thread::sleep_for(milliseconds(20));
    if (error) throw boost::system::system_error(error);
    acceptor.listen();
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(fmt::format("cannot listen on {}: {}", url_of(endpoint), error.code().message()));
  }
  url = url_of(acceptor.local_endpoint());
}

void HttpCore::accept() {
  if (is_closing) return;
  acceptor.async_accept(io.get_executor(), [this](const Error& error, Socket socket) {
    if (is_closing) return;
    if (error) {
      // Such as a lack of descriptors, which would come again at once.
      pause.expires_after(milliseconds(50));
      return pause.async_wait([this](const Error& /*cancelled*/) { accept(); });
    }
    serve(std::move(socket));
    accept();
  });
}

void HttpCore::close() {
  is_closing = true;
  Error ignored;
  std::ignore = acceptor.close(ignored);
  pause.cancel();
  wind_up_connections();
}

void HttpCore::dispatch(HttpRequest& request, const HttpResponder& respond) const try {
  for (const auto& [path, handler] : routes) {
    if (path == "/" || request.path == path || request.path.starts_with(path + '/')) return handler(request, respond);
  }
  respond(http_refusal(404, "unknown", "there is no such path"));
} catch (const std::exception& error) {
  respond(http_refusal(500, "failed", error.what()));
}

namespace {

class Serving final : public OutsideLink {
 public:
  explicit Serving(std::shared_ptr<HttpCore> core) : core_(std::move(core)) {
    core_->accept();
    thread_ = std::thread([this] { core_->io.run(); });
  }
  ~Serving() override { close(); }  // NOLINT(bugprone-exception-escape): a thread that cannot be stopped is fatal

  void close() override {
    if (!thread_.joinable()) return;
    asio::post(core_->io, [this] { core_->close(); });
    thread_.join();
    // They may hold handles on the server.
    core_->routes.clear();
  }

 private:
  std::shared_ptr<HttpCore> core_;
  std::thread thread_;
};

}  // namespace

HttpServer::HttpServer(HttpSettings settings) {
  Error error;
  const auto address = asio::ip::make_address(settings.address == "localhost" ? "127.0.0.1" : settings.address, error);
  if (error) throw InputError(fmt::format("cannot listen on {}: give an IP address, or localhost", settings.address));
  if (!address.is_loopback() && settings.tokens.empty()) {
    throw InputError(fmt::format(
        "other machines can reach {}, so it needs a token: set TROPISM_TOKEN, or give --token-file", settings.address));
  }
  core_ = std::make_shared<HttpCore>(HttpGuard(std::move(settings.tokens), settings.rate), *settings.clock);
  core_->bind({address, settings.port});
}

const std::string& HttpServer::url() const { return core_->url; }

void HttpServer::route(std::string path, Handler handler) const { core_->routes[std::move(path)] = std::move(handler); }

void HttpServer::post(std::function<void()> task) const { asio::post(core_->io, std::move(task)); }

bool HttpServer::is_closing() const {
  assert(core_->io.get_executor().running_in_this_thread());
  return core_->is_closing;
}

std::unique_ptr<OutsideLink> HttpServer::start() const { return std::make_unique<Serving>(core_); }

}  // namespace tropism

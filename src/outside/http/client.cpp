#include "outside/http/client.hpp"

#include <fmt/core.h>

#include <boost/asio/io_context.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <charconv>

#include "base/text.hpp"
#include "outside/http/address.hpp"
#include "outside/wire/message.hpp"

namespace tropism {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;

using Request = http::request<http::string_body>;
using Parser = http::response_parser<http::string_body>;

constexpr auto patience = std::chrono::seconds(10);
constexpr std::size_t longest_answer = std::size_t{64} << 10U;

/// After 101, what follows is not HTTP.
bool is_interim(unsigned status) { return status / 100 == 1 && status != 101; }

}  // namespace

/// The target goes out as it was typed, even if it lacks some escapes.
std::optional<HttpUrl> HttpUrl::read(std::string_view text) {
  constexpr std::string_view scheme = "http://";
  if (!wire::same_but_for_case(text.substr(0, scheme.size()), scheme) || !is_printable_ascii(text) ||
      text.find(' ') != std::string_view::npos)
    return std::nullopt;
  text = text.substr(scheme.size(), text.find('#') - scheme.size());
  const std::string authority(text.substr(0, text.find_first_of("/?")));
  const std::string target(text.substr(authority.size()));
  const std::optional<Address> address = Address::read(authority);
  if (!address) return std::nullopt;
  const std::string port = address->port.empty() ? "80" : address->port;
  std::uint16_t number = 0;
  std::from_chars(port.data(), port.data() + port.size(), number);
  if (number == 0) return std::nullopt;
  return HttpUrl{authority, address->host, port, target.starts_with('/') ? target : '/' + target};
}

class HttpClient::Connection {
 public:
  Connection(HttpUrl url, const HostClock& clock, std::function<bool()> gives_up)
      : url_(std::move(url)), clock_(clock), gives_up_(std::move(gives_up)) {}

  std::optional<PostFailure> post(const std::string& content_type, const std::string& body) {
    Request request(http::verb::post, url_.target, 11, body);
    request.set(http::field::host, url_.authority);
    request.set(http::field::cache_control, "no-cache");
    request.set(http::field::mime_version, "1.0");
    request.set(http::field::content_type, content_type);
    request.prepare_payload();
    // The server may have closed a connection that was idle.
    if (stream_.socket().is_open()) {
      std::optional<PostFailure> failure = exchange(request);
      if (!failure || failure->kind != PostFailure::Kind::silent || error_ == beast::error::timeout) return failure;
    }
    if (!connect()) return fail(PostFailure::Kind::not_yet);
    return exchange(request);
  }

 private:
  template <class Start>
  bool await(Start start, std::optional<HostClock::Time> deadline = {}) {
    const HostClock::Time limit = deadline.value_or(clock_.now() + patience);
    start([this](beast::error_code error, auto&&...) { error_ = error; });
    for (context_.restart(); !context_.stopped(); context_.run_for(clock_.nap(std::chrono::milliseconds(100)))) {
      if (gives_up_() || clock_.now() >= limit) stream_.close();
    }
    if (error_ && clock_.now() >= limit) error_ = beast::error::timeout;
    return !error_;
  }

  PostFailure fail(PostFailure::Kind kind) {
    stream_.close();
    if (error_ == beast::error::timeout) return {kind, fmt::format("no answer in {} seconds", patience.count())};
    return {kind, error_.message()};
  }

  bool connect() {
    const auto endpoints = asio::ip::tcp::resolver(context_).resolve(url_.host, url_.port, error_);
    if (error_ || !await([&](auto done) { stream_.async_connect(endpoints, done); })) return false;
    stream_.socket().set_option(asio::ip::tcp::no_delay(true));
    return true;
  }

  std::optional<PostFailure> exchange(Request& request) {
    beast::flat_buffer buffer;
    if (!await([&](auto done) { http::async_write(stream_, request, done); })) return fail(PostFailure::Kind::silent);
    std::unique_ptr<Parser> parser;
    // Interim answers, such as `100 Continue`, may come unasked. They do not buy more time.
    const auto limit = clock_.now() + patience;
    while (!parser || is_interim(parser->get().result_int())) {
      parser = std::make_unique<Parser>();
      // Versions of Beast differ in what they do with a declared length that is past the limit.
      parser->body_limit(UINT64_MAX);
      if (!await([&](auto done) { http::async_read_header(stream_, buffer, *parser, done); }, limit))
        return fail(PostFailure::Kind::silent);
    }
    Parser& answer = *parser;
    answer.body_limit(longest_answer);
    // JADE gives its answer no length, and yet keeps the connection open.
    const bool is_whole = !answer.need_eof() && answer.content_length().value_or(0) <= longest_answer &&
                          await([&](auto done) { http::async_read(stream_, buffer, answer, done); });
    if (!is_whole) stream_.close();
    const unsigned status = answer.get().result_int();
    if (status / 100 == 2) return std::nullopt;
    return PostFailure{status == 429 || status == 503 ? PostFailure::Kind::not_yet : PostFailure::Kind::refused,
                       fmt::format("status {} {}", status, answer.get().body().substr(0, 300))};
  }

  HttpUrl url_;
  const HostClock& clock_;
  std::function<bool()> gives_up_;
  asio::io_context context_{1};
  beast::tcp_stream stream_{context_};
  beast::error_code error_;
};

HttpClient::HttpClient(HttpUrl url, const HostClock& clock, std::function<bool()> gives_up)
    : connection_(std::make_unique<Connection>(std::move(url), clock, std::move(gives_up))) {}
HttpClient::~HttpClient() = default;

std::optional<PostFailure> HttpClient::post(const std::string& content_type, const std::string& body) {
  return connection_->post(content_type, body);
}

}  // namespace tropism

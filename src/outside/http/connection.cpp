// One caller's connection: its requests are read within their limits, and its answers are written.
#include <fmt/core.h>

#include <boost/asio/dispatch.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "outside/http/core.hpp"
#include "outside/wire/message.hpp"
#include "outside/wire/party_lines.hpp"

namespace tropism {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = HttpCore::Tcp;
using Socket = HttpCore::Socket;
using Timer = HttpCore::Timer;
using Error = boost::system::error_code;
using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr std::uint32_t most_header_bytes = 16U << 10U;
/// Of all the requests and responses that are under way.
constexpr std::size_t most_body_bytes = std::size_t{256} << 20U;
constexpr std::size_t read_bytes = std::size_t{16} << 10U;
/// Beyond the limit on connections, so many more are told why they are refused.
constexpr std::size_t most_refused = 32;
constexpr seconds idle_time(60);
/// For a request to arrive, from its first byte, and for a response to be taken.
constexpr seconds transfer_time(10);
constexpr seconds parting_time(1);

HttpResponse too_large() {
  return http_refusal(413, "too_large", fmt::format("a message may have at most {} bytes", max_message_bytes));
}

HttpResponse too_much_at_once() {
  return http_refusal(503, "busy", fmt::format("the limit is {} bytes under way at once", most_body_bytes));
}

HttpResponse refusal_for(const Error& error) {
  if (error == http::error::body_limit) return too_large();
  if (error == http::error::header_limit)
    return http_refusal(431, "too_large", fmt::format("the headers may have at most {} bytes", most_header_bytes));
  return http_refusal(400, "malformed", "this is not HTTP: " + error.message());
}

/// Beast's serializer would make a dozen buffers of what is one short text.
std::string text_of(const HttpResponse& response, bool stays_open, bool has_body) {
  std::string text = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n"
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n",
      response.status, std::string_view(http::obsolete_reason(http::int_to_status(response.status))),
      response.content_type, response.body.size(), stays_open ? "keep-alive" : "close");
  if (response.status == 429 || response.status == 503) text += "Retry-After: 1\r\n";
  for (const auto& [name, value] : response.headers) text += fmt::format("{}: {}\r\n", name, value);
  text += "\r\n";
  if (has_body) text += response.body;
  return text;
}

}  // namespace

/// Takes one request at a time, so a caller that does not read its answers is not listened to.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(HttpCore& core, Socket socket) : core_(core), socket_(std::move(socket)), timer_(core.io) {
    Error ignored;
    std::ignore = socket_.set_option(Tcp::no_delay(true), ignored);
    std::ignore = socket_.non_blocking(true, ignored);
  }

  void begin_request() {
    enter(Phase::idle, idle_time);
    parser_.emplace();
    parser_->header_limit(most_header_bytes);
    parser_->body_limit(max_message_bytes);
    request_ = {};
    parse();
  }

  /// The rest of the request is unread, so no other can follow it.
  void refuse(const HttpResponse& response) { send(response, false); }

  void answer(std::uint64_t request, const HttpResponse& response) {
    if (phase_ != Phase::handling || request != requests_) return;
    // A receipt is short, and is always given.
    const bool fits = response.body.size() <= read_bytes || core_.body_bytes + response.body.size() <= most_body_bytes;
    fits ? send(response, keeps_alive_ && !core_.is_closing) : refuse(too_much_at_once());
  }

  void wait_at_most(milliseconds time, std::function<void()> expire) {
    if (phase_ != Phase::handling) return;
    expire_ = std::move(expire);
    set_deadline(core_.clock.now() + time);
    if (std::exchange(is_watched_, true)) return;
    socket_.async_wait(Socket::wait_read, [self = shared_from_this()](const Error& error) {
      self->is_watched_ = false;
      if (char next = 0; !error && self->expire_ && recv(self->socket_.native_handle(), &next, 1, MSG_PEEK) == 0)
        self->time_out();
    });
  }

  void wind_up() {
    if (phase_ == Phase::idle || phase_ == Phase::parting) return drop();
    if (phase_ == Phase::reading) return refuse(http_refusal(503, "busy", "the run is stopping"));
    if (expire_) return time_out();
    set_deadline(core_.clock.now() + parting_time);
  }

 private:
  enum class Phase : std::uint8_t { idle, reading, handling, writing, parting, dropped };

  void enter(Phase phase, seconds limit) {
    phase_ = phase;
    set_deadline(core_.clock.now() + (core_.is_closing ? parting_time : limit));
  }

  /// A deadline that moves away leaves the timer alone, so a busy connection seldom sets it.
  void set_deadline(HostClock::Time deadline) {
    deadline_ = deadline;
    if (deadline >= alarm_) return;
    alarm_ = deadline;
    timer_.expires_after(core_.clock.nap(std::chrono::ceil<milliseconds>(deadline - core_.clock.now())));
    timer_.async_wait([self = shared_from_this()](const Error& error) {
      if (error || self->phase_ == Phase::dropped) return;
      self->alarm_ = HostClock::Time::max();
      self->core_.clock.now() < self->deadline_ ? self->set_deadline(self->deadline_) : self->time_out();
    });
  }

  void time_out() {
    if (phase_ == Phase::reading) {
      refuse(http_refusal(408, "too_slow", fmt::format("a request must arrive within {} s", transfer_time.count())));
    } else if (phase_ != Phase::handling) {
      drop();
    } else if (const auto expire = std::exchange(expire_, {})) {
      enter(Phase::handling, transfer_time);
      expire();
    } else {
      refuse(http_refusal(503, "busy", "the run gave no answer; a message may yet be stored, so retry with its id"));
    }
  }

  void drop() {
    phase_ = Phase::dropped;
    release();
    Error ignored;
    std::ignore = socket_.close(ignored);
    timer_.cancel();
    core_.connections.erase(shared_from_this());
  }

  void release() {
    core_.body_bytes -= std::exchange(reserved_, 0);
    expire_ = {};
  }

  void read() {
    if (std::exchange(is_reading_, true)) return;
    socket_.async_read_some(buffer_.prepare(read_bytes),
                            [self = shared_from_this()](const Error& error, std::size_t count) {
                              self->is_reading_ = false;
                              if (self->phase_ == Phase::writing) return;
                              if (error || self->phase_ == Phase::dropped) return self->drop();
                              if (self->phase_ == Phase::parting) return self->read();
                              self->buffer_.commit(count);
                              self->parse();
                            });
  }

  void parse() {
    if (phase_ == Phase::idle) {
      // RFC 9112 lets empty lines come before a request.
      const std::string_view text(static_cast<const char*>(buffer_.data().data()), buffer_.size());
      buffer_.consume(std::min(text.size(), text.find_first_not_of("\r\n")));
      if (buffer_.size() > 0) enter(Phase::reading, transfer_time);
    }
    while (parser_ && buffer_.size() > 0) {
      const bool had_header = parser_->is_header_done();
      Error error;
      buffer_.consume(parser_->put(buffer_.data(), error));
      // Beast sets no limit on the lines around a chunk.
      if (error == http::error::need_more && buffer_.size() > most_header_bytes) error = http::error::header_limit;
      if (error == http::error::need_more) break;
      if (error) return refuse(refusal_for(error));
      if (const auto refusal = had_header ? std::nullopt : admit(*parser_)) return refuse(*refusal);
      if (parser_->is_done()) return handle(*parser_);
    }
    read();
  }

  std::optional<HttpResponse> admit(const http::request_parser<http::string_body>& parser) {
    const auto& message = parser.get();
    request_.method = message.method_string();
    for (const auto& field : message) {
      std::string& value = request_.headers[wire::lower_case(field.name_string())];
      (value += value.empty() ? "" : ", ") += std::string_view(field.value());
    }
    if (auto refusal = core_.guard.check(request_)) return refusal;
    if (!request_.read_target(message.target()))
      return http_refusal(400, "malformed", "a URL is UTF-8, in which % is followed by two hexadecimal digits");
    if (const auto coding = request_.header("content-encoding"); !coding.empty() && coding != "identity")
      return http_refusal(415, "malformed", "send the body uncompressed");
    const std::size_t size = parser.chunked() ? max_message_bytes : parser.content_length().value_or(0);
    if (size > max_message_bytes) return too_large();
    if (core_.body_bytes + size > most_body_bytes) return too_much_at_once();
    core_.body_bytes += reserved_ = size;
    if (Error ignored; boost::beast::iequals(request_.header("expect"), "100-continue"))
      socket_.write_some(asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")), ignored);
    return std::nullopt;
  }

  void handle(http::request_parser<http::string_body>& parser) {
    keeps_alive_ = parser.keep_alive();
    HttpRequest request = std::exchange(request_, {.method = request_.method});
    request.body = std::move(parser.get().body());
    enter(Phase::handling, idle_time);
    core_.dispatch(request, HttpResponder(core_.shared_from_this(), weak_from_this(), ++requests_));
  }

  void send(const HttpResponse& response, bool stays_open) {
    release();
    enter(Phase::writing, transfer_time);
    unwritten_ = text_of(response, stays_open, request_.method != "HEAD");
    core_.body_bytes += reserved_ = response.body.size();
    asio::async_write(socket_, asio::buffer(unwritten_),
                      [self = shared_from_this(), stays_open](const Error& error, std::size_t /*count*/) {
                        std::string().swap(self->unwritten_);
                        self->release();
                        if (error || self->core_.is_closing || self->phase_ == Phase::dropped) return self->drop();
                        stays_open ? self->begin_request() : self->part();
                      });
  }

  /// Closing with bytes unread would reset the connection, and the caller might not see its answer.
  void part() {
    enter(Phase::parting, parting_time);
    Error ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
    read();
  }

  HttpCore& core_;
  Socket socket_;
  Timer timer_;
  HostClock::Time deadline_;
  HostClock::Time alarm_ = HostClock::Time::max();
  Phase phase_ = Phase::idle;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  HttpRequest request_;
  std::uint64_t requests_ = 0;
  std::size_t reserved_ = 0;
  std::function<void()> expire_;
  std::string unwritten_;
  bool keeps_alive_ = false;
  bool is_reading_ = false;
  bool is_watched_ = false;
};

void HttpCore::serve(Socket socket) {
  if (connections.size() >= most_connections + most_refused) return;
  const auto connection = std::make_shared<HttpConnection>(*this, std::move(socket));
  connections.insert(connection);
  if (connections.size() <= most_connections) return connection->begin_request();
  connection->refuse(http_refusal(503, "busy", fmt::format("the limit is {} connections", most_connections)));
}

void HttpCore::wind_up_connections() const {
  // A copy, as each may drop itself.
  for (const auto& connection : std::vector(connections.begin(), connections.end())) connection->wind_up();
}

void HttpResponder::operator()(HttpResponse response) const {
  asio::dispatch(core_->io, [weak = connection_, request = request_, answer = std::move(response)] {
    if (const auto connection = weak.lock()) connection->answer(request, answer);
  });
}

void HttpResponder::wait_at_most(milliseconds time, std::function<void()> expire) const {
  if (const auto connection = connection_.lock()) connection->wait_at_most(time, std::move(expire));
}

}  // namespace tropism

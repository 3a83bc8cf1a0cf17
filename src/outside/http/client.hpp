// Posts to one URL. It follows no redirect and uses no proxy, so it reaches no other.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "outside/link/host_clock.hpp"

namespace tropism {

struct HttpUrl {
  /// Nothing unless it is a well-formed `http://` URL.
  static std::optional<HttpUrl> read(std::string_view text);

  /// As in the Host header.
  std::string authority;
  std::string host;
  std::string port;
  /// The path and the query.
  std::string target;
};

struct PostFailure {
  enum class Kind : std::uint8_t {
    not_yet,  // it was not taken, and may be posted again
    silent,   // it may have been taken
    refused,
  };

  Kind kind;
  std::string reason;
};

class HttpClient {
 public:
  /// While it waits, it asks `gives_up` ten times a second.
  HttpClient(HttpUrl url, const HostClock& clock, std::function<bool()> gives_up);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  /// Waits for the answer. Nothing means 2xx.
  std::optional<PostFailure> post(const std::string& content_type, const std::string& body);

 private:
  class Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace tropism

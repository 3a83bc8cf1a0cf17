// Who may ask: the token, the origin and the rate. Every request passes here before its body is read.
#pragma once

#include <chrono>
#include <optional>

#include "outside/http/message.hpp"

namespace tropism {

struct HttpToken {
  std::string secret;
  /// The one party that it is good for. If empty, it is good for all.
  std::string party{};
};

class HttpGuard {
 public:
  /// Requests a second, for each token.
  static constexpr std::uint64_t usual_rate = 200'000;

  HttpGuard(std::vector<HttpToken> tokens, std::uint64_t rate);

  /// Gives the refusal, or else sets the request's `only_party`.
  std::optional<HttpResponse> check(HttpRequest& request);

 private:
  using Time = std::chrono::steady_clock::time_point;

  [[nodiscard]] std::optional<std::size_t> token_of(const HttpRequest& request) const;
  bool is_within_rate(std::size_t caller);

  std::vector<HttpToken> tokens_;
  std::uint64_t rate_;
  /// For each token, when its requests so far would have ended, had they come at the highest rate.
  std::vector<Time> paid_until_;
};

}  // namespace tropism

#include "outside/http/guard.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

namespace tropism {
namespace {

/// Its time depends only on the length of what was given.
bool is_secret(std::string_view given, std::string_view secret) {
  volatile std::size_t difference = given.size() ^ secret.size();
  for (std::size_t index = 0; index < given.size(); ++index)
    difference = difference | static_cast<unsigned char>(given[index] ^ secret[index % secret.size()]);
  return difference == 0;
}

/// Whoever owns any other name can point it at this machine, and his page is then of the same origin.
bool is_beyond_dns(std::string_view host) {
  const bool is_v6 = host.starts_with('[');
  const std::string name(is_v6 ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':')));
  in6_addr address{};
  return inet_pton(is_v6 ? AF_INET6 : AF_INET, name.c_str(), &address) == 1 || boost::iequals(name, "localhost");
}

bool is_from_another_origin(const HttpRequest& request) {
  const std::string_view site = request.header("sec-fetch-site");
  if (!site.empty() && site != "same-origin" && site != "none") return true;
  return request.headers.contains("origin") &&
         !boost::iequals(request.header("origin"), fmt::format("http://{}", request.header("host")));
}

}  // namespace

HttpGuard::HttpGuard(std::vector<HttpToken> tokens, std::uint64_t rate)
    : tokens_(std::move(tokens)), rate_(rate), paid_until_(std::max<std::size_t>(tokens_.size(), 1)) {}

std::optional<std::size_t> HttpGuard::token_of(const HttpRequest& request) const {
  constexpr std::string_view scheme = "bearer ";
  std::string_view given = request.header("authorization");
  if (!boost::istarts_with(given, scheme)) return std::nullopt;
  given.remove_prefix(std::min(given.size(), given.find_first_not_of(' ', scheme.size())));
  std::optional<std::size_t> found;
  for (std::size_t index = 0; index < tokens_.size(); ++index) {
    if (!tokens_[index].secret.empty() && is_secret(given, tokens_[index].secret)) found = index;
  }
  return found;
}

bool HttpGuard::is_within_rate(std::size_t caller) {
  constexpr std::chrono::nanoseconds second = std::chrono::seconds(1);
  const Time now = std::chrono::steady_clock::now();
  const Time until =
      std::max(paid_until_[caller], now) + std::chrono::nanoseconds(static_cast<std::uint64_t>(second.count()) / rate_);
  if (until > now + second) return false;
  paid_until_[caller] = until;
  return true;
}

std::optional<HttpResponse> HttpGuard::check(HttpRequest& request) {
  if (is_from_another_origin(request))
    return http_refusal(403, "forbidden", "a web page on another origin may not use this server");
  std::size_t caller = 0;
  if (tokens_.empty()) {
    if (request.headers.contains("host") && !is_beyond_dns(request.header("host")))
      return http_refusal(403, "forbidden", "without a token, the Host must be localhost or an IP address");
  } else if (const auto token = token_of(request)) {
    caller = *token;
    request.only_party = tokens_[caller].party;
  } else {
    HttpResponse refusal =
        http_refusal(401, "unauthorized", "send the header `Authorization: Bearer TOKEN`, with a right token");
    refusal.headers.emplace_back("WWW-Authenticate", "Bearer");
    return refusal;
  }
  if (is_within_rate(caller)) return std::nullopt;
  return http_refusal(429, "busy", fmt::format("the limit is {} requests a second; try again", rate_));
}

}  // namespace tropism

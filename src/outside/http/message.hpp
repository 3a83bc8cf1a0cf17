// Requests and responses as plain values.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tropism {

struct HttpRequest {
  std::string method{};
  /// Decoded, and with no slash at its end unless it is `/`.
  std::string path{};
  std::map<std::string, std::string, std::less<>> query{};
  /// By their names in lower case.
  std::map<std::string, std::string, std::less<>> headers{};
  std::string body{};
  /// If the caller's token is that of one party, its name. A route must hold the caller to it.
  std::string only_party{};

  /// Empty if there is none.
  [[nodiscard]] std::string_view header(std::string_view name) const;
  /// Fills in the path and the query, also from a whole URL. Returns whether it is well formed.
  bool read_target(std::string_view target);
};

struct HttpResponse {
  unsigned status = 200;
  std::string body{};
  std::string content_type = "application/json";
  std::vector<std::pair<std::string, std::string>> headers{};
};

/// Its body has the form of a rejected message's receipt.
HttpResponse http_refusal(unsigned status, std::string_view cause, std::string_view reason);

}  // namespace tropism

// The parameters of a request to the JSON API.
#pragma once

#include <chrono>
#include <initializer_list>
#include <optional>

#include "outside/http/message.hpp"

namespace tropism {

/// Thrown to answer a request at once.
struct HttpRefusal : std::exception {
  HttpRefusal(unsigned status, std::string_view cause, std::string_view reason)
      : response(http_refusal(status, cause, reason)) {}

  HttpResponse response;
};

/// Each reader takes the spellings of one parameter, and throws HttpRefusal for a value that it cannot read.
class HttpQuery {
 public:
  using Names = std::initializer_list<std::string_view>;

  explicit HttpQuery(HttpRequest& request) : unread_(std::move(request.query)) {}

  std::optional<std::string> text(Names names);
  std::optional<std::uint64_t> number(Names names);
  /// In seconds, unless it has the unit `ms`.
  std::optional<std::chrono::milliseconds> duration(Names names);
  bool flag(Names names);
  /// Refuses a parameter that nobody has read, since a misspelt one would quietly change the answer.
  void finish() const;

 private:
  std::map<std::string, std::string, std::less<>> unread_;
  std::vector<std::string_view> known_;
};

}  // namespace tropism

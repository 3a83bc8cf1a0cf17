#include "outside/http/client.hpp"
#include "outside/http/message.hpp"
#include "support/catch.hpp"

namespace tropism::test {

TEST_CASE("a URL is taken apart, and its target stays as it was typed", "[http]") {
  const auto parts = [](std::string_view text) {
    const std::optional<HttpUrl> url = HttpUrl::read(text);
    return url ? url->authority + ' ' + url->host + ' ' + url->port + ' ' + url->target : "";
  };
  CHECK(parts("HTTP://Host") == "Host Host 80 /");
  CHECK(parts("http://[::1]:7778/acc#end") == "[::1]:7778 ::1 7778 /acc");
  CHECK(parts("http://10.0.0.1.example:1/") == "10.0.0.1.example:1 10.0.0.1.example 1 /");
  CHECK(parts("http://a_b:1?key={%|}") == "a_b:1 a_b 1 /?key={%|}");
  for (const char* text : {"", "http:a", "ftp://a", "http://:1", "http://a:", "http://a:0", "http://a:65537",
                           "http://a:99999", "http://u@a"}) {
    CAPTURE(text);
    CHECK(parts(text).empty());
  }
}

TEST_CASE("a request's target is decoded, and need not escape more than it has to", "[http]") {
  HttpRequest request;
  REQUIRE(request.read_target("/agents/caf%C3%a9+é[1]/?as=a+%2Bb"));
  CHECK(request.path == "/agents/café+é[1]");
  CHECK(request.query.at("as") == "a +b");
  for (const char* target : {"/%", "/a%4", "/%4g", "/?%ff", "/?a=%2"}) {
    CAPTURE(target);
    CHECK_FALSE(request.read_target(target));
  }
}

}  // namespace tropism::test

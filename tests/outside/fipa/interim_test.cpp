// A platform that sends interim answers before its real one.
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include "store/runs.hpp"
#include "support/catch.hpp"
#include "support/http.hpp"

namespace tropism::test {
namespace {

/// The run's one message is answered with these bytes, a piece at a time.
Outcome answered(const std::vector<std::string>& pieces) {
  const Scene scene("external shop speaks fipa. agent buyer speaks fipa { I(request(shop, book, fipa_request)). }");
  const Port port;
  REQUIRE(listen(port.socket.get(), 1) == 0);
  Process run(scene.run({"--attach", fmt::format("shop=http://127.0.0.1:{}/acc", port.number), "--idle-exit", "500ms"}),
              scene.folder());
  pollfd call{.fd = port.socket.get(), .events = POLLIN, .revents = 0};
  REQUIRE(run.wait_until([&] { return poll(&call, 1, 0) > 0; }));
  const Descriptor connection(accept(port.socket.get(), nullptr, nullptr), "no connection");
  for (const std::string& piece : pieces)
    REQUIRE(send(connection.get(), piece.data(), piece.size(), MSG_NOSIGNAL) == std::ssize(piece));
  return run.wait();
}

}  // namespace

TEST_CASE("only a platform's final answer says whether a message is delivered", "[http]") {
  const std::string go_on = "HTTP/1.1 100 Continue\r\n\r\n";
  const std::string hints = "HTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n";
  const std::string taken = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";
  for (const std::vector<std::string>& pieces : {std::vector{go_on + taken}, {go_on, hints, taken}}) {
    const Outcome outcome = answered(pieces);
    CHECK(outcome.events("sent").size() == 1);
    CHECK(outcome.events("broken").empty());
  }
  const Outcome refused = answered({go_on, "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"});
  CHECK(refused.events("broken").size() == 1);
  CHECK_THAT(refused.err, contains("status 404"));
}

}  // namespace tropism::test

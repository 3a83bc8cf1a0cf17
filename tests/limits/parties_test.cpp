// The limits in docs/limits.md on outside parties and HTTP, from both sides.
#include <fmt/core.h>

#include <thread>

#include "limits/capped.hpp"
#include "outside/link/exchange.hpp"
#include "outside/process/process.hpp"
#include "support/catch.hpp"
#include "support/http.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

constexpr std::string_view listener = "external shop speaks fipa. agent ear speaks fipa { }";

std::string message_of(std::size_t size) {
  return padded(R"({"sender": "shop", "receiver": "ear", "performative": "inform", "text": ")", size, "\"}");
}

/// What comes of a child's saying this.
Outcome heard(const std::string& lines, std::string_view source = listener) {
  const Capped run(source);
  run.folder.write("said", lines);
  return run.run({"--quiet", "--attach", "shop=exec 3<&0; cat <&3 >/dev/null & cat said"});
}

struct Served {
  Capped run{listener};
  std::unique_ptr<Process> process = run.start({"run", "main.mas", "--no-db", "--quiet", "--listen", "0"});
  std::uint16_t port = port_of(*process);

  [[nodiscard]] int status_of(std::string_view bytes) const {
    Caller caller(port);
    caller.send(bytes);
    return caller.receive().status;
  }
};

}  // namespace

TEST_CASE("a child's message has at most 1 MiB, and its id 1000 bytes", "[limits]") {
  const auto with_id = [](int size) {
    return fmt::format(R"({{"receiver": "ear", "performative": "inform", "text": "hi", "id": "{}"}})",
                       repeat("x", size));
  };
  const Outcome outcome = heard(
      fmt::format("{}\n{}\n{}\n{}\n", message_of(mebibyte), message_of(mebibyte + 1), with_id(1000), with_id(1001)));
  CHECK_THAT(outcome.err,
             contains("at most 1048576 bytes") && contains("at most 1000 bytes") && contains(" 2 messages"));
}

TEST_CASE("a party has at most 100000 conversations open", "[.large]") {
  const Outcome outcome =
      heard(repeat(R"({"receiver": "ear", "performative": "request", "protocol": "fipa_request", "content": "job"})"
                   "\n",
                   100'001));
  CHECK_THAT(outcome.err, contains("100000 conversations open") && contains(" 100,000 messages"));
}

TEST_CASE("a request has at most 1 MiB of body and 16 KiB of headers", "[limits]") {
  const Served site;
  CHECK(Caller(site.port).post(message_of(mebibyte))["seq"] == "1");
  CHECK(site.status_of("POST /messages HTTP/1.1\r\nContent-Length: 1048577\r\n\r\n") == 413);
  CHECK(site.status_of(padded("GET / HTTP/1.1\r\nLong: ", 16'384, "\r\n\r\n")) == 200);
  CHECK(site.status_of(padded("GET / HTTP/1.1\r\nLong: ", 16'500, "\r\n\r\n")) == 431);
}

TEST_CASE("the bodies under way have at most 256 MiB", "[limits]") {
  const Served site;
  const auto* announcement = "POST /messages HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1048576\r\n\r\n";
  std::vector<Caller> callers;
  int status = 100;
  while (status == 100 && callers.size() < 300) {
    callers.emplace_back(site.port).send(announcement);
    status = callers.back().receive().status;
  }
  CHECK(status == 503);
  CHECK(callers.size() == 257);
}

TEST_CASE("a poll gives at most 1000 events", "[limits]") {
  const Served site{
      Capped("external shop speaks fipa. agent a speaks fipa { each (between(1, 1001, N) -> I(inform(shop, N))). }")};
  Caller caller(site.port);
  REQUIRE(caller.get("/messages?after=1000").status == 200);
  const auto page = [&](int limit) {
    return caller.get(fmt::format("/messages?after=0&limit={}", limit)).column("events", "seq");
  };
  CHECK(page(999).ends_with(" 999"));
  CHECK(page(1001).ends_with(" 1000"));
}

TEST_CASE("a run with no store keeps the last 100000 events of a party", "[.large]") {
  const auto [events, status] = GENERATE(std::pair(100'000, 200), std::pair(300'000, 410));
  const Served site{Capped(fmt::format(
      "external shop speaks fipa. agent a speaks fipa {{ each (between(1, {}, N) -> I(inform(shop, N))). }}", events))};
  Caller caller(site.port);
  REQUIRE(caller.get(fmt::format("/messages?after={}", events - 1)).status == 200);
  CHECK(caller.get("/messages?after=0").status == status);
  CHECK(caller.get(fmt::format("/messages?after={}", events - 100'000)).status == 200);
}

// A run takes them too soon for a caller to fill the queue at will.
TEST_CASE("at most 4096 messages wait for the run", "[limits]") {
  Exchange exchange({}, {}, {});
  std::vector<Receipt::Status> refusals;
  const auto submit = [&] {
    exchange.submit({{}, [&](const Receipt& receipt) { refusals.push_back(receipt.status); }});
  };
  for (int count = 0; count < 4096; ++count) submit();
  CHECK(refusals.empty());
  submit();
  CHECK(refusals == std::vector{Receipt::Status::busy});
}

TEST_CASE("at most 32 MiB from a child wait for the run", "[limits]") {
  const TemporaryFolder folder;
  folder.write("line", message_of(mebibyte) + '\n');
  folder.write("said", "");
  Exchange exchange({{"shop"}}, {}, [](std::string_view /*line*/) {});
  const auto link = attach_process(
      exchange, 0, fmt::format("cd '{}'; (while cat line; do printf x >>said; done) & cat", folder.path().string()));
  const auto lines_said = [&] { return std::filesystem::file_size(folder.path() / "said"); };
  for (int waits = 0; lines_said() < 32 && waits < 6000; ++waits)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  CHECK(lines_said() == 32);
}

TEST_CASE("about 100000 lines from a child are kept for a resume", "[.large]") {
  const std::string said =
      Capped(listener)
          .tropism({"run", "main.mas", "--max-rounds", "0", "--attach", "shop=yes '" + message_of(100) + "'"})
          .err;
  const int kept = std::stoi(said.substr(said.find("tropism: ") + 9));
  CHECK(kept >= 100'000);
  CHECK(kept < 103'000);
}

TEST_CASE("a file of tokens has at most 1 MiB", "[limits]") {
  const Capped run(listener);
  const Arguments options{"--listen", "0", "--token-file", "tokens", "--max-rounds", "0"};
  run.folder.write("tokens", padded("secret\n#", mebibyte, "\n"));
  CHECK(run.run(options).status == 0);
  run.folder.write("tokens", padded("secret\n#", mebibyte + 1, "\n"));
  check_refused(run.run(options), "over 1 MiB");
}

}  // namespace tropism::test

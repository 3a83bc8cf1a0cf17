// The limits in docs/limits.md on logs, outside parties, clusters, the tools and the API, from both sides.
#include <fmt/core.h>

#include <thread>
#include <tropism/tropism.hpp>

#include "limits/capped.hpp"
#include "link/exchange.hpp"
#include "store/archive.hpp"
#include "store/journal.hpp"
#include "support/catch.hpp"
#include "support/http.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr std::string_view listener = "external shop speaks fipa. agent ear speaks fipa { }";

void check_refused(const Outcome& outcome, const std::string& fragment) {
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err.substr(0, 2000), contains(fragment));
}

/// Text of exactly this size: the two ends, with filling between.
std::string padded(std::string start, std::size_t size, std::string_view end) {
  start.resize(size - end.size(), 'x');
  return start += end;
}

std::string message_of(std::size_t size) {
  return padded(R"({"sender": "shop", "receiver": "ear", "performative": "inform", "text": ")", size, "\"}");
}

Outcome converted(const std::string& log, const Arguments& options = {}) {
  const Capped files("");
  files.folder.write("log", log);
  return files.tropism(joined({"convert", "log"}, options));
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

TEST_CASE("a message in a log has at most 64 MiB", "[limits]") {
  const auto line = [](std::size_t size) {
    return padded(R"({"sender": "a", "receiver": "b", "performative": "inform", "padding": ")", size, "\"}\n");
  };
  CHECK(converted(line(64 * mebibyte)).status == 0);
  check_refused(converted(line((64 * mebibyte) + 10)), "longer than 64 MB");
}

TEST_CASE("JSON in a log nests 200 deep", "[limits]") {
  const auto nesting = [](int depth) {
    return fmt::format(R"({{"sender": "a", "receiver": "b", "performative": "inform", "more": {}{}}})",
                       repeat("[", depth - 1), repeat("]", depth - 1));
  };
  CHECK(converted(nesting(200)).status == 0);
  check_refused(converted(nesting(201)), "deep");
}

TEST_CASE("FIPA resolvers nest 20 deep", "[limits]") {
  const auto nesting = [](int depth) {
    return fmt::format("(inform :receiver b :sender {}(agent-identifier :name a){})",
                       repeat("(agent-identifier :name a :resolvers (sequence ", depth), repeat("))", depth));
  };
  CHECK(converted(nesting(20), {"--from", "fipa"}).status == 0);
  check_refused(converted(nesting(21), {"--from", "fipa"}), "more than 20 deep");
}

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

TEST_CASE("a request that takes more than 10 seconds to come is refused", "[.large]") {
  CHECK(Served().status_of("GET / HTTP/1.1\r\n") == 408);
}

TEST_CASE("an idle connection is closed after a minute", "[.large]") {
  const Served site;
  Caller caller(site.port);
  REQUIRE(caller.get("/").status == 200);
  std::this_thread::sleep_for(std::chrono::seconds(50));
  Caller later(site.port);
  REQUIRE(later.get("/").status == 200);
  std::this_thread::sleep_for(std::chrono::seconds(12));
  CHECK(caller.receive().status == 0);
  CHECK(later.get("/").status == 200);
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

TEST_CASE("a snapshot of over 999 MB is left out", "[.large]") {
  const Capped run("agent a { }");
  REQUIRE(run.tropism({"run", "main.mas", "--db", "run.db"}).status == 0);
  const auto path = run.folder.path() / "run.db";
  const std::size_t before = Archive(path).snapshots().size();
  Journal(path).add(Snapshot{{.round = 100}, repeat("xxx", 333'000'000) + 'x'});
  CHECK(Archive(path).snapshots().size() == before);
  Journal(path).add(Snapshot{{.round = 100}, repeat("xxx", 333'000'000)});
  CHECK(Archive(path).snapshots().size() == before + 1);
}

TEST_CASE("a file of tokens has at most 1 MiB", "[limits]") {
  const Capped run(listener);
  const Arguments options{"--listen", "0", "--token-file", "tokens", "--max-rounds", "0"};
  run.folder.write("tokens", padded("secret\n#", mebibyte, "\n"));
  CHECK(run.run(options).status == 0);
  run.folder.write("tokens", padded("secret\n#", mebibyte + 1, "\n"));
  check_refused(run.run(options), "over 1 MiB");
}

TEST_CASE("a cluster has at most 1000 nodes, with names of 64 characters", "[limits]") {
  // The server's address is read last, so its refusal shows that the rest was accepted.
  const auto joining = [](int nodes, int letters) {
    Arguments options{"--nats", "none://", "--cluster", repeat("x", letters), "--node", "n1"};
    for (int node = 1; node <= nodes; ++node) options.push_back(fmt::format("--place=a({0})=n{0}", node));
    return Capped("agent a(N) for N in 1..1000 { }").run(options);
  };
  check_refused(joining(1000, 64), "--nats");
  check_refused(joining(1001, 64), "at most 1000 nodes");
  check_refused(joining(1000, 65), "up to 64");
}

TEST_CASE("verify takes at most 1000 agents", "[limits]") {
  const Capped crowd("param n = 1000. agent a(N) for N in 1..$n { }");
  CHECK(crowd.tropism({"verify", "main.mas", "--no-db"}).status == 0);
  check_refused(crowd.tropism({"verify", "main.mas", "--no-db", "--set", "n=1001"}), "at most 1000");
}

TEST_CASE("verify keeps to its memory", "[limits]") {
  const Capped counter("param n = 100. agent a { n(0). trigger up: n(N) & N < $n -> set n(N + 1). }");
  const Arguments command{"verify", "main.mas", "--no-db", "--max-memory", "5"};
  CHECK(counter.tropism(command).status == 0);
  const Outcome outcome = counter.tropism(joined(command, {"--set", "n=1000000000"}));
  CHECK(outcome.status == 4);
  CHECK_THAT(outcome.out + outcome.err, contains("--max-memory"));
}

TEST_CASE("a weakest precondition has at most 20000 parts", "[limits]") {
  const auto doubling = [](int times) {
    return Capped(
               fmt::format("class C {{ var n: int; method m(k: int): int {{ {{ k > 0 }} self.n := k; {} return self.n; "
                           "{{ result > 0 }} }} activity {{ answer(m) }} }} main {{ c := new(C); }}",
                           repeat("self.n := self.n + self.n; ", times)))
        .tropism({"prove", "main.mas"});
  };
  CHECK(doubling(12).status == 0);
  check_refused(doubling(13), "write an assertion here");
}

TEST_CASE("a page cuts a term of over 4000 bytes", "[limits]") {
  // The terms have 3,998 and 4,003 bytes.
  const auto [last, is_whole] = GENERATE(std::pair(820, true), std::pair(821, false));
  const Capped run(
      fmt::format("agent a speaks fipa {{ findall(N, between(1, {}, N), L) -> note(L). I(inform(b, p)). }} "
                  "agent b speaks fipa {{ }}",
                  last));
  REQUIRE(run.tropism({"run", "main.mas"}).status == 0);
  const std::string page = run.tropism({"view", "-o", "-"}).out;
  REQUIRE(page.find("note([1, 2, ") != std::string::npos);
  CHECK((page.find(fmt::format(", {}])", last)) != std::string::npos) == is_whole);
}

TEST_CASE("a page follows minds through 500000 messages", "[.large]") {
  const Capped run(
      "agent a speaks fipa { I(inform(b, 1)). "
      "tropism next: [self, inform(b, N)] N < 600000 -> I(inform(b, N + 1)). } agent b speaks fipa { }");
  REQUIRE(run.tropism({"run", "main.mas", "--quiet"}).status == 0);
  CHECK_THAT(run.tropism({"view", "a:1", "a:499000"}).err, contains("Wrote") && !contains("left out"));
  CHECK_THAT(run.tropism({"view", "a:1", "a:510000"}).err, contains("left out after message 500"));
}

TEST_CASE("a value nests as deep as a term", "[limits]") {
  const auto nested = [](int depth) {
    Value value = 0;
    for (; depth > 0; --depth) value = Value::list({value});
    return value;
  };
  CHECK(nested(1000).to_string().size() == 2001);
  CHECK_THROWS_WITH(nested(1100), contains("nested at most"));
}

TEST_CASE("select sees the oldest 100 intentions", "[limits]") {
  const int queued = GENERATE(99, 101);
  std::size_t most = 0;
  Setup setup;
  setup.select([&](const Value& /*agent*/, const std::vector<Value>& acts) {
    most = std::max(most, acts.size());
    return std::size_t{0};
  });
  Engine::from_text(fmt::format("agent a {{ action job(_): true. each (between(1, {}, N) -> I(job(N))). }}", queued),
                    setup)
      .run();
  CHECK(most == static_cast<std::size_t>(std::min(queued, 100)));
}

TEST_CASE("at most a million inputs wait for an engine", "[.large]") {
  Engine engine = Engine::from_text("agent a { }");
  const Value belief = Value::atom("p");
  for (int count = 0; count < 1'000'000; ++count) engine.believe("a", belief);
  CHECK_THROWS_WITH(engine.believe("a", belief), contains("1000000 inputs are waiting"));
}

}  // namespace tropism::test

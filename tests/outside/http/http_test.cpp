// The JSON API, over real sockets on loopback.
#include "support/http.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <random>

#include "support/catch.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

constexpr std::string_view market = R"(
external shop speaks fipa.
param items = 1. param guests = 0.
external guest(N) for N in 1..$guests speaks fipa.
agent buyer extends request_client { capable(shop, deliver(_)). each (between(1, $items, N) -> D(DONE(deliver(N)))). }
agent clerk speaks fipa { tropism echo: [S, query_ref(self, X)] I(inform(S, X)). }
)";

class Site {
 public:
  explicit Site(Arguments options = {}) {
    folder.write("main.mas", market);
    folder.write("tokens", "\xEF\xBB\xBF# who may call\r\nfor-all\r\n\r\nguest( 1 )\tfor-one");
    options.insert(options.begin(), {"run", "main.mas"});
    start(options);
  }

  /// Again on the same port, if it has had one.
  void start(Arguments arguments) {
    arguments.insert(arguments.end(), {"--format", "jsonl", "--listen", std::to_string(port)});
    const auto before = std::exchange(process, std::make_unique<Process>(arguments, folder.path()));
    port = port_of(*process);
  }
  [[nodiscard]] Outcome stop() const {
    process->signal(SIGINT);
    return process->wait();
  }
  [[nodiscard]] Caller caller() const { return Caller(port); }
  [[nodiscard]] Outcome tropism(const Arguments& arguments) const { return run_tropism(arguments, folder.path()); }

  TemporaryFolder folder;
  std::unique_ptr<Process> process;
  std::uint16_t port = 0;
};

std::string reply(std::string_view performative, std::string_view more = "") {
  return fmt::format(R"x({{"conversation": "buyer:1", "performative": "{}", "content": "DONE(deliver(1))"{}}})x",
                     performative, more);
}

std::string query(std::string_view more = "") {
  return fmt::format(
      R"({{"protocol": "fipa_query", "performative": "query_ref", "receiver": "clerk", "content": "x"{}}})", more);
}

}  // namespace

TEST_CASE("a caller is corrected, ends its dialogue, and the run replays without it", "[http]") {
  const Site site;
  Caller shop = site.caller();
  shop.headers["Content-Type"] = "application/x-www-form-urlencoded";
  CHECK(shop.get("/").column("parties", "name") == "shop");
  const Answer request = shop.get("/messages?after=0");
  CHECK(request.column("events", "performative") == "request");
  CHECK(shop.get("/conversations?open").column("conversations", "allowed") == request.column("events", "allowed"));

  const Answer astray = shop.post(R"({"conversation": "clerk:1", "performative": "agree", "text": ""})");
  CHECK(astray.status == 404);
  CHECK_THAT(astray.body, contains("clerk:1") && contains(R"("allowed":[])") && !contains("buyer"));
  const std::vector<std::pair<std::string, int>> wrong{{"agree", 400}, {reply("propose"), 409}};
  for (const auto& [body, status] : wrong) {
    const Answer answer = shop.post(body);
    CHECK(answer.status == status);
    CHECK(!answer["reason"].empty());
    CHECK(answer["allowed"] == request.column("events", "allowed"));
  }
  CHECK(shop.post(reply("inform"))["seq"] == "2");
  const Answer late = shop.post(reply("inform"));
  CHECK(late.status == 409);
  CHECK_THAT(late["reason"], contains("in state done of fipa_request the thread has ended"));
  CHECK(shop.get("/messages?cursor=1").column("events", "event") == "violation sent late");
  CHECK(shop.get("/messages?from=2&limit=2").column("events", "cursor") == "2 3");
  CHECK(shop.get("/messages?cursor=4&wait=1ms").column("events", "event").empty());
  CHECK(shop.get("/conversations?open=true").column("conversations", "peer").empty());
  const Answer all = shop.get("/agents/shop/conversations");
  CHECK(all.column("conversations", "status") == "succeeded");
  CHECK(all.column("conversations", "role") == "participant");
  CHECK(all.column("conversations", "protocol") == "fipa_request");

  const Outcome outcome = site.stop();
  CHECK(site.tropism({"replay", "--format", "jsonl"}).out == outcome.out);
  CHECK(site.tropism({"replay", "--verify"}).status == 0);
}

TEST_CASE("numbers that differ are different ids, however large or fine", "[http]") {
  Site site({"--set", "items=0"});
  const std::vector<std::string> ids{"18446744073709551617",
                                     "18446744073709551618",
                                     "-9223372036854775809",
                                     "-9223372036854775810",
                                     "9007199254740992.0",
                                     "9007199254740993.0",
                                     "0.1",
                                     "0.10000000000000000001",
                                     "1e400",
                                     "2e400",
                                     "1e-400",
                                     "0",
                                     "\"0\""};
  for (const std::string event : {"sent", "duplicate"}) {
    Caller shop = site.caller();
    for (const std::string& id : ids) {
      const Answer answer = shop.post(query(R"(, "note": ["\"id\": 7\\", {"id": 1.5}], "id": )" + id));
      CHECK(answer["event"] == event);
      CHECK_THAT(answer.body, contains(R"("id":)" + id + '}'));
    }
    CHECK(shop.post(query(R"(, "id": 0.)" + std::string(1000, '1'))).status == 400);
    CHECK(shop.post(R"({"receiver": "clerk", "performative": "inform", "content": 18446744073709551617})").status ==
          400);
    CHECK(site.stop().status == 0);
    site.start({"resume"});
  }
}

TEST_CASE("a thread that a party broke by leaving is listed as broken", "[http]") {
  const TemporaryFolder folder;
  folder.write("main.mas", market);
  REQUIRE(run_tropism({"run", "main.mas", "--attach", "shop=read request"}, folder.path()).status == 0);
  Process resumed({"resume", "--listen", "0"}, folder.path());
  Caller shop(port_of(resumed));
  CHECK(shop.get("/conversations?open=true").column("conversations", "state").empty());
  CHECK(shop.get("/conversations").column("conversations", "state") == "broken");
  CHECK(shop.get("/messages?cursor=1").column("events", "event") == "broken");
  CHECK_THAT(shop.post(reply("inform"))["reason"], contains("in state broken of fipa_request"));
}

TEST_CASE("a waiting poll gets the next event, and an answer when the run ends", "[http]") {
  const Site site({"--set", "items=0", "--no-db"});
  Caller early = site.caller();
  Caller patient = site.caller();
  early.send("GET", "/messages?after=1", "");
  patient.send("GET", "/messages?after=100", "");
  CHECK(site.caller().post(query()).status == 200);
  CHECK(early.receive().column("events", "performative") == "inform");
  CHECK(site.stop().status == 0);
  const Answer last = patient.receive();
  CHECK(last["events"] == "[]");
  CHECK(last["ended"] == "true");
}

TEST_CASE("what got a 2xx survives kill -9, and its id is not taken again", "[http]") {
  Site site({"--set", "items=0"});
  std::vector<std::string> seqs;
  for (int life = 0; life < 3; ++life) {
    Caller shop = site.caller();
    for (std::size_t id = 0; id < seqs.size(); ++id) {
      const Answer retry = shop.post(query(fmt::format(R"(, "id": {})", id)));
      CHECK(retry.status == 200);
      CHECK(retry["event"] == "duplicate");
      CHECK(retry["seq"] == seqs[id]);
    }
    const Answer answer = shop.post(query(fmt::format(R"(, "id": {})", life)));
    site.process->signal(SIGKILL);
    CHECK(answer["event"] == "sent");
    seqs.push_back(answer["seq"]);
    site.start({"resume"});
  }
  CHECK(site.caller().get("/messages?cursor=5").column("events", "seq") == "6");
  CHECK(site.caller().get("/conversations").column("conversations", "conversation") == "shop:1 shop:2 shop:3");
  CHECK(site.stop().status == 0);
  CHECK(site.tropism({"replay", "--verify"}).status == 0);
}

TEST_CASE("callers at once lose and repeat nothing, by cursor and by page", "[http]") {
  const Site site({"--set", "items=0"});
  std::mt19937 random(GENERATE(1U, 2U));
  std::vector<Caller> callers;
  callers.reserve(16);
  while (callers.size() < 16) callers.push_back(site.caller());
  std::map<std::uint64_t, std::string> seq_by_id;
  for (int wave = 0; wave < 8; ++wave) {
    for (const Caller& caller : callers)
      caller.send("POST", "/messages", query(fmt::format(R"(, "id": {})", random() % 60)));
    for (Caller& caller : callers) {
      const Answer answer = caller.receive();
      CHECK(seq_by_id.emplace(std::stoull(answer["id"]), answer["seq"]).first->second == answer["seq"]);
    }
  }
  std::string seqs;
  for (std::string cursor = "0"; std::stoull(cursor) < 2 * seq_by_id.size();) {
    const Answer page = callers[0].get(fmt::format("/messages?cursor={}&limit={}", cursor, 1 + (random() % 20)));
    seqs += page.column("events", "cursor") + ' ';
    cursor = page["cursor"];
  }
  std::string names;
  for (std::string next = "0"; next != "null";) {
    const Answer page = callers[0].get(fmt::format("/conversations?after={}&limit={}", next, 1 + (random() % 20)));
    names += page.column("conversations", "conversation") + ' ';
    next = page["next"];
  }
  const auto numbered = [](std::string_view prefix, std::size_t count) {
    std::string text;
    for (std::size_t number = 1; number <= count; ++number) text += fmt::format("{}{} ", prefix, number);
    return text;
  };
  CHECK(seqs == numbered("", 2 * seq_by_id.size()));
  CHECK(names == numbered("shop:", seq_by_id.size()));
}

TEST_CASE("a caller is only an unattached external agent, in its own threads", "[http]") {
  const Site site({"--set", "guests=2", "--attach", "guest(2)=cat >/dev/null"});
  Caller caller = site.caller();
  CHECK(caller.get("/").column("parties", "name") == "shop guest(1)");
  CHECK(caller.post(query()).status == 400);
  for (const std::string name : {"buyer", "guest(2)", "nobody"}) {
    CHECK(caller.post(query(fmt::format(R"(, "sender": "{}")", name))).status == 403);
    CHECK(caller.get("/messages?agent=" + name).status == 403);
    CHECK(caller.get("/agents/" + name + "/conversations").status == 403);
  }
  CHECK(caller.get("/agents/shop/messages").column("events", "conversation") == "buyer:1");
  CHECK(caller.post(reply("agree"), "/agents/guest%281%29/messages").status == 404);
  CHECK(caller.post(reply("agree", R"(, "sender": "shop")"), "/agents/guest(1)/messages").status == 403);
  CHECK(caller.get("/agents/guest(1)/messages?wait=0")["events"] == "[]");
  CHECK(caller.post(query(R"x(, "sender": "guest( 1 )")x"))["conversation"] == "guest(1):1");
  CHECK(caller.get("/conversations").column("conversations", "agent") == "shop guest(1)");
}

TEST_CASE("a page on another origin can neither post nor read", "[http]") {
  const Site site({"--set", "items=0", "--no-db"});
  const std::vector<std::pair<std::string, std::string>> foreign{
      {"Origin", "http://page.example"}, {"Origin", "null"},
      {"Origin", "http://localhost:1"},  {"Sec-Fetch-Site", "cross-site"},
      {"Sec-Fetch-Site", "same-site"},   {"Host", "page.example:80"},
      {"Host", "127.0.0.1.page.example"}};
  for (const auto& [name, value] : foreign) {
    for (const std::string method : {"POST", "GET", "OPTIONS"}) {
      Caller page = site.caller();
      page.headers[name] = value;
      page.send(method, "/messages", query());
      const Answer answer = page.receive();
      CHECK(answer.status == 403);
      CHECK_THAT(answer.head, !contains("Access-Control"));
    }
  }
  Caller own = site.caller();
  own.headers = {{"Host", "[::1]:8"}, {"Origin", "http://[::1]:8"}, {"Sec-Fetch-Site", "same-origin"}};
  CHECK(own.post(query())["seq"] == "1");
}

TEST_CASE("a token opens all parties, or just its own", "[http]") {
  const Site site({"--set", "guests=1", "--token-file", "tokens"});
  for (const std::string wrong : {"", "Bearer", "Bearer for-al", "Bearer for-allfor-all", "Basic for-all"}) {
    Caller caller = site.caller();
    caller.headers["Authorization"] = wrong;
    CHECK(caller.get("/").status == 401);
  }
  Caller caller = site.caller();
  caller.headers = {{"Host", "market.example"}, {"Authorization", "Bearer for-one"}};
  CHECK(caller.post(query())["conversation"] == "guest(1):1");
  CHECK(caller.post(query(R"(, "sender": "shop")")).status == 403);
  CHECK(caller.get("/agents/shop/messages").status == 403);
  CHECK(caller.get("/conversations").column("conversations", "agent") == "guest(1)");
  caller.headers["Authorization"] = "bearer for-all";
  CHECK(caller.get("/agents/shop/messages").status == 200);
}

TEST_CASE("the token in the environment reaches no child, file or output", "[http]") {
  // NOLINTBEGIN(concurrency-mt-unsafe)
  setenv("TROPISM_TOKEN", "open-sesame", 1);
  const Site site({"--set", "guests=1", "--attach", "guest(1)=echo \"[$TROPISM_TOKEN]\" >seen; cat >/dev/null"});
  unsetenv("TROPISM_TOKEN");
  // NOLINTEND(concurrency-mt-unsafe)
  CHECK(site.caller().get("/").status == 401);
  Caller caller = site.caller();
  caller.headers["Authorization"] = "Bearer open-sesame";
  CHECK(caller.post(query()).status == 200);
  const Outcome outcome = site.stop();
  CHECK(read_file(site.folder.path() / "seen") == "[]\n");
  CHECK((outcome.out + outcome.err + read_file(site.folder.path() / "runs/main-1.db")).find("sesame") ==
        std::string::npos);
}

TEST_CASE("a server that cannot start leaves no run", "[http]") {
  const Site site({"--no-db"});
  site.folder.write("empty", "\n");
  site.folder.write("stranger", "a\nclerk hush\n");
  const std::vector<std::tuple<Arguments, int, std::string>> cases{
      {{std::to_string(site.port)}, 3, "in use"},
      {{"0.0.0.0:0"}, 2, "needs a token"},
      {{"65536"}, 2, "from 0 to 65535"},
      {{"0", "--max-rate", "0"}, 2, "1 or more"},
      {{"0", "--token-file", "missing"}, 2, "cannot be read"},
      {{"0", "--token-file", "empty"}, 2, "no token"},
      {{"0", "--token-file", "stranger"}, 2, "stranger:2"}};
  for (auto [arguments, status, reason] : cases) {
    arguments.insert(arguments.begin(), {"run", "main.mas", "--listen"});
    const Outcome outcome = site.tropism(arguments);
    CHECK(outcome.status == status);
    CHECK_THAT(outcome.err, contains(reason) && !contains("hush"));
  }
  CHECK(!std::filesystem::exists(site.folder.path() / "runs"));
}

TEST_CASE("bad and oversized requests get clear refusals", "[http]") {
  const Site site({"--no-db"});
  const std::string post = "POST /messages HTTP/1.1\r\n";
  const std::string chunked = post + "Transfer-Encoding: chunked\r\n\r\n";
  const auto get = [](const std::string& target) { return "GET " + target + " HTTP/1.1\r\n\r\n"; };
  const std::vector<std::pair<std::string, int>> cases{
      {"hello there\r\n\r\n", 400},
      {get("/%zz"), 400},
      {get("/%c3%a9?%00"), 404},
      {get("/agents/"), 404},
      {get("/agents/%ff/messages"), 400},
      {get("/messages?after=-1"), 400},
      {get("/messages?afetr=1"), 400},
      {get("/messages?wait=nan"), 400},
      {get("/messages?cursor=99"), 400},
      {get("/messages?cursor=0&after=0"), 400},
      {"DELETE /messages HTTP/1.1\r\n\r\n", 405},
      {post + "Content-Length: 1048577\r\n\r\n", 413},
      {post + "Content-Length: 2000000\r\n\r\n" + std::string(2'000'000, 'x'), 413},
      {chunked + repeat("10000\r\n" + std::string(0x10000, 'x') + "\r\n", 17), 413},
      {post + "Content-Type: multipart/form-data\r\n\r\n", 415},
      {post + "Content-Encoding: gzip\r\n\r\n", 415},
      {post + "Long: " + std::string(20'000, 'x') + "\r\n\r\n", 431},
      {post + repeat("Many: headers\r\n", 20'000), 431},
      {chunked + "1;" + std::string(40'000, 'x'), 431}};
  for (const auto& [bytes, status] : cases) {
    INFO(bytes.substr(0, 80));
    Caller caller = site.caller();
    caller.send(bytes);
    const Answer answer = caller.receive();
    CHECK(answer.status == status);
    CHECK(!answer["reason"].empty());
  }
}

TEST_CASE("a request may come in pieces, in chunks, or behind another", "[http]") {
  const Site site({"--set", "items=0", "--no-db"});
  Caller caller = site.caller();
  for (const char byte : std::string(
           "POST http://localhost/messages/ HTTP/1.1\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n"))
    caller.send({&byte, 1});
  CHECK(caller.receive().status == 100);
  caller.send(
      fmt::format("{:x}\r\n{}\r\n0\r\n\r\n\r\nGET /messages?after=1 HTTP/1.0\r\n\r\n", query().size(), query()));
  CHECK(caller.receive()["seq"] == "1");
  CHECK(caller.receive()["seq"] == "2");
  CHECK(caller.receive().status == 0);
}

TEST_CASE("requests beyond the rate are refused", "[http]") {
  const Site site({"--no-db", "--max-rate", "2"});
  Caller caller = site.caller();
  Answer answer = caller.get("/");
  CHECK(answer.status == 200);
  for (int tries = 0; tries < 100 && answer.status == 200; ++tries) answer = caller.get("/");
  CHECK(answer.status == 429);
  CHECK_THAT(answer.head, contains("Retry-After"));
  CHECK_THAT(answer["reason"], contains("2 requests a second"));
}

TEST_CASE("connections beyond the limit are told so, and an abandoned poll frees its place", "[http]") {
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit few{.rlim_cur = 128, .rlim_max = usual.rlim_max};
  REQUIRE(setrlimit(RLIMIT_NOFILE, &few) == 0);
  const Site site({"--no-db"});
  setrlimit(RLIMIT_NOFILE, &usual);
  std::vector<Caller> waiting;
  while (waiting.size() < 64) waiting.emplace_back(site.port).send("GET", "/messages?after=9&wait=60", "");
  const Answer refusal = site.caller().get("/");
  CHECK(refusal.status == 503);
  CHECK_THAT(refusal["reason"], contains("64 connections"));
  waiting.clear();
  CHECK(site.process->wait_until([&] { return site.caller().get("/").status == 200; }));
}

TEST_CASE("a finished run listens again, and says which events were pruned", "[http]") {
  Site site({"--set", "items=0"});
  for (int count = 0; count < 3; ++count) {
    const std::string seq = site.caller().post(query())["seq"];
    CHECK(site.caller().get("/messages?after=" + seq).status == 200);
  }
  CHECK(site.stop().status == 0);
  CHECK_THAT(site.tropism({"resume", "--listen", "0", "--idle-exit", "1ms"}).err, contains("Finished"));
  CHECK(site.tropism({"prune", "--before", "5"}).status == 0);
  site.start({"resume"});
  Caller caller = site.caller();
  const Answer gone = caller.get("/messages?cursor=1");
  CHECK(gone.status == 410);
  CHECK(caller.get("/messages?after=1").status == 410);
  CHECK(caller.get("/messages?cursor=" + gone["cursor"]).column("events", "seq") == "5 6");
  CHECK(caller.get("/messages").column("events", "seq") == "5 6");
  CHECK(caller.post(query())["seq"] == "7");
}

}  // namespace tropism::test

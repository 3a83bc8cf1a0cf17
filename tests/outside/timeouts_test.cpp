// Whatever waits for seconds or minutes, in a run in this process whose clock is put forward.
#include <fmt/core.h>
#include <sys/socket.h>

#include <future>

#include "host/run.hpp"
#include "outside/fipa/inbox.hpp"
#include "outside/http/api.hpp"
#include "support/catch.hpp"
#include "support/http.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

using namespace std::chrono_literals;

class SkippingClock final : public HostClock {
 public:
  [[nodiscard]] Time now() const override { return HostClock::now() + skipped_.load(); }
  [[nodiscard]] std::chrono::milliseconds nap(std::chrono::milliseconds left) const override {
    return std::min(left, 2ms);
  }
  void skip(std::chrono::seconds time) { skipped_ = skipped_.load() + time; }

 private:
  std::atomic<std::chrono::seconds> skipped_{};
};

/// A run with two parties: `shop` calls over HTTP, and `far` is on the FIPA platform at the port, if there is one.
class SkippingRun final : public Console {
 public:
  explicit SkippingRun(const std::string& agents, const Port* platform = nullptr) {
    if (platform != nullptr)
      fipa_.parties["far"].url = HttpUrl::read(fmt::format("http://127.0.0.1:{}/acc", platform->number));
    stop_ = std::async(std::launch::async,
                       [this, source = "external shop speaks fipa. external far speaks fipa. " + agents] {
                         return Run(load_text("main.mas", source, {"fipa_reply_by=10m"}), std::nullopt, {}, *this)
                             .drive({.max_rounds = {},
                                     .interrupted = &interrupted_,
                                     .alarm = &alarm_,
                                     .open_links = std::bind_front(&SkippingRun::open_links, this),
                                     .idle_exit = 1h,
                                     .clock = &clock_});
                       });
  }
  SkippingRun(const SkippingRun&) = delete;
  SkippingRun& operator=(const SkippingRun&) = delete;
  ~SkippingRun() {
    interrupted_ = true;
    alarm_.ring();
    stop_.wait();
  }

  [[nodiscard]] Caller caller() const {
    return Caller(static_cast<std::uint16_t>(std::stoi(server_.url().substr(server_.url().rfind(':') + 1))));
  }
  /// The server has dealt with all that came before, and with all that has become due.
  void skip(std::chrono::seconds time) {
    settle();
    clock_.skip(time);
    settle();
  }
  /// Returns whether the run has ended.
  bool ends_by_skipping(std::chrono::seconds time) {
    clock_.skip(time);
    return stop_.wait_for(100ms) == std::future_status::ready;
  }
  std::string reports() {
    const std::scoped_lock lock(mutex_);
    return reports_;
  }

 private:
  /// The server's timers go off in order, so this one follows the next look that each of the others takes.
  void settle() const { REQUIRE(caller().get("/messages?after=1000000&wait=10ms").status == 200); }

  Links open_links(Exchange& exchange) {
    Links links;
    add_json_api(server_, exchange, {0});
    links.push_back(server_.start());
    if (!fipa_.parties.empty()) links.push_back(std::make_shared<FipaInbox>(exchange, fipa_)->attach(1));
    return links;
  }
  void show(const tropism::Event& /*event*/) override {}
  bool release(const Output& /*output*/) override { return true; }
  void report(std::string_view line) override {
    const std::scoped_lock lock(mutex_);
    reports_ += line;
  }

  SkippingClock clock_;
  HttpServer server_{{.clock = &clock_}};
  FipaSettings fipa_;
  std::atomic<bool> interrupted_ = false;
  Bell alarm_;
  std::mutex mutex_;
  std::string reports_;
  std::future<Stop> stop_;
};

constexpr const char* silent_agent = "agent ear speaks fipa { }";

}  // namespace

TEST_CASE("a thread times out by the host's clock", "[timeouts]") {
  SkippingRun run("agent buyer extends request_client { capable(shop, job). D(DONE(job)). }");
  REQUIRE(run.caller().get("/messages?cursor=0").column("events", "status") == "open");
  run.skip(9min);
  CHECK(run.caller().get("/messages?cursor=1&wait=50ms").column("events", "event").empty());
  run.skip(1min);
  CHECK(run.caller().get("/messages?cursor=1&limit=1").column("events", "event") == "timeout");
}

TEST_CASE("a run ends when it has been idle for long enough", "[timeouts]") {
  SkippingRun run(silent_agent);
  run.skip(55min);
  CHECK_FALSE(run.ends_by_skipping(0s));
  bool has_ended = run.ends_by_skipping(6min);
  for (int waits = 0; !has_ended && waits < 300; ++waits) has_ended = run.ends_by_skipping(0s);
  CHECK(has_ended);
}

TEST_CASE("a request has 10 seconds to come", "[timeouts][limits]") {
  SkippingRun run(silent_agent);
  Caller caller = run.caller();
  caller.send("GET / HTTP/1.1\r\n");
  run.skip(8s);
  caller.send("\r\n");
  CHECK(caller.receive().status == 200);
  caller.send("GET / HTTP/1.1\r\n");
  run.skip(10s);
  caller.send("\r\n");
  CHECK(caller.receive().status == 408);
}

TEST_CASE("an idle connection is closed after a minute", "[timeouts][limits]") {
  SkippingRun run(silent_agent);
  Caller caller = run.caller();
  REQUIRE(caller.get("/").status == 200);
  run.skip(50s);
  CHECK(caller.get("/").status == 200);
  run.skip(60s);
  CHECK(caller.get("/").status == 0);
}

TEST_CASE("a poll gives about 4 MiB, which must be taken in 10 seconds", "[timeouts][limits]") {
  SkippingRun run(fmt::format(R"(agent a speaks fipa {{ each (between(1, 99, N) -> I(inform(shop, p(N, "{}")))). }})",
                              repeat("x", 100'000)));
  REQUIRE(run.caller().get("/messages?after=98").status == 200);
  // They are more than the sockets hold.
  constexpr int pages = 8;
  const auto pages_taken_after = [&](std::chrono::seconds time, int times) {
    Caller caller = run.caller();
    for (int page = 0; page < pages; ++page) caller.send("GET", "/messages?after=0", "");
    while (times-- > 0) run.skip(time);
    int taken = 0;
    for (Answer answer; taken < pages && (answer = caller.receive()).status == 200; ++taken)
      CHECK(answer.body.size() >> 19U == Approx(8).margin(1));
    return taken;
  };
  CHECK(pages_taken_after(7s, 1) == pages);
  // Each page has its own 10 seconds, and it is not known which is the first to stick.
  CHECK(pages_taken_after(10s, pages) < pages);
}

TEST_CASE("a poll waits for at most a minute", "[timeouts][limits]") {
  SkippingRun run("agent clerk speaks fipa { tropism echo: [S, query_ref(self, X)] I(inform(S, X)). }");
  Caller caller = run.caller();
  caller.send("GET", "/messages?cursor=0&wait=1000&limit=1", "");
  run.skip(55s);
  run.caller().post(R"({"protocol": "fipa_query", "performative": "query_ref", "receiver": "clerk", "content": "x"})");
  CHECK(caller.receive().column("events", "seq") == "1");
  caller.send("GET", "/messages?after=2&wait=1000", "");
  run.skip(60s);
  CHECK(caller.receive().status == 200);
}

TEST_CASE("a platform has 10 seconds to answer", "[timeouts][fipa]") {
  const bool is_late = GENERATE(false, true);
  const Port platform;
  REQUIRE(listen(platform.socket.get(), 1) == 0);
  SkippingRun run("agent a speaks fipa { I(inform(far, hello)). }", &platform);
  const Descriptor connection(accept(platform.socket.get(), nullptr, nullptr), "no post came");
  char first = 0;
  REQUIRE(recv(connection.get(), &first, 1, 0) == 1);
  run.skip(8s);
  if (!is_late) REQUIRE(write_all(connection.get(), "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n") == 0);
  // A delivery keeps the run from being idle.
  for (int waits = 0; !run.ends_by_skipping(waits < 3 ? 0s : 1h); ++waits) REQUIRE(waits < 300);
  CHECK((run.reports().find("no answer in 10 seconds") != std::string::npos) == is_late);
}

}  // namespace tropism::test

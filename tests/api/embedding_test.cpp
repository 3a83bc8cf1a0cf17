// The C++ API, through its public header, and the plain binary on the runs that it stores.
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <random>
#include <set>
#include <thread>
#include <tropism/tropism.hpp>

#include "support/catch.hpp"
#include "support/folder.hpp"
#include "support/process.hpp"

namespace tropism::test {
namespace {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;
using Status = Engine::Receipt::Status;

constexpr std::string_view shop = R"(
  agent buyer extends request_client { capable(shop, deliver(_)). }
  agent shop extends request_server { capable(self, deliver(_)). ok_to_do(_). }
)";

/// Keeps the performative of each message, and the text of each other event.
void listen(Engine& engine, Lines& heard) {
  engine.observe([&](const Engine::Event& event) {
    heard.push_back(event.kind == Engine::Event::Kind::sent ? event.performative : event.text);
  });
}

Lines values(Engine& engine, std::string_view agent, std::string_view condition) {
  Lines found;
  for (const Engine::Answer& answer : engine.query(agent, condition)) found.push_back(answer.at("X").to_string());
  return found;
}

void nothing(const Action& /*action*/) {}

struct Stored {
  [[nodiscard]] std::filesystem::path path() const { return folder.path() / "run.db"; }
  [[nodiscard]] Outcome tropism(const Arguments& arguments) const { return run_tropism(arguments, folder.path()); }
  void verify() const {
    const Outcome outcome = tropism({"replay", "run.db", "--verify"});
    CHECK_THAT(outcome.out + outcome.err, contains("same"));
    CHECK(outcome.status == 0);
  }

  TemporaryFolder folder;
};

}  // namespace

TEST_CASE("a value is read, built and taken apart", "[api]") {
  const Value order = R"(order(book, 2, 1.5, "Zoë", [a, ?X]))";
  CHECK(order.text() == "order");
  CHECK(order[1].integer() == 2);
  CHECK(order[2] == 1.5);
  CHECK(order[3] == Value::string("Zoë"));
  CHECK(order[4][1].is_blank());
  CHECK(Value(2.0) == 2);
  CHECK(Value::compound("say", {Value::string("a) & b(\"")}).to_string() == R"(say("a) & b(\""))");
  CHECK(Value("[a, b | c]").to_string() == "[a, b | c]");
  CHECK_THROWS_WITH(order[0].integer(), "book is not an integer");
  CHECK_THROWS_AS(order[5], Error);
  CHECK_THROWS_WITH(Value("f(X)"), contains("column 3"));
  CHECK_THROWS_AS(Value::string("\xff"), Error);
  CHECK_THROWS_AS(Value(UINT64_MAX), Error);
  const auto nest = [] {
    for (Value deep = 0;;) deep = Value::list({deep});
  };
  CHECK_THROWS_WITH(nest(), contains("nested at most"));
}

TEST_CASE("a setup shuffles as the command does, and a resumed run goes on so", "[api][shuffle]") {
  constexpr std::string_view race =
      "agent runner(N) for N in 1..8 { I(go). action go: I(print(N)) & I(wait(1s)) & I(print(N)). }";
  const Stored stored;
  Lines heard;
  {
    Engine engine = Engine::from_text(race, Setup().seed(5).shuffle().store(stored.path()));
    listen(engine, heard);
    engine.run_for(500ms);
  }
  CHECK(heard.size() == 8);
  {
    Engine engine = Engine::resume(stored.path());
    listen(engine, heard);
    engine.run();
  }
  stored.verify();
  CHECK(!std::ranges::is_sorted(heard.begin(), heard.begin() + 8));
  CHECK(!std::ranges::is_sorted(heard.begin() + 8, heard.end()));
  const std::vector<Event> printed = run_source(race, {"--seed", "5", "--shuffle"}).events("print");
  for (std::size_t place = 0; place < 8; ++place) CHECK(heard.at(place) == field(printed.at(place), "text"));
}

TEST_CASE("a record is a value with keys", "[api]") {
  const Value order = Value::record({{"qty", 2}, {"item", "book"}});
  CHECK(order == Value("{item: book, qty: 2}"));
  CHECK(order == Value::compound("{}", {"item = book", "qty = 2"}));
  CHECK_FALSE(order == Value("{name: book, qty: 2}"));
  CHECK(order.kind() == Value::Kind::record);
  CHECK(order.keys() == std::vector<std::string>{"item", "qty"});
  CHECK(order.field("qty") == 2);
  CHECK(order.to_string() == "{item: book, qty: 2}");
  CHECK(Value::record({}) == Value("{}"));
  CHECK_THROWS_WITH(order.field("price"), "{item: book, qty: 2} is not a record with the key price");
  CHECK_THROWS_WITH(Value::record({{"a", 1}, {"a", 2}}), "the key a is repeated");
}

TEST_CASE("a mistake in a program or a setup is an exception", "[api]") {
  CHECK_THROWS_WITH(Engine::from_text(R"(agent a { I(fly). })"), contains("program:1:13"));
  CHECK_THROWS_AS(Engine::from_file("no such file"), Error);
  CHECK_THROWS_AS(Engine::resume("no such file"), Error);
  CHECK_THROWS_WITH(Engine::from_text("agent a {}", Setup().set("n", 1)), contains("unknown parameter"));
  CHECK_THROWS_WITH(Engine::from_text(shop, Setup().action("agree", 2, nothing)), contains("a performative"));
  CHECK_THROWS_WITH(Engine::from_text(shop, Setup().action("wait", 1, nothing)), contains("built in"));
  const auto never = [](Question& /*question*/) {};
  CHECK_THROWS_WITH(Engine::from_text("agent a {}", Setup().predicate("member", 2, never)), contains("built in"));
  CHECK_THROWS_WITH(Engine::from_text("agent a { trigger t: hot -> cold. }", Setup().predicate("hot", 0, never)),
                    contains("cannot use `hot`, which is bound to a callback"));

  Lines heard;
  Engine engine = Engine::from_text("agent a { D(hot). }", Setup().predicate("hot", 0, never));
  listen(engine, heard);
  engine.run();
  CHECK_THAT(heard.at(0), contains("cannot decide a trigger or a desire"));
}

TEST_CASE("beliefs and desires are changed and queried", "[api]") {
  Engine engine = Engine::from_text("param least = 0. agent a { trigger t: n(X) & X > $least -> big(X). }",
                                    Setup().set("least", 1));
  for (const int number : {1, 2, 3}) engine.believe("a", Value::compound("n", {number}));
  engine.set("a", "mood(calm)");
  engine.set("a", "mood(glad)");
  engine.desire("a", "rich");
  engine.desire("a", "wise(owl)");
  engine.run();
  CHECK(values(engine, "a", "big(X) | mood(X)") == Lines{"2", "3", "glad"});
  engine.forget("a", "n(?Any)");
  engine.drop_desire("a", "wise(?Any)");
  engine.believe("nobody", "p");
  CHECK_THROWS_WITH(engine.run(), contains("there is no agent nobody"));
  engine.run();
  CHECK(engine.query("a", "n(X)").empty());
  CHECK(values(engine, "a", "D(X)") == Lines{"rich"});
  CHECK_THROWS_WITH(engine.query("a", "n(X"), contains("the query:1"));

  // A query's own terms outlast the sweeps.
  CHECK(engine.query("a", "rare(thing(X))").empty());
  for (int number = 0; number < 20'000; ++number) engine.set("a", Value::compound("count", {number}));
  engine.believe("a", "rare(thing(1))");
  engine.run();
  CHECK(values(engine, "a", "rare(thing(X))") == Lines{"1"});
  CHECK(engine.finish());
  CHECK_THROWS_WITH(engine.believe("a", "p"), contains("closed"));
}

TEST_CASE("an action starts when its round is on disk, and may finish on another thread", "[api]") {
  const Stored stored;
  std::jthread worker;
  std::string on_disk;
  Setup setup;
  setup.store(stored.path()).async_action("deliver", 1, [&](const Action& action) {
    on_disk = stored.tropism({"replay", "run.db"}).out;
    worker = std::jthread([action] {
      action.believe(Value::compound("parcel", {action[0]}));
      action.believe("parcel(note)");
      action.succeed();
      action.fail();
    });
  });
  Lines heard;
  Engine engine = Engine::from_text(shop, setup);
  listen(engine, heard);
  engine.desire("buyer", "DONE(deliver(book))");
  engine.run();
  CHECK_THAT(on_disk, contains("agree"));
  CHECK(heard == Lines{"request", "agree", "inform"});
  CHECK(values(engine, "shop", "parcel(X)") == Lines{"book", "note"});
  CHECK(engine.now() == 0ms);
  engine.close();

  stored.verify();
  CHECK_THAT(stored.tropism({"mind", "run.db", "shop"}).out, contains("parcel(book)"));
  CHECK_THAT(stored.tropism({"why", "run.db", "3"}).out, contains("a change by the embedding program"));
  CHECK_THAT(stored.tropism({"resume", "run.db"}).err, contains("embeds Tropism"));
}

TEST_CASE("a bound action gives results and reasons, also in an environment", "[api]") {
  const Stored stored;
  Setup setup;
  setup.store(stored.path()).action("weigh", 2, [](const Action& action) {
    CHECK(action[1].is_blank());
    if (action[0] == "ghost") return action.fail("too_light(ghost)");
    if (action[0] == "cat") action.result(1, 4);
  });
  Engine engine = Engine::from_text(R"(
    environment scales { percept(_, X) :- shown(X). action read(_, Thing, Kilos): I(weigh(Thing, Kilos)). }
    agent a inhabits scales {
      I(main).
      action main: I(await(open)) & each (member(T, [cat, ghost, air]) ->
        try (I(read(T, K)) & got(K)) else (reason(R) -> got(R))).
    })",
                                    setup);
  engine.run();
  CHECK(values(engine, "a", "got(X)").empty());
  engine.believe("scales", "shown(open)");
  engine.run();
  CHECK(values(engine, "a", "got(X)") ==
        Lines{"4", "too_light(ghost)", R"term(error("the result ?kilos is left unbound"))term"});
  engine.close();
  stored.verify();
}

TEST_CASE("an exception from a callback does no harm to the run", "[api]") {
  const Stored stored;
  Engine* self = nullptr;
  Setup setup;
  setup.store(stored.path());
  setup.action("crash", 0, [](const Action& /*action*/) { throw std::runtime_error("out of \xff paper"); });
  setup.async_action("lose", 0, nothing);
  setup.predicate("nosy", 0, [&](Question& /*question*/) { self->step(); });
  setup.select([](const Value& /*agent*/, const std::vector<Value>& queued) { return queued.size() / 3 * 9; });
  Engine engine = Engine::from_text(R"(agent a {
    I(crash). I(lose). I(pry). action pry: nosy -> true.
    tropism t: [self, A] failed(A) -> lost(A). })",
                                    setup);
  self = &engine;
  Lines heard;
  engine.observe([&](const Engine::Event& /*event*/) {
    if (heard.empty()) throw std::logic_error("first");
  });
  listen(engine, heard);
  CHECK_THROWS_AS(engine.run(), std::logic_error);
  engine.run();
  CHECK(values(engine, "a", "lost(X)").size() == 3);
  REQUIRE(heard.size() == 3);
  CHECK_THAT(heard[0], contains("in select: the callback chose index 9 of 3"));
  CHECK_THAT(heard[1] + heard[2], contains("from inside this callback") && contains("paper"));
  CHECK_FALSE(engine.finish());
  stored.verify();
}

TEST_CASE("a recorded action is not done again on resume, and an unrecorded one keeps its id", "[api]") {
  const Stored stored;
  const std::filesystem::path log = stored.folder.path() / "done";
  const auto setup = [&](int fatal) {
    return Setup().store(stored.path()).action("pay", 1, [&log, fatal](const Action& action) {
      std::ofstream(log, std::ios::app) << action.term() << ' ' << action.id() << (action.is_retry() ? "!\n" : "\n");
      if (action[0] == fatal) _exit(0);
    });
  };
  const pid_t child = fork();
  if (child == 0) {
    try {
      Engine::from_text("agent a { I(all). action all: I(pay(1)) & I(pay(2)) & I(pay(3)). }", setup(2)).run();
    } catch (...) {
      _exit(2);
    }
    _exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  REQUIRE(status == 0);

  CHECK_THROWS_WITH(Engine::resume(stored.path()), contains("binds action pay/1, but this setup binds nothing"));
  // The result of the last step is still queued when the engine is destroyed.
  Engine::resume(stored.path(), setup(0)).step();
  for (int again = 0; again < 2; ++again) Engine::resume(stored.path(), setup(0)).run();
  CHECK(read_file(log) == "pay(1) a#2\npay(2) a#4\npay(2) a#4!\npay(3) a#6!\n");
  stored.verify();
}

TEST_CASE("an action that is unfinished at a snapshot is offered again", "[api]") {
  const Stored stored;
  std::vector<Action> offered;
  Setup setup;
  setup.store(stored.path()).async_action("dig", 0, [&](const Action& action) { offered.push_back(action); });
  Engine first = Engine::from_text(R"(agent a { I(dig). n(0). trigger t: n(N) & N < 20000 -> set n(N + 1). })", setup);
  first.run_for(0ms);
  CHECK_THROWS_WITH(Engine::resume(stored.path(), setup), contains("in use by another engine"));
  first.close();
  CHECK_THROWS_AS(Engine::from_text("agent a {}", setup), Error);
  offered.at(0).fail();
  Engine second = Engine::resume(stored.path(), setup);
  second.run_for(0ms);
  CHECK(offered.at(1).id() == offered[0].id());
  offered[1].succeed();
  second.run();
  CHECK(values(second, "a", "DONE(X)") == Lines{"dig"});
}

TEST_CASE("an external agent posts, is corrected, and is heard once", "[api]") {
  const Stored stored;
  Engine engine = Engine::from_text(R"(
    external me speaks fipa.
    agent clerk extends query_server { ok_to_tell(_, _). })",
                                    Setup().store(stored.path()).predicate("price", 2, [](Question& question) {
                                      question.answer({"book", 12});
                                      question.answer({"pen", 2});
                                      question.answer({"book", 15});
                                    }));
  Lines contents;
  engine.observe([&](const Engine::Event& event) { contents.push_back(event.content); });
  std::vector<Engine::Receipt> receipts;
  const auto keep = [&](const Engine::Receipt& receipt) { receipts.push_back(receipt); };
  Engine::Message message{"me", "query_ref", "clerk", "price(book, ?P)", "fipa_query", "", "q1"};
  engine.post(message, keep);
  engine.post(message, keep);
  engine.run();
  CHECK(contents.back() == "[price(book, 12), price(book, 15)]");
  message.id = "q2";
  message.performative = "agree";
  engine.post(message, keep);
  engine.run();
  REQUIRE(receipts.size() == 3);
  CHECK(receipts[0].status == Status::sent);
  CHECK(receipts[1].status == Status::duplicate);
  CHECK(receipts[2].status == Status::violation);
  CHECK(values(engine, "clerk", "price(X, P) & P < 5") == Lines{"pen"});
  engine.close();
  stored.verify();
}

TEST_CASE("the virtual clock waits for an observer's reply, and moves as far as it is told", "[api]") {
  Engine engine = Engine::from_text(R"(
    acl impatient extends fipa { protocol fipa_request { requested -> expired : after 2s. } }
    external me speaks impatient.
    agent a speaks impatient { I(request(me, x, fipa_request)). I(go). action go: I(wait(1h)) & late. })");
  Lines heard;
  listen(engine, heard);
  engine.observe([&](const Engine::Event& event) {
    if (event.receiver == "me")
      engine.post({.sender = "me", .performative = "refuse", .conversation = event.conversation});
  });
  engine.run_for(10min);
  CHECK(heard == Lines{"request", "refuse"});
  CHECK(engine.now() == 10min);
  CHECK(engine.query("a", "late").empty());
  while (engine.step()) {
  }
  CHECK(engine.now() == 1h);
  CHECK(engine.query("a", "late").size() == 1);
}

TEST_CASE("engines serve on threads of their own, on the real clock", "[api]") {
  std::vector<Engine> engines;
  std::array<Lines, 3> heard;
  for (std::size_t index = 0; index < heard.size(); ++index) {
    engines.push_back(
        Engine::from_text("agent a { trigger t: go(N) -> I(say(N)). action say(N): I(wait(20ms)) & I(print(N)). }",
                          Setup().real_clock()));
  }
  {
    std::vector<std::jthread> threads;
    for (std::size_t index = 0; index < heard.size(); ++index) {
      Engine& engine = engines[index];
      listen(engine, heard.at(index));
      engine.observe([&](const Engine::Event& /*event*/) { engine.stop(); });
      threads.emplace_back([&] { engine.serve(); });
      engine.believe("a", Value::compound("go", {static_cast<int>(index)}));
    }
  }
  CHECK(heard == std::array<Lines, 3>{Lines{"0"}, Lines{"1"}, Lines{"2"}});
  CHECK(engines[0].now() >= 20ms);
}

TEST_CASE("select chooses among the queued intentions", "[api]") {
  const auto newest = [](const Value& /*agent*/, const std::vector<Value>& queued) { return queued.size() - 1; };
  Engine engine = Engine::from_text("agent a { I(print(1)). I(print(2)). I(print(3)). }", Setup().select(newest));
  Lines heard;
  listen(engine, heard);
  engine.run();
  CHECK(heard == Lines{"3", "2", "1"});
}

TEST_CASE("runs with random callbacks and stops replay without them", "[api]") {
  constexpr std::string_view source = R"(
    agent buyer(N) for N in 1..3 extends request_client { capable(shop, deliver(_)). }
    agent shop extends request_server {
      capable(self, deliver(_)).
      ok_to_do(deliver(_)) :- luck(L) & L > 1.
      action deliver(X): I(wait(1s)) & I(pack(X)) & each (luck(L) -> I(print(X, L))).
    })";
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  const Stored stored;
  std::vector<Action> held;
  std::set<std::string> finished;
  Setup setup;
  setup.store(stored.path());
  setup.predicate("luck", 1, [&](Question& question) {
    for (auto count = random() % 4; count > 0; --count) question.answer({static_cast<int>(random() % 9)});
  });
  setup.async_action("pack", 1, [&](const Action& action) {
    CHECK_FALSE(finished.contains(action.id()));
    held.push_back(action);
  });
  setup.select([&](const Value& /*agent*/, const std::vector<Value>& queued) { return random() % queued.size(); });
  Engine engine = Engine::from_text(source, setup);
  for (int move = 1; move <= 60; ++move) {
    engine.desire("buyer(" + std::to_string(1 + (random() % 3)) + ")",
                  Value::compound("DONE", {Value::compound("deliver", {move})}));
    if (random() % 2 == 0) engine.run_for(std::chrono::milliseconds(random() % 900));
    engine.query("shop", "luck(L) & random(R)");
    if (!held.empty()) {
      random() % 4 == 0 ? held.back().fail() : held.back().succeed();
      finished.insert(held.back().id());
      held.pop_back();
    }
    if (move % 25 != 0) continue;
    engine.close();
    held.clear();
    engine = Engine::resume(stored.path(), setup);
  }
  engine.close();
  CHECK(finished.size() > 5);
  stored.verify();
}

TEST_CASE("changed rules are tried on the recorded answers and results", "[api]") {
  const Stored stored;
  Setup setup;
  setup.store(stored.path()).action("weigh", 0, [](const Action& action) { action.believe("weight(7)"); });
  setup.predicate("rate", 1, [](Question& question) { question.answer({3}); });
  Engine::from_text("agent a { I(go). action go: I(weigh) & (weight(W) & rate(R) -> I(print(W * R))). }", setup).run();
  stored.folder.write("new.mas",
                      "agent a { n(1). I(go). action go: rate(R) -> I(weigh) & (weight(W) -> I(print(W + R))). }");
  CHECK_THAT(stored.tropism({"replay", "run.db", "--with", "new.mas"}).out, contains("21") && contains("10"));
}

}  // namespace tropism::test

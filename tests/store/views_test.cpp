// The views, as plain SQLite reads them.
#include <csignal>

#include "store/plain_sqlite.hpp"
#include "store/runs.hpp"
#include "store/workloads.hpp"
#include "support/catch.hpp"

namespace tropism::test {
namespace {

std::string rows_of(const std::vector<Event>& events, std::initializer_list<const char*> names) {
  std::string rows;
  for (const auto& event : events) {
    for (const char* name : names) (rows += field(event, name)) += '|';
    rows.back() = '\n';
  }
  return rows;
}

std::string message_rows(const Outcome& outcome) {
  return rows_of(outcome.events("sent"),
                 {"seq", "time", "conversation", "protocol", "sender", "receiver", "performative", "content", "state"});
}

void check_views(const Scene& scene, const Outcome& printed) {
  PlainSqlite sqlite(scene.database());
  CHECK_THAT(difference(message_rows(printed), sqlite.rows("SELECT * FROM messages")), is_empty());
  const std::string listed =
      rows_of(scene.tropism({"conversations", "run.db", "--format", "jsonl"}).events(),
              {"conversation", "agent", "local_id", "peer", "role", "protocol", "state", "status"});
  CHECK_THAT(difference(listed, sqlite.rows("SELECT * FROM conversations")), is_empty());
}

}  // namespace

TEST_CASE("the views follow a run round by round", "[store]") {
  const Scene scene(R"(
    agent buyer extends request_client { capable(shop, deliver(_)). D(DONE(deliver(book))). }
    agent shop extends request_server { capable(self, _). ok_to_do(_). action deliver(_): I(wait(5s)). }
    agent lost speaks fipa { I(request(nobody, help, fipa_request)). })");
  const auto sides = [&] { return PlainSqlite(scene.database()).rows("SELECT * FROM conversations ORDER BY agent"); };
  Outcome printed = scene.tropism(scene.run({"--max-rounds", "1"}));
  check_views(scene, printed);
  CHECK(sides() ==
        "buyer:1|buyer|1|shop|initiator|fipa_request|requested|open\n"
        "lost:1|lost|1|nobody|initiator|fipa_request|requested|open\n");

  printed.out += scene.tropism(Scene::resume({"--max-rounds", "1"})).out;
  check_views(scene, printed);
  CHECK(sides() ==
        "buyer:1|buyer|1|shop|initiator|fipa_request|requested|open\n"
        "lost:1|lost|1|nobody|initiator|fipa_request|broken|failed\n"
        "buyer:1|shop|1|buyer|participant|fipa_request|agreed|open\n");

  printed.out += scene.tropism(Scene::resume()).out;
  check_views(scene, printed);
  CHECK(sides() ==
        "buyer:1|buyer|1|shop|initiator|fipa_request|done|succeeded\n"
        "lost:1|lost|1|nobody|initiator|fipa_request|broken|failed\n"
        "buyer:1|shop|1|buyer|participant|fipa_request|done|succeeded\n");
  CHECK(PlainSqlite(scene.database()).rows("SELECT * FROM messages WHERE time = 5000") ==
        "4|5000|buyer:1|fipa_request|shop|buyer|inform|DONE(deliver(book))|done\n");
}

TEST_CASE("the views agree with a transcript of many blocks and every kind of event", "[store]") {
  const Scene scene(GENERATE(auctions, workshop), 2'000);
  check_views(scene, scene.tropism(scene.run()));
  CHECK(PlainSqlite(scene.database()).number("SELECT count(*) FROM blocks") > 2);
}

TEST_CASE("the view of other events has all that a replay shows beside the messages", "[store]") {
  const Scene scene(R"(
    agent rude speaks fipa { I(print("hello")). I(agree(mute, x, fipa_request)). I(request(nobody, y, fipa_request)). }
    agent mute speaks fipa { })");
  CHECK(scene.tropism(scene.run()).status == 1);
  CHECK(PlainSqlite(scene.database()).rows("SELECT seq, kind, agent, conversation, performative, state FROM events") ==
        "0|print|rude|NULL|NULL|NULL\n"
        "0|violation|rude|rude:1|agree|NULL\n"
        "1|violation|nobody|rude:2|request|NULL\n"
        "1|broken|rude|rude:2|NULL|broken\n");
  CHECK(PlainSqlite(scene.database()).rows("SELECT text FROM events WHERE kind = 'print'") == "hello\n");
}

TEST_CASE("a query on one conversation, or on the open ones, does not read the whole run", "[store]") {
  const Scene scene(requests, 30'000);
  scene.tropism(scene.run({"--quiet", "--max-rounds", "150000"}));
  PlainSqlite sqlite(scene.database());
  sqlite.rows(GENERATE("", "ANALYZE"));
  // In thousands of SQLite's instructions, which do not depend on the machine.
  std::uint64_t work = 0;
  sqlite3_progress_handler(
      sqlite.handle(), 1000, [](void* count) { return ++*static_cast<std::uint64_t*>(count), 0; }, &work);
  const std::uint64_t messages = sqlite.number("SELECT count(conversation) FROM messages");
  CHECK(messages > 70'000);
  CHECK(std::exchange(work, 0) < messages / 10);

  for (const char* name : {"client(1):1", "client(1):10923", "client(1):22222", "client(1):0", "nobody"}) {
    for (const std::string query : {"SELECT * FROM messages WHERE ", "SELECT * FROM conversations WHERE "}) {
      CAPTURE(name, query);
      // An expression hides the column from the index.
      const std::string expected = sqlite.rows(query + "conversation || '' = '" + name + "'");
      work = 0;
      CHECK(sqlite.rows(query + "conversation = '" + name + "'") == expected);
      CHECK(work < 100);
    }
  }
  work = 0;
  CHECK(sqlite.number("SELECT count(*) FROM conversations WHERE status = 'open'") > 0);
  CHECK(sqlite.rows("SELECT * FROM events").empty());
  CHECK(work < 3);
}

TEST_CASE("during a run, the views hold all that was printed and agree with each other", "[store]") {
  const Scene scene(requests, endless);
  Process driver(scene.run({"--trace"}), scene.folder());
  REQUIRE(driver.wait_until([&] { return driver.out().size() > 10'000; }));
  const std::string printed = driver.out();
  PlainSqlite sqlite(scene.database());
  const std::string messages = sqlite.rows("BEGIN; SELECT * FROM messages");
  const std::uint64_t when_read = sqlite.number("SELECT count(*) FROM messages");
  // The run goes on while the reader's transaction is open.
  REQUIRE(driver.wait_until(
      [&] { return static_cast<std::uint64_t>(std::ranges::count(driver.out(), '\n')) > when_read; }));
  driver.signal(SIGTERM);
  const Outcome outcome = driver.wait();

  CHECK(when_read >= static_cast<std::uint64_t>(std::ranges::count(printed, '\n')));
  CHECK_THAT(difference(message_rows(outcome).substr(0, messages.size()), messages), is_empty());
  // The server speaks last, so its side is in the state of its last message, or has sent none.
  CHECK_THAT(difference(sqlite.rows("SELECT conversation, state FROM (SELECT conversation, state, max(seq) "
                                    "FROM messages WHERE sender = 'server' GROUP BY 1) ORDER BY 1"),
                        sqlite.rows("SELECT conversation, state FROM conversations "
                                    "WHERE agent = 'server' AND state != 'requested' ORDER BY 1")),
             is_empty());
  CHECK(sqlite.number("SELECT count(*) FROM conversations WHERE role = 'initiator'") ==
        sqlite.number("SELECT count(*) FROM messages WHERE performative = 'request'"));
}

TEST_CASE("awkward text is the same in the views and in a replay", "[store]") {
  const std::vector<std::string> contents{"9007199254740993",
                                          "-9223372036854775808",
                                          "0.1",
                                          "f([])",
                                          "[1, 2]",
                                          "null",
                                          R"("")",
                                          R"("\"quoted\" \\ back\nline\t😀 é")",
                                          R"("nul \u{0} escape \u{1b}")",
                                          R"('it\'s; DROP TABLE words; --')",
                                          R"("{\"json\": [1]}")"};
  std::string intentions;
  std::string expected;
  for (const std::string& content : contents) {
    intentions += "I(inform(7, " + content + ")). ";
    expected += R"('a:1 "b"':)" + std::to_string(std::ranges::count(expected, '\n') + 1) + "|7|" + content + "|text\n";
  }
  const Scene scene(R"(agent 7 speaks fipa { } agent 'a:1 "b"' speaks fipa { I(print("\u{0}\n\u{7f}")). )" +
                    intentions + "}");
  Outcome printed = scene.tropism(scene.run({"--max-rounds", "3"}));
  printed.out += scene.tropism(Scene::resume()).out;
  check_views(scene, printed);
  CHECK(PlainSqlite(scene.database()).rows("SELECT conversation, receiver, content, typeof(content) FROM messages") ==
        expected);
  CHECK(scene.tropism({"replay", "run.db", "--format", "jsonl"}).out == printed.out);
}

}  // namespace tropism::test

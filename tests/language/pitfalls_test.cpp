// Faults that users of other agent platforms have met, where the test needs a crowd, the store or a second run.
#include <fmt/core.h>
#include <sqlite3.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

using Texts = std::vector<std::string>;

/// The first column of each row.
Texts query(const std::filesystem::path& file, const char* sql) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open(file.c_str(), &opened);
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database(opened, sqlite3_close);
  REQUIRE(status == SQLITE_OK);
  Texts rows;
  const auto keep = [](void* into, int, char** columns, char**) {
    static_cast<Texts*>(into)->emplace_back(*columns);
    return 0;
  };
  REQUIRE(sqlite3_exec(database.get(), sql, keep, &rows, nullptr) == SQLITE_OK);
  return rows;
}

Texts column(const std::vector<Event>& events, const char* name) {
  Texts values;
  values.reserve(events.size());
  for (const Event& event : events) values.push_back(field(event, name));
  return values;
}

/// Runs main.mas into run.db, and checks that replaying gives the same transcript.
Outcome run_and_replay(const TemporaryFolder& folder) {
  Outcome outcome = run_tropism({"run", "main.mas", "--db", "run.db", "--format", "jsonl"}, folder.path());
  INFO(outcome.out << outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK(run_tropism({"replay", "run.db", "--format", "jsonl"}, folder.path()).out == outcome.out);
  return outcome;
}

}  // namespace

TEST_CASE("awkward terms survive a message and the store and JSON and replay", "[pitfalls]") {
  const Texts terms{"9007199254740993", "-9223372036854775808", "0.1", "f([])", R"("a \"quote\", \\ and\n😀")",
                    R"('it\'s\t😀')",   "[a, \"b\", ?c, ~d]"};
  std::string source = "agent b speaks fipa { tropism hear: [_, inform(self, X)] got(X). }\n";
  std::string sends;
  for (const std::string& term : terms) {
    sends += fmt::format("I(inform(b, {})). ", term);
    source += fmt::format("expect b: got({}).\n", term);
  }
  const TemporaryFolder folder;
  folder.write("main.mas", source + "agent a speaks fipa { " + sends + R"(I(print("\"\n\u{1}😀")). })");

  const Outcome outcome = run_and_replay(folder);
  CHECK(column(outcome.events("sent"), "content") == terms);
  CHECK(column(outcome.events("print"), "text") == Texts{"\"\n\x01😀"});
  CHECK(query(folder.path() / "run.db", "SELECT content FROM messages ORDER BY seq") == terms);
}

TEST_CASE("a printed term reads back as the same term", "[pitfalls]") {
  const Texts terms{"1 / 3",
                    "1 / 3000000000000000000",
                    "1.5 * 4294967296.5 * 4294967296.5 * 4294967296.5",
                    "f(-1, -0.5)",
                    "'-'(1)",
                    "'-'(a, -1)",
                    "'*'('+'(1, 2), 3)",
                    "['[]', [], 'X', '_', 'a b', '?x', '$x', 'self', 'true', true, 'div', '+', '']",
                    "'a b'(c)",
                    "'self'(x)",
                    "[a | b]",
                    "[(a | b)]",
                    "(a & b) & c",
                    "a & (b & c)",
                    "(a | b) | c",
                    "(a = b) = c",
                    "(not a) = b",
                    "not (a | b)",
                    "~(not a)",
                    "set(a)",
                    "(set a)",
                    "each (a -> b)",
                    "([a, b] c & d)",
                    "f(a) @ 'a:1'",
                    R"("\u{0}\u{7f}\u{2028}")"};
  for (const std::string& term : terms) {
    INFO(term);
    const Outcome first = run_source(fmt::format("agent a {{ I(print(f({}))). }}", term));
    INFO(first.err);
    const Texts printed = column(first.events("print"), "text");
    REQUIRE(printed.size() == 1);
    INFO(printed.front());
    CHECK(run_source(fmt::format("agent a {{ p(f({})). }} expect a: p({}).", term, printed.front())).status == 0);
  }
}

TEST_CASE("a slow agent reads all that 600 senders write", "[pitfalls]") {
  const Outcome outcome = run_source(R"(
    agent sender(N) for N in 1..600 speaks fipa { each (between(1, 5, K) -> I(inform(slow, item(N, K)))). }
    agent slow speaks fipa {
      tropism hear: [_, inform(self, Item)] I(digest(Item)).
      action digest(Item): I(chew) & I(chew) & I(wait(1s)) & got(Item).
      action chew: true.
    }
    expect slow: count(got(_), 3000).)");
  CHECK(outcome.status == 0);
  CHECK(outcome.events("sent").size() == 3000);
  CHECK(outcome.events().size() == 3000);
}

TEST_CASE("a broadcast to 10000 is delivered though its sender stops at once", "[pitfalls]") {
  const Outcome outcome = run_source(R"(
    agent crier speaks fipa { findall(hearer(N), between(1, 10000, N), All) -> I(inform(All, news)) & I(stop). }
    agent hearer(N) for N in 1..10000 speaks fipa { tropism hear: [crier, inform(self, P)] B(P). }
    expect hearer(_): news.)");
  CHECK(outcome.status == 0);
  CHECK(outcome.events("sent").size() == 10'000);
  CHECK(outcome.events().size() == 10'000);
}

TEST_CASE("10000 cancelled timers never fire", "[pitfalls]") {
  const Outcome waits = run_source(R"(
    agent a {
      each (between(1, 10000, N) -> I(wait(1h + N, long))).
      I(wait(1s)).
      tropism cancel: [self, wait(1s)] count(I(wait(_, long)), N) -> cancelled(N) & not I(wait(_, long)).
      tropism fired: [self, wait(_, long)] wrong.
    }
    expect a: cancelled(10000) & not wrong & now(1s).)");
  CHECK(waits.status == 0);

  const Outcome deadlines = run_source(R"(
    agent a speaks fipa { each (between(1, 10000, N) -> I(cfp(b, N, fipa_contract_net))). }
    agent b speaks fipa { tropism decline: [S, cfp(self, N)] I(refuse(S, N)). }
    expect _: now(0).)");
  CHECK(deadlines.status == 0);
  CHECK(deadlines.events("sent").size() == 20'000);
  CHECK(deadlines.events("timeout").empty());
}

TEST_CASE("a cancel and the final reply and the deadline fall together", "[pitfalls]") {
  // The client's wait was set before its deadline, so it cancels. The server's deadline was set first, so it expires.
  const TemporaryFolder folder;
  folder.write("main.mas", R"(
    acl work extends fipa {
      performative cancel: declarative.
      protocol fipa_request {
        requested -> expired : after 10s.
        any -> cancelled : initiator cancel.
        fails at expired, cancelled.
      }
    }
    plan party speaks work { tropism over: [_, ended(self, Outcome)] I(print(Outcome)). }
    agent client extends party {
      I(wait(10s)). I(request(server, x, fipa_request)).
      tropism regret: [self, wait(_)] state(C, server, _) -> I(cancel(server, x) @ C).
    }
    agent server extends party { tropism serve: [S, request(self, X)] I(wait(10s)) & [self, wait(_)] I(inform(S, X)). })");

  const Outcome outcome = run_and_replay(folder);
  CHECK(column(outcome.events("print"), "text") == Texts{"failure(expired)", "failure(cancelled)"});
  CHECK(outcome.events("late").size() == 2);
  CHECK(query(folder.path() / "run.db", "SELECT agent || ' ' || state FROM conversations ORDER BY agent") ==
        Texts{"client cancelled", "server expired"});
}

TEST_CASE("a stopping agent's own side of a thread is stored as broken", "[pitfalls]") {
  const TemporaryFolder folder;
  folder.write("main.mas", R"(
    agent a speaks fipa { I(request(b, x, fipa_request)). }
    agent b speaks fipa { tropism quit: [_, request(self, _)] I(stop). })");
  CHECK(column(run_and_replay(folder).events("broken"), "agent") == Texts{"a"});
  CHECK(query(folder.path() / "run.db", "SELECT state || ' ' || status FROM conversations") ==
        Texts{"broken failed", "broken failed"});
}

TEST_CASE("a compile error shows its line with a caret under the mistake", "[pitfalls]") {
  const std::string source = "agent é speaks fipa { I(infrom(b, x)). }";
  const Texts lines = lines_of(run_source(source).err);
  REQUIRE(lines.size() >= 4);
  CHECK(lines[0].starts_with("main.mas:1:25: error: "));
  REQUIRE(lines[1].ends_with(source));
  // é is two bytes wide in the line and one column wide on the screen.
  CHECK(lines[2].find('^') == lines[1].find("infrom") - 1);
  CHECK(matches("...hint: ...inform...", lines[3]));
}

}  // namespace tropism::test

// The commands that read the databases of a cluster's nodes, together or one at a time.
#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/value_to.hpp>
#include <map>
#include <set>

#include "store/plain_sqlite.hpp"
#include "support/catch.hpp"
#include "support/nats.hpp"

namespace tropism::test {
namespace {

namespace json = boost::json;

/// Each client has jobs done one after another, with a second's rest between them.
constexpr std::string_view jobs = R"(
agent server extends request_server {
  served(0).  capable(self, job(_)).  ok_to_do(job(_)).
  action job(_): served(Count) -> set served(Count + 1).
}
agent client(N) for N in 1..2 extends request_client {
  capable(server, job(_)).
  D(DONE(job(1))).
  tropism completed: [_, inform(self, DONE(job(J)))] not D(DONE(job(J))) & (J < 6 -> I(rest(J))).
  action rest(J): I(wait(1s)) & [self, wait(_)] D(DONE(job(J + 1))).
}
)";

/// A cluster that has run to its end, and whose server is gone.
struct Finished : Nodes {
  explicit Finished(std::string_view source = jobs, Arguments its_places = {"client(1)=a", "client(2)=b", "_=c"})
      : Nodes("", source, std::move(its_places)) {
    const NatsServer server;
    url = server.url();
    start_all();
    for (const std::string& node : names()) {
      const Outcome outcome = (*this)[node].wait();
      INFO(outcome.err);
      REQUIRE(outcome.status <= 1);
    }
  }

  /// The one object of a kind in what `audit` says.
  [[nodiscard]] Event audited(std::string_view kind, Arguments databases, int status = 0) const {
    databases.insert(databases.begin(), {"audit", "--format", "jsonl"});
    const Outcome outcome = tropism(databases);
    INFO(outcome.out << outcome.err);
    REQUIRE(outcome.status == status);
    return outcome.events(kind).at(0);
  }

  [[nodiscard]] json::object page(Arguments arguments) const {
    arguments.insert(arguments.begin(), {"view", "-o", "-"});
    const Outcome outcome = tropism(arguments);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    constexpr std::string_view opening = R"(id="data">)";
    const std::size_t begin = outcome.out.find(opening) + opening.size();
    return json::parse(outcome.out.substr(begin, outcome.out.find('<', begin) - begin)).as_object();
  }
};

using Numbers = std::vector<std::int64_t>;
using Names = std::vector<std::string>;

Numbers numbers(const json::value& array) { return json::value_to<Numbers>(array); }

/// The beliefs that a page shows for an agent at a position.
std::set<std::string> beliefs_at(const json::object& page, std::int64_t agent, std::int64_t position) {
  const auto texts = json::value_to<Names>(page.at("minds").at("texts"));
  const Numbers log = numbers(page.at("minds").at("logs").at(static_cast<std::size_t>(agent)));
  std::set<std::string> beliefs;
  for (std::size_t at = 0; at < log.size() && log[at] <= position; at += 2) {
    const auto change = static_cast<std::size_t>(log[at + 1]);
    if (change / 2 % 3 != 0) continue;
    if (change % 2 == 1) {
      beliefs.insert(texts.at(change / 6));
    } else {
      beliefs.erase(texts.at(change / 6));
    }
  }
  return beliefs;
}

}  // namespace

TEST_CASE("the nodes' transcripts merge in causal order, however they are given", "[merge]") {
  const Finished run;
  const Outcome merged = run.tropism({"convert", "a.db", "b.db", "c.db"});
  CHECK(merged.err.empty());
  CHECK(merged.out == run.tropism({"convert", "c.db", "a.db", "b.db"}).out);
  std::map<std::string, std::string> acts;
  std::int64_t seq = 0;
  std::int64_t time = 0;
  for (const Event& message : merged.events("sent")) {
    CHECK(message.at("seq") == ++seq);
    CHECK(std::exchange(time, message.at("time").as_int64()) <= message.at("time").as_int64());
    acts[field(message, "conversation")] += field(message, "performative") + ' ';
  }
  CHECK(acts.size() == 12);
  for (const auto& [conversation, said] : acts) CHECK(said == "request agree inform ");

  CHECK(run.tropism({"audit", "b.db", "c.db", "a.db"}).out ==
        "between 3 nodes: 36 messages taken, 0 lost, 0 doubled, 0 out of order\n"
        "36 messages in 12 threads: 0 violations, 0 late, 0 owed\n");

  const std::vector<Event> sides = run.tropism({"conversations", "c.db", "b.db", "a.db", "--format", "jsonl"}).events();
  REQUIRE(sides.size() == 24);
  std::set<std::string> served;
  for (std::size_t index = 0; index < sides.size(); ++index) {
    const std::string conversation = field(sides[index], "conversation");
    CHECK(conversation.ends_with(fmt::format(":{}", 1 + (index / 4))));
    CHECK(served.insert(conversation).second == (field(sides[index], "agent") == "server"));
  }
}

TEST_CASE("only the nodes of one run are merged", "[merge]") {
  const Finished run;
  const Finished other;
  REQUIRE(run.tropism({"run", "main.mas", "--db", "alone.db"}).status == 0);
  const std::map<std::string, std::string> refusals{{(other.folder.path() / "b.db").string(), "of different runs"},
                                                    {"./a.db", "are both node a"},
                                                    {"alone.db", "is a run on one machine"}};
  for (const char* command : {"audit", "conversations", "view", "convert"}) {
    for (const auto& [second, reason] : refusals) {
      const Outcome outcome = run.tropism({command, "a.db", second});
      CHECK(outcome.status == 2);
      CHECK_THAT(outcome.err, contains(reason));
    }
  }
  CHECK_THAT(run.tropism({"audit", "a.db", "main.mas"}).err, contains("main.mas is no stored run"));
}

TEST_CASE("a missing or pruned node causes no finding", "[merge]") {
  const Finished run;
  const auto check_clean = [&] {
    for (const Arguments& some :
         std::vector<Arguments>{{"a.db"}, {"c.db"}, {"a.db", "c.db"}, {"a.db", "b.db", "c.db"}}) {
      const Event summary = run.audited("summary", some);
      CHECK(field(summary, "late") + field(summary, "owed") == "00");
    }
  };
  CHECK_THAT(run.tropism({"audit", "a.db"}).err, contains("Missing: nodes b, c."));
  CHECK(field(run.audited("summary", {"a.db"}), "messages") == "18");
  CHECK(field(run.audited("summary", {"a.db", "c.db"}), "messages") == "36");
  check_clean();
  // The cuts fall between conversations and inside them.
  for (const auto& [database, seq] : {std::pair("c.db", "7"), {"a.db", "4"}, {"b.db", "3"}, {"c.db", "18"}}) {
    CHECK_THAT(run.tropism({"prune", database, "--before", seq}).err, contains("Dropped"));
    CHECK(run.tropism({"replay", database, "--verify"}).status == 0);
    check_clean();
    CHECK(run.page({"a.db", "b.db", "c.db"}).contains("minds"));
  }
  CHECK(run.tropism({"conversations", "c.db", "--format", "jsonl"}).events().size() >= 4);
}

TEST_CASE("the merged audit finds what was lost, doubled or taken out of order", "[merge]") {
  const Finished run;
  const auto [fate, damage] = GENERATE(table<std::string, std::string>(
      {{"lost", "DELETE FROM inbox WHERE node = 0 AND number = 2"},
       {"doubled",
        "INSERT INTO inbox SELECT round, node, 99, events, sender_events, bytes FROM inbox "
        "WHERE node = 0 AND number = 2"},
       {"out_of_order", "UPDATE inbox SET round = 9999 WHERE node = 0 AND number = 2"},
       {"altered",
        "UPDATE inbox SET bytes = CAST(replace(CAST(bytes AS TEXT), 'job', 'jab') AS BLOB) "
        "WHERE node = 0 AND number = 2"}}));
  PlainSqlite(run.folder.path() / "c.db").rows(damage);
  const Event links = run.audited("links", {"a.db", "b.db", "c.db"}, 1);
  for (const char* each : {"lost", "doubled", "out_of_order", "altered"})
    CHECK(field(links, each) == (each == fate ? "1" : "0"));
  CHECK_THAT(run.tropism({"audit", "a.db", "c.db"}).out, contains("the first fault is at #2 of node a"));
}

TEST_CASE("a database from earlier in the run merges with later ones", "[merge]") {
  const NatsServer server;
  Nodes run(server.url(), jobs, {"client(_)=a", "_=b"});
  run.start("b");
  run.start("a", {"--max-rounds", "15"}).wait();
  std::filesystem::copy_file(run.folder.path() / "a.db", run.folder.path() / "early.db");
  const auto check_clean = [&] {
    const Outcome outcome = run.tropism({"audit", "early.db", "b.db"});
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.err, contains("Not finished: node"));
    CHECK_THAT(outcome.out, contains("0 lost, 0 doubled"));
    return outcome.out;
  };
  check_clean();
  run.resume("a");
  run.wait_all();
  CHECK_THAT(check_clean(), contains("under way") && contains("36 messages in 12 threads: 0 violations"));
}

TEST_CASE("a finding says on which node it was made", "[merge]") {
  const Finished run(R"(agent asker speaks fipa { I(request(rude, tea, fipa_request)). }
      agent rude speaks fipa { tropism odd: [S, request(self, A)] I(propose(S, A)). })",
                     {"asker=a", "_=b"});
  const Event found = run.audited("violation", {"a.db", "b.db"}, 1);
  CHECK(field(found, "node") == "b");
  CHECK(field(found, "place") == "b.db:1:1");
}

TEST_CASE("the page has the minds and causes of every node", "[merge]") {
  const Finished run;
  const Arguments part = GENERATE(Arguments{}, Arguments{"client(2):3"}, Arguments{"--from", "20", "--to", "27"});
  Arguments arguments{"a.db", "b.db", "c.db"};
  arguments.insert(arguments.end(), part.begin(), part.end());
  const json::object page = run.page(arguments);
  const json::value& rows = page.at("rows");
  const auto agents = json::value_to<Names>(page.at("agents"));
  const Numbers seqs = numbers(rows.at("seq"));
  const Numbers origins = numbers(page.at("cluster").at("origins"));
  const Numbers links = numbers(page.at("minds").at("links"));
  CHECK(seqs.size() == std::map<std::size_t, std::size_t>{{0, 36}, {1, 3}, {4, 8}}.at(part.size()));
  for (std::size_t row = 0; row < seqs.size(); ++row) {
    const std::int64_t sender = rows.at("sender").at(row).as_int64();
    const Event mind =
        run.tropism({"mind",
                     fmt::format("{}.db", std::string_view("abc").at(static_cast<std::size_t>(origins[2 * row]))),
                     agents.at(static_cast<std::size_t>(sender)), "--at", std::to_string(origins[(2 * row) + 1]),
                     "--format", "jsonl"})
            .events()
            .at(0);
    CHECK(beliefs_at(page, sender, rows.at("position").at(row).as_int64()) ==
          json::value_to<std::set<std::string>>(mind.at("beliefs")));
    CHECK(page.at("minds").at("readings").at(2 * row).as_int64() >= 0);
    if (part.size() > 1 || page.at("texts").at(rows.at("performative").at(row).to_number<std::size_t>()) != "agree")
      continue;
    const Numbers conversations = numbers(rows.at("conversation"));
    const auto request = std::ranges::find(conversations, conversations[row]) - conversations.begin();
    CHECK(links.at((9 * page.at("minds").at("causes").at(row).to_number<std::size_t>()) + 7) ==
          seqs.at(static_cast<std::size_t>(request)));
  }
}

TEST_CASE("one node's database answers for its own agents, and names the node that has the rest", "[merge]") {
  const Finished run(R"(
agent boss speaks fipa { I(spawn(hand, helper)). I(inform(hand, hello)). }
plan helper speaks fipa { I(inform(boss, born)). tropism greeted: [S, inform(self, hello)] I(inform(S, hi)). }
)",
                     {"boss=a", "_=b"});
  const Outcome reply = run.tropism({"why", "b.db", "2"});
  CHECK_THAT(reply.out, contains("by tropism greeted") && contains("set off by message 1 of node a"));
  CHECK_THAT(reply.err, contains("goes on in the database of node a: tropism why DB 1"));
  CHECK_THAT(run.tropism({"why", "b.db", "1"}).out, contains("on a spawn by boss of node a"));
  for (const Arguments& question : {Arguments{"mind", "a.db", "hand"}, {"why", "a.db", "--not", "hand", "greeted"}}) {
    const Outcome outcome = run.tropism(question);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, contains("hand lives on node b"));
  }
  CHECK_THAT(run.tropism({"why", "b.db", "--not", "hand", "greeted"}).out, contains("it did run"));
  CHECK(run.tropism({"replay", "b.db", "--with", "main.mas"}).status == 0);
}

}  // namespace tropism::test

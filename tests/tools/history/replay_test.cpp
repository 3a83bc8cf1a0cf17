#include <fmt/core.h>

#include <cstdlib>

#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

/// What `--step` prints when these lines are typed.
std::vector<Event> step(const StoredRun& run, std::string_view typed) {
  run.folder().write("typed", typed);
  const std::string command = fmt::format("cd {} && {} replay run.db --step --format jsonl <typed >shown 2>said",
                                          shell_word(run.folder().path().string()), shell_word(binary().string()));
  REQUIRE(std::system(command.c_str()) == 0);
  return parse_events(read_file(run.folder().path() / "shown"));
}

}  // namespace

TEST_CASE("replay narrows by message, agent and conversation", "[history]") {
  const StoredRun run(jobs_source(3) + "agent clock { I(go). action go: I(wait(90s)) & I(print(tick)). }");
  CHECK(column(run.json("replay", {"--from", "5", "--to", "6"}), "event") == Texts{"sent", "print", "sent"});
  CHECK(column(run.json("replay", {"--to", "2"}), "seq") == Texts{"1", "2"});
  CHECK(column(run.json("replay", {"--agent", "clock"}), "text") == Texts{"tick"});
  CHECK(column(run.json("replay", {"--agent", "server", "--from", "8"}), "seq") == Texts{"8", "9"});
  CHECK(column(run.json("replay", {"client:2"}), "seq") == Texts{"4", "5", "6"});
  CHECK(run.json("replay", {"--from", "10"}).empty());
  CHECK(run.ask("replay", {"client:4"}).status == 2);
  CHECK(run.ask("replay", {"--from", "3", "--to", "2"}).status == 2);
}

TEST_CASE("names are found however they are spaced or quoted", "[history]") {
  const StoredRun run(R"(agent 'Big Shop' speaks fipa { I(request(pair(1, "a:b"), x, fipa_request)). }
                         agent pair(1, "a:b") speaks fipa { I(request('Big Shop', y, fipa_request)). })");
  CHECK(field(run.mind("'Big Shop'"), "agent") == "'Big Shop'");
  CHECK(field(run.mind("Big Shop"), "agent") == "'Big Shop'");
  CHECK(column(run.json("replay", {"Big Shop:1"}), "content") == Texts{"x"});
  CHECK(column(run.json("replay", {R"(pair(1,"a:b"):1)"}), "content") == Texts{"y"});
  CHECK(column(run.json("replay", {R"('pair(1, "a:b"):1')"}), "content") == Texts{"y"});
}

TEST_CASE("replay --step shows as much as it is told to", "[history]") {
  const StoredRun run(jobs_source(3));
  CHECK(step(run, "").size() == 1);
  CHECK(step(run, "\n\nq\n\n").size() == 3);
  CHECK(step(run, "4\nq\n").size() == 5);
  CHECK(step(run, "what?\nm nobody\n0\nc\n").size() == 9);
}

TEST_CASE("replay --step answers for the message just shown", "[history]") {
  const StoredRun run(jobs_source(3));
  const std::vector<Event> shown = step(run, "\nm\nm client\nw\nq\n");
  REQUIRE(shown.size() == 6);
  CHECK(shown[2] == run.mind("server", "2"));
  CHECK(shown[3] == run.mind("client", "2"));
  CHECK(field(shown[5], "rule") == "tropism serve");
}

}  // namespace tropism::test

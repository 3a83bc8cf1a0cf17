#include "outside/cluster/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/serialize.hpp>

#include "store/runs.hpp"
#include "store/sqlite.hpp"
#include "support/paths.hpp"

namespace tropism::test {
namespace {

/// An agent's numbers for its conversations depend on the order in which others open theirs, and the reason why a
/// message is late on how late it is.
std::string in_any_order(std::vector<Event> events) {
  Texts lines;
  for (Event& event : events) {
    for (const char* name : {"seq", "conversation"}) event[name] = nullptr;
    if (field(event, "event") == "late") event["reason"] = nullptr;
    lines.push_back(boost::json::serialize(event));
  }
  std::ranges::sort(lines);
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

}  // namespace

std::string importing(std::string_view file) {
  return fmt::format("import \"{}\".\n", (source_root() / file).string());
}

std::int64_t stored_number(const Nodes& nodes, const std::string& node, const char* query) try {
  Database database(nodes.folder.path() / (node + ".db"), Database::Access::read, node);
  Statement row(database, query);
  return row.step() ? row.integer(0) : 0;
} catch (const std::runtime_error&) {
  return 0;
}

std::int64_t stored_messages(const Nodes& nodes, const std::string& node) {
  return stored_number(nodes, node, "SELECT messages FROM progress");
}

void await(Process& process, const std::string& text) {
  process.wait_until([&] { return process.err().find(text) != std::string::npos; });
  REQUIRE_THAT(process.err(), contains(text));
}

void check_ends(const Outcome& outcome, int status, const std::string& text) {
  CHECK_THAT(outcome.err, contains(text));
  CHECK(outcome.status == status);
}

std::vector<Event> on_one_machine(const Nodes& nodes, const Arguments& options) {
  const Outcome outcome = nodes.tropism(joined({"run", "main.mas", "--no-db", "--format", "jsonl"}, options));
  INFO(outcome.err);
  REQUIRE(outcome.status <= 1);
  return outcome.events();
}

std::vector<Event> verified_events(const Nodes& nodes) {
  std::vector<Event> events;
  for (const std::string& node : nodes.names()) {
    const Outcome verdict = nodes.tropism({"replay", node + ".db", "--verify"});
    INFO(node << ": " << verdict.out << verdict.err);
    CHECK(verdict.status == 0);
    std::ranges::move(nodes.tropism({"replay", node + ".db", "--format", "jsonl"}).events(),
                      std::back_inserter(events));
  }
  return events;
}

void check_events(const Nodes& nodes, const std::vector<Event>& expected) {
  CHECK_THAT(difference(in_any_order(expected), in_any_order(verified_events(nodes))), is_empty());
}

}  // namespace tropism::test

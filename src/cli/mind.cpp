#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "outside/console/names.hpp"
#include "tools/history/mind_view.hpp"
#include "tools/history/moment.hpp"

namespace tropism::cli {
namespace {

struct MindOptions {
  Parser& parser;
  std::string& database = database_option(parser);
  std::string& agent = parser.text("AGENT", "The agent's name");
  Number& at = parser.number("--at", "Just after this message was sent; by default at the end", {"SEQ"});
  std::optional<std::string>& query = parser.optional_text("--query", "Ask the mind something", {"CONDITION"});
  Format& format = format_option(parser);
};

std::string moment_text(const Archive& archive, std::optional<std::uint64_t> at) {
  if (at) return *at == 0 ? "at the start" : fmt::format("after message {}", *at);
  return archive.progress().stage == Stage::finished ? "at the end" : "where the run stands";
}

Exit mind(const MindOptions& options) {
  if (options.agent.empty()) std::swap(options.agent, options.database);
  if (options.agent.empty() || (options.database.empty() && options.agent.ends_with(".db")))
    throw InputError("name an agent: tropism mind [DB] AGENT");
  Archive archive(database_of(options.database));
  const std::string label = agent_label(options.agent);
  if (!options.query) {
    write_results(mind_at(archive, label, options.at, options.format));
    return all_well;
  }

  std::unique_ptr<Program> program = compile_program(archive.text(), options.query);
  const Rule& query = *program->query;
  // A snapshot has the messages of a conversation only if the agent's own rules ask for them.
  const bool from_start = query.outline->reads.has(Space::done);
  if (from_start && archive.horizon().events > 0)
    write_diagnostics("This run was pruned, so DONE(Agent, Act) may miss messages from before that point.\n");
  try {
    const auto ask = [&](System& system) {
      write_results(answers(system, find_agent(system.view(), label), query, options.format));
    };
    Moment(archive, options.at).reach(ask, std::move(program), from_start);
  } catch (const RuleError& error) {
    write_diagnostics(fmt::format("tropism: rule error in the query: {}\n", safe(error.what())));
    return found_fault;
  }
  return all_well;
}

}  // namespace

std::string mind_at(Archive& archive, const std::string& agent, std::optional<std::uint64_t> at, Format format) {
  std::string text;
  Moment(archive, at).reach([&](System& system) {
    text = mind_view(system.view(), find_agent(system.view(), agent), moment_text(archive, at), format);
  });
  return text;
}

const Command mind_command{"mind", "Show an agent's mind at any moment of a run",
                           "  tropism mind runs/shop-1.db shop --at 5\n"
                           "  tropism mind shop --query 'stock(Item, N) & N < 3'",
                           with_options<MindOptions, mind>};

}  // namespace tropism::cli

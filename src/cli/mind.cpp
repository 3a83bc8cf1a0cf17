#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "cli/when.hpp"
#include "outside/console/names.hpp"
#include "tools/history/mind_view.hpp"
#include "tools/history/moment.hpp"
#include "tools/history/near_misses.hpp"

namespace tropism::cli {
namespace {

struct MindOptions {
  Parser& parser;
  std::string& database = database_option(parser);
  std::string& agent = parser.text("AGENT", "The agent's name; with --query also a family, such as 'cell(N)'");
  When& at = when_option(parser);
  std::optional<std::string>& query = parser.optional_text("--query", "Ask the mind something", {"CONDITION"});
  bool& in_full = parser.flag("--all", "List every DONE and every frame of a recursion", {.excludes = {"--query"}});
  Format& format = format_option(parser);
};

std::string view_at(Archive& archive, const std::string& agent, When at, Format format, bool in_full) {
  std::string text;
  Moment(archive, at).reach([&](System& system) {
    text = mind_view(system.view(), find_agent(system.view(), agent), when_text(archive, at), format, in_full);
  });
  return text;
}

/// What has a variable in it is no name, and so comes back as a quoted atom.
bool is_pattern(const std::string& typed) {
  return typed == "_" || (typed.ends_with(')') && !typed.starts_with('\'') && agent_label(typed).ends_with('\''));
}

/// Those that match the pattern with which the query begins, or else those whose names are `stem(…)`.
std::vector<const Agent*> family_of(WorldView world, const Rule& query, const std::string& typed) {
  const bool by_pattern = is_pattern(typed);
  std::vector<const Agent*> family;
  for (const Agent* agent : world.agents()) {
    if (!by_pattern && agent->label == typed) return {};
    const bool is_member = by_pattern ? is_instance(world, query, query.condition->b, agent->name)
                                      : agent->name.functor()->name() == typed;
    if (is_member && !agent->is_remote) family.push_back(agent);
  }
  if (family.empty() && by_pattern) throw InputError(fmt::format("no agent matches {} at that moment", typed));
  return family;
}

Exit mind(const MindOptions& options) {
  if (options.agent.empty()) std::swap(options.agent, options.database);
  if (options.agent.empty() || (options.database.empty() && options.agent.ends_with(".db")))
    throw InputError("name an agent: tropism mind [DB] AGENT");
  Archive archive(database_of(options.database));
  const std::string label = agent_label(options.agent);
  if (!options.query) {
    if (is_pattern(options.agent)) throw InputError("name one agent, or ask the family something with --query");
    write_results(view_at(archive, label, options.at, options.format, options.in_full));
    return all_well;
  }

  std::unique_ptr<Program> program = compile_program(
      archive.text(),
      is_pattern(options.agent) ? fmt::format("self = {} & ({})", options.agent, *options.query) : *options.query);
  const Rule& query = *program->query;
  // A snapshot has the messages of a conversation only if the agent's own rules ask for them.
  const bool from_start = query.outline->reads.has(Space::done);
  if (from_start && archive.horizon().events > 0)
    write_diagnostics("This run was pruned, so DONE(Agent, Act) may miss messages from before that point.\n");
  try {
    const auto ask = [&](System& system) {
      const std::vector<const Agent*> family = family_of(system.view(), query, options.agent);
      write_results(family.empty() ? answers(system, find_agent(system.view(), label), query, options.format)
                                   : answers(system, family, query, options.format));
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
  return view_at(archive, agent, at ? When{When::Kind::message, *at} : When{}, format, false);
}

const Command mind_command{"mind", "Show an agent's mind at any moment of a run",
                           "  tropism mind runs/shop-1.db shop --at 5\n"
                           "  tropism mind shop --at round:12\n"
                           "  tropism mind shop --at 90s --query 'stock(Item, N) & N < 3'\n"
                           "  tropism mind 'cell(N)' --query alive",
                           with_options<MindOptions, mind>};

}  // namespace tropism::cli

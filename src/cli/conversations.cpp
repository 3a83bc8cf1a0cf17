#include "cli/terminal.hpp"
#include "outside/console/names.hpp"
#include "store/merged_sides.hpp"
#include "tools/audit/gaps.hpp"
#include "tools/history/side_table.hpp"

namespace tropism::cli {
namespace {

struct ConversationsOptions {
  Parser& parser;
  std::string& database = database_option(parser);
  Texts& more_databases = more_databases_option(parser);
  bool& only_open = parser.flag("--open", "Only those that have not ended");
  std::string& agent = parser.text("--agent", "Only this agent's sides", {"NAME"});
  std::string& protocol = parser.text("--protocol", "Only those of this protocol", {"NAME"});
  Format& format = format_option(parser);
};

Exit conversations(const ConversationsOptions& options) {
  NodeRuns runs(databases_of(options.database, options.more_databases));
  const std::string agent = agent_label(options.agent);
  Results results;
  SideTable table(results.text());
  std::uint64_t listed = 0;
  for_each_side(runs, options.only_open, [&](const Side& side) {
    if ((!agent.empty() && side.agent != agent) || (!options.protocol.empty() && side.protocol != options.protocol))
      return;
    ++listed;
    if (options.format == Format::jsonl) {
      append_json_line(results.text(), side);
    } else {
      table.add(side);
    }
    results.flush_if_full();
  });
  table.finish();
  results.flush();
  if (listed == 0) write_diagnostics("No conversation matches.\n");
  write_diagnostics(gaps_note(runs));
  return all_well;
}

}  // namespace

const Command conversations_command{"conversations", "List each side of each thread of a run",
                                    "  tropism conversations --open\n"
                                    "  tropism conversations runs/shop-1.db --agent buyer --format jsonl",
                                    with_options<ConversationsOptions, conversations>};

}  // namespace tropism::cli

#include "cli/terminal.hpp"
#include "outside/console/names.hpp"
#include "store/merged_sides.hpp"
#include "tools/audit/gaps.hpp"
#include "tools/history/side_table.hpp"

namespace tropism::cli {

Exit conversations(const Options& options) {
  NodeRuns runs(databases_of(options));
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

}  // namespace tropism::cli

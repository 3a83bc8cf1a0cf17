#include "tools/history/prune.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "outside/console/names.hpp"
#include "store/run_file.hpp"

namespace tropism::cli {
namespace {

struct PruneOptions {
  Parser& parser;
  std::string& database = database_option(parser);
  std::string& before = parser.text("--before", "A message's number, or an age on the run's own clock",
                                    {.type = "SEQ|AGE", .is_required = true});
};

Exit prune(const PruneOptions& options) {
  const Cutoff cutoff{whole_number(options.before), duration(options.before).value_or(-1)};
  if (!cutoff.seq && cutoff.age < 0)
    throw InputError(fmt::format("--before {}: give a message's number, or an age such as 30d", options.before));
  const std::filesystem::path path = database_of(options.database);
  check_header(path);
  const auto kilobytes = [&] { return counted(std::filesystem::file_size(path) / 1000, "kilobyte"); };
  const std::string before = kilobytes();
  const Pruned pruned = tropism::prune(path, cutoff);
  if (pruned.conversations == 0) {
    write_diagnostics("Nothing to drop: the run holds no conversation that had ended by then.\n");
    if (kilobytes() != before)
      write_diagnostics(fmt::format("{} went from {} to {}.\n", safe(path.string()), before, kilobytes()));
  } else {
    write_diagnostics(fmt::format("Dropped {} with {}, all ended by message {}. {} went from {} to {}.\n",
                                  counted(pruned.conversations, "conversation"), counted(pruned.messages, "message"),
                                  pruned.horizon.messages, safe(path.string()), before, kilobytes()));
  }
  return all_well;
}

}  // namespace

const Command prune_command{"prune", "Drop old, ended conversations and give the space back",
                            "  tropism prune runs/shop-1.db --before 1000000\n"
                            "  tropism prune runs/shop-1.db --before 30d",
                            with_options<PruneOptions, prune>};

}  // namespace tropism::cli

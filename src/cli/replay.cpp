#include <fmt/core.h>
#include <unistd.h>

#include "cli/names.hpp"
#include "cli/terminal.hpp"
#include "report/pruning.hpp"
#include "store/archive.hpp"

namespace tropism::cli {

Exit replay(const Options& given) {
  Options options = given;
  // With one argument, a name like `buyer:1` that is no file is a conversation of the newest run.
  if (options.conversation.empty() && options.database.find(':') != std::string::npos &&
      !std::filesystem::exists(options.database)) {
    options.conversation = std::exchange(options.database, {});
  }
  Archive archive(database_of(options));
  const Style style{options.format, archive.layout(), takes_colour(STDOUT_FILENO)};
  const std::string conversation = conversation_name(options.conversation);
  EventCursor cursor(archive, {.conversation = conversation});
  Results results;
  std::uint64_t shown = 0;
  while (const Event* event = cursor.next()) {
    if (!conversation.empty() && event->conversation != conversation) continue;
    ++shown;
    append_event(results.text(), *event, style);
    results.flush_if_full();
  }
  results.flush();
  write_diagnostics(pruning_note(archive));
  if (shown == 0 && !conversation.empty()) {
    throw InputError(fmt::format("{} has no conversation {}; `tropism conversations` lists them",
                                 archive.path().string(), conversation));
  }
  return all_well;
}

}  // namespace tropism::cli

#include <fmt/core.h>
#include <unistd.h>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "outside/console/names.hpp"
#include "tools/history/explanation.hpp"

namespace tropism::cli {
namespace {

constexpr std::uint64_t usual_depth = 20;

struct WhyOptions {
  Parser& parser;
  std::string& database = database_option(parser);
  std::string& seq = parser.text("SEQ", "The message's number");
  Texts& unfired = parser.texts("--not", "Why this agent's rule did not fire", {.type = "AGENT RULE", .words = 2});
  Number& at = parser.number("--at", "With --not: just after this message; by default at the end",
                             {.type = "SEQ", .needs = {"--not"}});
  Number& depth =
      parser.number("--depth", fmt::format("How many messages to go back through; by default {}", usual_depth),
                    {.excludes = {"--not"}});
  Format& format = format_option(parser);
};

Exit why(const WhyOptions& options) {
  if (!options.unfired.empty()) {
    if (!options.seq.empty()) throw InputError("with --not, give the moment as --at SEQ");
    Archive archive(database_of(options.database));
    write_results(verdicts_text(why_not(archive, agent_label(options.unfired.at(0)), options.unfired.at(1), options.at),
                                options.format));
    return all_well;
  }
  if (options.seq.empty()) std::swap(options.seq, options.database);
  const auto seq = whole_number(options.seq);
  if (!seq)
    throw InputError("give a message's number, or a rule: tropism why [DB] SEQ, or tropism why [DB] --not AGENT RULE");
  Archive archive(database_of(options.database));
  explain(archive, *seq, std::max<std::uint64_t>(options.depth.value_or(usual_depth), 1),
          {options.format, archive.layout(), takes_colour(STDOUT_FILENO)});
  return all_well;
}

}  // namespace

void explain(Archive& archive, std::uint64_t seq, std::uint64_t depth, const Style& style) {
  const Chain chain = causes_of(archive, seq, depth);
  write_results(chain_text(chain, style));
  if (chain.end == Chain::End::pruned) write_diagnostics("What came before this was pruned.\n");
  if (chain.end == Chain::End::elsewhere) {
    write_diagnostics(fmt::format("The chain goes on in the database of node {}: tropism why DB {}\n", safe(chain.node),
                                  chain.next_seq));
  }
  if (chain.end != Chain::End::depth) return;
  write_diagnostics(chain.next_seq == 0 ? "The chain goes on; a greater --depth shows more.\n"
                                        : fmt::format("The chain goes on: tropism why {} {}\n",
                                                      shell_word(archive.path().string()), chain.next_seq));
}

const Command why_command{"why", "Show the causes of a message, or why a rule did not fire",
                          "  tropism why runs/shop-1.db 8\n"
                          "  tropism why runs/shop-1.db --not buyer delegate --at 5",
                          with_options<WhyOptions, why>};

}  // namespace tropism::cli

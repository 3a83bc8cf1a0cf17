#include <fmt/core.h>
#include <unistd.h>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "cli/when.hpp"
#include "outside/console/names.hpp"
#include "tools/history/explanation.hpp"
#include "tools/history/why_failed.hpp"
#include "tools/history/why_term.hpp"

namespace tropism::cli {
namespace {

constexpr std::uint64_t usual_depth = 20;
constexpr const char* what_to_give =
    "give a message's number, a fault, a term or a rule: tropism why [DB] SEQ, tropism why [DB] failure|violation[:N], "
    "tropism why [DB] AGENT TERM, or tropism why [DB] --not AGENT RULE";

struct WhyOptions {
  Parser& parser;
  std::string& database = database_option(parser);
  std::string& subject = parser.text(
      "WHAT", "A message's number; failure, violation, late, insincere or print, with :N for the Nth; or an agent");
  std::string& term = parser.text("TERM", "What that agent believes, desires or intends, or once did");
  Texts& unfired = parser.texts("--not", "Why this agent's rule did not fire", {.type = "AGENT RULE", .words = 2});
  When& at = when_option(parser);
  Number& depth = parser.number(
      "--depth", fmt::format("How many messages, or else links, to go back through; by default {}", usual_depth),
      {.excludes = {"--not"}});
  Format& format = format_option(parser);
};

void write_chain(const Archive& archive, const Chain& chain, const Style& style) {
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

/// `violation` or `violation:2`: the word and the number.
std::pair<std::string, std::optional<std::uint64_t>> read_nth(const std::string& typed) {
  const std::size_t colon = typed.find(':');
  return {typed.substr(0, colon), colon == std::string::npos ? 1 : whole_number(typed.substr(colon + 1))};
}

Chain causes_of_event(Archive& archive, const std::string& typed, std::uint64_t depth) {
  if (const auto seq = whole_number(typed)) return causes_of(archive, *seq, depth);
  const auto [word, nth] = read_nth(typed);
  if (nth && word == "failure") return why_nth_failed(archive, *nth, depth);
  for (const EventKind kind : {EventKind::violation, EventKind::late, EventKind::insincere, EventKind::print}) {
    if (nth && word == name_of(kind)) return causes_of(archive, kind, *nth, depth);
  }
  throw InputError(what_to_give);
}

/// The first word is the database if three are given, or if it looks like one.
void place_words(const WhyOptions& options) {
  if (!options.term.empty() || !options.unfired.empty()) return;
  std::error_code ignored;
  const bool is_file = options.database.ends_with(".db") || options.database.find('/') != std::string::npos ||
                       std::filesystem::is_regular_file(options.database, ignored);
  if (is_file) return;
  options.term = std::exchange(options.subject, std::exchange(options.database, {}));
}

Exit why(const WhyOptions& options) {
  place_words(options);
  if (!options.unfired.empty()) {
    if (!options.subject.empty()) throw InputError("with --not, give the moment as --at SEQ");
    Archive archive(database_of(options.database));
    write_results(verdicts_text(why_not(archive, agent_label(options.unfired.at(0)), options.unfired.at(1), options.at),
                                options.format));
    return all_well;
  }
  if (options.subject.empty()) throw InputError(what_to_give);
  if (options.term.empty() && options.at.kind != When::Kind::end)
    throw InputError("--at goes with AGENT TERM, or with --not");
  Archive archive(database_of(options.database));
  const std::uint64_t depth = std::max<std::uint64_t>(options.depth.value_or(usual_depth), 1);
  write_chain(archive,
              options.term.empty() ? causes_of_event(archive, options.subject, depth)
                                   : why_term(archive, agent_label(options.subject), options.term, options.at, depth),
              {options.format, archive.layout(), takes_colour(STDOUT_FILENO)});
  return all_well;
}

}  // namespace

void explain(Archive& archive, std::uint64_t seq, std::uint64_t depth, const Style& style) {
  write_chain(archive, causes_of(archive, seq, depth), style);
}

const Command why_command{"why", "Show the causes of a message, a belief or a fault, or why a rule did not fire",
                          "  tropism why runs/shop-1.db 8\n"
                          "  tropism why shop 'stock(book, N)' --at round:12\n"
                          "  tropism why buyer 'D(DONE(_))' --at 90s\n"
                          "  tropism why failure\n"
                          "  tropism why violation:2\n"
                          "  tropism why runs/shop-1.db --not buyer delegate --at 5",
                          with_options<WhyOptions, why>};

}  // namespace tropism::cli

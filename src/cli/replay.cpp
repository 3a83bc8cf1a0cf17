#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

#include "base/text.hpp"
#include "cli/selecting.hpp"
#include "cli/terminal.hpp"
#include "outside/console/names.hpp"
#include "tools/audit/gaps.hpp"
#include "tools/history/explanation.hpp"
#include "tools/history/sequence.hpp"

namespace tropism::cli {
namespace {

struct ReplayOptions {
  Parser& parser;
  std::string& database = database_option(parser);
  std::string& conversation = parser.text("CONVERSATION", "Only this conversation");
  SelectionOptions selection{parser};
  bool& verify = parser.flag("--verify", "Run the stored program again, and compare");
  std::string& file =
      parser.text("--with", "Run this changed program, and compare",
                  {.type = "FILE", .check = [](auto& name) { return name.empty() ? "give a file" : ""; }});
  Texts& settings = settings_option(parser, {"--with"});
  Number& max_memory = max_memory_option(parser);
  bool& step = parser.flag("--step", "Wait after each event", {.excludes = {"--verify", "--with"}});
  std::string& view = parser.text("--format", "Text, JSON Lines, or a sequence diagram",
                                  {.choices = {"text", "jsonl", "mermaid", "svg"}});
};

/// Lets a person walk the transcript, and ask about what they see.
class Stepper {
 public:
  Stepper(Archive& archive, const Style& style) : archive_(archive), style_(style) {
    write_diagnostics("Enter: next   NUMBER: so many   m [AGENT]: a mind   w: why   c: the rest   q: quit\n");
  }

  /// Returns false to quit.
  bool after(const Event& event) {
    if (--left_ > 0) return true;
    for (std::string line; prompt(line);) {
      left_ = line == "c" ? UINT64_MAX : whole_number(line).value_or(line.empty() ? 1 : 0);
      if (left_ > 0) return true;
      if (line == "q") return false;
      try {
        answer(line, event);
      } catch (const InputError& error) {
        write_diagnostics(safe(error.what()) + '\n');
      }
    }
    return false;
  }

 private:
  static bool prompt(std::string& line) {
    const bool at_terminal = isatty(STDIN_FILENO) != 0 && takes_colour(STDERR_FILENO);
    if (at_terminal) write_diagnostics("> ");
    const bool read = static_cast<bool>(std::getline(std::cin, line));
    line.erase(line.find_last_not_of(" \t\r") + 1);
    // The prompt's line is wiped, so that the transcript stays in one piece.
    if (at_terminal) write_diagnostics(read ? "\x1b[A\r\x1b[K" : "\r\x1b[K");
    return read;
  }

  void answer(const std::string& line, const Event& event) {
    if (line == "w" && event.kind == EventKind::sent) {
      explain(archive_, event.seq, 1, style_);
      return;
    }
    if (line != "m" && !line.starts_with("m "))
      throw InputError(line == "w" ? "w explains a message" : "Enter, a number, m, w, c or q");
    const std::string agent =
        line == "m" ? std::string(event.agent.empty() ? event.sender : event.agent) : agent_label(line.substr(2));
    write_results(mind_at(archive_, agent, event.seq, style_.format));
  }

  Archive& archive_;
  const Style& style_;
  std::uint64_t left_ = 1;
};

bool names_only_conversation(const Selection& selection) {
  return !selection.conversation.empty() && selection.from == 0 && selection.to == UINT64_MAX &&
         selection.agent.empty();
}

/// Until `visit` returns false.
template <class Visit>
void for_each_selected(Archive& archive, const Selection& selection, Visit visit) {
  EventCursor cursor(archive, {.from_seq = selection.from, .conversation = selection.conversation});
  for (const Event* event = cursor.next(); event != nullptr && event->seq <= selection.to; event = cursor.next()) {
    if (selection.has(*event) && !visit(*event)) return;
  }
}

/// Returns how many events it showed.
std::uint64_t print_selected(Archive& archive, const Selection& selection, const Style& style, bool step) {
  std::optional<Stepper> stepper;
  if (step) stepper.emplace(archive, style);
  Results results;
  std::uint64_t shown = 0;
  for_each_selected(archive, selection, [&](const Event& event) {
    ++shown;
    append_event(results.text(), event, style);
    results.flush_if_full();
    if (!stepper) return true;
    results.flush();
    return stepper->after(event);
  });
  results.flush();
  return shown;
}

/// Returns how many events it drew.
std::uint64_t draw(Archive& archive, const Selection& selection, const std::string& view) {
  Sequence sequence;
  for_each_selected(archive, selection, [&](const Event& event) {
    sequence.add(event);
    return true;
  });
  if (sequence.steps.empty() && names_only_conversation(selection)) return 0;
  const std::string text = view == "svg" ? svg_text(sequence) : mermaid_text(sequence);
  write_results(text);
  if (view == "mermaid" && text.size() > mermaid_most_characters)
    write_diagnostics("This is more than Mermaid draws by default; choose a conversation, or --from and --to.\n");
  return sequence.steps.size();
}

Comparison compare(Archive& archive, const Selection& selection, const ReplayOptions& options, Watchdog& watchdog) {
  if (options.file.empty()) return compare_with_itself(archive, selection, watchdog);
  std::vector<std::string> settings = archive.text().settings;
  settings.insert(settings.end(), options.settings.begin(), options.settings.end());
  std::unique_ptr<Program> changed = load_program(options.file, settings, archive.text().settings.size());
  if (changed->families.empty())
    throw InputError(
        fmt::format("{} declares no agent; give the system's file, which imports the changed one", options.file));
  return what_if(archive, std::move(changed), selection, watchdog);
}

Exit replay(const ReplayOptions& options) {
  if (options.conversation.empty() && names_a_conversation(options.database))
    options.conversation = std::exchange(options.database, {});
  const Selection selection = options.selection.read(options.conversation);
  const bool is_diagram = options.view == "mermaid" || options.view == "svg";
  if (is_diagram && (options.verify || options.step || !options.file.empty()))
    throw InputError("a diagram shows the stored run; leave out --verify, --with and --step");
  Archive archive(database_of(options.database));
  const Style style{options.view == "jsonl" ? Format::jsonl : Format::text, archive.layout(),
                    takes_colour(STDOUT_FILENO)};
  write_diagnostics(gaps_note(archive));
  if (options.verify || !options.file.empty()) {
    Terminal terminal(style.format, false, false);
    Watchdog watchdog(terminal.allowance(options.max_memory, {}), nullptr);
    const Comparison comparison = compare(archive, selection, options, watchdog);
    write_results(comparison_text(comparison, options.file, style));
    return comparison.difference || comparison.cut_off_at != 0 ? found_fault : all_well;
  }
  if (archive.is_node())
    write_diagnostics(
        "This is one node of a cluster, with only what its own agents sent; `tropism view` merges them.\n");
  const std::uint64_t shown =
      is_diagram ? draw(archive, selection, options.view) : print_selected(archive, selection, style, options.step);
  if (shown > 0) return all_well;
  if (names_only_conversation(selection) && !archive.is_node()) refuse_conversation(archive, selection.conversation);
  write_diagnostics("No event matches.\n");
  return all_well;
}

}  // namespace

const Command replay_command{"replay", "Print a stored transcript, or run it again and compare",
                             "  tropism replay runs/shop-1.db buyer:1\n"
                             "  tropism replay --from 100 --to 200 --agent shop\n"
                             "  tropism replay --verify\n"
                             "  tropism replay runs/shop-1.db --with shop_v2.mas",
                             with_options<ReplayOptions, replay>};

}  // namespace tropism::cli

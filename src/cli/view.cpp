#include <fmt/core.h>

#include <system_error>

#include "base/text.hpp"
#include "cli/saving.hpp"
#include "cli/selecting.hpp"
#include "cli/terminal.hpp"
#include "language/syntax/text_file.hpp"
#include "tools/page/page.hpp"

namespace tropism::cli {
namespace {

/// A page of so many opens in a second or two.
constexpr std::uint64_t usual_page_messages = 120'000;

struct ViewOptions {
  Parser& parser;
  std::string& database = database_option(parser);
  Texts& conversations =
      parser.texts("CONVERSATION,--conversation",
                   "Only these conversations; or the databases of a cluster's other nodes", {.words = 0});
  std::string& output = parser.text("-o,--output", "The page; by default NAME.html, and - is stdout", {"FILE"});
  SelectionOptions selection{parser};
  Number& max_messages =
      parser.number("--max-messages", fmt::format("Hold no more than so many; by default {}", usual_page_messages));
  bool& commitments = parser.flag("--commitments", "Show penalties, whatever the ACL");
  bool& no_commitments = parser.flag("--no-commitments", "Show no penalties", {.excludes = {"--commitments"}});
};

namespace fs = std::filesystem;

/// A database is known by its first bytes, and the files that SQLite keeps beside it by their names.
bool belongs_to_a_database(const fs::path& file) {
  const auto is_database = [](const fs::path& path) {
    std::error_code unknown;
    return fs::is_regular_file(path, unknown) && read_first_bytes(path, database_heading.size()) == database_heading;
  };
  std::error_code unknown;
  const std::string name = fs::weakly_canonical(file, unknown).string();
  for (const std::string_view suffix : {"-wal", "-shm", "-journal"}) {
    if (name.ends_with(suffix) && is_database(name.substr(0, name.size() - suffix.size()))) return true;
  }
  return is_database(file);
}

Exit view(const ViewOptions& options) {
  if (names_a_conversation(options.database)) options.conversations.push_back(std::exchange(options.database, {}));
  Texts more_databases;
  std::erase_if(options.conversations, [&](const std::string& word) {
    const bool is_database = !names_a_conversation(word) && (word.ends_with(".db") || fs::is_regular_file(word));
    if (is_database && options.database.empty()) {
      options.database = word;
    } else if (is_database) {
      more_databases.push_back(word);
    }
    return is_database;
  });
  page::Request request{options.selection.read(), {}, options.max_messages.value_or(usual_page_messages), {}};
  if (request.most_messages == 0) throw InputError("--max-messages must be 1 or more");
  for (const std::string& name : options.conversations) request.conversations.insert(conversation_name(name));
  if (options.commitments || options.no_commitments) request.with_penalties = options.commitments;

  const std::vector<fs::path> databases = databases_of(options.database, more_databases);
  const fs::path file = options.output.empty() ? databases.front().stem() += ".html" : fs::path(options.output);
  // Closing a file drops the process's locks on it, so this comes before the database is opened.
  if (belongs_to_a_database(file))
    throw InputError(fmt::format("{} belongs to a database; give the page another name with -o", file.string()));
  NodeRuns runs(databases);
  const page::Excerpt excerpt(runs, request);
  for (const std::string& name : request.conversations) {
    if (request.selection.is_everything() && !excerpt.is_cut && !excerpt.conversations.find(name))
      refuse_conversation(runs.first(), name);
  }
  const page::Page made = page::page_of(runs, request, excerpt);
  if (file == "-") {
    write_results(made.html);
  } else {
    save_file(file, made.html);
    write_diagnostics(fmt::format("Wrote {}, with {}.\n", safe(file.string()), counted(excerpt.messages, "message")));
  }
  for (const std::string& note : made.notes) write_diagnostics(safe_lines(note));
  return all_well;
}

}  // namespace

const Command view_command{"view", "Write a run as one page, with its dialogue, protocols and minds",
                           "  tropism view -o run.html\n"
                           "  tropism view runs/shop-1.db buyer:1 buyer:2\n"
                           "  tropism view big.db --from 500000 --to 510000",
                           with_options<ViewOptions, view>};

}  // namespace tropism::cli

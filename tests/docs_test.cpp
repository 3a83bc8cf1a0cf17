// Runs what README.md and docs/*.md show. Each page gets a folder of its own, holding a copy of examples/, and its
// fenced blocks are taken from top to bottom:
//
//   ```tropism            A complete program, which must run with exit status 0. If its first line is a comment that
//                         starts with a file name (`// shop.mas`), it is saved under that name for later blocks.
//                         One that declares no agent is only checked.
//   ```tropism status=N   The same, for a program that is meant to end with status N.
//   ```console            Each `$ tropism …`, `$ build/tropism …` or `$ ./dev run …` is run, with its arguments split
//                         at unquoted spaces. The lines below it must be its standard output, or that and then its
//                         standard error; `...` stands for any text, and a command with no lines below it must only
//                         succeed. Other commands are skipped.
//   ```sh run             The page's blocks of this kind are one script, which must succeed. It has a NATS server.
//
// Any other fence, such as ```text for a fragment or ```sh, is not checked.
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <filesystem>
#include <iomanip>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/nats.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

namespace fs = std::filesystem;

struct Block {
  int line = 0;
  std::string label;
  std::string text;
};

std::vector<Block> fenced_blocks(const std::string& page) {
  std::vector<Block> blocks;
  bool inside = false;
  int number = 0;
  for (const std::string& line : lines_of(page)) {
    ++number;
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) blocks.push_back({.line = number, .label = line.substr(3), .text = ""});
    } else if (inside) {
      blocks.back().text += line + "\n";
    }
  }
  return blocks;
}

Arguments words_of(const std::string& text) {
  std::istringstream stream(text);
  Arguments words;
  for (std::string word; stream >> std::quoted(word, '\'');) words.push_back(word);
  return words;
}

/// Without trailing spaces, which a page cannot be trusted to keep.
std::string trimmed(const std::string& text) {
  std::string result;
  for (const std::string& line : lines_of(text)) result += line + "\n";
  return result;
}

void check_program(const Block& block, const TemporaryFolder& folder) {
  const Arguments words = words_of(block.text);
  const bool named = words.size() > 1 && words[0] == "//" && fs::path(words[1]).has_extension();
  const std::string name = named ? words[1] : "unnamed.mas";
  const auto equals = block.label.find('=');
  folder.write(name, block.text);
  const bool can_run = matches("...\nagent ...", "\n" + block.text) && !matches("...\nexternal ...", "\n" + block.text);
  const Outcome outcome =
      run_tropism(can_run ? Arguments{"run", name, "--no-db"} : Arguments{"check", name}, folder.path());
  INFO(outcome.out << outcome.err);
  CHECK(outcome.status == (equals == std::string::npos ? 0 : std::stoi(block.label.substr(equals + 1))));
}

void check_command(const std::string& command, const std::string& shown, const TemporaryFolder& folder) {
  if (!command.starts_with("tropism ") && !command.starts_with("build/tropism ") &&
      !command.starts_with("./dev run ")) {
    return;
  }
  const Outcome outcome = run_tropism(words_of(command.substr(command.find(' '))), folder.path());
  INFO("$ " << command << "\nthe page shows:\n" << shown << "the program says:\n" << outcome.out << outcome.err);
  if (shown.empty()) {
    CHECK(outcome.status == 0);
  } else {
    CHECK((matches(shown, trimmed(outcome.out)) || matches(shown, trimmed(outcome.out + outcome.err))));
  }
}

void check_console(const Block& block, const TemporaryFolder& folder) {
  std::string command;
  std::string shown;
  for (const std::string& line : lines_of(block.text)) {
    if (line.starts_with("$ ")) {
      check_command(command, shown, folder);
      command = line.substr(2);
      shown.clear();
    } else {
      shown += line + "\n";
    }
  }
  check_command(command, shown, folder);
}

void check_script(std::string script, const TemporaryFolder& folder) {
  const NatsServer server;
  boost::replace_all(script, "nats://127.0.0.1:4222", server.url());
  const std::string prelude = "tropism() { \"$0\" \"$@\"; }\n";
  const Outcome outcome = Process("bash", {"-e", "-c", prelude + script, binary().string()}, folder.path()).wait();
  INFO(script << outcome.out << outcome.err);
  CHECK(outcome.status == 0);
}

std::vector<fs::path> pages() {
  std::vector<fs::path> found{source_root() / "README.md"};
  for (const auto& entry : fs::directory_iterator(source_root() / "docs")) {
    if (entry.path().extension() == ".md") found.push_back(entry.path());
  }
  std::ranges::sort(found);
  return found;
}

/// The lines outside fenced blocks.
std::vector<std::string> prose_of(const fs::path& page) {
  std::vector<std::string> prose;
  bool inside = false;
  for (const std::string& line : lines_of(read_file(page))) {
    if (line.starts_with("```")) inside = !inside;
    if (!inside) prose.push_back(line);
  }
  return prose;
}

/// As GitHub makes them from the headings.
std::set<std::string> anchors_of(const fs::path& page) {
  std::set<std::string> anchors;
  for (const std::string& line : prose_of(page)) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const char each : line.substr(line.find(' ') + 1)) {
      const auto byte = static_cast<unsigned char>(each);
      if (each == ' ') anchor += '-';
      if (std::isalnum(byte) != 0 || each == '-' || each == '_') anchor += static_cast<char>(std::tolower(byte));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

std::vector<std::string> links_of(const fs::path& page) {
  std::vector<std::string> links;
  for (const std::string& line : prose_of(page)) {
    for (auto at = line.find("]("); at != std::string::npos; at = line.find("](", at + 1)) {
      const std::string_view before(line.data(), at);
      if (std::ranges::count(before, '`') % 2 == 0) links.push_back(line.substr(at + 2, line.find(')', at) - at - 2));
    }
  }
  return links;
}

/// Each `--word`.
std::set<std::string> options_in(const std::string& text) {
  std::set<std::string> options;
  for (auto at = text.find("--"); at != std::string::npos; at = text.find("--", at + 2)) {
    const std::string option = text.substr(at, text.find_first_not_of("-abcdefghijklmnopqrstuvwxyz", at) - at);
    if (option.back() != '-') options.insert(option);
  }
  return options;
}

}  // namespace

TEST_CASE("every link in the documentation leads somewhere", "[docs][links]") {
  std::set<fs::path> reached{source_root() / "README.md"};
  for (const fs::path& page : pages()) {
    for (const std::string& link : links_of(page)) {
      if (link.starts_with("https://")) continue;
      INFO(page.filename().string() << ": " << link);
      const auto mark = link.find('#');
      const fs::path target = mark == 0 ? page : (page.parent_path() / link.substr(0, mark)).lexically_normal();
      REQUIRE(fs::exists(target));
      if (mark != std::string::npos) CHECK(anchors_of(target).contains(link.substr(mark + 1)));
      if (target != page) reached.insert(target);
    }
  }
  for (const fs::path& page : pages()) {
    INFO("nothing links to " << page);
    CHECK(reached.contains(page));
  }
}

TEST_CASE("every option of every command is in the documentation", "[docs][links]") {
  std::string manual;
  for (const fs::path& page : pages()) manual += read_file(page);
  const std::set<std::string> documented = options_in(manual);
  const TemporaryFolder folder;
  const std::string help = run_tropism({"--help"}, folder.path()).out;
  const std::vector<std::string> lines = lines_of(help.substr(help.find("Subcommands:")));
  for (std::size_t index = 1; !lines.at(index).empty(); ++index) {
    const std::string command = words_of(lines[index]).at(0);
    for (const std::string& option : options_in(run_tropism({command, "--help"}, folder.path()).out)) {
      INFO(command << ' ' << option);
      CHECK(documented.contains(option));
    }
  }
}

TEST_CASE("the programs and transcripts in the documentation are real", "[docs]") {
  int programs = 0;
  for (const fs::path& page : pages()) {
    const TemporaryFolder folder;
    fs::copy(source_root() / "examples", folder.path() / "examples");
    std::string script;
    for (const Block& block : fenced_blocks(read_file(page))) {
      INFO(page.filename().string() << ":" << block.line);
      if (block.label == "tropism" || block.label.starts_with("tropism status=")) {
        check_program(block, folder);
        ++programs;
      }
      if (block.label == "console") check_console(block, folder);
      if (block.label == "sh run") script += block.text;
    }
    if (!script.empty()) check_script(script, folder);
  }
  CHECK(programs > 0);
}

}  // namespace tropism::test

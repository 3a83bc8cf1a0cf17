#include "support/programs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <string_view>

#include "support/paths.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> after(std::string_view prefix, std::string_view line) {
  if (!line.starts_with(prefix)) return std::nullopt;
  return std::string(line.substr(prefix.size()));
}

struct Marker {
  std::size_t column;
  std::string fragment;
};

// `//    ^ fragment` points at the line above; `//<- fragment` at its first column, which a caret cannot reach.
std::optional<Marker> error_marker(std::string_view line) {
  if (const auto fragment = after("//<- ", line)) return Marker{.column = 1, .fragment = *fragment};
  const auto caret = line.find_first_not_of(' ', 2);
  if (!line.starts_with("//") || caret == std::string_view::npos) return std::nullopt;
  if (const auto fragment = after("^ ", line.substr(caret))) return Marker{.column = caret + 1, .fragment = *fragment};
  return std::nullopt;
}

TestProgram read_program(const fs::path& file) {
  TestProgram program;
  program.file = file;
  program.name = file.lexically_relative(source_root()).string();
  int number = 0;
  int marked_line = 0;
  for (const std::string& line : lines_of(read_file(file))) {
    ++number;
    if (const auto marker = error_marker(line)) {
      const std::string place = fmt::format("{}:{}:{}", file.filename().string(), marked_line, marker->column);
      if (const auto warning = after("warning ", marker->fragment)) {
        if (!program.warnings) program.warnings.emplace();
        program.warnings->push_back(fmt::format("{}: {}...", place, *warning));
      } else {
        program.errors.push_back(fmt::format("{}: ...{}...", place, marker->fragment));
      }
      continue;
    }
    marked_line = number;
    if (line == "// no warnings") program.warnings.emplace();
    if (const auto event = after("//> ", line)) program.events.push_back(*event);
    if (const auto error = after("//! ", line)) program.errors.push_back(*error);
    if (const auto fragment = after("// stderr: ", line)) program.stderr_fragments.push_back(*fragment);
    if (const auto status = after("// status: ", line)) program.status = std::stoi(*status);
    if (const auto options = after("// options: ", line)) {
      std::istringstream words(*options);
      for (std::string word; words >> word;) program.options.push_back(word);
    }
  }
  return program;
}

}  // namespace

Outcome TestProgram::run(const Arguments& more) const {
  return run_tropism(joined(joined({"run", file.filename().string()}, options), more), file.parent_path());
}

std::vector<TestProgram> programs_in(const fs::path& folder) {
  std::vector<TestProgram> programs;
  for (const auto& entry : fs::recursive_directory_iterator(source_root() / folder)) {
    // Those with outside parties have tests of their own.
    if (entry.path().extension() == ".mas" && entry.path().parent_path().filename() != "outside")
      programs.push_back(read_program(entry.path()));
  }
  std::ranges::sort(programs, {}, &TestProgram::name);
  return programs;
}

const std::vector<TestProgram>& runnable_programs() {
  static const std::vector<TestProgram> all = [] {
    std::vector<TestProgram> programs;
    for (const char* folder : {"tests/cases", "examples", "tests/language"}) {
      for (TestProgram& program : programs_in(folder)) {
        if (program.compiles() && !program.warnings) programs.push_back(std::move(program));
      }
    }
    return programs;
  }();
  return all;
}

}  // namespace tropism::test

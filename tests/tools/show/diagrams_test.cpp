// The pictures in docs/diagrams/ must show the shipped protocols as they are. Layout is Graphviz's, and is not
// compared.
#include <regex>
#include <set>

#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

/// Each state and each arc as its title and its words. Versions of Graphviz differ in which characters they write as
/// entities, and in where they break a run of text.
std::multiset<std::string> states_and_arcs(const std::string& svg) {
  static const std::regex words("<(title|text)[^>]*>([^<]*)<");
  static const std::regex entity("&#([0-9]+);");
  std::vector<std::string> parts;
  for (const std::string& line : lines_of(svg)) {
    std::smatch found;
    if (!std::regex_search(line, found, words)) continue;
    if (found[1] == "title" || parts.empty()) parts.emplace_back();
    std::string text = found[2];
    for (std::smatch code; std::regex_search(text, code, entity);) {
      const int number = std::stoi(code[1]);
      text = code.prefix().str() + (number < 128 ? static_cast<char>(number) : ' ') + code.suffix().str();
    }
    std::erase(text, ' ');
    parts.back() += text;
  }
  return {parts.begin(), parts.end()};
}

}  // namespace

TEST_CASE("each shipped protocol has a diagram that is up to date", "[docs]") {
  INFO("`./dev diagrams` draws them again");
  const std::filesystem::path folder = source_root() / "docs" / "diagrams";
  const TemporaryFolder empty;
  std::set<std::string> shipped;
  for (const std::string& line : lines_of(run_tropism({"show"}, empty.path()).out)) {
    constexpr std::string_view prefix = "  protocol ";
    if (line.starts_with(prefix))
      shipped.insert(line.substr(prefix.size(), line.find(' ', prefix.size()) - prefix.size()));
  }
  std::set<std::string> drawn;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) drawn.insert(entry.path().stem().string());
  REQUIRE(drawn == shipped);

  for (const std::string& name : shipped) {
    const Outcome fresh = run_tropism({"show", name, "--format", "svg"}, empty.path());
    INFO(name << "\n" << fresh.err);
    const std::multiset<std::string> parts = states_and_arcs(fresh.out);
    REQUIRE(parts.contains("startstartinitiator'sturn"));
    CHECK(states_and_arcs(read_file(folder / (name + ".svg"))) == parts);
  }
}

}  // namespace tropism::test

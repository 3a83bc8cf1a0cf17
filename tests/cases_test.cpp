// Each program in tests/cases has its exact transcript beside it. An event may have more fields than are listed there.
#include <filesystem>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/programs.hpp"

namespace tropism::test {
namespace {

void check_case(const TestProgram& program) {
  const auto expected = parse_events(read_file(std::filesystem::path(program.file).replace_extension(".jsonl")));
  const Outcome outcome = program.run({"--no-db", "--format", "jsonl"});
  INFO(outcome.out << outcome.err);
  const std::vector<Event> actual = outcome.events();
  REQUIRE(actual.size() == expected.size());
  int status = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    for (const auto& wanted : expected[i]) {
      INFO("event " << i + 1 << ", field " << std::string(wanted.key()));
      REQUIRE(field(actual[i], wanted.key()) == field(expected[i], wanted.key()));
      REQUIRE(actual[i].at(wanted.key()).is_string() == wanted.value().is_string());
    }
    const std::string kind = field(expected[i], "event");
    if (kind == "violation" || kind == "error" || kind == "unmet") status = 1;
  }
  CHECK(outcome.status == status);
}

}  // namespace

TEST_CASE("every case gives its exact transcript", "[cases]") {
  static const std::vector<TestProgram> cases = programs_in("tests/cases");
  REQUIRE_FALSE(cases.empty());
  for (const TestProgram& program : cases) {
    DYNAMIC_SECTION(program.name) { check_case(program); }
  }
}

TEST_CASE("every example meets its expectations with the shipped library", "[examples]") {
  const std::vector<TestProgram> examples = programs_in("examples");
  REQUIRE_FALSE(examples.empty());
  for (const TestProgram& example : examples) {
    INFO(example.name);
    const std::string source = read_file(example.file);
    CHECK_THAT(source, contains("\nexpect "));
    // From a folder of its own, where there is nothing to import.
    const Outcome outcome = run_source(source);
    INFO(outcome.out << outcome.err);
    CHECK(outcome.status == 0);
  }
}

}  // namespace tropism::test

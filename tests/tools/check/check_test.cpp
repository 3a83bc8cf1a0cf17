// The `check` command itself. What it warns of is tested in language/warnings/.
#include <filesystem>

#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

Outcome check_source(std::string_view source, const std::string& format) {
  const TemporaryFolder folder;
  folder.write("main.mas", source);
  return run_tropism({"check", "main.mas", "--format", format}, folder.path());
}

}  // namespace

TEST_CASE("warnings come from check alone, and leave the status 0", "[check]") {
  const std::string source = "agent a { any(Thing). }";
  const Outcome checked = check_source(source, "text");
  CHECK(checked.status == 0);
  CHECK(checked.out.empty());
  CHECK_THAT(checked.err, contains("main.mas:1:15: warning: the variable Thing"));
  CHECK_THAT(checked.err, contains("main.mas: no errors, 1 warning\n"));
  CHECK_FALSE(matches("...warning...", run_source(source).err));
}

TEST_CASE("check gives editors the whole range, in characters", "[check]") {
  const Outcome outcome = check_source("agent a {\n  café(Été).\n}", "jsonl");
  CHECK(outcome.out ==
        R"({"severity":"warning","code":"single-use-variable","file":"main.mas","line":2,"column":8,"end_line":2,)"
        R"("end_column":11,"message":"the variable Été is used only once",)"
        R"("hint":"write `_Été` if its value is not needed, or `'Été'` if it is a name","steps":[]})"
        "\n");
  CHECK(outcome.err.empty());
}

TEST_CASE("check gives editors the errors of every stage", "[check]") {
  const auto code_of = [](const Outcome& outcome) {
    CHECK(outcome.status == 2);
    REQUIRE(outcome.events().size() == 1);
    CHECK(field(outcome.events().front(), "severity") == "error");
    return field(outcome.events().front(), "code");
  };
  CHECK(code_of(check_source("agent a { p( }", "jsonl")) == "syntax");
  CHECK(code_of(check_source("agent a extends nothing { any(X). }", "jsonl")) == "compile");
  const TemporaryFolder empty;
  CHECK(code_of(run_tropism({"check", "main.mas", "--format", "jsonl"}, empty.path())) == "input");
}

TEST_CASE("check says when it has stopped counting warnings", "[check]") {
  const Outcome outcome = check_source("agent a {" + repeat(" any(X).", 60) + "}", "text");
  CHECK_THAT(outcome.err, contains("Stopped after 50 warnings"));
  CHECK(outcome.status == 0);
}

TEST_CASE("a belief is not doubted for being one of many that are told", "[check]") {
  std::string facts;
  for (int index = 0; index < 100; ++index) facts += "news(item" + std::to_string(index) + "). ";
  const Outcome outcome = check_source("agent a speaks core_sacl { " + facts + R"(
      trigger tell: news(P) -> I(inform(b, P)). }
    agent b speaks core_sacl { tropism learn: [_, inform(self, P)] B(P). trigger t: item0 & item99 -> glad. })",
                                       "text");
  CHECK(outcome.err == "main.mas: no errors\n");
}

}  // namespace tropism::test

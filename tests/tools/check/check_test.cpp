// The `check` command itself. What it warns of is tested in language/warnings/.
#include <fmt/format.h>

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

TEST_CASE("warnings leave the status 0", "[check]") {
  const std::string source = "agent a { any(Thing). }";
  const Outcome checked = check_source(source, "text");
  CHECK(checked.status == 0);
  CHECK(checked.out.empty());
  CHECK_THAT(checked.err, contains("main.mas:1:15: warning: the variable Thing"));
  CHECK_THAT(checked.err, contains("main.mas: no errors, 1 warning\n"));
}

TEST_CASE("run, test and sweep show the warnings once, and are otherwise the same", "[check]") {
  const TemporaryFolder folder;
  const auto outcome_of = [&](const std::string& slips, const Arguments& command) {
    folder.write("main.mas", "agent a { stock(2). I(print(hello)). " + slips + " } expect a: stock(2).");
    return run_tropism(command, folder.path());
  };
  const std::string slips = "any(Thing). trigger t: stok(_) -> true.";
  const std::string checked = outcome_of(slips, {"check", "main.mas"}).err;
  REQUIRE(checked.ends_with("2 warnings\n"));
  const std::string warnings = checked.substr(0, checked.rfind("main.mas: no errors"));
  const Arguments command = GENERATE(Arguments{"run", "main.mas", "--no-db"}, Arguments{"test", "main.mas"},
                                     Arguments{"sweep", "main.mas", "--seeds", "1..3", "--measure", "a: stock(N)"});
  const Outcome clean = outcome_of("", command);
  const Outcome warned = outcome_of(slips, command);
  CHECK(warned.status == 0);
  CHECK(warned.out == clean.out);
  CHECK(warned.err == warnings + clean.err);
}

// A run allows the checks a number of steps in proportion to the program, so these fail if one is quadratic.
TEST_CASE("run finds the slip in a large program", "[check]") {
  const std::string line = GENERATE(
      "agent a{0} speaks fipa {{ I(request(a{1}, job{0}, fipa_request)). "
      "tropism t: [S, request(self, J)] I(inform(S, did(J))). }} expect a{0}: true.",
      "agent a{0} speaks fipa {{ I(inform(a{1}, news{1})). tropism t: [_, inform(self, P)] B(P). "
      "trigger u: news{0} -> ok. }}",
      "agent c{0} extends request_client {{ capable(s{0}, job{0}). D(DONE(job{0})). }} "
      "agent s{0} extends request_server {{ capable(self, job{0}). ok_to_do(_). action job{0}: true. }}");
  constexpr int lines = 2500;
  std::string source = "agent slip { trigger t: missing -> true. }\n";
  for (int number = 0; number < lines; ++number)
    source += fmt::format(fmt::runtime(line), number, (number + 1) % lines) + '\n';
  CHECK_THAT(run_source(source, {"--max-rounds", "0"}).err, contains("`missing` is tested") && !contains("too large"));
}

TEST_CASE("run does not wait for a check that is out of proportion", "[check]") {
  std::string source = "agent a { trigger slip: missing -> true.";
  for (int rule = 0; rule < 150; ++rule)
    source += fmt::format(" p{0}. trigger t{0}: B(P) & B(Q) -> I(print(P, Q)).\n", rule);
  source += '}';
  CHECK_THAT(run_source(source, {"--max-rounds", "0"}).err, contains("too large") && contains("`tropism check` takes"));
  CHECK_THAT(check_source(source, "text").err, contains("`missing` is tested"));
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

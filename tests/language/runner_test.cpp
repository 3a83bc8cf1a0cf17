// Runs every program below this folder against what its comments say. README.md, beside this file, describes them.
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

/// Something that happened. A test may state its summary alone, or with the details.
struct Observed {
  std::string summary;
  std::string details;

  [[nodiscard]] std::string in_full() const { return details.empty() ? summary : summary + " -- " + details; }
  [[nodiscard]] bool fits(const std::string& pattern) const {
    return matches(pattern, summary) || matches(pattern, in_full());
  }
};

Observed describe(const Event& event) {
  const auto get = [&](const char* name) { return field(event, name); };
  const std::string kind = get("event");
  const std::string time = get("time") == "0" ? "" : get("time") + "ms ";
  const std::string place = fmt::format("{}{} at {}", time, kind, get("agent"));
  const std::string message = fmt::format("{} {} -> {} {}({})", get("conversation"), get("sender"), get("receiver"),
                                          get("performative"), get("content"));
  if (kind == "sent") return {time + message, get("protocol") + ", " + get("state")};
  if (kind == "late" || kind == "violation" || kind == "insincere") return {place + ": " + message, get("reason")};
  if (kind == "timeout" || kind == "broken") {
    return {fmt::format("{}: {} with {} -> {}", place, get("conversation"), get("peer"), get("state")), ""};
  }
  if (kind == "print") return {time + get("agent") + " prints" + (get("text").empty() ? "" : " ") + get("text"), ""};
  return {place, get("reason")};
}

bool is_sent_message(const std::string& pattern) {
  return matches("... -> ...", pattern) && !matches("... at ...", pattern) && !matches("... prints...", pattern);
}

bool is_fault(const std::string& pattern) {
  return matches("...violation at ...", pattern) || matches("...error at ...", pattern) ||
         matches("...unmet at ...", pattern) || matches("...insincere at ...", pattern);
}

int expected_status(const TestProgram& program) {
  if (program.status) return *program.status;
  if (!program.errors.empty()) return 2;
  return std::ranges::any_of(program.events, is_fault) ? 1 : 0;
}

std::vector<Observed> observed_events(const TestProgram& program, const Outcome& outcome) {
  const bool with_sent = std::ranges::any_of(program.events, is_sent_message);
  std::vector<Observed> observed;
  for (const Event& event : outcome.events()) {
    if (with_sent || field(event, "event") != "sent") observed.push_back(describe(event));
  }
  return observed;
}

/// Each as `file:line:column: error: message hint: …`, leaving out the quoted source, which would match any fragment.
std::vector<Observed> observed_errors(const Outcome& outcome) {
  std::vector<Observed> observed;
  for (const std::string& line : lines_of(outcome.err)) {
    const std::string text = line.substr(std::min(line.size(), line.find_first_not_of(' ')));
    if (text == line && matches("...:...:...: error: ...", line)) observed.push_back({line, ""});
    if (text.starts_with("hint: ") && !observed.empty()) observed.back().summary += " " + text;
  }
  return observed;
}

void check_sequence(const std::vector<std::string>& patterns, const std::vector<Observed>& observed) {
  std::string expected_text;
  std::string observed_text;
  for (const std::string& pattern : patterns) expected_text += "\n  " + pattern;
  for (const Observed& one : observed) observed_text += "\n  " + one.in_full();
  INFO("expected:" << expected_text << "\nobserved:" << observed_text);
  const bool as_expected =
      std::ranges::equal(patterns, observed, [](const auto& pattern, const auto& one) { return one.fits(pattern); });
  REQUIRE(as_expected);
}

void check_warnings(const TestProgram& program) {
  const Outcome outcome =
      run_tropism({"check", program.file.filename().string(), "--format", "jsonl"}, program.file.parent_path());
  std::vector<Observed> observed;
  for (const Event& warning : outcome.events()) {
    const auto get = [&](const char* name) { return field(warning, name); };
    observed.push_back({fmt::format("{}:{}:{}: {}: {} {} hint: {}", get("file"), get("line"), get("column"),
                                    get("code"), get("message"), get("steps"), get("hint")),
                        ""});
    CHECK_FALSE(get("hint").empty());
  }
  check_sequence(*program.warnings, observed);
  CHECK(outcome.status == 0);
}

void check_program(const TestProgram& program) {
  if (program.warnings) return check_warnings(program);
  const bool asserts_something = !program.events.empty() || !program.errors.empty() || program.status ||
                                 matches("...\nexpect ...", "\n" + read_file(program.file));
  REQUIRE(asserts_something);

  const Outcome outcome = program.run({"--no-db", "--format", "jsonl"});
  const std::vector<Observed> errors = observed_errors(outcome);
  if (program.status != 2) check_sequence(program.errors, errors);
  for (const Observed& error : errors) CHECK_THAT(error.summary, contains(" hint: "));
  check_sequence(program.events, observed_events(program, outcome));
  for (const std::string& fragment : program.stderr_fragments) CHECK_THAT(outcome.err, contains(fragment));
  INFO(outcome.err);
  CHECK(outcome.status == expected_status(program));
}

}  // namespace

TEST_CASE("language tests", "[language]") {
  static const std::vector<TestProgram> programs = programs_in("tests/language");
  REQUIRE_FALSE(programs.empty());
  for (const TestProgram& program : programs) {
    DYNAMIC_SECTION(program.name) { check_program(program); }
  }
}

TEST_CASE("tracing does not change a transcript", "[language]") {
  for (const TestProgram& program : runnable_programs()) {
    INFO(program.name);
    const Outcome plain = program.run({"--no-db", "--format", "jsonl"});
    const Outcome traced = program.run({"--no-db", "--format", "jsonl", "--trace"});
    CHECK(traced.out == plain.out);
    CHECK(traced.status == plain.status);
  }
}

TEST_CASE("a wildcard in a test's pattern stands for any text and nothing else does", "[language]") {
  CHECK(matches("a...c", "abbc"));
  CHECK(matches("...b...", "b"));
  CHECK_FALSE(matches("a", "ab"));
  CHECK_FALSE(matches("b...", "ab"));
  CHECK_FALSE(matches("...a", "ab"));
  CHECK_FALSE(matches("ab...bc", "abc"));
  CHECK_FALSE(matches("...b...a...", "ab"));
}

}  // namespace tropism::test

// The limits on programs in docs/limits.md from both sides, and files that are not programs at all.
#include <fmt/core.h>

#include <random>
#include <string>
#include <vector>

#include "limits/capped.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

void check_runs(const std::string& source) {
  const Outcome outcome = Capped(source).run();
  INFO(outcome.out.substr(0, 2000) << outcome.err.substr(0, 2000));
  CHECK(outcome.status == 0);
}

void check_refused(const std::string& source, const std::string& fragment) {
  const Outcome outcome = Capped(source).run();
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  const std::string message = outcome.err.substr(0, outcome.err.find('\n'));
  CHECK_THAT(message, contains("main.mas:1:"));
  CHECK_THAT(message, contains(fragment));
}

/// Adds an agent that speaks last, to show that the run went on.
void check_rule_error(const std::string& source, const std::string& fragment) {
  const Outcome outcome = Capped(source + " agent witness { I(go). action go: I(wait(1s)) & I(print(alive)). }").run();
  CHECK(outcome.status == 1);
  const std::vector<Event> errors = outcome.events("error");
  REQUIRE(errors.size() == 1);
  CHECK_THAT(field(errors.front(), "reason"), contains("main.mas:"));
  CHECK_THAT(field(errors.front(), "reason"), contains(fragment));
  CHECK(outcome.events("print").size() == 1);
}

std::string believing(const std::string& term) { return fmt::format("agent a {{ p({}). }} expect a: p(_).", term); }

/// An agent that solves `condition` once, in an action, with the help of `rules`.
std::string solving(const std::string& rules, const std::string& condition) {
  return fmt::format("agent a {{ {} I(go). action go: {} -> solved. }}", rules, condition);
}

void check_solved(const std::string& rules, const std::string& condition) {
  check_runs(solving(rules, condition) + " expect a: solved.");
}

}  // namespace

TEST_CASE("a mistake that comes after the last reported one is as harmless", "[limits]") {
  std::string source;
  for (int number = 0; number < 60; ++number) source += fmt::format("param p{0} = X{0} + 1. ", number);
  source += GENERATE("agent a(Y) { }", "agent a(N) for N in Y..Y + 1 { }", "agent a(self) { }",
                     "agent a { p(Y + 1). I(Y). }", "agent a { } property p for N in 1..Y: AG(knows(Y, end)).",
                     "acl a { protocol p { start -> s(Y) : after Y. } }");
  check_refused(source, "variable");
}

TEST_CASE("brackets nest 200 deep", "[limits]") {
  check_runs(believing(repeat("f(", 190) + "x" + repeat(")", 190)));
  for (const int depth : {201, 100'000}) {
    check_refused(believing(repeat("f(", depth) + "x" + repeat(")", depth)), "deep");
    check_refused(believing(repeat("(", depth) + "x" + repeat(")", depth)), "deep");
    check_refused(believing(repeat("[", depth) + "x" + repeat("]", depth)), "deep");
  }
}

TEST_CASE("a chain of operators is at most 500 high", "[limits]") {
  check_runs("agent a { } expect a: 1" + repeat(" + 1", 489) + " = 490.");
  check_refused(believing("1" + repeat(" + 1", 501)), "500");
  for (const char* link : {"x & ", "x | ", "x -> ", "1 * ", "not ", "each ", "set ", "~", "- ", "[x, y] "}) {
    INFO(link);
    check_refused(believing(repeat(link, 100'000) + "x"), "");
  }
}

TEST_CASE("a compound has at most 1000 arguments", "[limits]") {
  check_runs(believing("f(" + repeat("x, ", 999) + "x)"));
  check_refused(believing("f(" + repeat("x, ", 1000) + "x)"), "arguments");
}

TEST_CASE("the length of a list is not depth", "[limits]") {
  check_runs("agent a { p([" + repeat("x, ", 99'999) + "x]). } expect a: p(L) & length(L, 100000).");
  check_runs(R"(
    agent a speaks fipa { findall(N, between(1, 100000, N), L) -> I(inform(b, L)). }
    agent b speaks fipa { tropism hear: [_, inform(self, L)] got(L). }
    expect b: got(L) & sum(L, 5000050000) & sort(L, L).)");
}

TEST_CASE("a term is at most 1000 deep", "[limits]") {
  const std::string rules = "wrap(0, T, T). wrap(N, T, R) :- N > 0 & wrap(N - 1, s(T), R).";
  const auto keeping = [&](int depth) {
    return fmt::format("agent a {{ {} I(go). action go: wrap({}, z, T) -> kept(T). }}", rules, depth);
  };
  check_runs(keeping(990) + " expect a: kept(_).");
  check_rule_error(keeping(1001), "deep");
  check_rule_error(keeping(200'000), "deep");
}

TEST_CASE("a term has at most 16 million cells", "[limits]") {
  const auto doubling = [](int times) {
    return fmt::format(
        "agent a {{ I(grow({}, x)). action grow(N, T): N > 0 -> I(grow(N - 1, f(T, T))) | else -> grown. }}", times);
  };
  check_runs(doubling(20) + " expect a: grown.");
  check_rule_error(doubling(25), "cells");
}

TEST_CASE("knowledge rules nest a million calls deep", "[limits]") {
  const std::string rules = "down(0). down(N) :- N > 0 & down(N - 1) & N > 0.";
  check_solved(rules, "down(999000)");
  check_rule_error(solving(rules, "down(1001000)"), "1000000 deep");
}

TEST_CASE("negation and aggregates nest 500 deep", "[limits]") {
  for (const char* step : {"not down(N - 1)", "findall(x, down(N - 1), _)", "count(down(N - 1), _)"}) {
    INFO(step);
    const std::string rules = fmt::format("down(0). down(N) :- N > 0 & {}.", step);
    check_solved(rules, "down(490)");
    check_rule_error(solving(rules, "down(510)"), "500 deep");
  }
}

TEST_CASE("one run of a rule takes at most 50 million steps", "[limits]") {
  check_solved("", "between(1, 5000000, N) & N = 5000000");
  check_rule_error(solving("", "between(1, 9223372036854775807, N) & N < 0"), "steps");
}

TEST_CASE("actions nest 100000 deep", "[limits]") {
  const auto descending = [](int depth) {
    return fmt::format("agent a {{ I(down({})). action down(N): N > 0 -> I(down(N - 1)) | else -> bottom. }}", depth);
  };
  check_runs(descending(99'000) + " expect a: bottom & DONE(down(99000)).");
  check_rule_error(descending(101'000), "deep");
}

TEST_CASE("abandoning deeply nested actions needs no stack", "[limits]") {
  check_runs(R"(
    agent a {
      I(down(90000)).
      action down(N): N > 0 -> I(down(N - 1)) | else -> bottom & I(wait(1h)).
      trigger give_up: bottom -> not I(down(90000)).
    }
    expect a: bottom & not I(_) & now(0).)");
}

TEST_CASE("a chain of extensions is at most 200 long", "[limits]") {
  // Two parents each, so that a walk which forgets where it has been would never end.
  const auto chain = [](int length) {
    std::string source = "plan p0 { root. } ";
    for (int i = 1; i < length; ++i) source += fmt::format("plan p{} extends p{}, p{} {{ }} ", i, i - 1, i / 2);
    return source + fmt::format("agent a extends p{} {{ }} expect a: root.", length - 1);
  };
  check_runs(chain(190));
  check_refused(chain(210), "200");
}

TEST_CASE("imports nest 200 deep", "[limits]") {
  const Capped files("");
  for (int i = 1; i <= 210; ++i) files.folder.write(fmt::format("{}.mas", i), fmt::format("import \"{}.mas\".", i - 1));
  files.folder.write("0.mas", "agent a { }");
  CHECK(files.tropism({"check", "190.mas"}).status == 0);
  const Outcome refused = files.tropism({"check", "210.mas"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, contains("200"));
}

TEST_CASE("a rule has at most 8192 variables", "[limits]") {
  const auto naming = [](int count) {
    std::string variables = "X1";
    for (int i = 2; i <= count; ++i) variables += fmt::format("{}X{}", i % 100 == 0 ? "], [" : ", ", i);
    return fmt::format("agent a {{ trigger t: p([{}]) -> q. }}", variables);
  };
  check_runs(naming(8000));
  check_refused(naming(8193), "8192 variables");
}

TEST_CASE("a written list with variables has at most 1000 parts", "[limits]") {
  check_runs(believing("[" + repeat("x, ", 990) + "_]"));
  check_refused(believing("[" + repeat("x, ", 1001) + "_]"), "1000 parts");
}

TEST_CASE("a name has at most 100 combining marks in a row", "[limits]") {
  check_runs(believing("x" + repeat("\u0301", 100)));
  check_refused(believing("x" + repeat("\u0301", 101)), "combining marks");
}

TEST_CASE("an integer has 64 bits", "[limits]") {
  check_solved("", "9223372036854775806 + 1 = 9223372036854775807");
  check_refused(believing("9223372036854775808"), "large");
  check_rule_error(solving("big(9223372036854775807).", "big(N) & N + 1 > 0"), "");
}

TEST_CASE("a string has at most 128 million bytes", "[limits]") {
  const auto doubling = [](int times) {
    return fmt::format(
        R"(agent a {{ I(grow({}, "x")). action grow(N, S): N > 0 & join([S, S], "", T) -> I(grow(N - 1, T)) | else -> grown. }})",
        times);
  };
  check_runs(doubling(26) + " expect a: grown.");
  check_rule_error(doubling(27), "larger");
}

TEST_CASE("more than 20 million agents are refused", "[limits]") {
  check_refused("agent a(N) for N in 1..20000001 { }", "at most 20000000 agents");
}

TEST_CASE("20 million agents run, and can spawn no more", "[.large]") {
  Capped crowd("plan p { } agent a(N) for N in 1..19999998 { } agent b { I(spawn(c, p)). I(spawn(d, p)). }");
  crowd.megabytes = 20'000;
  const Outcome outcome = crowd.run();
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("20,000,000 agents"));
}

TEST_CASE("a source file that never ends is refused", "[limits]") {
  const Outcome outcome = Capped("").tropism({"check", "/dev/zero"});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("at most 256 MB"));
}

TEST_CASE("a source file has at most 256 MiB", "[.large]") {
  std::string source = "agent a { } //";
  source.resize(std::size_t{256} << 20U, 'x');
  Capped largest(source);
  largest.megabytes = 20'000;  // The compiler reserves far more than it touches.
  CHECK(largest.run().status == 0);
  CHECK_THAT(Capped(source + "x").run().err, contains("at most 256 MB"));
}

TEST_CASE("text that is not UTF-8 is refused at its place", "[limits]") {
  for (const char* bytes : {"\xff", "\xc3", "\xc0\xaf", "\xed\xa0\x80"}) {
    check_refused(fmt::format("agent a {{ p(\"{}\"). }}", bytes), "UTF-8");
  }
}

TEST_CASE("a byte order mark and Windows line ends are accepted", "[limits]") {
  check_runs("\xef\xbb\xbf// A comment.\r\nagent a {\r\n  p.\r\n}\r\nexpect a: p.\r\n");
}

TEST_CASE("no damaged file crashes the compiler", "[limits]") {
  const std::string original = read_file(source_root() / "tests/cases/lib/sacl.acl") +
                               read_file(source_root() / "tests/cases/lib/contract_net.plan") +
                               read_file(source_root() / "tests/cases/extension.mas");
  std::string whole;
  for (const std::string& line : lines_of(original)) {
    if (!line.starts_with("import")) whole += line + "\n";
  }
  const TemporaryFolder folder;
  folder.write("main.mas", whole);
  REQUIRE(run_tropism({"check", "main.mas"}, folder.path()).status == 0);

  std::mt19937 random(1);
  for (int trial = 0; trial < 600; ++trial) {
    std::string damaged = whole;
    const std::size_t place = random() % whole.size();
    const std::size_t other = random() % whole.size();
    const std::size_t length = 1 + (random() % 12);
    switch (trial % 4) {
      case 0:
        damaged.resize(place);
        break;
      case 1:
        damaged.erase(place, length);
        break;
      case 2:
        damaged.insert(place, whole, other, length);
        break;
      default:
        damaged[place] = static_cast<char>(other);
        break;
    }
    folder.write("main.mas", damaged);
    const Outcome outcome = run_tropism({"check", "main.mas"}, folder.path());
    INFO("trial " << trial << "\n" << outcome.err);
    CHECK((outcome.status == 0 || (outcome.status == 2 && matches("...main.mas:...: error: ...", outcome.err))));
  }
}

}  // namespace tropism::test

#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

constexpr std::string_view passing = "agent a { ok. I(print(hello)). } expect a: ok.";
constexpr std::string_view endless = "agent a { I(tick). tropism again: [self, tick] I(tick). action tick: true. }";

}  // namespace

TEST_CASE("test runs each system once, and stores nothing", "[test]") {
  const TemporaryFolder folder;
  folder.write("all/b.mas", passing);
  folder.write("all/a/deep.mas", passing);
  folder.write("all/library.mas", "plan p { }");
  folder.write("all/notes.txt", "not a program");
  const Outcome outcome = run_tropism({"test", "all", "./all/b.mas"}, folder.path());
  CHECK(outcome.status == 0);
  CHECK(outcome.out == R"(ok    all/a/deep.mas  (1 expect, 0 messages)
ok    all/b.mas  (1 expect, 0 messages)
skip  all/library.mas  (declares no agent)

2 passed, 0 failed, 1 skipped
)");
  CHECK(!std::filesystem::exists(folder.path() / "runs"));
}

TEST_CASE("test gives the details of each failure, and goes on", "[test]") {
  const TemporaryFolder folder;
  folder.write("1.mas", "agent a { D(rich). }\nexpect a: rich.");
  folder.write("2.mas", "agent a extends nobody { }");
  folder.write("3.mas", "agent a { n(0). trigger t: n(N) -> m(1 / N). } expect a: n(0).");
  folder.write("4.mas", passing);
  const Outcome outcome = run_tropism({"test", "."}, folder.path());
  INFO(outcome.out);
  CHECK(outcome.status == 1);
  CHECK(matches(R"(FAIL  ./1.mas  (1 expect, 0 messages, 1 unmet expect)
...1.mas:2:1: does not hold: expect a: rich.
...a desires rich, which nothing serves
FAIL  ./2.mas  (does not compile)
      ./2.mas:1:17: error: unknown plan `nobody`
...
FAIL  ./3.mas  (1 expect, 0 messages, 1 rule error)
...division by zero...
ok    ./4.mas  (1 expect, 0 messages)

1 passed, 3 failed
)",
                outcome.out));
}

TEST_CASE("test fails a system that never ends", "[test]") {
  const TemporaryFolder folder;
  folder.write("a.mas", std::string(endless) + "agent b { n(0). trigger t: n(N) -> m(1 / N). }");
  folder.write("b.mas", passing);

  const Outcome rounds = run_tropism({"test", ".", "--max-rounds", "50"}, folder.path());
  CHECK(rounds.status == 1);
  CHECK_THAT(rounds.out, contains("did not end in 50 rounds") && contains("1 passed, 1 failed"));

  const Outcome time = run_tropism({"test", "a.mas", "--max-rounds", "1000000000000", "--timeout", "3"}, folder.path());
  CHECK(time.status == 1);
  CHECK_THAT(time.out, contains("did not end in 3 seconds") && contains("division by zero"));
}

TEST_CASE("test does not pass a path that holds no system", "[test]") {
  const TemporaryFolder folder;
  folder.write("good.mas", passing);
  folder.write("empty/notes.txt", "");
  folder.write("library/p.mas", "plan p { }");
  const Outcome outcome =
      run_tropism({"test", "good.mas", GENERATE("empty", "library", "library/p.mas")}, folder.path());
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, contains("holds no system") && contains("1 passed, 1 failed"));
}

TEST_CASE("test skips a system that needs outside parties, if it compiles", "[test]") {
  const TemporaryFolder folder;
  folder.write("open.mas", "external shop speaks fipa. agent a { } expect a: served.");
  folder.write("wrong.mas", "external shop speaks nothing.");
  const Outcome outcome = run_tropism({"test", "open.mas"}, folder.path());
  CHECK(outcome.status == 0);
  CHECK(matches("skip  open.mas  (needs outside parties...)\n\n0 passed, 0 failed, 1 skipped\n", outcome.out));
  CHECK(run_tropism({"test", "wrong.mas"}, folder.path()).status == 1);
}

TEST_CASE("test passes the examples as they are shipped", "[test]") {
  const Outcome outcome = run_tropism({"test", "examples"}, source_root());
  INFO(outcome.out);
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, contains("skip  examples/outside/shop.mas  (needs outside") && contains(" 0 failed"));
}

TEST_CASE("test reports a missing path before it runs anything", "[test]") {
  const TemporaryFolder folder;
  folder.write("good.mas", passing);
  const Outcome outcome = run_tropism({"test", "good.mas", "absent"}, folder.path());
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, contains("there is no file or folder absent"));
}

}  // namespace tropism::test

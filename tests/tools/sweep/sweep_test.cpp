#include <fmt/format.h>

#include <csignal>
#include <iterator>
#include <random>
#include <set>
#include <sstream>

#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

constexpr std::string_view cells = R"(param n = 1. param k = 1. param tag = none.
  agent cell(N) for N in 1..$n { value(N * $k). tag($tag). }
  agent clerk { total($n * $k). })";
constexpr std::string_view spinner = R"(param n = 0.
  agent a { I(tick(0)). tropism again: [self, tick(N)] N != $n -> I(tick(N + 1)). action tick(N): set last(N). })";

Outcome swept(std::string_view source, const Arguments& options) {
  const TemporaryFolder folder;
  folder.write("main.mas", source);
  return run_tropism(joined({"sweep", "main.mas"}, options), folder.path());
}

std::vector<std::string> children_of(const Process& process) {
  std::istringstream words(read_file(fmt::format("/proc/{0}/task/{0}/children", process.id())));
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace

TEST_CASE("a sweep does not write over a file that its program reads", "[sweep]") {
  const TemporaryFolder folder;
  folder.write("in.csv", "n\n1\n");
  folder.write("main.mas", R"(agent a { import "in.csv" as sale. })");
  const Outcome outcome =
      run_tropism({"sweep", "main.mas", "--measure", "a: sale(N)", "-o", "./in.csv"}, folder.path());
  CHECK(outcome.status == 2);
  CHECK(read_file(folder.path() / "in.csv") == "n\n1\n");
}

TEST_CASE("a sweep names a run with all the options that repeat it", "[sweep]") {
  const Outcome outcome =
      swept("param n = 1. param k = 0. agent a { I(go($n)). action go(1): true. } expect a: $n != 3.",
            {"--vary", "n=1..3", "--set", "k=2", "--shuffle", "--measure", "a: true"});
  CHECK_THAT(outcome.err, contains("FAIL  --set n=3 --seed 0 --set k=2 --shuffle  ("));
  CHECK_THAT(outcome.err,
             contains("1 run had a failure that nothing handled; `tropism run` names it, given --set n=2 "));
}

TEST_CASE("a sweep gives a row for each solution of each run", "[sweep]") {
  const Outcome outcome = swept(
      cells, {"--vary", "n=1..2", "--vary", "k = [-1.5, 10]", "--seeds", "[7, 3]", "--measure", "cell(N): value(V)"});
  CHECK(outcome.status == 0);
  CHECK(outcome.out ==
        "n,k,seed,N,V\n1,-1.5,7,1,-1.5\n1,-1.5,3,1,-1.5\n1,10,7,1,10\n1,10,3,1,10\n"
        "2,-1.5,7,1,-1.5\n2,-1.5,7,2,-3\n2,-1.5,3,1,-1.5\n2,-1.5,3,2,-3\n"
        "2,10,7,1,10\n2,10,7,2,20\n2,10,3,1,10\n2,10,3,2,20\n");
  CHECK(outcome.err == "8 runs gave 12 rows.\n");
}

TEST_CASE("equal solutions each have a row", "[sweep]") {
  CHECK(swept(cells, {"--set", "n=2", "--measure", "cell(_): tag(T)."}).out == "seed,T\n0,none\n0,none\n");
}

TEST_CASE("several measures share their columns", "[sweep]") {
  const Arguments measures{"--vary",    "tag=[f(\"x\")]", "--measure", "cell(N): value(V) & tag(T)",
                           "--measure", "clerk: total(V)"};
  CHECK(swept(cells, measures).out == R"csv(tag,seed,measure,N,V,T
"f(""x"")",0,1,1,1,"f(""x"")"
"f(""x"")",0,2,,1,
)csv");
  CHECK(swept(cells, joined(measures, {"--format", "jsonl"})).out ==
        R"json({"tag":"f(\"x\")","seed":0,"measure":1,"N":1,"V":1,"T":"f(\"x\")"}
{"tag":"f(\"x\")","seed":0,"measure":2,"N":null,"V":1,"T":null}
)json");
}

TEST_CASE("a parameter does not take the seed's column", "[sweep]") {
  CHECK(swept("param seed = 0. agent a { p($seed). }", {"--vary", "seed=5", "--measure", "a: p(X)"}).out ==
        "param.seed,seed,X\n5,0,5\n");
}

TEST_CASE("text stays text in a spreadsheet, and numbers stay numbers", "[sweep]") {
  const std::vector<std::pair<std::string, std::string>> terms{{"-5", "-5"},
                                                               {"-0.25", "-0.25"},
                                                               {"2s", "2000"},
                                                               {"\"=1+1\"", "'=1+1"},
                                                               {"'+a'", "'+a"},
                                                               {"\"-5\"", "'-5"},
                                                               {"'@sum'", "'@sum"},
                                                               {"\"007\"", "'007"},
                                                               {"\" =1\"", "' =1"},
                                                               {R"("\t=1")", "\"'\t=1\""},
                                                               {"\"'a\"", "''a"},
                                                               {"\"＝1\"", "'＝1"},
                                                               {"(1 > a)", "'1 > a"},
                                                               {"\"\"", "\"\""},
                                                               {"'Émile'", "Émile"},
                                                               {"\"a;=1\"", "\"a;=1\""},
                                                               {R"("a\n=1")", "\"a\n=1\""},
                                                               {"[a, b]", "\"[a, b]\""}};
  std::string facts;
  std::string rows = "seed,X\n";
  for (const auto& [term, cell] : terms) {
    facts += fmt::format("p({}). ", term);
    rows += fmt::format("0,{}\n", cell);
  }
  CHECK(swept("agent a { " + facts + "}", {"--measure", "a: p(X)"}).out == rows);
}

TEST_CASE("each run of a sweep is the one that run makes", "[sweep]") {
  const std::string source = read_file(source_root() / "examples/market.mas");
  const Outcome outcome = swept(source, {"--vary", "sellers=[3, 6]", "--seeds", "4..5", "--shuffle", "--format",
                                         "jsonl", "--measure", "buyer(N): paid(Price)"});
  std::multiset<std::string> rows;
  for (const Event& row : outcome.events())
    rows.insert(fmt::format("{} {} buyer({}) sold({})", field(row, "sellers"), field(row, "seed"), field(row, "N"),
                            field(row, "Price")));
  std::multiset<std::string> sales;
  for (const std::string sellers : {"3", "6"}) {
    for (const std::string seed : {"4", "5"}) {
      for (const Event& sent :
           run_source(source, {"--set", "sellers=" + sellers, "--seed", seed, "--shuffle"}).events()) {
        if (field(sent, "content").starts_with("sold("))
          sales.insert(fmt::format("{} {} {} {}", sellers, seed, field(sent, "receiver"), field(sent, "content")));
      }
    }
  }
  CHECK(rows.size() == 16);
  CHECK(rows == sales);
}

TEST_CASE("the rows come in one order, however many runs are made at once", "[sweep]") {
  std::vector lengths{0, 1, 2, 3, 30, 300, 3000, 10000};
  std::ranges::shuffle(lengths, std::mt19937(GENERATE(1U, 2U)));
  std::string rows = "n,seed,N\n";
  for (const int length : lengths) rows += fmt::format("{0},0,{0}\n", length);
  for (const char* jobs : {"1", "3", "64"}) {
    CHECK(swept(spinner,
                {"--vary", fmt::format("n=[{}]", fmt::join(lengths, ",")), "--measure", "a: last(N)", "--jobs", jobs})
              .out == rows);
  }
}

TEST_CASE("a sweep names each run that fails, and goes on", "[sweep]") {
  const Outcome outcome = swept(R"(param n = 1. param inverse = 1 / $n.
    agent b { m($n). trigger t: m(N) -> q(1 / (N - 1)). trigger spin: m(3) -> I(tick).
              action tick: true. tropism again: [self, tick] I(tick). }
    expect b: not m(2).)",
                                {"--vary", "n=0..5", "--max-rounds", "50", "--measure", "b: m(N) & X = 8 / (N - 4)"});
  CHECK(outcome.status == 1);
  CHECK(outcome.out == "n,seed,N,X\n5,0,5,8\n");
  INFO(outcome.err);
  CHECK(matches(R"(FAIL  --set n=0 --seed 0  (does not compile)
...division by zero...
FAIL  --set n=1 --seed 0  (1 expect, 0 messages, 1 rule error)
...
FAIL  --set n=2 --seed 0  (1 expect, 0 messages, 1 unmet expect)
...
FAIL  --set n=3 --seed 0  (did not end in 50 rounds; --max-rounds allows more)
FAIL  --set n=4 --seed 0  (rule error in a measure: ...division by zero)
1 run gave 1 row.
5 runs failed, and gave none.
)",
                outcome.err));
}

TEST_CASE("a sweep measures at the time of until, and says what it left untested", "[sweep]") {
  const Outcome outcome = swept(R"(param pause = 1s. agent a { n(0). I(tick). tropism again: [self, tick] I(tick).
    action tick: I(wait($pause)) & (n(N) -> set n(N + 1)). } expect a: n(0).)",
                                {"--vary", "pause=[1s, 20s]", "--until", "1m", "--measure", "a: n(N)"});
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "pause,seed,N\n1000,0,60\n20000,0,3\n");
  CHECK_THAT(outcome.err, contains("--until stopped 2 runs before any expect was tested"));
}

TEST_CASE("a sweep says when a measure finds nothing", "[sweep]") {
  const Outcome some = swept(cells, {"--vary", "n=0..2", "--measure", "cell(_): value(2)"});
  CHECK(some.status == 0);
  CHECK_THAT(some.err, contains("had no solution in 2 runs"));
  const Outcome misnamed = swept(cells, {"--measure", "sell(_): value(V)"});
  CHECK(misnamed.status == 1);
  CHECK_THAT(misnamed.err, contains("No agent matches `sell(_): value(V)`"));
}

TEST_CASE("a sweep follows a class through its parameters", "[sweep]") {
  CHECK(swept("param n = 1. class Box { var x: int; activity { self.x := $n } } main { b := new(Box) }",
              {"--vary", "n=[4, 5]", "--measure", "_: field(x, X)"})
            .out == "n,seed,X\n4,0,4\n5,0,5\n");
}

TEST_CASE("a sweep refuses bad options before it runs anything", "[sweep]") {
  const auto [options, complaint] = GENERATE(table<Arguments, std::string>({
      {{"--vary", "tga=[1]"}, "--vary tga: unknown parameter `tga`; did you mean `tag`?"},
      {{"--vary", "n"}, "write it as"},
      {{"--vary", "n=1,2"}, "'[1,2]'"},
      {{"--vary", "n=[]"}, "one value or more"},
      {{"--vary", "n=[1, X]"}, "--vary n: at column 5"},
      {{"--vary", "n=[1, 1.0]"}, "1 is given twice"},
      {{"--vary", "n=3..1"}, "the range is empty"},
      {{"--vary", "n=0.1..2"}, "whole numbers"},
      {{"--vary", "n=1", "--vary", "n=2"}, "given twice"},
      {{"--vary", "n=1", "--set", "n=2"}, "also given by --set"},
      {{"--vary=--seed=[1]"}, "unknown parameter"},
      {{"--seeds", "[-1]"}, "0 or more"},
      {{"--seeds", "0..9223372036854775807"}, "at most 1,000,000 runs"},
      {{"--seeds", "1..1000", "--vary", "n=1..1001"}, "at most 1,000,000 runs"},
      {{"--vary", "n=1..10001", "-o", "a.html"}, "at most 10,000 combinations"},
      {{"--measure", "value(V)"}, "'AGENT: condition'"},
      {{"--measure", "clerk: p. expect clerk: q"}, "'AGENT: condition'"},
      {{"--measure", "clerk: V > 1"}, "--measure:1:"},
      {{"-o", "main.mas"}, "end the name in .html"},
      {{"-o", "absent/a.html"}, "cannot write absent/a.html"},
      {{"--jobs", "0"}, "from 1 to 512"},
  }));
  const Outcome outcome = swept(cells, joined({"--measure", "clerk: total(T)"}, options));
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, contains(complaint));
}

TEST_CASE("a sweep refuses a system that needs outside parties", "[sweep]") {
  const Outcome outcome = swept("external shop speaks fipa. agent a { p. }", {"--measure", "a: p"});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("needs outside parties"));
}

TEST_CASE("a sweep puts its rows in a file, and stores no run", "[sweep]") {
  const TemporaryFolder folder;
  folder.write("main.mas", cells);
  for (const char* file : {"a.csv", "a.jsonl"})
    CHECK(run_tropism({"sweep", "main.mas", "--measure", "clerk: total(T)", "-o", file}, folder.path()).out.empty());
  CHECK(read_file(folder.path() / "a.csv") == "seed,T\n0,1\n");
  CHECK(read_file(folder.path() / "a.jsonl") == "{\"seed\":0,\"T\":1}\n");
  CHECK(!std::filesystem::exists(folder.path() / "runs"));
}

TEST_CASE("a sweep that is stopped keeps its rows, and leaves no process", "[sweep]") {
  const int signal = GENERATE(SIGINT, SIGTERM);
  const TemporaryFolder folder;
  folder.write("main.mas", spinner);
  Process sweep({"sweep", "main.mas", "--vary", "n=[1, -1, -2, -3]", "--measure", "a: last(N)", "--jobs", "2",
                 "--max-rounds", "1000000000000", "-o", "a.html"},
                folder.path());
  REQUIRE(sweep.wait_until([&] { return sweep.out().ends_with("1,0,1\n") && children_of(sweep).size() == 2; }));
  const std::vector<std::string> children = children_of(sweep);
  sweep.signal(signal);
  const Outcome outcome = sweep.wait();
  CHECK(outcome.status == 128 + signal);
  CHECK(outcome.err == "Stopped after 1 of 4 runs, with no page.\n");
  for (const std::string& child : children) CHECK(!std::filesystem::exists("/proc/" + child));
}

TEST_CASE("the plot of the example is what its command makes", "[sweep]") {
  const std::string source = read_file(source_root() / "examples/market.mas");
  std::string command;
  for (const std::string& line : lines_of(source)) {
    if (line.starts_with("//   ")) command += line.substr(2) + '\n';
  }
  const TemporaryFolder folder;
  folder.write("market.mas", source);
  const Outcome outcome =
      Process("bash", {"-c", "tropism() { \"$0\" \"$@\"; }\n" + command, binary().string()}, folder.path()).wait();
  INFO(command << outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK(read_file(folder.path() / "market.html") == read_file(source_root() / "examples/market.html"));
}

}  // namespace tropism::test

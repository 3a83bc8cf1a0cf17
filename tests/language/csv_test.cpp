// `import "x.csv" as name.`, on files as spreadsheets save them.
#include <fmt/core.h>

#include <filesystem>
#include <random>
#include <string>

#include "support/catch.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace tropism::test {
namespace {

using namespace std::string_literals;

Outcome import_sheet(std::string_view sheet) {
  const TemporaryFolder folder;
  folder.write("rows.csv", sheet);
  folder.write("main.mas", R"(agent a { import "rows.csv" as row. findall(R, B(R), Rows) -> I(print(Rows)). })");
  return run_tropism({"run", "main.mas", "--no-db", "--format", "jsonl"}, folder.path());
}

std::string facts_in_sheet(std::string_view sheet) {
  const Outcome outcome = import_sheet(sheet);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return field(outcome.events("print").at(0), "text");
}

}  // namespace

TEST_CASE("a sheet gives the same facts however it was saved", "[csv]") {
  const std::string sheet =
      GENERATE("item,price\ncafé,2.5\n\"a,\nb\",3\n", "\xEF\xBB\xBFitem,price\r\ncafé,2.5\r\n\"a,\r\nb\",3\r\n",
               "item,price\rcafé,2.5\r\"a,\rb\",3", "\"item\",\"price\"\n\"café\",\"2.5\"\n\"a,\nb\",\"3\"\n\n\n",
               "\nitem, price\n cafe\u0301 , 2.50\n,\n \n\"a,\nb\",3\n,\n");
  CHECK(facts_in_sheet(sheet) == R"([row(café, 2.5), row('a,\nb', 3)])");
}

TEST_CASE("a cell is a number if JSON says so, and else an atom", "[csv]") {
  CHECK(facts_in_sheet("x\n007\n-0\n1e3\n1.\n.5\n+1\n0x1\nNaN\n9007199254740993\n1.234\nX\nf(x)\n\" a\"\"\"\n") ==
        R"([row('007'), row(0), row(1000), row('1.'), row('.5'), row('+1'), row('0x1'), row('NaN'), )"
        R"x(row(9007199254740993), row(1.234), row('X'), row('f(x)'), row(' a"')])x");
  CHECK(facts_in_sheet("a,b\n,1\n\"1,5\",\n") == "[row('', 1), row('1,5', '')]");
  CHECK(facts_in_sheet("a,b\n") == "[]");
}

TEST_CASE("a sheet that cannot be read is refused with its place and the cause", "[csv]") {
  const auto [sheet, message] = GENERATE(table<std::string, std::string>({
      {"a,b\n\"x\ny\",1\n1,2,3\n", "rows.csv:4:1: error: this row has 3 cells, but the header has 2"},
      {"a,b\n1,2\n3\n", "rows.csv:3:1: error: this row has 1 cell, but the header has 2"},
      {"a,b\n5\" nail,2\n", "rows.csv:2:2: error: a quote stands in the middle"},
      {"a,b\n\"x,2\n3,4\n", "rows.csv:2:1: error: a quote in this row is never closed"},
      {"a;b, net\nx;2,5\n", "rows.csv:1:1: error: this header has semicolons or tabs"},
      {"\"a\"\t\"b\"\nx\t1\n", "this header has semicolons or tabs"},
      {"sep=;\r\na;b\r\n", "this header has semicolons or tabs"},
      {"Prices\na,b\nx,1\n", "delete a title above it"},
      {"Prices,\na,b\nx,1\n", "rows.csv:1:1: error: this row looks like a title"},
      {"a,b\ncaf\xE9,1\n", "rows.csv:2:4: error: invalid UTF-8"},
      {"\xFF\xFEz\0,\0y\0"s, "this file is UTF-16"},
      {"PK\3\4", "this is a workbook"},
      {"\n\n", "this file has no rows"},
      {"a\n12345678901234567890\n", "is out of range"},
      {"a\n1e999\n", "is out of range"},
      {"a" + repeat(",a", 1000) + "\n", "main.mas:1:32: error: this file has more than 1000 columns"},
  }));
  const Outcome outcome = import_sheet(sheet);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains(message));
}

TEST_CASE("any text comes back from a quoted cell", "[csv]") {
  std::mt19937 random(1);
  const std::vector<std::pair<std::string, std::string>> pieces{
      {"\"\"", "\""}, {",", ","}, {";", ";"}, {"\r\n", "\\n"}, {"\t", "\\t"}, {" ", " "}, {"'", "\\'"}, {"é", "é"}};
  std::string sheet = "n,text\n";
  std::string facts;
  for (int row = 0; row < 200; ++row) {
    std::string cell;
    std::string atom;
    for (auto left = random() % 6; left > 0; --left) {
      const auto& [written, printed] = pieces[random() % pieces.size()];
      cell += written;
      atom += printed;
    }
    sheet += fmt::format("{},\"{}?\"\n", row, cell);
    facts += fmt::format("{}row({}, '{}?')", row == 0 ? "" : ", ", row, atom);
  }
  CHECK(facts_in_sheet(sheet) == "[" + facts + "]");
}

TEST_CASE("equal rows give one fact, and a warning", "[csv]") {
  CHECK(facts_in_sheet("a,b\nx,1\ny,1\nx,1.0\n") == "[row(x, 1), row(y, 1)]");
  CHECK_THAT(import_sheet("a,b\nx,1\ny,1\nx,1.0\n").err, contains("rows.csv:4:1: warning: this row repeats"));
}

TEST_CASE("text among a column's numbers gets a warning", "[csv]") {
  CHECK_THAT(import_sheet("a,b\nx,1\ny,\"1,000\"\nz,2\n").err,
             contains("rows.csv:3:1: warning: '1,000' is an atom, though most of column 2 is numbers"));
  CHECK_THAT(import_sheet("a,b\n1,1\n007,\n2,2\n").err, !contains("warning"));
}

TEST_CASE("a run keeps its sheets", "[csv]") {
  const TemporaryFolder folder;
  folder.write("lib/rows.csv", "n\r\n1\r\n2\r\n");
  folder.write("lib/sums.plan", R"(plan summing {
    import "rows.csv" as row.
    findall(N, row(N), Ns) & Total = sum(Ns) -> I(print("total ", Total)).
  })");
  folder.write("main.mas", R"(import "lib/sums.plan".
    agent a { import "lib/rows.csv" as own. I(go). action go: I(wait(1s)) & I(spawn(b, summing)). }
    expect a: own(2).)");
  REQUIRE_THAT(run_tropism({"run", "main.mas", "--db", "run.db", "--max-rounds", "1"}, folder.path()).out,
               !contains("total"));
  std::filesystem::remove(folder.path() / "lib/rows.csv");
  const Outcome resumed = run_tropism({"resume", "run.db"}, folder.path());
  CHECK(resumed.status == 0);
  CHECK_THAT(resumed.out, contains("total 3"));
  CHECK(run_tropism({"replay", "run.db", "--verify"}, folder.path()).status == 0);
  CHECK_THAT(run_tropism({"check", "main.mas"}, folder.path()).err, contains("cannot read lib/rows.csv"));
}

}  // namespace tropism::test

// Random programs get random assertions at every statement. Those that the prover rejects are struck out until the
// rest is proved. Each assertion also exists as a formula for `verify`, which then tests it in every run.
#include <fmt/format.h>

#include <random>
#include <regex>
#include <set>

#include "language/classes/ask.hpp"
#include "support/catch.hpp"

namespace tropism::test {
namespace {

/// In the formula, S is the agent that makes the assertion.
struct Claim {
  std::string assertion;
  std::string formula;
};

class RandomOutline {
 public:
  explicit RandomOutline(unsigned seed) : random_(seed) {
    for (int count = 0; count < 3; ++count) traits_.push_back(random_trait());
    claim_about("self", "C = S");
    plain("class Cell { var x: int, link: Cell;");
    plain("method join(c: Cell) { var t: int;");
    point("self.link := c;");
    end_of_method();
    plain("method use(n: int, u: Belief): int { var t: int;");
    statements(3, "x", true);
    point("return t;");
    end_of_method();
    plain("activity { var t: int;");
    statements(1, "x", false);
    point("while true do");
    point("answer(join, use);");
    point("skip; od } }");

    claim_about("self.link", "holds(S, field(link, C))");
    plain("class User { var y: int, link: Cell;");
    plain("method go(c: Cell) { var t: int;");
    point("self.link := c;");
    end_of_method();
    plain("activity { var t: int;");
    point("answer(go);");
    statements(1, "y", false);
    // A call's precondition need not hold once the call is taken, which the caller cannot see.
    point(fmt::format("t := self.link.use({}, {});", below(3), literal()), false);
    statements(1, "y", false);
    point(below(2) == 0 ? "new(Cell);" : "skip;");
    point("skip; } }");

    claim_about("a", "holds(S, local(a, C))");
    plain("main { var a: Cell;");
    point("a := new(Cell);");
    point(below(2) == 0 ? "b := a;" : "b := new(Cell);");
    point("v := new(User);");
    point("v.go(a);", false);
    point(below(2) == 0 ? "a.join(b);" : fmt::format("a.use({}, {});", below(3), literal()), false);
    point("skip; }");
  }

  /// Each assertion has a number of its own in it, by which it is known when it fails.
  [[nodiscard]] std::string source() const {
    std::string text;
    for (const Line& line : lines_) {
      std::string all = "true";
      for (const std::size_t id : line.assertions) {
        if (!struck.contains(id)) all += fmt::format(" & ({} | {} = 0)", claims_[claim_of_[id - 1]].assertion, id);
      }
      text += (line.assertions.empty() ? "" : "{ " + all + " } ") + line.text + '\n';
    }
    return text;
  }

  [[nodiscard]] std::string properties() const {
    std::string text;
    for (std::size_t number = 1; number <= lines_.size(); ++number) {
      for (const std::size_t id : lines_[number - 1].assertions) {
        if (struck.contains(id) || !lines_[number - 1].is_tested) continue;
        text +=
            fmt::format("property p{}: AG(holds(S, control(at, L) & split(L, \":\", [\"{}\" | _])) -> not not ({})).\n",
                        id, number, claims_[claim_of_[id - 1]].formula);
      }
    }
    return text;
  }

  std::set<std::size_t> struck;

 private:
  struct Line {
    std::string text;
    std::vector<std::size_t> assertions{};
    bool is_tested = false;
  };

  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
  std::string literal() { return std::array{"p", "~p", "q"}.at(below(3)); }

  /// Something about one cell: `{0}` in the assertion, and C in the formula.
  Claim random_trait() {
    const std::string test = below(2) == 0 ? fmt::format(">= {}", below(2)) : fmt::format("<= {}", below(3));
    const std::string belief = literal();
    const std::array<Claim, 4> all{{{"{0}.x " + test, "holds(C, field(x, V)) & V " + test},
                                    {"{0}.(" + belief + ")", "holds(C, " + belief + ")"},
                                    {"{0}.(" + belief + ") = false", "holds(C, not " + belief + ")"},
                                    {"{0}.link != {0}", "holds(C, field(link, V)) & V != C"}}};
    return all.at(below(all.size()));
  }

  /// The points from here on claim each trait of that cell, and of all cells.
  void claim_about(const std::string& cell, const std::string& finding) {
    first_claim_ = claims_.size();
    claims_.push_back({"forall z: Cell, w: Cell (z = w)", "not holds(cell(2), true)"});
    for (const auto& [assertion, formula] : traits_) {
      claims_.push_back({fmt::format(fmt::runtime(assertion), cell), fmt::format("{} & {}", finding, formula)});
      claims_.push_back({"forall z: Cell (" + fmt::format(fmt::runtime(assertion), "z") + ")",
                         "forall(holds(cell(N), true) & C = cell(N), " + formula + ")"});
    }
  }

  void plain(std::string text) { lines_.push_back({std::move(text)}); }
  void point(std::string text, bool is_tested = true) {
    lines_.push_back({.text = std::move(text), .is_tested = is_tested});
    for (std::size_t claim = first_claim_; claim < claims_.size(); ++claim) {
      claim_of_.push_back(claim);
      lines_.back().assertions.push_back(claim_of_.size());
    }
  }
  void end_of_method() { point("}", false); }

  void statements(int count, const std::string& own, bool has_parameters) {
    while (count-- > 0) {
      const bool is_choice = below(4) == 0;
      if (is_choice) point(below(2) == 0 ? "if query(" + literal() + ") then" : "if self." + own + " > 0 then");
      const std::string belief = has_parameters && below(2) == 0 ? "u" : literal();
      const std::string number = has_parameters && below(3) == 0 ? "n" : std::to_string(below(3));
      const std::array all{"assert(" + belief + ");", "retract(" + belief + ");",
                           fmt::format("self.{} := {};", own, number), fmt::format("self.{0} := self.{0} + 1;", own),
                           "t := self." + own + ';'};
      point(all.at(below(all.size())) + (is_choice ? " fi" : ""));
    }
  }

  std::mt19937 random_;
  std::vector<Claim> claims_;
  std::vector<Claim> traits_;
  std::size_t first_claim_ = 0;
  std::vector<std::size_t> claim_of_;
  std::vector<Line> lines_;
};

Outcome test_in_every_run(const RandomOutline& outline) {
  return ask_of_source("verify", outline.source() + outline.properties(),
                       {"--no-db", "--quiet", "--max-states", "8000"});
}

}  // namespace

TEST_CASE("what is proved of a random program is true in its runs", "[classes]") {
  const std::regex number(R"(\| (\d+) = 0\b)");
  std::ptrdiff_t proved = 0;
  for (unsigned seed = 1; seed <= 10; ++seed) {
    RandomOutline outline(seed);
    INFO("seed " << seed);
    CHECK(test_in_every_run(outline).status == 1);
    for (Outcome proof; (proof = ask_of_source("prove", outline.source(), {"--quiet"})).status != 0;) {
      INFO(outline.source() << proof.err);
      REQUIRE_FALSE(proof.events("condition").empty());
      for (const Event& condition : proof.events("condition")) {
        const std::string failing = field(condition, "failing");
        REQUIRE(std::regex_search(failing, number));
        for (std::sregex_iterator found(failing.begin(), failing.end(), number), end; found != end; ++found)
          outline.struck.insert(std::stoul((*found)[1]));
      }
    }
    const Outcome tested = test_in_every_run(outline);
    INFO(outline.source() << tested.out << tested.err);
    CHECK((tested.status == 0 || tested.status == 4));
    proved += std::ranges::count(outline.properties(), '\n');
  }
  CHECK(proved > 50);
}

}  // namespace tropism::test

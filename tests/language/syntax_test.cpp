// The parser and its diagnostics, from text to tree or to message.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "language/syntax/parse.hpp"
#include "support/catch.hpp"

namespace tropism::test {
namespace {

using ast::Form;
using namespace std::string_literals;

struct Parsed {
  explicit Parsed(std::string text)
      : file(parse_file(sources, sources.add({.name = "test.mas", .text = std::move(text)}), diagnostics)) {}

  [[nodiscard]] std::string rendered() const { return diagnostics.render(sources, false); }

  /// `line:column message` for each error.
  [[nodiscard]] std::vector<std::string> errors() const {
    std::vector<std::string> all;
    for (const auto& error : diagnostics.all()) {
      const auto at = sources.position(error.span);
      all.push_back(fmt::format("{}:{} {}", at.line, at.column, error.message));
    }
    return all;
  }

  Sources sources;
  Diagnostics diagnostics;
  ast::File file;
};

std::string_view label(Form form) {
  constexpr auto operators = std::to_array<std::string_view>(
      {"list", "open",  "record", "open record", "|", "&",   "->",  "not",  "each", "set",
       "try",  "after", "=",      "!=",          "<", "<=",  ">",   ">=",   "@",    "@new",
       "~",    "+",     "-",      "*",           "/", "div", "mod", "minus"});
  return operators.at(static_cast<std::size_t>(form) - static_cast<std::size_t>(Form::list));
}

/// Operators as `(op a b)`, compounds as `{name a b}`.
std::string show(const ast::Expr& expr) {
  std::string args;
  for (const auto& arg : expr.args) args += ' ' + show(arg);
  switch (expr.form) {
    case Form::atom:
      return expr.text;
    case Form::variable:
      return "var:" + expr.text;
    case Form::integer:
      return std::to_string(expr.integer);
    case Form::real:
      return fmt::format("real:{}", expr.real);
    case Form::string:
      return '"' + expr.text + '"';
    case Form::self:
      return "<self>";
    case Form::otherwise:
      return "<else>";
    case Form::parameter:
      return "param:" + expr.text;
    case Form::blank:
      return "blank:" + expr.text;
    case Form::compound:
      return fmt::format("{{{}{}}}", expr.text, args);
    case Form::function:
      return fmt::format("({}{})", expr.text, args);
    default:
      return fmt::format("({}{})", label(expr.form), args);
  }
}

/// The tree of an expression, or its first error.
std::string tree(std::string text) {
  Sources sources;
  Diagnostics diagnostics;
  const auto expr = parse_expression(sources, sources.add({.name = "term", .text = std::move(text)}), diagnostics);
  return expr ? show(*expr) : "error: " + diagnostics.all().at(0).message;
}

std::string repeat(std::string_view text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

/// `‸` marks each place where an error must point. No other error may be reported.
void check_mistakes(std::string text, const std::string& fragment = "") {
  INFO(text);
  constexpr std::string_view mark = "‸";
  std::vector<std::size_t> marked;
  for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark)) {
    marked.push_back(at);
    text.erase(at, mark.size());
  }
  const Parsed parsed(text);
  INFO(parsed.rendered());
  std::vector<std::size_t> reported;
  std::string words;
  for (const auto& error : parsed.diagnostics.all()) {
    reported.push_back(error.span.begin);
    words += error.message + '\n' + error.hint + '\n';
    CHECK_FALSE(error.hint.empty());
  }
  std::ranges::sort(reported);
  CHECK(reported == marked);
  CHECK_THAT(words, contains(fragment));
}

void check_item(const std::string& item, const std::string& fragment) {
  check_mistakes("agent a { " + item + " fine. }\nagent b { fine. }\n", fragment);
}

constexpr std::string_view program = R"mas(import "lib/other.plan".
param limit = 2 * 1.5s.
acl market extends fipa, sacl {
  performative offer, counter: commissive.
  reply offer -> counter | null.
  protocol haggle extends base {
    start -> asking(Ask) : initiator propose(Ask).
    asking(Ask), thinking -> sold(Bid) : participant counter(Bid) | agree if Bid >= Ask * 0.9.
    any -> expired : after 30s.
    succeeds at sold.   fails at expired, over.
  }
}
/* A plan. */
plan shop extends server speaks market {
  stock('café crème', [1, 2 | _], "two\n").  // a fact
  ok(X) :- open & not banned(X).
  trigger restock: stock(I, 0) -> I(order(?who, I) @ new C) & [_, inform(self, P)] B(P).
  tropism serve: [S, request(self, A)] ok(A) -> I(A) | else -> each (q(X) -> ~r(-X)).
  action deliver(Item): stock(Item, N) -> set stock(Item, N - 1).
}
agent shop(N) for N in 1..$limit extends shop speaks market { }
expect shop(_): stock(book, 1).
)mas";

TEST_CASE("syntax: operators bind as the reference says") {
  CHECK(tree("a | b -> c & d | e") == "(| a (-> b (& c d)) e)");
  CHECK(tree("a -> b -> c") == "(-> a (-> b c))");
  CHECK(tree("a & (b & c) & d") == "(& a (& b c) d)");
  CHECK(tree("not a = b & not not c") == "(& (not (= a b)) (not (not c)))");
  CHECK(tree("each (a -> b) & set c(1)") == "(& (each (-> a b)) (set {c 1}))");
  CHECK(tree("1 - 2 - 3 * 4 / 5 + 6 div 7 mod 8") == "(+ (- (- 1 2) (/ (* 3 4) 5)) (mod (div 6 7) 8))");
  CHECK(tree("~~p * -X") == "(* (~ (~ p)) (minus var:X))");
  CHECK(tree("a<b & a<=b & a>b & a>=b & a!=~b") == "(& (< a b) (<= a b) (> a b) (>= a b) (!= a (~ b)))");
  CHECK(tree("X<-1") == "(< var:X -1)");
  CHECK(tree("a @ C & a @ new & a @ new C") == "(& (@ a var:C) (@ a new) (@new a var:C))");
  CHECK(tree("a < b < c") == "error: comparisons do not chain");
  CHECK(tree("(a < b) = c") == "(= (< a b) c)");
}

TEST_CASE("syntax: lists and the prefix [Agent, Act]") {
  CHECK(tree("[]") == "(list)");
  CHECK(tree("[a, b]") == "(list a b)");
  CHECK(tree("[a, b] = L") == "(= (list a b) var:L)");
  CHECK(tree("[a -> b, c & d | T]") == "(open (-> a b) (& c d) var:T)");
  CHECK(tree("[(a | b)]") == "(list (| a b))");
  CHECK(tree("I(a) & [s, f(x, y)] p & q") == "(& {I a} (after s {f x y} p) q)");
  CHECK(tree("[a, b] [c, d] (p -> q)") == "(after a b (after c d (-> p q)))");
  CHECK(tree("[a, b] [c, d]") == "(after a b (list c d))");
  CHECK_THAT(tree("[a, b, c] p"), contains("error"));
}

TEST_CASE("syntax: names") {
  CHECK(tree("f(_, X, _y, $p, ?who, self, else, true)") ==
        "{f var:_ var:X var:_y param:p blank:who <self> <else> true}");
  CHECK(tree("DONE(a | b)") == "{DONE (| a b)}");
  CHECK(tree("'+'(1, 2)") == "{+ 1 2}");
  CHECK(tree("foo (a)") == "{foo a}");
  CHECK(tree("f(Łódź, 日本, notable, info, 'not')") == "{f var:Łódź 日本 notable info not}");
  CHECK_THAT(tree("B (p)"), contains("error"));
  CHECK_THAT(tree("_f(p)"), contains("error"));
}

TEST_CASE("syntax: keywords are keywords only where one is expected") {
  CHECK(tree("set(a, b) & set & set (a)") == "(& {set a b} set (set a))");
  const Parsed parsed(
      "acl x { protocol p { succeeds -> fails : initiator after. plan, agent -> if : participant end. } }"
      "agent agent { action(x). trigger. tropism (y) :- end. new. expect. action action: set. }");
  REQUIRE(parsed.errors().empty());
  CHECK(parsed.file.acls.at(0).protocols.at(0).arcs.size() == 2);
  std::vector<ast::ItemKind> kinds;
  for (const auto& item : parsed.file.agents.at(0).body.items) kinds.push_back(item.kind);
  using enum ast::ItemKind;
  CHECK(kinds == std::vector{statement, statement, knowledge, statement, statement, action});
}

TEST_CASE("syntax: numbers and durations") {
  CHECK(tree("9007199254740993") == "9007199254740993");
  CHECK(tree("9223372036854775807") == "9223372036854775807");
  CHECK(tree("-9223372036854775808") == "-9223372036854775808");
  CHECK(tree("[3.0, 0.1, 1e10, -2.5E-3, 1e+21, 5e-324]") ==
        "(list real:3 real:0.1 real:10000000000 real:-0.0025 real:1e+21 real:5e-324)");
  CHECK(tree("[250ms, 1.5s, 2m, 1.1h, -1d, 1e3s, 0.0s]") == "(list 250 1500 120000 3960000 -86400000 1000000 0)");
  CHECK(tree("9223372036854775807ms") == "9223372036854775807");
  CHECK(tree("1 -2 - -3 - -(4)") == "(- (- (- 1 2) -3) (minus 4))");
  CHECK(Parsed("param x = X = 3.\nparam y = 3.5.").errors().empty());

  for (const auto* text : {"9223372036854775808", "-9223372036854775809", "106751991168d", "1e999", "1e99999999999s"}) {
    CHECK_THAT(tree(text), contains("too large"));
  }
  CHECK_THAT(tree("0.5ms"), contains("whole number of milliseconds"));
  for (const auto* text : {"5sec", "0x1F", "1_000", "1h30m", "1e"}) CHECK_THAT(tree(text), contains("not a number"));
}

TEST_CASE("syntax: escapes and normal form") {
  CHECK(tree(R"("\\ \' \" \n \t \r \u{1F600} // /*")") == "\"\\ ' \" \n \t \r 😀 // /*\"");
  CHECK(tree(R"('\u{0}')") == "\0"s);
  CHECK(tree("cafe\u0301") == "caf\u00E9");
  CHECK(tree(R"('cafe\u{301}')") == "caf\u00E9");
  CHECK(tree("E\u0301") == "var:\u00C9");
  CHECK(tree("\"cafe\u0301\"") == "\"cafe\u0301\"");
  for (const auto* text : {R"("\q")", R"("\u41")", R"("\u{}")", R"("\u{D800}")", R"("\u{110000}")", R"("\u{41")"}) {
    CHECK_THAT(tree(text), contains("escape"));
  }
}

TEST_CASE("syntax: an ACL") {
  const Parsed parsed{std::string(program)};
  REQUIRE(parsed.errors().empty());
  const auto& acl = parsed.file.acls.at(0);
  CHECK(acl.name.text == "market");
  CHECK(acl.parents.size() == 2);
  CHECK(acl.performatives.at(1).name.text == "counter");
  CHECK(acl.performatives.at(1).category.text == "commissive");
  CHECK(acl.replies.at(0).performative.text == "offer");
  CHECK(acl.replies.at(0).answers.at(1).text == "null");

  const auto& protocol = acl.protocols.at(0);
  CHECK(protocol.parent.value().text == "base");
  CHECK(protocol.successes.size() == 1);
  CHECK(protocol.failures.size() == 2);
  const auto& arc = protocol.arcs.at(1);
  CHECK(show(arc.sources.at(1)) == "thinking");
  CHECK(show(arc.target) == "{sold var:Bid}");
  CHECK(arc.mover == ast::Mover::participant);
  CHECK(arc.acts.size() == 2);
  CHECK(show(arc.test.value()) == "(>= var:Bid (* var:Ask real:0.9))");
  const auto& timeout = protocol.arcs.at(2);
  CHECK(timeout.mover == ast::Mover::timeout);
  CHECK(show(timeout.acts.at(0)) == "30000");
  CHECK_FALSE(timeout.test);
  CHECK(parsed.sources.text(timeout.span) == "any -> expired : after 30s.");
}

TEST_CASE("syntax: plans, agents and the other declarations") {
  const Parsed parsed{std::string(program)};
  const auto& file = parsed.file;
  CHECK(file.imports.at(0).text == "lib/other.plan");
  CHECK(show(file.parameters.at(0).value) == "(* 2 1500)");
  CHECK(show(file.expectations.at(0).agent) == "{shop var:_}");
  CHECK(show(file.expectations.at(0).condition) == "{stock book 1}");

  const auto& body = file.plans.at(0).body;
  CHECK(body.parents.at(0).text == "server");
  CHECK(body.speaks.at(0).text == "market");
  std::vector<std::string> items;
  items.reserve(body.items.size());
  for (const auto& item : body.items) items.push_back(fmt::format("{}/{}", item.name.text, item.parts.size()));
  CHECK(items == std::vector<std::string>{"/1", "/2", "restock/1", "serve/3", "deliver/2"});
  CHECK(parsed.sources.text(body.items.at(1).span) == "ok(X) :- open & not banned(X).");

  const auto& range = file.agents.at(0).ranges.at(0);
  CHECK(range.variable.text == "N");
  CHECK(show(range.low) == "1");
  CHECK(show(range.high.value()) == "param:limit");
}

TEST_CASE("syntax: a span covers the brackets of its parts") {
  const Parsed parsed("param x = (1 + 2) * (-3).");
  const auto& product = parsed.file.parameters.at(0).value;
  CHECK(parsed.sources.text(product.span) == "(1 + 2) * (-3)");
  CHECK(parsed.sources.text(product.args.at(0).span) == "1 + 2");
  CHECK(parsed.sources.text(product.args.at(1).span) == "-3");
}

TEST_CASE("syntax: a file means the same however it was saved") {
  for (const auto* text : {"\xEF\xBB\xBF// one\r\n\r\nplan p { é. ‸}", "// one\r\rplan p { é. ‸}"}) {
    CHECK(Parsed(text).errors() == std::vector<std::string>{"3:13 unexpected character `‸` (U+2038)"});
  }
  CHECK(Parsed("").errors().empty());
  CHECK(Parsed("// no line break").errors().empty());
}

TEST_CASE("syntax: a wrong encoding is one error") {
  check_mistakes("agent a { caf‸\xE9. th\xE9. }", "invalid UTF-8");
  check_mistakes("// ‸\xED\xA0\x80", "invalid UTF-8");
  check_mistakes("‸\xFF\xFEp\0l\0"s, "UTF-16");
  check_mistakes("‸p\0l\0a\0n\0"s, "UTF-16");
  check_mistakes("‸\xFF\xFE\0\0p\0\0\0"s, "UTF-32");
  check_mistakes("‸\0\0\0p"s, "UTF-32");
  check_mistakes("agent a { ‸\0 }"s, "NUL");
}

TEST_CASE("syntax: habits from elsewhere are named") {
  check_item("p(‸“one. Two”).", "curly quote");
  check_item("p(‸‘one’).", "curly quote");
  check_item("p‸\u00A0&\u00A0q.", "no-break space");
  check_item("p‸\x1B.", "invisible character U+001B");
  check_item("‸# it's one. Two\n# three\n", "`// comment`");
  check_item("p. ‸% note\n", "`// comment`");
  check_item("p(N ‸% 2).", "`mod`");
  check_item("p :- a‸; b.", "`|`");
  check_item("p :- a‸, b.", "`&`");
  check_item("p :- (a‸, b).", "`&`");
  check_item("p :- X ‸== 1.", "write `=`");
  check_item("p :- X ‸=< 1.", "write `<=`");
  check_item("p :- X ‸is 1.", "write `=`");
  check_item("p :- ‸\\+ q.", "write `not`");
  check_item("p ‸<- q.", "`head :- condition.`");
  check_item("p ‸∧ q ∨ r.", "write `&`");
  check_item("‸¬p.", "`~p`");
  check_item("trigger t: p ‸→ q.", "write `->`");
  check_item("DONE(‸≪a, b≫).", "`DONE(Agent, Act)`");
  check_item("I(stop(‸)).", "no brackets");
  check_item("p(‸{a}).", "`[ ]`");
  check_item("p(‸{a).", "`[ ]`");
}

TEST_CASE("syntax: the paper's notation and a word processor's signs are named") {
  check_item("‸B_s φ.", "`B(r, p)`");
  check_item("‸Dₛ φ.", "`D(p)`");
  check_item("p(φ‸₁).", "the plain `1`");
  check_item("p(φ‸^c).", "`~p`");
  check_item("p :- a ‸↔ b.", "`(a -> b) & (b -> a)`");
  check_item("p(a‸，b).", "the plain `,`");
  check_item("p(1‸‑2).", "the plain `-`");
  check_item("p :‸− q.", "plain hyphen");
  check_item("p‸\u200B.", "zero-width space");
}

TEST_CASE("syntax: each form of AgentSpeak is given its counterpart") {
  check_item("‸+!g : c <- .print(1); a.", "D(goal) & context");
  check_item("‸@label +!g <- a.", "D(goal) & context");
  check_item("‸-!g <- a.", "failed(act)");
  check_item("‸+p[source(S)] <- a.", "[Sender, inform(self, p)]");
  check_item("‸-p : q <- a.", "not p & context");
  check_item("‸.send(b, tell, p).", "I(inform(bob, p))");
  check_item("trigger t: ‸.my_name(N) -> p(N).", "`self`");
  check_item("p(X) :- ‸.member(X, [1]).", "leave out the dot");
  check_item("action a: ‸-+n(1).", "`set name(Value)`");
  check_item("action a: ‸?n(X) & p(X).", "in a condition");
  check_item("p‸[source(self)].", "annotation");
  check_item("action a: ‸if (p(1)) { q }", "| else ->");
  check_item("action a: ‸for (p(X)) { q(X) }", "`each");
  check_item("‸+!g : c <- a.", "one such clause for each plan");
  check_item("‸+!g : c.", "one such clause for each plan");
  check_item("‸@label -!g <- a.", "`try I(goal) else (reason(Why) -> effects)`");
  check_item("‸+?price(X) <- X = 1.", "an action with a result");
  check_item("‸+!g <- .wait(ready); .fail.", "`I(fail(Reason))`; for `.wait`");
  check_item("‸+!g <- X = math.sqrt(2).", "the function `sqrt(…)`");
  check_item("action a: ‸.wait(ready).", "`I(await(condition))`");
  check_item("action a: p & ‸.fail.", "`I(fail(Reason))`");
  check_item("action a: ‸while (p) { q }", "`while (condition -> effects)`");
  check_item("action a: I(print(‸math.ceil(1.5))).", "`ceiling(X)`");
  check_item("p(X) :- X = 2 ‸** 3.", "`pow(X, Y)`");
  check_item("action a: c ‸<- b.", "context -> I(step)");
  check_item("trigger t: p‸[source(percept)] -> q.", "`inhabits`");
  check_mistakes("‸at(home).\n!go.\n+!go <- walk.", "clause of `action g`");
  check_mistakes("‸MAS shop { agents: a; }", "`environment name { ... }`");
  check_mistakes("agent a { action go: try(I(a)) ‸else true. }", "with a space");
  check_mistakes("agent a { action go: try I(a) ‸& I(b) else true. }", "bracket several");
  check_mistakes("agent a inhabits e ‸speaks fipa { }", "speaks acl inhabits environment");
  check_mistakes("‸+!g <- a.", "inside `agent name");
}

TEST_CASE("syntax: slips are named") {
  check_item("‸triger t: a -> b.", "did you mean `trigger`?");
  check_item("‸expect a: p.", "top level");
  check_item("trigger ‸Name: a -> b.", "small letter");
  check_item("tropism t: ‸a -> b.", "[Agent, Act]");
  check_item("trigger ‸D(g) -> b.", "needs a name");
  check_item("tropism ‸[S, a] b.", "needs a name");
  check_item("tropism t: [S, a] ‸-> b.", "delete the `->`");
  check_item("B ‸(p).", "delete the space");
  check_item("p(‸mod).", "reserved");
  check_item("X = ‸not p.", "brackets");
  check_item("p(a ‸b).", "`,`");
  check_item("p(a)‸).", "closes nothing");
  check_mistakes("agent a ‸extend b { }", "did you mean `extends`?");
  check_mistakes("acl x { protocol p { a -> b : ‸initator c. } }", "did you mean `initiator`?");
  check_mistakes("agent a { }‸.", "none after a `}`");
}

TEST_CASE("syntax: what is left open is shown at its opening") {
  check_item("p‸(f(a), b.", "unclosed `(`");
  check_item("p(‸[a, b).", "unclosed `[`");
  check_item("p(‸\"a). q(\"b\").\n", "unclosed string");
  check_mistakes("agent a { p(‸\"text). } // note\nagent b { }", "unclosed string");
  check_mistakes("agent a {\n  p(‸'text).\n  q.\n}", "unclosed quoted atom");
  check_mistakes("agent a { p(1, ‸/* two). }", "unclosed comment");
  check_mistakes("agent a ‸{ p.\nagent b { q. }", "unclosed `{`");
  check_mistakes("acl x {\n  protocol p ‸{\n  protocol q { }\n}", "unclosed `{`");
  check_mistakes("agent a ‸{ p.", "unclosed `{`");
}

TEST_CASE("syntax: a missing full stop is shown at the end of its item") {
  check_mistakes("agent a {\n  p(1)‸ // note\n\n  q‸\n  trigger t: a -> b‸\n}", "missing full stop");
  check_mistakes("import \"x\"‸\nparam y = 1‸\nagent a { p‸ }\nexpect a: p‸\n", "missing full stop");
  check_mistakes("agent a {\n  trigger t: a‸\n    b -> c.\n}", "`&`");
}

TEST_CASE("syntax: each mistake gives one error") {
  check_mistakes("agent a { p(1,‸). }\nagent b {\n  trigger t ‸p -> q.\n  fine.\n  q & ‸.\n}");
  check_mistakes("agent a {\n  p‸;\n  q‸;\n  r‸;\n}");
  check_mistakes("plan ‸3 { p(‸99999999999999999999). q(\"‸\\q\"). }");
  check_mistakes("agent a\n  ‸p.\n  q(‸,).\n}");
  check_mistakes("‸p. q. r.\nagent a { } ‸}");
  check_mistakes("‸agnet a { p. }\n‸agnet b { q. }");
  check_mistakes("acl x {\n  ‸protcol p { a -> b : after 1s. }\n  reply a -> b‸, c.\n  performative d‸.\n}");

  const Parsed parsed("agent a { p. q(,). r. }");
  CHECK(parsed.file.agents.at(0).body.items.size() == 2);
}

TEST_CASE("syntax: parsing gives up at the limit on errors") {
  const Parsed parsed("agent a {" + repeat("p(,). ", 1000) + "}");
  CHECK(parsed.errors().size() == Diagnostics::limit);
  CHECK_THAT(parsed.rendered(), contains("Stopped after 50 errors"));
}

TEST_CASE("syntax: the limit on nesting holds on both sides") {
  const auto [opening, closing] = GENERATE(table<std::string, std::string>({{"(", ")"},
                                                                            {"f(", ")"},
                                                                            {"[", "]"},
                                                                            {"[a | ", "]"},
                                                                            {"f(a & ", ")"},
                                                                            {"not ", ""},
                                                                            {"~", ""},
                                                                            {"- ", ""},
                                                                            {"[a, b] ", ""}}));
  INFO(opening);
  const auto program_of = [](const std::string& term) { return Parsed("agent a { " + term + ". }").errors(); };
  CHECK(program_of(repeat(opening, max_nesting) + "x" + repeat(closing, max_nesting)).empty());
  for (const int depth : {max_nesting + 1, 100'000}) {
    const auto errors = program_of(repeat(opening, depth) + "x" + repeat(closing, depth));
    REQUIRE(errors.size() == 1);
    CHECK_THAT(errors[0], contains("nested more than 200 deep"));
  }
}

TEST_CASE("syntax: the limits on height and arguments hold on both sides") {
  for (const auto* link : {" + 1", " * 1", " -> 1"}) {
    CHECK_THAT(tree("1" + repeat(link, max_tree_height - 1)), !contains("error"));
    CHECK_THAT(tree("1" + repeat(link, max_tree_height)), contains("more than 500 levels"));
    CHECK_THAT(tree("1" + repeat(link, 100'000)), contains("more than 500 levels"));
  }
  CHECK_THAT(tree("f(1" + repeat(", 1", 999) + ")"), !contains("error"));
  CHECK_THAT(tree("f(1" + repeat(", 1", 1000) + ")"), contains("more than 1000 arguments"));
  CHECK_THAT(tree("a" + repeat("\u0301", 100)), !contains("error"));
  CHECK_THAT(tree("a" + repeat("\u0301", 101)), contains("combining marks"));
}

TEST_CASE("syntax: length is not depth") {
  constexpr int many = 100'000;
  const Parsed parsed("agent a { p([1" + repeat(", 1", many) + "]). p" + repeat(" & p", many) + ". p" +
                      repeat(" | p", many) + "." + repeat(" p(1).", many) + "}");
  CHECK(parsed.errors().empty());
  const auto& items = parsed.file.agents.at(0).body.items;
  REQUIRE(items.size() == many + 3);
  // Each place is on the same long line, and must not cost its length.
  CHECK(std::ranges::is_sorted(items, {}, [&](const auto& item) { return parsed.sources.position(item.span).column; }));
}

TEST_CASE("syntax: long runs of one thing take linear time") {
  for (const auto* piece : {"\"", "\"\\", "'", "/*", "“", "{", "}", "[", "]", ".", "#", "\u00A0", "9", "\u0316\u0301",
                            "agent a {", "expect a\n", "a\n", "\"}  "}) {
    INFO(piece);
    CHECK(Parsed("agent a { p" + repeat(piece, 200'000)).rendered().size() < 50'000);
  }
}

TEST_CASE("syntax: a diagnostic shows its place, its line, a caret and a hint") {
  CHECK(Parsed("agent a {\n\tp(\"日本e\u0301\") == q.\n}").rendered() ==
        "test.mas:2:12: error: `==` is not part of Tropism\n"
        "  2 |     p(\"日本e\u0301\") == q.\n"
        "    |                ^~\n"
        "  hint: write `=`, which both compares and binds\n");
}

TEST_CASE("syntax: a long line is shown through a window") {
  const Parsed parsed("agent a { " + repeat("é. ", 500) + "p; " + repeat("q. ", 500) + "}");
  CHECK_THAT(parsed.rendered(), contains("test.mas:1:1512: "));
  CHECK_THAT(parsed.rendered(), contains("  1 | .... " + repeat("é. ", 29) + "p; " + repeat("q. ", 9) + "q...\n    | " +
                                         std::string(93, ' ') + "^\n"));
}

TEST_CASE("syntax: diagnostics are ordered, said once, and safe for a terminal") {
  Sources sources;
  const auto file = sources.add({.name = "a\x1B[2J.mas", .text = "one \x1B[2J \xC2\x9B \xFF\ntwo"});
  Diagnostics diagnostics;
  diagnostics.error({file, 14, 17}, "second", "hint");
  diagnostics.error({file, 0, 17}, "first\a", "\x1B");
  diagnostics.error({file, 14, 17}, "second", "hint");
  CHECK(diagnostics.all().size() == 2);

  const auto plain = diagnostics.render(sources, false);
  CHECK(plain.find("first") < plain.find("second"));
  CHECK(plain.find_first_of("\x1B\a\x9B\xFF") == std::string::npos);
  CHECK_THAT(diagnostics.render(sources, true), contains("\x1B[1;31merror:\x1B[0m"));
}

TEST_CASE("syntax: the nearest name") {
  const std::vector<std::string> names{"inform", "request", "refuse", "p"};
  CHECK(nearest("infrom", names) == "inform");
  CHECK(nearest("reqest", names) == "request");
  CHECK(nearest("REFUSE", names) == "refuse");
  CHECK_FALSE(nearest("agree", names));
  CHECK_FALSE(nearest("q", names));
  CHECK_FALSE(nearest("inform", {}));
}

void mutate(std::string& text, std::mt19937& random) {
  constexpr auto pieces = std::to_array<std::string_view>(
      {"(",    ")",      "[",         "]",        "{",   "}",  ".",  ",", "|", "&", "->", ":",    ":-",
       "\"",   "'",      "\\",        "/*",       "//",  "\n", "\t", " ", "-", "~", "@",  "new ", "not ",
       "set ", "agent ", "protocol ", "trigger ", "9e9", "é",  "“",  "#", "$", ";", "X",  "\x1B"});
  const auto below = [&](std::size_t bound) { return random() % bound; };
  const auto at = below(text.size() + 1);
  switch (below(8)) {
    case 0:
      text.insert(at, 1, static_cast<char>(below(256)));
      break;
    case 1:
      text.resize(at);
      break;
    case 2: {
      const auto from = below(text.size() + 1);
      text.insert(at, text.substr(from, below(40)));
      break;
    }
    case 3:
    case 4:
      text.erase(at, 1 + below(6));
      break;
    default:
      text.insert(at, pieces.at(below(pieces.size())));
  }
}

bool is_well_formed(const Diagnostic& error, std::size_t size) {
  const bool shows_cxx_type = error.message.find("spirit") != std::string::npos;
  return error.span.begin <= error.span.end && error.span.end <= size && !error.message.empty() &&
         !error.hint.empty() && !shows_cxx_type;
}

TEST_CASE("syntax: a mutated program is read or refused in good order") {
  for (std::uint32_t seed = 0; seed < 10'000; ++seed) {
    std::mt19937 random(seed);
    std::string text(program);
    for (std::uint32_t i = 0; i <= seed % 4; ++i) mutate(text, random);

    const Parsed parsed(text);
    const auto rendered = parsed.rendered();
    INFO("seed " << seed << "\n" << text << "\n" << rendered);
    const auto size = parsed.sources[0].text.size();
    REQUIRE(
        std::ranges::all_of(parsed.diagnostics.all(), [&](const auto& error) { return is_well_formed(error, size); }));
    REQUIRE(std::ranges::none_of(rendered,
                                 [](unsigned char byte) { return byte != '\n' && (byte < ' ' || byte == 0x7F); }));
  }
}

TEST_CASE("syntax: losing any one sign gives one error at most") {
  constexpr std::string_view signs = "()[]{}.,:\"'&|";
  for (auto at = program.find_first_of(signs); at != std::string_view::npos;
       at = program.find_first_of(signs, at + 1)) {
    const Parsed parsed(std::string(program).erase(at, 1));
    INFO(parsed.rendered());
    CHECK(parsed.errors().size() <= 1);
  }
}

}  // namespace
}  // namespace tropism::test

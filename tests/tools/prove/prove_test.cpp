#include "language/classes/ask.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "tools/history/stored_run.hpp"

namespace tropism::test {
namespace {

Outcome prove(std::string_view source, const Arguments& options = {"--quiet"}) {
  return ask_of_source("prove", source, options);
}

/// The test and the place of each condition that is not proved.
Texts failures(std::string_view source) {
  const Outcome outcome = prove(source);
  INFO(outcome.err);
  REQUIRE(outcome.events("verdict").size() == 1);
  Texts all;
  for (const Event& each : outcome.events("condition"))
    all.push_back(field(each, "verdict") + ' ' + field(each, "test") + ' ' + field(each, "place").substr(9));
  CHECK((outcome.status == 0) == all.empty());
  return all;
}

std::string example(const std::string& name) { return read_file(source_root() / "examples" / (name + ".mas")); }

std::string changed(std::string text, const std::string& old, const std::string& with) {
  REQUIRE(text.find(old) != std::string::npos);
  return text.replace(text.find(old), old.size(), with);
}

/// One activity, which nothing else can disturb.
bool holds_after(const std::string& statements, const std::string& assertion) {
  const Texts found = failures("class C { var n: int, b: bool, o: C; activity { " + statements + " { " + assertion +
                               " } } } class D { var k: int; } agent c extends C {}");
  CHECK(std::ranges::none_of(found, [](const std::string& each) { return each.starts_with("unknown"); }));
  return std::ranges::none_of(found, [](const std::string& each) { return each.starts_with("refuted local"); });
}

}  // namespace

TEST_CASE("the examples are proved, with conditions of each kind", "[classes]") {
  for (const std::string name : {"belief_exchange", "agreement", "bank"}) {
    const Outcome outcome = prove(example(name), {});
    CHECK(outcome.status == 0);
    const Texts tests = column(outcome.events("condition"), "test");
    for (const char* test : {"local", "cooperation", "interference"}) CHECK(std::ranges::count(tests, test) > 0);
  }
}

TEST_CASE("the conditions shown are the paper's", "[classes]") {
  CHECK_THAT(prove(example("agreement"), {"--show"}).out,
             contains("forall z: Member (true = if z = self then true else z.p fi)"));
  const std::string shown = prove(example("belief_exchange"), {"--show"}).out;
  CHECK_THAT(shown, contains(R"("goal":"a.p = z & a = a & self.x = X")"));
  CHECK_THAT(shown, contains(R"("given":"a.p & result = z & self.x = X &)"));
}

TEST_CASE("a wrong outline of each kind is refuted, with its place and a state", "[classes]") {
  const std::string local =
      "class C { var n: int; activity {\n{ self.n = 0 } self.n := self.n + 1;\n{ self.n = 2 } } }";
  CHECK(failures(local) == Texts{"refuted local 3:1"});
  CHECK(field(prove(local).events("condition").at(0), "counterexample") == R"(["self = C#1","C#1.n = 0"])");

  const std::string root = R"(class C { method half(n: int): int {
{ n >= 0 } return n div 2;
{ result >= 0 } } activity { answer(half) } }
main { c := new(C); h := c.half(4);
{ h >= 0 } })";
  CHECK(failures(root).empty());
  CHECK(failures(changed(root, "half(4)", "half(-4)")) == Texts{"refuted cooperation 2:1"});
  CHECK(failures(changed(root, "h >= 0", "h = 2")) == Texts{"refuted cooperation 5:1"});

  const std::string watched = R"(class C { activity { assert(p) } }
main { c := new(C);
{ !c.p } })";
  CHECK(failures(watched) == Texts{"refuted interference 3:1"});
  CHECK(failures(changed(watched, "assert", "retract")).empty());
}

TEST_CASE("local conditions mind aliases, creation, nulls and complements", "[classes]") {
  CHECK(holds_after("self.o := self; self.n := 3;", "self.o.n = 3 & self.o.o.o = self"));
  CHECK_FALSE(holds_after("self.o := self; k := self.n; self.n := 3;", "self.o.n = k"));
  CHECK(holds_after("d := new(D); e := new(D);", "d != e & d != null & e.k = 0 & exists z: D (z != d)"));
  CHECK_FALSE(holds_after("d := new(D); e := new(D);", "forall z: D (z = d)"));
  CHECK(holds_after("skip;", "self.o.b = null & self.o.b != false & !self.o.b & !(self.o.n < 1) & 1 div 0 = null"));
  CHECK(holds_after("assert(~p); assert(p); assert(q); retract(q);", "self.p & !self.~p & !self.q"));
  CHECK_FALSE(holds_after("assert(~p); assert(p);", "self.~p"));
  CHECK(holds_after("assert(p);", "forall u: Belief (self.u -> u = p)"));
  CHECK(holds_after("skip;", "-7 div 2 = -4 & 7 div -2 = -4 & -7 mod 2 = 1 & 7 mod -2 = -1"));
  CHECK(holds_after("i := 0; { i <= 9 } while i < 9 do i := i + 1 od", "i = 9"));
  CHECK_FALSE(holds_after("i := 0; while i < 9 do i := i + 1 od", "i = 9"));
}

TEST_CASE("what a program holds has 64 bits, and nothing follows an overflow", "[classes]") {
  const auto holds_in_method = [](const std::string& body) {
    return failures("class C { var n: int, o: C; method m(x: int): int { " + body + " } activity { answer(m) } }")
        .empty();
  };
  const std::string most = std::to_string(INT64_MAX);
  const auto is_proved = [&](const std::string& statements, const std::string& assertion) {
    const std::string rest = statements + " { " + assertion + " } return 0";
    const bool is_so = holds_in_method("{ true } " + rest);
    CHECK(holds_in_method("skip; " + rest) == is_so);
    return is_so;
  };
  CHECK(is_proved("skip;", "x <= " + most + " & x >= -" + most + " - 1"));
  CHECK(is_proved("skip;", "forall z: C (z.n <= " + most + ")"));
  CHECK(is_proved("y := x + 1;", "y <= " + most + " & x < " + most + " & y > x"));
  CHECK(is_proved("self.n := x * 2;", "x <= " + most + " div 2"));
  CHECK(is_proved("y := 7 div x;", "x != 0"));
  CHECK(is_proved("if x + 1 > 0 then skip fi", "x < " + most));
  CHECK(is_proved("while x + 1 < 0 do skip od", "x < " + most));
  CHECK(holds_in_method("return x + x; { result <= " + most + " }"));

  CHECK_FALSE(is_proved("skip;", "x < " + most));
  CHECK_FALSE(is_proved("skip;", "x >= -" + most));
  CHECK_FALSE(is_proved("y := x + 1;", "y < " + most));
  CHECK_FALSE(is_proved("b := x > 0 | x + 1 > 0;", "x < " + most));
  CHECK_FALSE(is_proved("b := x < 0 & x + 1 > 0;", "x < " + most));
  CHECK_FALSE(is_proved("b := x < 0 -> x + 1 > 0;", "x < " + most));
  CHECK_FALSE(is_proved("if x < 0 then y := x + 1 fi", "x < " + most));
  // An assertion is not run, so nothing in it overflows.
  CHECK_FALSE(is_proved("skip;", "x + 1 <= " + most));
  CHECK_FALSE(is_proved("skip;", "forall k: int (k <= " + most + ")"));
  CHECK(is_proved("skip;", "x + 1 > x & exists k: int (k = x + 1)"));
}

TEST_CASE("an argument has 64 bits, and what comes before an overflow can be seen", "[classes]") {
  CHECK(
      failures(R"(class C { var n: int; method m(x: int) { { x <= 9223372036854775807 } skip } activity { answer(m) } }
    class D { method go(c: C, k: int) { c.m(k + 1) } activity { answer(go) } })")
          .empty());
  CHECK(failures(R"(class C { var n: int; activity { self.n := 1; k := 9223372036854775807; k := k + 1; { false } } }
    main { c := new(C);
{ c.n = 0 } })") == Texts{"refuted interference 3:1"});
}

TEST_CASE("a sequence of distinct agents grows with each creation", "[classes]") {
  CHECK(failures(R"(class Node {}
    main {
      { exists z: Node* (z.length = n & forall i: int, j: int (1 <= i & i < j & j <= n -> z[i] != z[j])) }
      while true do new(Node); var n: int; n := n + 1 od
    })")
            .empty());
  CHECK(failures(R"(class Node { activity {
      { exists z: Node* (z[1] = self & forall n: int (1 <= n & n < z.length -> forall b: Belief (z[n].b -> z[n + 1].b))) }
      assert(p) } } main { new(Node) })")
            .empty());
}

TEST_CASE("what cannot be decided is unknown, and not proved", "[classes]") {
  const Outcome outcome = prove(R"(main { skip
    { forall x: int, y: int, z: int (x > 0 & y > 0 & z > 0 -> x * x * x + y * y * y != z * z * z) } })",
                                {"--timeout", "1"});
  CHECK(outcome.status == 4);
  CHECK(field(outcome.events("verdict").at(0), "verdict") == "unknown");
}

TEST_CASE("a proof assumes nothing of agents that have no outline, nor passes over what is unused", "[classes]") {
  const std::string bank = example("bank");
  CHECK(failures(bank + "agent idle speaks rendezvous {}").empty());
  CHECK_FALSE(failures(bank + "agent thief speaks rendezvous { I(call(account(1), deposit(-500))). }").empty());
  CHECK_FALSE(failures(bank + "external thief speaks rendezvous.").empty());
  CHECK_FALSE(failures(example("agreement") + "agent late { I(spawn(extra, 'Member')). }").empty());
  CHECK_FALSE(failures(example("agreement") + "agent early extends Member {}").empty());
  CHECK_FALSE(failures("class C { var n: int; method m() { self.n := 1; { self.n = 2 } } }").empty());
}

TEST_CASE("a logical variable cannot stand for an agent that is yet to be created", "[classes]") {
  CHECK_FALSE(failures(R"(class D {}
    class C { logical Z: D; activity { u := new(D); { Z = u } } }
    main { new(C); { forall d: D (false) } })")
                  .empty());
}

TEST_CASE("an instance that comes back as an interface may be called with anything", "[classes]") {
  const std::string source = R"(interface Finder { method find(): Sink; } interface Sink { method put(k: int); }
    class Box { var n: int; method put(k: int) {
{ k >= 0 } self.n := k } activity { while true do answer(put) od } }
    agent box extends Box {}
    agent guide speaks rendezvous { tropism serve: [Caller, call(self, find)] I(return(Caller, box)). }
    main { box.put(1); var f: Finder; f := guide; s := f.find(); s.put(-1) }
    expect box: field(n, -1).)";
  CHECK(run_source(source).status == 0);
  CHECK(failures(source) == Texts{"refuted cooperation 3:1"});
}

TEST_CASE("the paper's assertions can be written as it writes them", "[classes]") {
  CHECK(holds_after("assert(p); self.b := query(p);", "self.p = self.b"));
  CHECK_FALSE(holds_after("assert(p);", "∀z: C (self.p = z.p)"));
  CHECK_FALSE(holds_after("assert(p);", "∀z: Belief (self.z = ¬(self.z))"));
  CHECK(holds_after("skip;", "∃z: C* ∀n (1 ≤ n ∧ n < z.length → ∀y: Belief (z[n].y → z[n + 1].y))"));
  CHECK(holds_after("skip;", "forall a, b: C (a = b -> a.n = b.n)"));
}

TEST_CASE("a proved program is not proved once a statement is changed", "[classes]") {
  const std::vector<std::array<std::string, 3>> mutations{
      {"belief_exchange", "v := query(u);", "v := query(~u);"},
      {"belief_exchange", "v := query(u);", "v := true;"},
      {"belief_exchange", "assert(u);", "retract(u);"},
      {"belief_exchange", "assert(u);", "assert(~u);"},
      {"belief_exchange", "return v;", "return !v;"},
      {"belief_exchange", "a.add(p);", "a.add(q); assert(p);"},
      {"belief_exchange", "client := new(Client);", "client := new(Client); new(Client);"},
      {"agreement", "assert(p);", "retract(p);"},
      {"agreement", "first.persuade();", "skip;"},
      {"agreement", "second.persuade();", "first.persuade();"},
      {"bank", "self.balance + amount", "self.balance - amount"},
      {"bank", "self.paid_in := self.paid_in + amount;", ""},
      {"bank", "self.balance < wanted", "self.balance < wanted - 1"},
      {"bank", "paid := self.balance;", "paid := self.balance + 1;"},
      {"bank", "assert(exhausted);", "assert(~exhausted);"},
      {"bank", "self.balance := self.balance + amount;", "retract(exhausted); self.balance := self.balance + amount;"},
      {"bank", "return paid;", "return wanted + 1;"},
      {"bank", "self.account := account;", "skip;"},
      {"bank", "self.rank + 1", "self.rank - 1"},
      {"bank", "withdraw(30 * self.rank)", "withdraw(20 * self.rank)"},
      {"bank", "deposit($funds)", "deposit(-$funds)"},
  };
  for (const auto& [name, old, with] : mutations) {
    INFO(name << ": " << with);
    CHECK(prove(changed(example(name), old, with)).status == 1);
  }
}

}  // namespace tropism::test

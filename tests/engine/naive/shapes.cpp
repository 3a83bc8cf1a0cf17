#include "shapes.hpp"

#include <random>
#include <vector>

namespace naive {
namespace {

using Words = std::vector<std::string>;

class Shaper {
 public:
  Shaper(std::uint64_t seed, int size) : random_(seed), size_(size) {}

  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  const std::string& pick(const Words& words) { return words[random_() % words.size()]; }

  /// `#` is any number below the size, `%` a small one, `$` a variable that is bound, and `?` one that may be new.
  std::string fill(const std::string& form) {
    std::string text;
    Words fresh;
    for (const char sign : form) {
      if (sign == '#' || sign == '%' || (sign == '$' && bound.empty())) {
        text += std::to_string(below(sign == '#' ? size_ : 3));
      } else if (sign == '$' || (sign == '?' && !bound.empty() && below(3) == 0)) {
        text += pick(bound);
      } else {
        text += sign == '?' ? fresh.emplace_back("V" + std::to_string(++variables_)) : std::string(1, sign);
      }
    }
    bound.insert(bound.end(), fresh.begin(), fresh.end());
    return text;
  }

  std::string changes(const Words& forms, int steps) {
    std::string text = "  I(go).\n  action go: true";
    bound.clear();
    for (int step = 0; step < steps; ++step) {
      text += "\n    & ";
      for (int left = 1 + below(3); left > 0; --left) text += fill(pick(forms)) + " & ";
      text += "I(wait(1))";
    }
    return text + ".\n";
  }

  Words bound;

 private:
  std::mt19937_64 random_;
  int size_;
  int variables_ = 0;
};

std::string listed(const Words& words) {
  std::string text = "0";
  for (const std::string& word : words) text += ", " + word;
  return text;
}

std::string random_trigger(Shaper& shaper, const std::string& name, bool is_opaque) {
  static const Words first{"D(done(?))", "D(done(?))", "not busy & D(done(?))", "DONE(_, subscribe(self, ?))"};
  static const Words lookups{"job(?, ?)",
                             "job(?, ?)",
                             "job(?, _)",
                             "job(_, ?)",
                             "idle(?, ?)",
                             "idle(?, _)",
                             "free(?)",
                             "level(?)",
                             "tried(?, ?)",
                             "job($ + 1, ?)",
                             "idle(?, %)",
                             "kin($, ?)",
                             "either(?)",
                             "between(0, 2, ?)",
                             "I(work(?))",
                             "D(done(?))",
                             "DONE(b, subscribe(self, ?))"};
  static const Words tests{"not busy",
                           "not busy",
                           "not I(work(_))",
                           "not tried($, $)",
                           "not blocked($)",
                           "not idle(_, $)",
                           "not (job(_, Q) & Q > $)",
                           "not (job(K, $) & K < $)",
                           "not (idle(W, T) & W != $ & T >= $ + 1)",
                           "not (tried($, Z) & blocked(Z))",
                           "$ < $",
                           "$ >= $",
                           "$ + 2 <= $",
                           "$ != $",
                           "$ = $ mod 3",
                           "? = $ * 2",
                           "$ + $ < 9",
                           "abs($ - $) * 2 <= $",
                           "? = $ - $",
                           "max($, $) = $ + 1",
                           "suits($, $)",
                           "not suits($, $)",
                           "free($)",
                           "level(_)",
                           "(busy | blocked($))",
                           "count(blocked(_), ?)",
                           "7 div ($ - 1) > 0"};
  static const Words effects{"not job($, _)",  "not idle($, _)", "not idle(_, $)",  "busy",
                             "not busy",       "tried($, $)",    "I(work($))",      "blocked($)",
                             "not blocked(_)", "set level($)",   "job($ mod 9, %)", "idle($ mod 5, %)",
                             "not I(work(_))", "done($)",        "not tried(_, $)"};
  shaper.bound.clear();
  std::string condition = shaper.fill(shaper.pick(shaper.below(4) == 0 ? first : lookups));
  for (int left = 1 + shaper.below(4), wide = 1; left > 0; --left) {
    const bool looks_up = wide < 3 && shaper.below(2) == 0;
    wide += looks_up ? 1 : 0;
    condition += " & " + shaper.fill(shaper.pick(looks_up ? lookups : tests));
  }
  const std::string whole = "whole_" + name + "(" + listed(shaper.bound) + ")";
  std::string text =
      "  trigger " + name + ": " + (is_opaque ? whole : condition) + " -> (fuel(F) & F > 0 -> set fuel(F - 1)";
  text += " & I(print([" + name + ", " + listed(shaper.bound) + "]))";
  for (int left = shaper.below(4); left > 0; --left) text += " & " + shaper.fill(shaper.pick(effects));
  return text + ").\n" + (is_opaque ? "  " + whole + " :- " + condition + ".\n" : "");
}

}  // namespace

std::string program_with_joins(std::uint64_t seed, int size, int steps, bool is_opaque) {
  Shaper shaper(seed, size);
  std::string text = R"(acl talk {
  performative inform, subscribe: assertive.
  protocol feed { start, open -> open : initiator subscribe. open -> over : after 25. succeeds at over. }
}
agent b speaks talk {
  tropism back: [_, inform(self, N)] I(subscribe(a, N, feed) @ new C) & I(subscribe(a, N mod 2) @ C).
}
agent a speaks talk {
  fuel(400). level(1).
  free(W) :- idle(W, _) & not blocked(W).
  kin(X, Y) :- Y = X mod 3 | tried(X, Y).
  either(N) :- level(N) | blocked(N).
  suits(W, J) :- job(J, T) & idle(W, T).
  action work(N): I(wait(N mod 3)).
)";
  for (int fact = 0; fact < size; ++fact)
    text += shaper.fill("  job(#, %). job(#, #). idle(#, %). tried(#, #). D(done(#)).\n");
  for (int trigger = 1 + shaper.below(3); trigger > 0; --trigger)
    text += random_trigger(shaper, "t" + std::to_string(trigger), is_opaque);
  Words changes{"job(#, %)",    "not job(#, _)", "idle(#, %)",      "idle(%, %)",     "not idle(%, _)",
                "busy",         "not busy",      "not busy",        "blocked(%)",     "not blocked(_)",
                "set level(#)", "set level(%)",  "D(done(#))",      "D(done(#))",     "done(#)",
                "not done(_)",  "tried(#, %)",   "not tried(_, %)", "I(inform(b, %))"};
  if (shaper.below(6) == 0) changes.emplace_back("D(done(#) & done(#))");
  if (shaper.below(6) == 0) changes.emplace_back("job(#, odd)");
  return text + shaper.changes(changes, steps) + "}\n";
}

std::string program_with_tables(std::uint64_t seed, bool is_opaque) {
  static const Words rules{
      "reach(X, Y) :- edge(X, Y). reach(X, Y) :- reach(X, Z) & edge(Z, Y).",
      "reach(X, Y) :- edge(X, Y) | edge(X, Z) & reach(Z, Y).",
      "reach(X, Y) :- edge(X, Y). reach(X, Y) :- reach(X, Z) & X < 3 & reach(Z, Y).",
      "reach(X, Y) :- edge(X, Z) & not shut(Z) & (Y = Z | reach(Z, Y)).",
      "reach(X, Y) :- edge(X, Y) | edge(X, Z) & odd(Z, Y). odd(X, Y) :- edge(X, Z) & reach(Z, Y).",
      "reach(X, Y) :- edge(X, Y) & 30 div (Y - 29) != 0. reach(X, Y) :- reach(X, Z) & edge(Z, Y)."};
  static const Words conditions{"via(1, Y)",          "at(X) & via(X, Y)",       "via(2, Y) & shut(Y)",   "via(Y, 3)",
                                "Y = 20 & via(0, Y)", "via(0, Y) & not shut(Y)", "D(seen(Y)) & via(1, Y)"};
  constexpr int nodes = 40;
  Shaper shaper(seed, nodes);
  std::string text = "agent a {\n  at(0). D(seen(7)). D(seen(30)).\n  " + shaper.pick(rules) + '\n';
  text += is_opaque ? "  via(X, Y) :- findall(p(X, Y), reach(X, Y), All) & member(p(X, Y), All).\n"
                    : "  via(X, Y) :- reach(X, Y).\n";
  for (int node = 0; node < nodes / 2; ++node)
    text += "  edge(" + std::to_string(node) + ", " + std::to_string(node + 1) + shaper.fill("). edge(#, #).\n");
  for (int trigger = 0; trigger < 2; ++trigger) {
    const std::string name = "t" + std::to_string(trigger);
    text += "  trigger " + name + ": " + shaper.pick(conditions);
    text += " -> I(print(" + name + ", \" \", Y)).\n";
  }
  text += "  far :- via(0, 39) & via(39, 0).\n  D(far).\n  trigger near: not D(far) -> I(print(near)).\n";
  return text +
         shaper.changes({"edge(#, #)", "edge(#, #)", "not edge(#, _)", "not edge(_, #)", "shut(#)", "not shut(#)",
                         "edge(#, 5)", "set at(%)"},
                        80) +
         "}\n";
}

}  // namespace naive

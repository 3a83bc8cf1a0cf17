// Dice, and terms.
#include "writer.hpp"

namespace naive {

std::string cat(std::initializer_list<std::string> parts) { return join(parts, ""); }

std::string join(const Words& words, const std::string& separator) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : separator) + word;
  return text;
}

// The standard distributions differ between libraries.
int Writer::roll(int low, int high) {
  const int count = high - low + 1;
  return low + static_cast<int>(random_() % static_cast<std::uint64_t>(count));
}

std::string Writer::choose(std::initializer_list<Option> options) {
  int total = 0;
  for (const Option& option : options) total += option.weight;
  int left = roll(1, total);
  for (const Option& option : options) {
    left -= option.weight;
    if (left <= 0) return option.write();
  }
  return {};
}

std::string Writer::fresh(Scope& scope, Type type) {
  static const std::map<Type, std::string> initials = {
      {Type::number, "X"}, {Type::literal, "P"}, {Type::agent, "R"}, {Type::other, "V"}};
  return scope.bound[type].emplace_back(initials.at(type) + std::to_string(++names_));
}

std::string Writer::number(Scope& scope, Use use) {
  const Words known = scope.bound[Type::number];
  return choose({{4, [&] { return std::to_string(roll(0, chance(85) ? 2 : 6)); }},
                 {known.empty() ? 0 : 8, [&] { return pick(known); }},
                 {use == Use::ground ? 0 : 2, [] { return "_"; }},
                 {use == Use::binding ? 6 : 0, [&] { return fresh(scope, Type::number); }}});
}

std::string Writer::sum(Scope& scope) {
  return cat({"(", operand(scope), pick<std::string>({" + ", " - ", " * "}), number(scope, Use::ground), ") mod ",
              std::to_string(roll(3, 7))});
}

/// A whole number.
std::string Writer::operand(Scope& scope) {
  const Words shapes = {"max(#, #)",           "min(#, 2)",         "abs(# - 3)",          "pow(# mod 5, 2)",
                        "length([#, #])",      "sum([#, #])",       "floor(sqrt(abs(#)))", "ceiling(log(abs(#) + 1))",
                        "round(exp(# mod 4))", "round(9 * sin(#))", "round(9 * cos(#))",   "floor(tan(#))",
                        "round(atan2(#, #))"};
  std::string text;
  for (const char c : chance(25) ? pick(shapes) : "#")
    text += c == '#' ? number(scope, Use::ground) : std::string(1, c);
  return text;
}

std::string Writer::fill(const std::string& shape, Scope& scope, Use use) {
  Scope before = scope;
  std::string text;
  for (const char c : shape) {
    if (c != '#') {
      text += c;
    } else {
      text += !before.bound[Type::number].empty() && chance(10) ? sum(before) : number(scope, use);
    }
  }
  return text;
}

std::string Writer::literal(Scope& scope, Use use) {
  std::string shape = pick(relations_);
  if (shape.starts_with("r({") && use != Use::ground && chance(60))
    shape = pick<std::string>({"r({a: # | _})", "r({b: # | _})", "r({a: #, b: # | _})"});
  return cat({chance(15) ? "~" : "", fill(shape, scope, use)});
}

std::string Writer::agent(Scope& scope, Use use) {
  const Words known = scope.bound[Type::agent];
  return choose({{3, [&] { return pick(others_.empty() ? agents_ : others_); }},
                 {known.empty() ? 0 : 6, [&] { return pick(known); }},
                 {use == Use::binding ? 4 : 0, [&] { return fresh(scope, Type::agent); }}});
}

std::string Writer::model(Scope& scope, Use use) {
  // Only two relations, or what is added would seldom be what is tested.
  const auto about = [&] { return cat({chance(25) ? "~" : "", fill(relations_[chance(50) ? 0 : 1], scope, use)}); };
  const auto other = [&] { return others_.empty() ? "nobody" : pick(others_); };
  return choose({{6, [&] { return cat({"B(", agent(scope, use), ", ", about(), ")"}); }},
                 {1, [&] { return cat({"B(", other(), ", B(self, ", about(), "))"}); }},
                 {2, [&] { return cat({"D(", other(), ", ", about(), ")"}); }},
                 {2, [&] { return cat({"K(", other(), ", ", about(), ")"}); }}});
}

std::string Writer::action(Scope& scope, Use use) { return fill(pick(actions_), scope, use); }

std::string Writer::content(Scope& scope, Use use) {
  const Words known = scope.bound[Type::literal];
  return choose({{4, [&] { return literal(scope, use); }},
                 {use == Use::ground && known.empty() ? 1 : 0,
                  [&] { return cat({literal(scope, use), " & ", literal(scope, use)}); }},
                 {known.empty() ? 0 : 3, [&] { return cat({chance(20) ? "~" : "", pick(known)}); }},
                 {use == Use::ground ? 0 : 5, [] { return "_"; }},
                 {use == Use::binding ? 12 : 0, [&] { return fresh(scope, Type::literal); }}});
}

/// A conjunct of a desire.
std::string Writer::aim(Scope& scope, Use use) {
  return choose(
      {{8, [&] { return fill("goal(#)", scope, use); }},
       {6, [&] { return literal(scope, use); }},
       {2, [&] { return "not " + literal(scope, use); }},
       {2, [&] { return fill(pick(derived_), scope, use); }},
       {3, [&] { return "DONE(" + action(scope, use) + ")"; }},
       {models_, [&] { return "K(" + fill(relations_[0], scope, use) + ")"; }},
       {3 * models_, [&] { return cat({"B(", agent(scope, use), ", ", fill(relations_[1], scope, use), ")"}); }}});
}

}  // namespace naive

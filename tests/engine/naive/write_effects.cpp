// Random effects.
#include "writer.hpp"

namespace naive {

std::string Writer::effects(Scope scope, int depth) {
  Words all;
  for (int left = roll(1, depth + 1); left > 0; --left) all.push_back(effect(scope, depth));
  return join(all, " & ");
}

std::string Writer::effect(Scope& scope, int depth) {
  const int deep = depth > 0 ? 1 : 0;
  const bool can_answer = scope.heard != nullptr && !scope.heard->answers.empty();
  Scope inner = scope;
  return choose({
      {100, [&] { return change(scope); }},
      {30 * desires_, [&] { return desire(scope); }},
      {6 * desires_, [&] { return "not D(" + aim(scope, Use::loose) + ")"; }},
      {14 * deep, [&] { return branches(scope, depth - 1); }},
      {6 * deep, [&] { return cat({"each (", condition(inner, 0), " -> ", change(inner), ")"}); }},
      {2 * deep,
       [&] {
         return cat({"each (between(0, 1, ", fresh(inner, Type::number), ") -> ", effects(inner, depth - 1), ")"});
       }},
      {24, [&] { return own_action(scope, depth); }},
      {scope.in_action ? 110 * recovery_ : 0, [&] { return step(scope, depth); }},
      {4 * recovery_, [&] { return await(scope); }},
      {16 * inhabits_,
       [&] { return fill(pick<std::string>({"I(flip(#))", "I(go(#))", "I(slow(#))"}), scope, Use::ground); }},
      {3 * inhabits_ * drops_, [] { return "not I(slow(_))"; }},
      {10 * drops_, [&] { return "not I(" + intention_pattern(scope, Use::loose) + ")"; }},
      {can_answer ? 50 : 0, [&] { return answer(scope); }},
      {can_answer ? 12 * deep : 0,
       [&] { return cat({answer(scope), " & ", listener(scope, *scope.heard, depth - 1)}); }},
      {24 * talk_, [&] { return opening(scope, depth); }},
      {2 * mishaps_, [&] { return fill("quotient(6 div #)", scope, Use::ground); }},
  });
}

std::string Writer::change(Scope& scope) {
  const Words literals = scope.bound[Type::literal];
  const auto settable = [&] { return chance(50) ? relations_[1] : pick(large_); };
  return choose({
      {20, [&] { return literal(scope, Use::ground); }},
      {10, [&] { return toggle(scope); }},
      {12, [&] { return "not " + literal(scope, Use::ground); }},
      {4, [&] { return "not " + literal(scope, Use::loose); }},
      {4, [&] { return "set " + fill(settable(), scope, Use::ground); }},
      {1, [&] { return cat({chance(50) ? "not " : "", fill(pick(derived_), scope, Use::ground)}); }},
      {1, [&] { return "not DONE(" + action(scope, Use::loose) + ")"; }},
      {3 * desires_, [&] { return fill("goal(#)", scope, Use::ground); }},
      {3 * desires_, [&] { return fill("not goal(#)", scope, Use::loose); }},
      {7 * models_, [&] { return model(scope, Use::ground); }},
      {3 * models_, [&] { return "not " + model(scope, Use::loose); }},
      {literals.empty() ? 0 : 16, [&] { return cat({chance(25) ? "not B(" : "B(", pick(literals), ")"}); }},
      {literals.empty() ? 0 : 6 * models_,
       [&] { return cat({"B(", agent(scope, Use::ground), ", ", pick(literals), ")"}); }},
  });
}

std::string Writer::toggle(Scope& scope) {
  const std::string belief = literal(scope, Use::ground);
  return cat({"(", belief, " -> not ", belief, " | else -> ", belief, ")"});
}

std::string Writer::desire(Scope& scope) {
  const auto part = [&] { return aim(scope, Use::ground); };
  return choose({{10, [&] { return cat({"D(", part(), ")"}); }},
                 {4, [&] { return cat({"D(", part(), " & ", part(), ")"}); }},
                 {1, [&] { return cat({"D(", part(), " | ", part(), ")"}); }},
                 {1, [&] { return cat({"D(", part(), " -> ", part(), ")"}); }},
                 {1, [&] { return cat({"D(", part(), " & (", part(), " | ", part(), ") & ", part(), ")"}); }}});
}

std::string Writer::branches(const Scope& scope, int depth) {
  Words all;
  for (int left = roll(1, 2); left > 0; --left) {
    Scope inner = scope;
    all.push_back(cat({condition(inner, 1), " -> ", effects(inner, depth)}));
  }
  if (chance(50)) all.push_back("else -> " + effects(scope, depth));
  return "(" + join(all, " | ") + ")";
}

std::string Writer::own_action(Scope& scope, int depth) {
  const bool declared = scope.actions > 0 && chance(65);
  const std::string shape =
      declared ? actions_[random_() % scope.actions] : "wait(" + std::to_string(roll(0, 3) * 5) + ", nap(#))";
  std::string intention = "I(" + fill(shape, scope, Use::ground) + ")";
  if (depth == 0 || chance(60)) return intention;
  const std::string head = " & [self, " + shape.substr(0, shape.find('(')) + (declared ? "(_)] (" : "(_, _)] (");
  Scope nested = scope;
  nested.in_action = false;
  if (chance(50)) return cat({intention, head, effects(nested, depth - 1), ")"});
  return cat({intention, head, "success(_) -> ", effects(nested, 0), " | failed(_) -> ", tell_reason(), " & ",
              effects(nested, 0), ")"});
}

std::string Writer::answer(Scope& scope) {
  const Move& heard = *scope.heard;
  // Only a variable may hold what the protocol refuses, or the program would not compile.
  const Words literals = scope.bound[Type::literal];
  const auto bid = [&] { return literals.empty() || chance(80) ? fill("u(#)", scope, Use::ground) : pick(literals); };
  return cat({"I(", pick(heard.answers), "(", scope.peer, ", ",
              heard.protocol == "bargain" ? bid() : content(scope, Use::ground),
              heard.protocol != "no_protocol" && chance(30) ? ", " + heard.protocol : "", ")",
              scope.conversation.empty() ? "" : " @ " + scope.conversation, ")"});
}

std::string Writer::opening(Scope& scope, int depth) {
  const Move* move = &pick(moves_);
  while (!move->opens) move = &pick(moves_);
  Scope inner = scope;
  const bool by_name = !others_.empty() && chance(70);
  const std::string receiver =
      !by_name ? fresh(inner, Type::agent)
               : choose({{16, [&] { return pick(others_); }},
                         {4, [&] { return "[" + join(others_, ", ") + "]"; }},
                         {mishaps_, [&] { return cat({"[", pick(others_), ", nobody, ", pick(others_), "]"}); }},
                         {mishaps_, [&] { return pick<std::string>({"self", "nobody"}); }}});
  const std::string said = move->protocol == "bargain" ? "u(7)" : content(inner, Use::ground);
  // With no `@ new`, the act may turn out to continue a conversation.
  std::string text = cat({"I(", move->performative, "(", receiver, ", ", said,
                          move->protocol == "no_protocol" ? "" : ", " + move->protocol, ")",
                          chance(25) ? " @ new " + fresh(inner, Type::other) : (chance(40) ? " @ new" : ""), ")"});
  for (int left = depth > 0 ? roll(-2, 2) : 0; left > 0; --left) text += " & " + listener(inner, *move, depth - 1);
  return by_name ? text : cat({"(friend(", receiver, ") -> ", text, ")"});
}

std::string Writer::listener(Scope scope, const Move& opened, int depth) {
  const auto event = [&] {
    return choose({{2, [&] { return "ended(self, " + fresh(scope, Type::other) + ")"; }},
                   {1, [] { return "ended(self, failure(_))"; }},
                   {opened.protocol == "no_protocol" ? 0 : 1, [] { return "timeout(self, _)"; }},
                   {opened.answers.empty() ? 0 : 4,
                    [&] { return cat({pick(opened.answers), "(self, ", fresh(scope, Type::literal), ")"}); }}});
  };
  scope.heard = nullptr;
  scope.in_action = false;
  return cat({"[_, ", event(), "] (", report(scope), " & ", effects(scope, depth), ")"});
}

/// Prints a label of its own and every bound variable.
std::string Writer::report(const Scope& scope) {
  Words values;
  for (const auto& [type, names] : scope.bound) values.insert(values.end(), names.begin(), names.end());
  return cat({"I(print(\"at", std::to_string(++names_), " \", [", join(values, ", "), "]))"});
}

/// Rules that feed one another soon run dry, and the clock can move on to the next tick, which refuels them.
std::string Writer::fuelled(const std::string& body) {
  const std::string fuel = "F" + std::to_string(++names_);
  return cat({"(fuel(", fuel, ") & ", fuel, " > 0 -> set fuel(", fuel, " - 1) & ", body, ")"});
}

}  // namespace naive

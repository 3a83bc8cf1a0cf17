// Random conditions. Each adds the variables that it binds to the scope.
#include "writer.hpp"

namespace naive {

std::string Writer::condition(Scope& scope, int depth) {
  Words goals;
  for (int left = chance(50) ? 1 : roll(2, depth > 1 ? 3 : 2); left > 0; --left) goals.push_back(goal(scope, depth));
  return join(goals, " & ");
}

std::string Writer::goal(Scope& scope, int depth) {
  const int deep = depth > 0 ? 1 : 0;
  const int mental = scope.beliefs_only ? 0 : 1;
  // Matching a desire's conjuncts tests them, which could call the same knowledge rule for ever.
  const int desired = scope.in_knowledge_rule ? 0 : desires_;
  const int numbers = scope.bound[Type::number].empty() ? 0 : 1;
  const Words literals = scope.bound[Type::literal];
  Scope inner = scope;
  const auto known = [&] { return number(scope, Use::ground); };
  const auto result = [&] { return fresh(scope, Type::number); };
  const auto compare = [&] { return pick<std::string>({" < ", " <= ", " > ", " >= ", " != ", " != ", " = "}); };
  return choose({
      {40, [&] { return belief_goal(scope, Use::binding); }},
      {14, [&] { return "not " + belief_goal(inner, Use::loose); }},
      {4 * deep, [&] { return "not (" + condition(inner, depth - 1) + ")"; }},
      {6 * deep, [&] { return alternatives(scope, depth - 1); }},
      {6 * deep, [&] { return aggregate(scope, depth - 1); }},
      {3 * deep, [&] { return cat({"forall(", belief_goal(inner, Use::binding), ", ", goal(inner, depth - 1), ")"}); }},
      {10 * numbers, [&] { return cat({pick(scope.bound[Type::number]), compare(), known()}); }},
      {3 * numbers, [&] { return cat({result(), " = ", sum(inner)}); }},
      {scope.in_knowledge_rule ? 0 : 2 * numbers * mishaps_, [&] { return cat({"6 div ", known(), " > 1"}); }},
      {2, [&] { return cat({"member(", result(), ", [", fill("#, #, #", inner, Use::ground), "])"}); }},
      {6 * records_, [&] { return record_goal(scope); }},
      {2 * numbers, [&] { return cat({operand(inner), compare(), operand(inner)}); }},
      {1,
       [&] {
         return cat({"format(\"{} is {:.2f}\", [", known(), ", ", known(), " / 3], ", fresh(scope, Type::other), ")"});
       }},
      {2, [&] { return cat({"between(", known(), ", 3, ", result(), ")"}); }},
      {literals.empty() ? 0 : 12,
       [&] { return cat({chance(30) ? "not " : "", chance(30) ? "B(~" : "B(", pick(literals), ")"}); }},
      {3 * desired, [&] { return desire_goal(scope); }},
      {3 * desired, [&] { return "not D(" + aim(inner, Use::loose) + ")"; }},
      {2 * mental, [&] { return "I(" + intention_pattern(scope, Use::binding) + ")"; }},
      {2 * mental, [&] { return "not I(" + intention_pattern(inner, Use::loose) + ")"; }},
      {3 * mental * talk_, [&] { return thread_goal(scope); }},
      {mental * talk_, [&] { return "not (" + thread_goal(inner) + ")"; }},
      {mental * talk_, [&] { return "not DONE(" + message_pattern(inner, pick(moves_)) + ")"; }},
      {mental * talk_,
       [&] { return cat({"DONE(self, ", pick(moves_).performative, "(_, ", content(scope, Use::binding), "))"}); }},
  });
}

std::string Writer::belief_goal(Scope& scope, Use use) {
  const auto derived = [&] { return derived_[random_() % scope.derived]; };
  return choose({{20, [&] { return literal(scope, use); }},
                 {4, [&] { return fill(pick(large_), scope, use); }},
                 {scope.derived > 0 ? 8 : 0, [&] { return fill(derived(), scope, use); }},
                 {desires_, [&] { return fill("goal(#)", scope, use); }},
                 {2, [&] { return "DONE(" + action(scope, use) + ")"; }},
                 {models_, [&] { return "K(" + fill(relations_[1], scope, use) + ")"; }},
                 {6 * models_, [&] { return model(scope, use); }},
                 {use == Use::binding ? models_ : 0, [&] {
                    return cat(
                        {"B(", fresh(scope, Type::agent), chance(30) ? ", ~" : ", ", fresh(scope, Type::literal), ")"});
                  }}});
}

/// Both sides may bind one shared variable; any others stay inside their side.
std::string Writer::alternatives(Scope& scope, int depth) {
  Scope left = scope;
  Scope right = scope;
  if (chance(50)) return cat({"(", condition(left, depth), " | ", condition(right, depth), ")"});
  const std::string shared = fresh(scope, Type::number);
  const auto side = [&](Scope& inner) {
    std::string shape = chance(50) ? relations_[1] : pick(large_);
    shape.replace(chance(50) ? shape.find('#') : shape.rfind('#'), 1, shared);
    return fill(shape, inner, Use::loose);
  };
  return cat({"(", side(left), " | ", side(right), ")"});
}

std::string Writer::aggregate(Scope& scope, int depth) {
  Scope inner = scope;
  const std::string counted = condition(inner, depth);
  if (chance(50)) return cat({"count(", counted, ", ", chance(30) ? "1" : fresh(scope, Type::number), ")"});
  const std::string items = fresh(scope, Type::other);
  const std::string found = cat({"findall(", number(inner, Use::ground), ", ", counted, ", ", items, ")"});
  const auto summary = [&] { return pick<std::string>({" & min(", " & max(", " & sum(", " & length("}); };
  return choose({{2, [&] { return cat({found, " & ", items, " != []"}); }},
                 {1, [&] { return cat({found, " & sort(", items, ", ", fresh(scope, Type::other), ")"}); }},
                 {3, [&] { return cat({found, summary(), items, ", ", fresh(scope, Type::number), ")"}); }}});
}

std::string Writer::record_goal(Scope& scope) {
  const std::string known = number(scope, Use::ground);
  const std::string whole = fresh(scope, Type::other);
  const auto value = [&] { return fresh(scope, Type::number); };
  const auto other = [&] { return fresh(scope, Type::other); };
  const auto key = [&] { return pick<std::string>({"a", "b", "c"}); };
  return choose(
      {{2, [&] { return cat({"r(", whole, ") & field(", whole, ", ", key(), ", ", value(), ")"}); }},
       {1, [&] { return cat({"r(", whole, ") & field(", whole, ", ", other(), ", ", known, ")"}); }},
       {2, [&] { return cat({"r(", whole, ") & put(", whole, ", ", key(), ", ", known, ", ", other(), ")"}); }},
       {2,
        [&] { return cat({"r({a: ", value(), " | ", whole, "}) & ", other(), " = {c: ", known, " | ", whole, "}"}); }},
       {1, [&] { return cat({"r({a: ", known, " | ", whole, "}) & not r({a: 0 | ", whole, "})"}); }}});
}

std::string Writer::desire_goal(Scope& scope) {
  const auto put_off = [&] {
    const std::string what = fresh(scope, Type::literal);
    return cat({"B(", what, ") & D(B(", fresh(scope, Type::agent), ", ", what, "))"});
  };
  return choose({{12, [&] { return "D(" + aim(scope, Use::binding) + ")"; }},
                 {6, [&] { return fill("D(goal(#))", scope, Use::binding); }},
                 {2, [&] { return "D(" + fresh(scope, Type::other) + ")"; }},
                 {1, [] { return "D(_)"; }},
                 {1, [&] { return cat({"(D(", aim(scope, Use::loose), ") | ", literal(scope, Use::loose), ")"}); }},
                 {1, [&] { return cat({"D(", aim(scope, Use::binding), " & _)"}); }},
                 {2 * models_, put_off}});
}

std::string Writer::intention_pattern(Scope& scope, Use use) {
  const auto conversation = [&] { return scope.conversation.empty() || chance(50) ? "" : " @ " + scope.conversation; };
  return choose({{3, [&] { return cat({action(scope, use), conversation()}); }},
                 {2, [&] { return fill("wait(_, nap(#))", scope, use); }},
                 {3 * talk_,
                  [&] { return cat({pick(moves_).performative, "(_, ", content(scope, use), ")", conversation()}); }}});
}

std::string Writer::thread_goal(Scope& scope) {
  const Move& move = pick(moves_);
  const std::string name = fresh(scope, Type::other);
  const std::string peer = fresh(scope, Type::agent);
  const std::string state = chance(50) ? "_" : fresh(scope, Type::other);
  if (scope.heard == nullptr) {
    scope.heard = &move;
    scope.peer = peer;
    scope.conversation = name;
  }
  return cat({"conversation(", name, chance(50) ? ", self, " : ", _, ", move.protocol, ") & state(", name, ", ", peer,
              ", ", state, ")"});
}

/// `Agent, Act` for a message that this agent reads.
std::string Writer::message_pattern(Scope& scope, const Move& move) {
  Scope unbound;  // heads and arithmetic do not mix
  const std::string said = content(unbound, Use::binding);
  for (const auto& [type, names] : unbound.bound)
    scope.bound[type].insert(scope.bound[type].end(), names.begin(), names.end());
  scope.heard = &move;
  scope.peer = fresh(scope, Type::agent);
  scope.conversation = chance(35) ? fresh(scope, Type::other) : "";
  return cat({scope.peer, ", ", move.performative, "(self, ", said, chance(70) ? ", " + move.protocol : "", ")",
              scope.conversation.empty() ? "" : " @ " + scope.conversation});
}

}  // namespace naive

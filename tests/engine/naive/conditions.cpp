// Conditions: each goal gives the list of all its solutions, in the order that backtracking would find them.
#include <algorithm>
#include <iomanip>
#include <sstream>

#include "semantics.hpp"

namespace naive {
namespace {

void append(Solutions& all, const Solutions& more) { all.insert(all.end(), more.begin(), more.end()); }

Solutions only_if(bool holds, const Solution& at) { return holds ? Solutions{at} : Solutions{}; }

void add(Solutions& all, const Solution& at, const std::optional<Bindings>& bindings) {
  if (bindings) all.push_back({*bindings, at.desire, at.message});
}

Solutions one_of(const Term& pattern, const Terms& candidates, const Solution& at) {
  Solutions all;
  for (const Term& candidate : candidates) add(all, at, at.bindings.unify(pattern, candidate));
  return all;
}

/// Goes on from each solution.
template <typename Next>
Solutions then(const Solutions& first, const Next& next) {
  Solutions all;
  for (const Solution& solution : first) append(all, solution.faulty ? Solutions{solution} : next(solution));
  return all;
}

/// A search that stops at its first solution never meets a later error.
bool any(const Solutions& solutions) {
  if (!solutions.empty() && solutions.front().faulty) throw RuleError();
  return !solutions.empty();
}

Term rename(const Term& term, Stamp copy) {
  if (term.ground()) return term;
  if (term.is_variable()) return {Kind::variable, term.name(), {}, static_cast<double>(copy)};
  return term.map([&](const Term& arg) { return rename(arg, copy); });
}

bool compare(const Term& test) {
  if (test[0].kind() != test[1].kind()) throw RuleError();
  if (test.name() == "<") return test[0] < test[1];
  if (test.name() == "<=") return test[0] <= test[1];
  return test.name() == ">" ? test[0] > test[1] : test[0] >= test[1];
}

Terms summarise(const std::string& how, Terms items) {
  if (how == "length") return {number(static_cast<double>(items.size()))};
  if (how == "sum") {
    double total = 0;
    for (const Term& item : items) total += item.number();
    return {number(total)};
  }
  std::ranges::sort(items);
  if (how == "sort") return {list(items)};
  if (items.empty()) return {};
  return {how == "min" ? items.front() : items.back()};
}

Terms fields(const Term& whole) {
  if (!whole.is_record()) throw RuleError();
  return whole.args();
}

Term with_field(const Term& whole, const Term& key, const Term& value) {
  Terms all = fields(whole);
  std::erase_if(all, [&](const Term& field) { return field[0] == key; });
  all.push_back(compound(":", {key, value}));
  return record(all);
}

/// Only `{}` and `{:.2f}`.
Term formatted(std::string text, const Terms& values) {
  std::ostringstream out;
  for (const Term& value : values) {
    const std::size_t open = text.find('{');
    out << text.substr(0, open);
    if (text[open + 1] == '}') {
      out << (value.kind() == Kind::string ? value.name() : show(value));
    } else {
      out << std::fixed << std::setprecision(2) << value.number();
    }
    text.erase(0, text.find('}', open) + 1);
  }
  return {Kind::string, out.str() + text};
}

class Solver {
 public:
  Solver(const Agent& agent, const Happening* outcome) : agent_(&agent), outcome_(outcome) {}

  [[nodiscard]] Solutions solve(const Term& goal, const Solution& at) const {
    try {
      return formula(goal, at);
    } catch (const RuleError&) {
      return {Solution{.faulty = true}};
    }
  }

  [[nodiscard]] Solutions believed(const Term& written, const Solution& at) const {
    const Term belief = normal_form(at.bindings.evaluate(written), agent_->name);
    if (belief.is("&", 2)) {
      return then(believed(belief[0], at), [&](const Solution& next) { return believed(belief[1], next); });
    }
    Solutions all = stored_or_derived(belief, at);
    if (belief.is("K", 2)) {
      append(all, believed(compound("B", belief.args()), at));
      append(all, believed(compound("B", {belief[0], complement(belief[1])}), at));
    }
    return all;
  }

 private:
  [[nodiscard]] Solutions formula(const Term& goal, const Solution& at) const {
    if (goal.is("true", 0)) return {at};
    if (goal.is("&", 2)) return conjunction(operands("&", goal), at);
    if (goal.is("|", 2)) {
      Solutions all = solve(goal[0], at);
      append(all, solve(goal[1], at));
      return all;
    }
    if (goal.is("not", 1)) return only_if(!any(solve(goal[0], at)), at);
    if (goal.is("forall", 2)) {
      const auto counterexample = [&](const Solution& next) { return solve(compound("not", {goal[1]}), next); };
      return only_if(!any(then(solve(goal[0], at), counterexample)), at);
    }
    if (goal.is("findall", 3)) return one_of(goal[2], {list(find_all(goal[0], goal[1], at))}, at);
    if (goal.is("count", 2)) return one_of(goal[1], summarise("length", find_all(number(0), goal[0], at)), at);
    return built_in(at.bindings.evaluate(goal), at);
  }

  [[nodiscard]] Solutions conjunction(Terms goals, const Solution& at) const {
    if (goals.empty()) return {at};
    // `B(P)` is put off while P is unbound and some other goal may still bind it.
    auto chosen = std::ranges::find_if_not(goals, [&](const Term& goal) {
      return goal.is("B", 2) && goal[0] == agent_->name && at.bindings.evaluate(goal[1]).is_variable();
    });
    if (chosen == goals.end()) chosen = goals.begin();
    const Solutions first = solve(*chosen, at);
    goals.erase(chosen);
    return then(first, [&](const Solution& next) { return conjunction(goals, next); });
  }

  [[nodiscard]] Terms find_all(const Term& shape, const Term& condition, const Solution& at) const {
    Terms found;
    for (const Solution& solution : solve(condition, at)) {
      if (solution.faulty) throw RuleError();
      found.push_back(solution.bindings.value(shape));
    }
    return found;
  }

  [[nodiscard]] Solutions built_in(const Term& goal, const Solution& at) const {
    if (goal.is("=", 2)) return one_of(goal[0], {goal[1]}, at);
    if (goal.is("!=", 2)) return only_if(!at.bindings.unify(goal[0], goal[1]), at);
    if (goal.is("<", 2) || goal.is("<=", 2) || goal.is(">", 2) || goal.is(">=", 2)) return only_if(compare(goal), at);
    if (goal.is("member", 2)) return one_of(goal[0], goal[1].args(), at);
    if (goal.is("between", 3)) {
      Terms range;
      for (int n = static_cast<int>(goal[0].number()); n <= goal[1].number(); ++n) range.push_back(number(n));
      return one_of(goal[2], range, at);
    }
    for (const char* how : {"length", "min", "max", "sum", "sort"}) {
      if (goal.is(how, 2)) return one_of(goal[1], summarise(how, goal[0].args()), at);
    }
    if (goal.is("field", 3)) return one_of(compound(":", {goal[1], goal[2]}), fields(goal[0]), at);
    if (goal.is("put", 4)) return one_of(goal[3], {with_field(goal[0], goal[1], goal[2])}, at);
    if (goal.is("format", 3)) return one_of(goal[2], {formatted(goal[0].name(), goal[1].args())}, at);
    if (goal.is("now", 1)) return one_of(goal[0], {number(agent_->world->now)}, at);
    if (outcome_ != nullptr && (goal.is("success", 1) || goal.is("failed", 1))) {
      return outcome_->reason.has_value() == goal.is("failed", 1) ? one_of(goal[0], {outcome_->act}, at) : Solutions{};
    }
    if (goal.is("D", 2) && goal[0] == agent_->name) return desired(normal_form(goal[1], agent_->name), at);
    if (goal.is("I", 2) && goal[0] == agent_->name) return intended(goal[1], at);
    if (goal.is("DONE", 2)) return said(goal[0], goal[1], at);
    if (goal.is("state", 3) || goal.is("conversation", 3)) return one_of(goal, conversation_facts(), at);
    return believed(goal, at);
  }

  [[nodiscard]] Solutions stored_or_derived(const Term& literal, const Solution& at) const {
    spend(*agent_, agent_->beliefs.size());
    Solutions all;
    for (const Belief& belief : agent_->beliefs) {
      if (literal.is_variable() || literal.same_functor(belief.literal)) {
        add(all, at, at.bindings.unify(literal, belief.literal));
      }
    }
    for (const Rule& rule : agent_->rules.knowledge) {
      if (!literal.same_functor(rule.head)) continue;
      const Stamp copy = stamp(*agent_);
      append(all, then(one_of(literal, {rename(rule.head, copy)}, at), [&](const Solution& next) {
               return Solver(*agent_, nullptr).solve(rename(rule.body, copy), next);
             }));
    }
    if (!literal.is_variable()) append(all, one_of(literal, agent_->percepts, at));
    return all;
  }

  [[nodiscard]] Solutions desired(const Term& pattern, const Solution& at) const {
    Solutions all;
    for (const Desire& desire : agent_->desires) {
      Terms candidates = {desire.formula};
      if (desire.formula.is("&", 2)) {
        for (const Term& conjunct : operands("&", desire.formula)) {
          if (!satisfied(*agent_, conjunct)) candidates.push_back(conjunct);
        }
      }
      append(all, one_of(pattern, candidates, {at.bindings, at.desire != 0 ? at.desire : desire.adopted, at.message}));
    }
    return all;
  }

  [[nodiscard]] Solutions intended(const Term& pattern, const Solution& at) const {
    Solutions all;
    for (const IntentionPtr& intention : agent_->intentions) {
      add(all, at,
          match_act(at.bindings, pattern, intention->act, intention->deed == Deed::speech, intention->conversation));
    }
    return all;
  }

  [[nodiscard]] Solutions said(const Term& sender, const Term& pattern, const Solution& at) const {
    spend(*agent_, agent_->history.size());
    Solutions all;
    for (std::size_t place = 0; place < agent_->history.size(); ++place) {
      const Happening& message = agent_->history[place];
      if (!message.conversation->live) continue;
      if (const auto bindings = at.bindings.unify(sender, message.agent)) {
        add(all, {at.bindings, at.desire, at.message.value_or(place)},
            match_act(*bindings, pattern, message.act, true, message.conversation));
      }
    }
    return all;
  }

  [[nodiscard]] Terms conversation_facts() const {
    spend(*agent_, 10 * agent_->conversations.size());
    Terms facts;
    for (const Conversation& conversation : agent_->conversations) {
      if (!conversation.live) continue;
      facts.push_back(compound("conversation", {conversation.name, conversation.initiator, conversation.protocol}));
      for (const Thread& thread : conversation.threads) {
        facts.push_back(compound("state", {conversation.name, thread.peer, thread.state}));
      }
    }
    return facts;
  }

  const Agent* agent_;
  const Happening* outcome_;
};

}  // namespace

Solutions solve(const Agent& agent, const Term& condition, const Bindings& bindings, const Happening* outcome) {
  return Solver(agent, outcome).solve(condition, {bindings});
}

Solutions believed(const Agent& agent, const Term& formula) { return Solver(agent, nullptr).believed(formula, {}); }

std::optional<Bindings> match_act(const Bindings& bindings, const Term& pattern, const Term& act, bool speech,
                                  const Conversation* conversation) {
  if (pattern.is("@", 2)) {
    const auto matched = match_act(bindings, pattern[0], act, speech, conversation);
    if (!matched || conversation == nullptr) return std::nullopt;
    return matched->unify(pattern[1], conversation->name);
  }
  if (speech && pattern.args().size() == 2) return bindings.unify(pattern, compound(act.name(), {act[0], act[1]}));
  return bindings.unify(pattern, act);
}

}  // namespace naive

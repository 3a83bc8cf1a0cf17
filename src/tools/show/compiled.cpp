#include "tools/show/compiled.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "tools/show/prolog_goals.hpp"

namespace tropism {
namespace {

/// One rule as a clause. The jumps among its effects are turned back into the forms that made them.
class Clause {
 public:
  Clause(const Rule& rule, Term self) : rule_(rule), terms_(*rule.outline, self), goals_(*rule.outline, terms_) {}

  std::string text() {
    std::string head;
    if (rule_.kind == RuleKind::tropism) head = fmt::format("process_message({})", event(rule_.head));
    if (rule_.kind == RuleKind::action) head = goals_.call("execute", {rule_.head.act});
    if (rule_.kind == RuleKind::knowledge) head = goals_.call("believes", {Term::self(), rule_.head.act});
    const Conjuncts own = body(rule_);
    if (rule_.kind == RuleKind::trigger)
      head = acts_.size() == 1 ? fmt::format("trigger({})", acts_[0])
                               : fmt::format("trigger([{}])", fmt::join(acts_, ", "));
    Conjuncts all = terms_.identity();
    all.insert(all.end(), own.begin(), own.end());
    return all.empty() ? head + ".\n" : fmt::format("{} :-\n    {}.\n", head, stacked(all));
  }

 private:
  using Op = Effect::Op;
  using Place = std::uint32_t;

  std::string speech(Term performative, std::initializer_list<Term> parts) {
    return goals_.call(terms_.text(performative), parts);
  }

  std::string event(const Head& head) {
    const std::string agent = terms_.text(head.agent);
    return fmt::format(
        "{}, {}", agent,
        head.is_message ? speech(head.act, {head.receiver, head.content, head.protocol}) : terms_.text(head.act));
  }

  Conjuncts body(const Rule& rule) {
    Conjuncts goals;
    if (rule.kind != RuleKind::trigger && rule.head.conversation)
      goals.push_back(goals_.call("in_conversation", {rule.head.conversation}));
    std::ranges::move(goals_.of(rule.condition), std::back_inserter(goals));
    std::ranges::move(effects(rule, 0, static_cast<Place>(rule.effects.size())), std::back_inserter(goals));
    return goals;
  }

  static bool is_alias(const Effect& effect) { return effect.op == Op::copy && effect.term.tag() == Term::Tag::slot; }

  static bool is_loop(const Rule& rule, Place branch) {
    const Effect& last = rule.effects[rule.effects[branch].target - 1];
    return last.op == Op::jump && last.target <= branch;
  }

  /// Where it goes on after a branch has been taken, and where that branch's own effects end.
  static std::pair<Place, Place> exit_of(const Rule& rule, Place branch, Place end) {
    const Place next = std::min(rule.effects[branch].target, end);
    const Effect& last = rule.effects[next - 1];
    return last.op == Op::jump && last.target >= next ? std::pair(std::min(last.target, end), next - 1)
                                                      : std::pair(next, next);
  }

  Conjuncts effects(const Rule& rule, Place place, Place end) {
    Conjuncts goals;
    while (place < end) {
      const Effect& effect = rule.effects[place];
      if (effect.op == Op::branch && !is_loop(rule, place)) {
        goals.push_back(branches(rule, place, end));
      } else if (effect.op == Op::branch || effect.op == Op::each) {
        const bool is_each = effect.op == Op::each;
        const Place first = place + (is_each ? 2 : 1);
        place = rule.effects[first - 1].target;
        const Conjuncts test = goals_.of(effect.condition);
        goals.push_back(pair_of(is_each ? "forall" : "while", test, effects(rule, first, place - 1)));
      } else if (effect.op == Op::attempt) {
        const Conjuncts tried = effects(rule, place + 1, effect.target - 1);
        place = rule.effects[effect.target - 1].target;
        goals.push_back(pair_of("try", tried, effects(rule, effect.target, place)));
      } else {
        add_simple(rule, effect, goals);
        ++place;
      }
    }
    return goals;
  }

  static std::string pair_of(std::string_view name, const Conjuncts& first, const Conjuncts& second) {
    return fmt::format("{}(\n    {})", name, stacked({bracketed(first), bracketed(second)}));
  }

  /// Moves `place` past them.
  std::string branches(const Rule& rule, Place& place, Place end) {
    const Place exit = exit_of(rule, place, end).first;
    std::vector<std::string> alternatives;
    do {
      const Effect& branch = rule.effects[place];
      const std::string test = stacked(goals_.of(branch.condition));
      alternatives.push_back(test + "\n->  " + stacked(effects(rule, place + 1, exit_of(rule, place, exit).second)));
      for (place = std::min(branch.target, exit); place < exit && is_alias(rule.effects[place]); ++place)
        terms_.alias(rule.effects[place].first, rule.effects[place].term);
    } while (place < exit && rule.effects[place].op == Op::branch && !is_loop(rule, place) &&
             exit_of(rule, place, exit).first == exit);
    alternatives.push_back(stacked(effects(rule, std::exchange(place, exit), exit)));
    return choice_of(alternatives);
  }

  void add_simple(const Rule& rule, const Effect& effect, Conjuncts& goals) {
    static const std::map<Op, std::pair<std::string_view, std::string_view>> changes{
        {Op::believe, {"assert", "believes"}},
        {Op::disbelieve, {"retractall", "believes"}},
        {Op::set, {"overwrite", "believes"}},
        {Op::adopt, {"assert", "desires"}},
        {Op::drop_desire, {"retractall", "desires"}}};
    if (const auto change = changes.find(effect.op); change != changes.end()) {
      const auto [verb, store] = change->second;
      goals_.add(fmt::format("{}({})", verb, goals_.call(store, {Term::self(), effect.term})), goals);
    } else if (effect.op == Op::drop_intention) {
      const Term conversation = effect.needs_conversation ? effect.term.arg(1) : Term{};
      goals_.add(
          fmt::format("retractall({})", goals_.call("intends", {Term::self(), effect.term.arg(0), conversation})),
          goals);
    } else if (effect.op == Op::intend) {
      add_intent(rule, *effect.intent, goals);
    } else if (effect.op == Op::no_branch) {
      goals.emplace_back("fail");
    } else if (effect.op == Op::copy) {
      terms_.alias(effect.first, effect.term);
      std::ranges::move(terms_.take_sums(), std::back_inserter(goals));
    }
  }

  std::string act_of(const Intent& intent) {
    if (intent.kind == ActKind::await)
      return fmt::format("await({})", bracketed(goals_.of(intent.nested[0]->condition)));
    return intent.kind == ActKind::speech ? speech(intent.act, {intent.receivers, intent.content, intent.protocol})
                                          : terms_.text(intent.act);
  }

  void add_intent(const Rule& rule, const Intent& intent, Conjuncts& goals) {
    std::string act = act_of(intent);
    if (&rule == &rule_) acts_.push_back(act);
    if (intent.target == Intent::Target::named) act += ", " + terms_.text(intent.conversation);
    if (intent.target == Intent::Target::fresh) act += fmt::format(", new({})", terms_.text(intent.conversation));
    goals_.add(rule.kind == RuleKind::action ? fmt::format("step({})", act)
                                             : fmt::format("assert(intends({}, {}))", terms_.text(Term::self()), act),
               goals);
    for (const Rule* nested : intent.nested) {
      if (nested->kind != RuleKind::nested) continue;
      const std::string head = event(nested->head);
      goals.push_back(fmt::format("once_after({},\n    {})", head, stacked({bracketed(body(*nested))})));
    }
  }

  const Rule& rule_;
  PrologTerms terms_;
  PrologGoals goals_;
  /// Those that the rule itself intends.
  std::vector<std::string> acts_;
};

}  // namespace

std::string compiled_text(const Sources& sources, const std::string& title, const RuleSet& rules, Term self) {
  constexpr std::array<std::pair<RuleKind, std::string_view>, 4> sets{
      {{RuleKind::trigger, "trigger/1: trigger_all takes every solution"},
       {RuleKind::tropism,
        "process_message/2: every clause that matches runs, after each act that is done or received"},
       {RuleKind::action, "execute/1: execute_one takes the first clause that applies"},
       {RuleKind::knowledge, "believes/2: what follows from the stored beliefs"}}};
  std::string out = fmt::format(
      "% {}\n:- encoding(utf8).\n:- style_check(-singleton).\n"
      ":- dynamic trigger/1, process_message/2, believes/2, desires/2, intends/2.\n",
      safe(title));
  for (const auto& [kind, heading] : sets) {
    std::string clauses;
    for (const Rule* rule : kind == RuleKind::trigger ? rules.triggers : rules.all) {
      if (rule->kind != kind) continue;
      clauses += fmt::format("\n% {} ({})\n{}", safe(rule->title()), safe(sources.place(rule->span)),
                             Clause(*rule, self).text());
    }
    if (!clauses.empty()) out += fmt::format("\n%% {}\n{}", heading, clauses);
  }
  return out;
}

}  // namespace tropism

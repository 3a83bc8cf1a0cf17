#include "tools/check/vacuity.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "language/compile/walk.hpp"
#include "language/term/arithmetic.hpp"
#include "language/term/print.hpp"
#include "tools/check/checks.hpp"
#include "tools/check/flow.hpp"
#include "tools/check/predicate.hpp"
#include "tools/check/sought.hpp"

namespace tropism {
namespace check {
namespace {

bool is_text(Term term) { return term.has_node() && (term.kind() == Kind::atom || term.kind() == Kind::string); }

/// A string has its quotes, as it is not the atom that it spells.
std::string word_of(Term term) {
  return term.kind() == Kind::string ? to_string(term)
                                     : std::string(term.arity() > 0 ? term.functor()->name() : term.text());
}

bool is_lookup(const Goal& goal) {
  using Op = Goal::Op;
  return goal.op == Op::literal || goal.op == Op::formula || goal.op == Op::desire || goal.op == Op::mirror ||
         goal.op == Op::entails;
}

/// `D(r, p)` and `I(r, a)` also have a branch for the case that r is the agent itself.
std::set<const Goal*> in_case_of_self(const Rule& query) {
  std::set<const Goal*> goals;
  for (const Goal* goal : goals_of(query)) {
    if (goal->op != Goal::Op::is_self) continue;
    while (goal != nullptr && !is_lookup(*goal)) goal = goal->next;
    goals.insert(goal);
  }
  return goals;
}

class Reviewer {
 public:
  Reviewer(Program& program, Flow* flow) : program_(program), flow_(flow) {
    for (const Family& family : program.families) {
      for (const Term name : family.names) note_words(name);
      for (const Term member : family.members) note_words(member);
      if (!family.names.empty()) note(*family.rules);
    }
    for (const auto& [plan, rules] : program.spawnable) note(*rules);
    for (const Family& family : program.families) {
      for (const Term name : family.names) declared_[name.hash()] = family.rules;
    }
    if (program.reads_commitments) note_words(program.terms.atom(infinite_name));
  }

  std::optional<Vacuity> review(const Property& property) {
    property_ = &property;
    if (property.has_empty_range)
      return found("empty-range", property.span, "its range is empty", "write the lower bound first");
    for (const Rule* query : agent_queries_of(program_, property.formula)) {
      const std::vector<Term> agents = members_of(query->head.agent);
      if (agents.empty())
        return found("unknown-agent", query->span, "the list of agents is empty", "name at least one");
      for (const Term agent : agents) {
        if (subjects_of(agent).empty()) return unknown_agent(*query, agent);
      }
      const std::set<const Goal*> unmeant = in_case_of_self(*query);
      for (const Goal* goal : goals_of(*query)) {
        if (unmeant.contains(goal)) continue;
        if (auto vacuity = review_lookup(*goal, subjects_of(query->head.agent))) return vacuity;
        if (auto vacuity = review_words(*goal, is_lookup(*goal))) return vacuity;
      }
    }
    return review_comparisons(property.formula);
  }

 private:
  [[nodiscard]] Vacuity found(std::string_view code, Span span, std::string reason, std::string hint) const {
    return {property_, code, span, std::move(reason), std::move(hint)};
  }

  void note_words(Term pattern) {
    for_each_part(pattern, [&](Term part) {
      if (is_text(part) || part.arity() > 0) words_.emplace(word_of(part));
      if (part.arity() > 0) functors_.insert(part.functor());
    });
  }

  void note(const RuleSet& rules) {
    for (const Term pattern : patterns_of(rules)) note_words(pattern);
    for (const Performative& act : rules.language->performatives) acts_.emplace(act.name.text());
    makes_text_ = makes_text_ || rules.is_external;
    for (const Rule* rule : with_nested(rules)) {
      for (const Effect& effect : rule->effects) {
        if (effect.intent != nullptr && effect.intent->kind == ActKind::spawn) spawns_.push_back(effect.intent->act);
      }
      for (const Goal* goal : goals_of(*rule)) {
        const std::string_view name = goal->op == Goal::Op::function ? goal->function->name : "";
        makes_text_ = makes_text_ || name == "to_atom" || name == "to_text" || name == "join" || name == "split" ||
                      name == "format";
      }
    }
  }

  [[nodiscard]] std::vector<const RuleSet*> families_of(Term agent) const {
    if (agent.is_ground()) {
      const auto found = declared_.find(agent.hash());
      return found == declared_.end() ? std::vector<const RuleSet*>{} : std::vector{found->second};
    }
    std::vector<const RuleSet*> families;
    for (const Family& family : program_.families) {
      const auto member = std::ranges::find_if(family.names, [&](Term name) { return may_unify(agent, name); });
      spend(static_cast<std::size_t>(member - family.names.begin()) + 1);
      if (member != family.names.end()) families.push_back(family.rules);
    }
    return families;
  }

  void spend(std::size_t steps) const {
    if (flow_ != nullptr) flow_->sketches.spend(steps);
  }

  [[nodiscard]] std::vector<const RuleSet*> subjects_of(Term agent) const {
    std::vector<const RuleSet*> subjects = families_of(agent);
    for (const auto& [plan, rules] : program_.spawnable) {
      const auto may_make = [&](Term spawn) {
        return may_unify(spawn.arg(1), plan) &&
               (spawn.arg(0).sense() == Sense::blank
                    ? !agent.has_node() || (agent.arity() == 1 && boost::iequals(word_of(agent), plan.text()))
                    : may_unify(spawn.arg(0), agent));
      };
      if (std::ranges::any_of(spawns_, may_make)) subjects.push_back(rules);
    }
    return subjects;
  }

  [[nodiscard]] Vacuity unknown_agent(const Rule& query, Term agent) const {
    std::vector<std::string> names;
    for (const Family& family : program_.families) {
      if (family.names.empty()) continue;
      names.push_back(brief(family.names.front()));
      if (family.names.size() > 1) names.back() += " to " + brief(family.names.back());
    }
    const std::string name = text_of(agent);
    return found("unknown-agent", query.span, fmt::format("there can be no agent `{}`", name),
                 suggest(name, names, "the agents are " + listing(names)));
  }

  [[nodiscard]] std::string text_of(Term pattern) const {
    if (pattern.is_ground()) return brief(pattern);
    if (pattern.sense() == Sense::complement) return "~" + text_of(pattern.arg(0));
    if (!pattern.is_open()) return "_";
    if (pattern.sense() == Sense::open_record || pattern.functor()->names_record) return brief(pattern);
    std::vector<std::string> args;
    for (const Term arg : pattern.args()) args.push_back(text_of(arg));
    return fmt::format("{}({})", pattern.functor()->name(), fmt::join(args, ", "));
  }

  /// Whether what a variable stands for may have the pattern's predicate. Its constants are left to `review_words`.
  bool may_come_by(const RuleSet& rules, Table Cast::* table, Term pattern) {
    if (flow_ == nullptr) return true;
    const auto predicate = predicate_of(pattern);
    const Term anything = flow_->sketches.anything();
    const Term sketch = predicate ? sketch_of(*predicate, program_.terms, anything) : anything;
    return std::ranges::any_of(
        flow_->casts(), [&](const Cast& cast) { return cast.rules == &rules && flow_->may_hold(cast.*table, sketch); });
  }

  std::optional<Vacuity> review_lookup(const Goal& goal, const std::vector<const RuleSet*>& subjects) {
    const std::optional<Sought> sought = sought_by(goal);
    if (!sought) return std::nullopt;
    const auto tested = predicate_of(sought->pattern);
    std::set<Predicate> stated;
    std::vector<std::string> forms;
    for (const RuleSet* rules : subjects) {
      bool may_be_anything = false;
      spend(rules->all.size() + rules->initial.size());
      for (const Term source : sources_of(*sought, *rules, program_.terms)) {
        const Term core = source.sense() == Sense::complement || source.sense() == Sense::done ? source.arg(0) : source;
        may_be_anything = may_be_anything || !core.has_node();
        if (core.has_node() && may_unify(source, sought->pattern)) return std::nullopt;
        if (const auto predicate = predicate_of(source)) stated.insert(*predicate);
        if (predicate_of(source) == tested && std::ranges::count(forms, text_of(source)) == 0)
          forms.push_back(text_of(source));
      }
      // A class may assert any belief but the value of a variable.
      const bool is_field = rules->of_class != nullptr && tested->name == "field";
      if (may_be_anything && !is_field && may_come_by(*rules, sought->table, sought->pattern)) return std::nullopt;
    }
    const bool has_name = !forms.empty();
    if (!has_name) std::ranges::transform(stated, std::back_inserter(forms), &Predicate::text);
    const std::string text = has_name ? text_of(sought->pattern) : tested->text();
    const std::string others = forms.empty() ? "no rule of its own gives it any" : "there is only " + listing(forms);
    return found(
        "never-true", goal.span,
        fmt::format("`{}` is tested, but no agent that this is about can {} it", text, sought->verb),
        !has_name && sought->space == Space::belief ? hint_for(*tested, stated) : suggest(text, forms, others));
  }

  /// A lookup must find its functors too. Elsewhere a property may build terms of its own.
  [[nodiscard]] std::optional<Vacuity> review_words(const Goal& goal, bool with_functors) const {
    if (goal.op == Goal::Op::between && goal.b.is_small() && goal.c.is_small() && goal.b.integer() > goal.c.integer())
      return found("empty-range", goal.span, "its range is empty", "write the lower bound first");
    std::optional<Vacuity> first;
    const auto review = [&](Term part) {
      const bool is_functor = with_functors && part.arity() > 0 && part.sense() == Sense::plain &&
                              !part.functor()->names_record &&
                              (part != goal.a || goal.space == Space::belief || goal.space == Space::desire);
      const bool is_constant =
          is_text(part) && !makes_text_ && part.sense() == Sense::plain && !part.functor()->names_record;
      if (first || (!is_functor && !is_constant)) return;
      const std::string word = word_of(part);
      const bool is_known =
          is_functor ? functors_.contains(part.functor()) || acts_.contains(word) : words_.contains(word);
      // The runtime makes the names of conversations.
      if (is_known || (is_functor && program_.has_externals()) || conversation_like(word)) return;
      first = found("never-true", goal.span,
                    fmt::format("`{}` occurs in no rule, fact or ACL of the system",
                                words_.contains(word) ? predicate_of(part)->text() : word),
                    suggest(word, {words_.begin(), words_.end()}, "so no agent can come by it"));
    };
    const bool matches = goal.op == Goal::Op::equal || goal.op == Goal::Op::unequal || goal.op == Goal::Op::member;
    if (with_functors || matches) for_each_part(goal.a, review);
    if (matches) for_each_part(goal.b, review);
    return first;
  }

  static bool conversation_like(std::string_view word) { return word.find(':') != std::string_view::npos; }

  [[nodiscard]] std::optional<Vacuity> review_comparisons(const Temporal& formula) const {
    if (formula.op == Temporal::Op::state) {
      for (const Goal* goal : goals_of(*program_.state_formulas[formula.state].query)) {
        if (auto vacuity = review_words(*goal, false)) return vacuity;
      }
    }
    for (const Temporal& part : formula.parts) {
      if (auto vacuity = review_comparisons(part)) return vacuity;
    }
    return std::nullopt;
  }

  Program& program_;
  Flow* flow_;
  const Property* property_ = nullptr;
  /// These may have any number of arguments.
  std::set<std::string> acts_{"timeout", "ended", "success", "failure"};
  std::set<std::string> words_{"timeout", "ended", "success", "failure", "null"};
  std::set<const Symbol*> functors_;
  /// Then any atom or string can occur.
  bool makes_text_ = false;
  std::vector<Term> spawns_;
  /// The rules of each declared agent, by the hash of its name.
  boost::unordered_flat_map<std::uint64_t, const RuleSet*> declared_;
};

}  // namespace

std::vector<Vacuity> find_vacuities(Program& program, Flow* flow) {
  if (program.properties.empty() && program.fairness.empty()) return {};
  Reviewer reviewer(program, flow);
  std::vector<Vacuity> vacuities;
  for (const auto* properties : {&program.properties, &program.fairness}) {
    for (const Property& property : *properties) {
      if (auto vacuity = reviewer.review(property)) vacuities.push_back(std::move(*vacuity));
    }
  }
  return vacuities;
}

}  // namespace check

std::vector<Vacuity> find_vacuities(Program& program) try {
  if (program.properties.empty() && program.fairness.empty()) return {};
  check::Flow flow(program);
  return check::find_vacuities(program, &flow);
} catch (const check::TooMuchWork&) {
  return check::find_vacuities(program, nullptr);
}

}  // namespace tropism

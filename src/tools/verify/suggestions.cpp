// Where the variables of the rules go.
#include "tools/verify/suggestions.hpp"

#include "language/compile/walk.hpp"
#include "language/term/records.hpp"

namespace tropism::verify {
namespace {

/// The key of the user's own patterns, which is what `B(P)` and `I(A)` can meet.
constexpr std::uint64_t any_name = 0;

}  // namespace

std::vector<Hearing> hearings_in(const RuleSet& rules, Terms& terms) {
  std::vector<Hearing> hearings;
  for (const Rule* rule : with_nested(rules)) {
    const Head& head = rule->head;
    if (head.is_message && rule->kind != RuleKind::trigger && head.agent != Term::self())
      hearings.push_back({rule, head.act, head.agent, head.content, head.protocol});
    for (const Goal* goal : goals_of(*rule)) {
      if (goal->op != Goal::Op::mirror || goal->space != Space::done || goal->a.arg(0) == Term::self()) continue;
      if (const Term act = goal->a.arg(1); act.arity() == 3)
        hearings.push_back({rule, terms.atom(act.functor()->name()), goal->a.arg(0), act.arg(1), act.arg(2)});
    }
  }
  return hearings;
}

Suggestions::Suggestions(Program& program)
    : other(program.terms.atom("other")), program_(program), terms_(program.terms) {
  std::set<const RuleSet*> sets;
  for (const Family& family : program.families) sets.insert(family.rules);
  for (const auto& [plan, rules] : program.spawnable) sets.insert(rules);
  std::set<const void*> seen;
  for (const RuleSet& rules : program.rule_sets) {
    if (!sets.contains(&rules)) continue;
    if (seen.insert(rules.language).second) read(*rules.language);
    for (const Initial& initial : rules.initial) {
      if (initial.fact) place(Channel::belief, End::gives, initial.fact, nullptr);
    }
    for (const Rule* rule : with_nested(rules)) {
      if (seen.insert(rule).second) read(*rule);
    }
    for (const Hearing& hearing : hearings_in(rules, terms_))
      place(Channel::message, End::takes, hearing.content, hearing.rule, hearing.performative);
  }
  for (const Rule* expectation : program.expectations) read(*expectation);
  for (const StateFormula& formula : program.state_formulas) {
    read(*formula.query);
    for (const MindTest& test : formula.tests) {
      read(*test.query);
      // The onlooker's facts carry a test's answers to the comparisons around it.
      std::vector<Term> args{Term::anonymous()};
      for (const std::uint32_t slot : test.query->named) args.push_back(Term::slot(slot, test.functor));
      place(Channel::belief, End::gives, terms_.pattern(test.functor, args), test.query);
    }
  }
}

void Suggestions::use(const Use& use, Frame frame) {
  std::set<std::uint32_t> slots;
  for_each_part(use.pattern, [&](Term part) {
    if (part.tag() == Term::Tag::slot && slots.insert(part.slot_index()).second)
      uses_[{frame, part.slot_index()}].push_back(use);
    if (part.tag() == Term::Tag::computed && !use.is_numeric)
      this->use({.pattern = part, .partner = part, .is_numeric = true}, frame);
  });
}

void Suggestions::connect(Key key, Site site) {
  if (site.pattern.has_node() || std::get<Channel>(key) >= Channel::message) sites_[key].push_back(site);
  std::get<End>(key) = std::get<End>(key) == End::gives ? End::takes : End::gives;
  use({site.pattern, key}, site.frame);
}

void Suggestions::place(Channel channel, End end, Term pattern, const Rule* rule, Term name) {
  if (pattern.sense() == Sense::conjunction || pattern.sense() == Sense::disjunction) {
    for (const Term part : pattern.args()) place(channel, end, part, rule, name);
    return;
  }
  const Site site{pattern, rule == nullptr ? nullptr : rule->outline};
  if (!name && !pattern.has_node()) return connect({channel, any_name, end}, site);
  connect({channel, name ? name.hash() : pattern.functor()->hash, end}, site);
  if (rule != nullptr && program_.sources[rule->span.file].shipped) return;
  if (!name && !pattern.functor()->name().starts_with('\xFF')) sites_[{channel, any_name, end}].push_back(site);
  for_each_part(pattern, [&](Term part) {
    if (part.has_node() && part.sense() == Sense::plain) own_words_.insert(part.functor()->hash);
  });
}

void Suggestions::read(const Goal& goal, const Rule& rule) {
  using Op = Goal::Op;
  const auto link = [&](Term left, Term right, bool is_numeric) {
    use({.pattern = left, .partner = right, .is_numeric = is_numeric}, rule.outline);
    use({.pattern = right, .partner = left, .is_numeric = is_numeric}, rule.outline);
  };
  if (goal.op == Op::literal || goal.op == Op::formula || goal.op == Op::desire)
    place(Channel::belief, End::takes, goal.a, &rule);
  if (goal.op == Op::mirror && goal.space == Space::state)
    connect({Channel::state, any_name, End::takes}, {goal.a.arg(2), rule.outline});
  if (goal.op == Op::lookup)
    use({.pattern = goal.b, .key = Key{Channel::belief, any_name, End::gives}, .is_question = true}, rule.outline);
  if (goal.op == Op::equal || goal.op == Op::unequal) link(goal.a, goal.b, false);
  if (goal.op == Op::compare) link(goal.a, goal.b, true);
  if (goal.op == Op::between) {
    for (const Term bound : {goal.b, goal.c}) link(goal.a, bound, true);
  }
  if (goal.op == Op::function && (goal.function->name == "is_number" || goal.function->name == "is_integer"))
    link(goal.b, Term::small(1), false);
  if (goal.op == Op::function && goal.function->name == "field" && goal.c.is_ground() && goal.c.kind() == Kind::atom) {
    const Term record = record_of(terms_, {terms_.pattern(terms_.symbol(Sense::equal), std::array{goal.c, goal.a})});
    link(goal.b, terms_.pattern(terms_.symbol(Sense::open_record), std::array{record, Term::anonymous()}), false);
  }
  for (Term list = goal.b; goal.op == Op::member && list.sense() == Sense::cons; list = list.arg(1))
    link(goal.a, list.arg(0), false);
}

void Suggestions::read(const Language& language) {
  for (const Protocol* protocol : language.protocols) {
    for (const State& state : protocol->states) {
      for (const Arc& arc : state.arcs) {
        if (arc.target.is_open()) connect({Channel::state, any_name, End::gives}, {arc.target, &arc});
      }
    }
  }
}

void Suggestions::read(const Rule& rule) {
  if (rule.kind == RuleKind::knowledge) place(Channel::belief, End::gives, rule.head.act, &rule);
  const bool is_on_action = (rule.kind == RuleKind::tropism || rule.kind == RuleKind::nested) && !rule.head.is_message;
  if (rule.kind == RuleKind::action || is_on_action) place(Channel::act, End::takes, rule.head.act, &rule);
  if (rule.head.is_message && rule.head.agent == Term::self() && rule.head.content)
    place(Channel::message, End::takes, rule.head.content, &rule, rule.head.act);
  for (const Goal* goal : goals_of(rule)) read(*goal, rule);
  for (const Effect& effect : rule.effects) {
    using Op = Effect::Op;
    if (effect.op == Op::believe || effect.op == Op::set || effect.op == Op::adopt)
      place(Channel::belief, End::gives, effect.term, &rule);
    if (effect.op == Op::copy) {
      const Term copy = Term::slot(effect.first, terms_.symbol(Sense::nil));
      use({.pattern = effect.term, .partner = copy}, rule.outline);
      use({.pattern = copy, .partner = effect.term}, rule.outline);
    }
    if (const Intent* intent = effect.intent) {
      intent->kind == ActKind::speech ? place(Channel::message, End::gives, intent->content, &rule, intent->act)
                                      : place(Channel::act, End::gives, intent->act, &rule);
    }
  }
}

}  // namespace tropism::verify

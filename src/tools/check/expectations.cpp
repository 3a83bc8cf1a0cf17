// An `expect` often says that something has not come about. With a misspelt word, it says so of every run.
// It may well name on purpose what the program never has, so only a near miss counts.
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "language/compile/walk.hpp"
#include "tools/check/checks.hpp"
#include "tools/check/predicate.hpp"
#include "tools/check/spelling.hpp"

namespace tropism::check {
namespace {

bool is_word(Term part) { return part.has_node() && part.sense() == Sense::plain && part.functor() != &no_functor; }

/// All the words of a program, but for those of its queries.
class Lexicon {
 public:
  explicit Lexicon(Review& review) : review_(review), is_open_(review.program.has_externals()) {
    Program& program = review.program;
    for (const Rule& rule : program.store.rules) {
      if (rule.kind != RuleKind::query) std::ranges::for_each(patterns_of(rule), [&](Term term) { note(term); });
    }
    for (const Goal& goal : program.store.goals)
      is_open_ = is_open_ || (goal.op == Goal::Op::function && goal.function->name == "to_atom");
    for (const RuleSet& rules : program.rule_sets) {
      for (const Initial& initial : rules.initial) note(initial.fact);
    }
    for (const Family& family : program.families) std::ranges::for_each(family.names, [&](Term name) { note(name); });
    for (const Protocol& protocol : program.protocols) note(protocol);
    for (const auto& [plan, rules] : program.spawnable)
      note(program.terms.atom(boost::to_lower_copy(std::string(plan.text()), std::locale::classic())));
    for (const char* word : {"timeout", "ended", "success", "failure", "infinite"}) note(program.terms.atom(word));
  }

  void check(const Goal& goal) {
    using Op = Goal::Op;
    if (goal.op == Op::literal || goal.op == Op::formula || goal.op == Op::desire || goal.op == Op::entails) {
      check_formula(goal.a, goal.span);
    } else if (goal.op == Op::mirror) {
      for (const Term arg : goal.a.args()) check_value(arg, goal.span);
    } else if (goal.op == Op::unequal || goal.op == Op::equal || goal.op == Op::member) {
      for (const Term side : {goal.a, goal.b}) check_value(side, goal.span);
    }
  }

 private:
  void note(Term pattern) {
    for_each_part(pattern, [&](Term part) {
      if (!is_word(part) || !functors_.insert(part.functor()).second) return;
      names_.insert(part.functor()->name());
      in_order_.push_back(part.functor());
    });
  }

  void note(const Protocol& protocol) {
    note(protocol.name);
    for (const State& state : protocol.states) {
      note(state.name);
      for (const Arc* arc : arcs_of(state)) {
        for (const Term part : {arc->content, arc->test, arc->target}) note(part);
      }
    }
  }

  /// The word that it is nearly, by its spelling or by its number of arguments.
  const Symbol* meant_by(const Symbol& word) {
    // Each search goes through all the words.
    constexpr std::size_t most_compared = 1'000'000;
    // The runtime makes the names of conversations.
    if (compared_ > most_compared || word.name().find(':') != std::string_view::npos) return nullptr;
    compared_ += in_order_.size();
    const Symbol* namesake = nullptr;
    for (const Symbol* known : in_order_) {
      if (known->arity == word.arity && is_misspelling(word.name(), known->name())) return known;
      if (known->name() == word.name() && word.length > 1) namesake = known;
    }
    return namesake;
  }

  void check_formula(Term formula, Span span) {
    if (!formula.has_node()) return;
    if (is_modality(formula.sense())) {
      check_value(formula.arg(0), span);
      return formula.sense() == Sense::intention ? check_value(formula.arg(1), span)
                                                 : check_formula(formula.arg(1), span);
    }
    for (const Sense sense : {Sense::complement, Sense::done, Sense::conjunction, Sense::disjunction}) {
      if (formula.sense() != sense) continue;
      for (const Term part : formula.args()) check_formula(part, span);
      return;
    }
    if (!is_word(formula)) return;
    if (functors_.contains(formula.functor())) {
      for (const Term arg : formula.args()) check_value(arg, span);
    } else if (const Symbol* meant = meant_by(*formula.functor()); meant != nullptr) {
      report(*formula.functor(), *meant, span);
    }
  }

  void check_value(Term value, Span span) {
    if (is_open_) return;
    for_each_part(value, [&](Term part) {
      if (!is_word(part) || names_.contains(part.functor()->name())) return;
      if (const Symbol* meant = meant_by(*part.functor())) report(*part.functor(), *meant, span);
    });
  }

  void report(const Symbol& word, const Symbol& meant, Span span) {
    const auto text = [](const Symbol& symbol) {
      return Predicate{Sense::plain, std::string(symbol.name()), symbol.arity}.text();
    };
    review_.warnings.warning("never-true", span,
                             fmt::format("`{}` is in this `expect`, but in no rule, fact or ACL", text(word)),
                             fmt::format("did you mean `{}`?", text(meant)));
  }

  Review& review_;
  /// Words can come from outside, or be made from text.
  bool is_open_;
  boost::unordered_flat_set<const Symbol*> functors_;
  boost::unordered_flat_set<std::string_view> names_;
  std::vector<const Symbol*> in_order_;
  std::size_t compared_ = 0;
};

}  // namespace

void check_expectations(Review& review) {
  if (review.program.expectations.empty() || review.program.families.empty()) return;
  Lexicon lexicon(review);
  for (const Rule* expectation : review.program.expectations) {
    for (const Goal* goal : goals_of(*expectation)) lexicon.check(*goal);
  }
}

}  // namespace tropism::check

// Whether a ground formula follows classically in one world of a model.
//
// The owner's beliefs are consistent, so only those that could contradict the formula's denial are read. The common
// rules are not formulas: they add the literals that they give, and their conditions ask what follows in turn.
#include <boost/unordered/unordered_flat_set.hpp>

#include "base/setting.hpp"
#include "engine/logic/satisfiability.hpp"
#include "engine/mind/model_logic.hpp"

namespace tropism {

const Fact* ModelLogic::stored(Space space, Term term) {
  for (const Link* link = solver_.candidates(space, term, nullptr, true); link != nullptr; link = link->next) {
    if (link->fact->term == term)
      return solver_.hidden != nullptr && solver_.hidden->contains(link->fact) ? nullptr : link->fact;
  }
  return nullptr;
}

/// Visits the facts of the formulas in which a matching literal occurs, while that returns true.
template <class Visit>
void ModelLogic::for_each_mention(Term owner, Term literal, bool any_order, Visit visit) {
  const Bindings::Scope scope(bindings_);
  const Term pattern = bindings_.make(symbols_.mention, std::array{owner, literal, Term::anonymous()});
  for (const Link* link = solver_.candidates(Space::formula, pattern, nullptr, any_order); link != nullptr;
       link = link->next) {
    const auto* formula = static_cast<const Fact*>(link->fact->owner);
    const Bindings::Scope attempt(bindings_);
    if (!bindings_.match(pattern, nullptr, link->fact->term)) continue;
    bindings_.spend();
    if ((solver_.hidden == nullptr || !solver_.hidden->contains(formula)) && !visit(*formula)) return;
  }
}

class ModelLogic::Question {
 public:
  Question(ModelLogic& logic, Term owner, Term world, Term formula)
      : logic_(logic), terms_(logic.terms_), owner_(owner), world_(world), claims_{{formula, false}} {}

  bool follows() {
    if (world_ == terms_.nil() ? !read_beliefs() : !read_goal()) return false;
    claims_.insert(claims_.end(), units_.begin(), units_.end());
    if (satisfy(claims_)) return false;
    // A contraction gives up the last first.
    if (std::vector<const Fact*>* matched = logic_.solver_.matched) {
      std::ranges::sort(support_, std::greater{}, &Fact::rank);
      matched->insert(matched->end(), support_.begin(), support_.end());
    }
    return true;
  }

 private:
  struct Literal {
    const Fact* fact = nullptr;
    bool is_held = false;
    bool is_premise = false;
    bool is_followed = false;
  };

  Literal& look_up(Signed literal) {
    if (const auto known = literals_.find(literal); known != literals_.end()) return known->second;
    logic_.bindings_.spend();
    const Term term = term_of(terms_, literal);
    Literal made;
    if (world_ == terms_.nil())
      made.fact = logic_.stored(Space::belief, terms_.wrap(terms_.symbol(Sense::belief), {owner_, term}));
    made.is_held = made.fact != nullptr || logic_.is_derived(owner_, world_, term);
    return literals_.emplace(literal, made).first->second;
  }

  void add_units(Signed literal) {
    for (const Signed side : {literal, !literal}) {
      Literal& found = look_up(side);
      if (!found.is_held || std::exchange(found.is_premise, true)) continue;
      units_.push_back(side);
      if (found.fact != nullptr) support_.push_back(found.fact);
    }
  }

  bool read_goal() {
    for (Term rest = world_; rest != terms_.nil(); rest = rest.arg(1)) claims_.push_back({rest.arg(0)});
    for (const Signed claim : claims_) for_each_literal(claim, [&](Signed literal) { add_units(literal); });
    return true;
  }

  /// `yes` if making it true can harm nothing. What a rule gives may be at odds with the rest, so that is open.
  Truth value_of(Signed literal) {
    if (look_up(!literal).is_held) return Truth::no;
    if (asked_.contains(!literal)) return Truth::open;
    if (look_up(literal).fact != nullptr) return Truth::yes;
    Truth value = Truth::yes;
    logic_.for_each_mention(owner_, term_of(terms_, !literal), true, [&](const Fact& /*formula*/) {
      value = Truth::open;
      return false;
    });
    return value;
  }

  /// False if the denial is plainly possible.
  bool read_beliefs() {
    const auto value = [&](Signed literal) { return value_of(literal); };
    for_each_literal(claims_.front(), [&](Signed literal) { asked_.insert(literal); });
    if (evaluate(claims_.front(), value) == Truth::yes) return false;
    boost::unordered_flat_set<const Fact*> seen;
    const auto read = [&](const Fact& fact) {
      if (!seen.insert(&fact).second || evaluate({fact.term.arg(1)}, value) == Truth::yes) return true;
      claims_.push_back({fact.term.arg(1)});
      support_.push_back(&fact);
      return true;
    };
    const auto follow = [&](Signed literal) {
      add_units(literal);
      const bool is_decided = look_up(!literal).is_held || look_up(literal).fact != nullptr;
      if (!is_decided && !std::exchange(look_up(literal).is_followed, true))
        logic_.for_each_mention(owner_, term_of(terms_, !literal), false, read);
    };
    // The loop adds claims as it goes.
    for (std::size_t index = 0; index < claims_.size(); ++index)  // NOLINT(modernize-loop-convert)
      for_each_literal(claims_[index], follow);
    return true;
  }

  ModelLogic& logic_;
  Terms& terms_;
  Term owner_;
  Term world_;
  /// The denial of the formula, then the formulas that bear on it.
  std::vector<Signed> claims_;
  std::vector<Signed> units_;
  std::vector<const Fact*> support_;
  boost::unordered_flat_set<Signed, FormulaHash> asked_;
  boost::unordered_flat_map<Signed, Literal, FormulaHash> literals_;
};

/// A rule must not rest on its own conclusion, so a literal is taken to be false while it is being asked.
bool ModelLogic::is_derived(Term owner, Term world, Term literal) {
  const RuleSet& rules = solver_.mind_->rules;
  if (ignores_rules || (is_literal(literal.sense()) && rules.common(literal.functor()) == nullptr &&
                        rules.knowledge(terms_.symbol(Sense::belief)) == nullptr))
    return false;
  const Term key = terms_.wrap(symbols_.mention, {owner, world, literal});
  auto& known = inquiry_->literals;
  if (const auto [found, is_new] = known.try_emplace(key, Derived::asked); !is_new) {
    if (found->second == Derived::asked) found->second = Derived::asked_again;
    return found->second == Derived::yes;
  }
  bool is_so = false;
  try {
    is_so = holds(bodies_.plainly, owner, world, literal);
  } catch (const RuleError&) {
    known.erase(key);
    throw;
  }
  Derived& state = known.at(key);
  inquiry_->was_hasty = inquiry_->was_hasty || (is_so && state == Derived::asked_again);
  state = is_so ? Derived::yes : Derived::no;
  return is_so;
}

bool ModelLogic::follows(Term owner, Term world, Term formula) {
  if (inquiry_ != nullptr) return Question(*this, owner, world, formula).follows();
  Inquiry inquiry;
  const Setting<Inquiry*> asking(inquiry_, &inquiry);
  while (!Question(*this, owner, world, formula).follows()) {
    if (!std::exchange(inquiry.was_hasty, false)) return false;
    erase_if(inquiry.literals, [](const auto& entry) { return entry.second != Derived::yes; });
  }
  return true;
}

std::vector<Term> ModelLogic::literals_beside(Term owner, Term pattern) {
  std::vector<Term> literals;
  for_each_mention(owner, pattern, false, [&](const Fact& formula) {
    for_each_literal({formula.term.arg(1)}, [&](Signed literal) { literals.push_back(term_of(terms_, literal)); });
    return true;
  });
  return literals;
}

}  // namespace tropism

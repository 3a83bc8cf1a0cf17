#include "engine/mind/solver.hpp"

#include <fmt/core.h>

#include "base/setting.hpp"
#include "engine/mind/halt.hpp"
#include "engine/mind/normal_form.hpp"
#include "language/term/arithmetic.hpp"

namespace tropism {
namespace {

/// Records of each size are a relation of their own.
bool spans_relations(Term pattern) { return pattern.is_variable() || pattern.sense() == Sense::open_record; }

using Op = Goal::Op;

// Below a callee's slots: where to go on, and in which frame.
constexpr std::ptrdiff_t return_goal = -1;
constexpr std::ptrdiff_t return_frame = -2;

// The first cells of a trigger's scratch memory, before its frame.
constexpr std::size_t first_desire = 0;
constexpr std::size_t first_message = 1;
constexpr std::size_t trigger_frame = 2;

/// A suspension copies the scratch memory. Deep in a recursion, reading the facts in one go is cheaper.
constexpr std::size_t most_cells_to_suspend = 192;

/// Whether two of the calls under way were made by one goal. A tree that followed a recursion could grow without end.
bool is_recursing(const Term* frame, std::uint32_t depth) {
  for (; depth > 1; --depth, frame = frame[return_frame].pointer<Term>()) {
    const Term* caller = frame;
    for (std::uint32_t above = depth - 1; above > 0; --above) {
      caller = caller[return_frame].pointer<Term>();
      if (caller[return_goal] == frame[return_goal]) return true;
    }
  }
  return false;
}

}  // namespace

Goal* Solver::stock(Op op, std::uint32_t slot, const Goal* next, const Goal* inner, const Goal* other) {
  Goal& made = stock_.emplace_back();
  made.op = op;
  made.a = Term::slot(slot, terms_.symbol(Sense::nil));
  made.next = next;
  made.inner = inner;
  made.other = other;
  return &made;
}

Solver::Solver(Bindings& bindings)
    : goal_part(bindings.terms().symbol("goal", 3)), bindings_(bindings), terms_(bindings.terms()), freezer_(bindings) {
  const Goal* solved = stock(Op::solved, 0, nullptr);
  const Goal* proceed = stock(Op::proceed, 0, nullptr);
  one_ = stock(Op::formula, 0, solved);
  untabled_ = stock(Op::literal, 0, stock(Op::solved, 0, nullptr));
  one_literal_ = stock(Op::literal, 0, proceed);
  both_ = stock(Op::formula, 0, stock(Op::formula, 1, proceed));
  // K(r, p), or else one of B(r, p) and B(r, ~p).
  const Goal* not_stored = stock(Op::negation, 0, proceed, stock(Op::literal, 0, solved));
  knows_ = stock(Op::either, 0, nullptr, stock(Op::literal, 0, proceed),
                 stock(Op::either, 0, nullptr, stock(Op::formula, 1, not_stored), stock(Op::formula, 2, not_stored)));
  // U(r, p), unless K(r, p).
  doubts_ = stock(Op::literal, 0, stock(Op::negation, 0, proceed, stock(Op::formula, 1, solved)));
  allother_ = terms_.atom("allother");
  stock_model_bodies(solved, proceed);
  stock_table_parts(proceed);
}

void Solver::Search::too_nested() {
  throw LimitError(fmt::format(
      "`not`, `count`, `findall` and `forall` are nested more than {} deep, the limit on depth", max_nested_searches));
}

inline bool Solver::equal(const Goal& goal, Term* frame) {
  const Term right =
      goal.b.tag() == Term::Tag::computed ? bindings_.build(goal.b, frame) : bindings_.glance(goal.b, frame);
  if (right.is_ground()) return bindings_.match(goal.a, frame, right);
  const Term left = bindings_.glance(goal.a, frame);
  return left.is_ground() ? bindings_.match(right, frame, left) : bindings_.unify(goal.b, frame, goal.a, frame);
}

bool Solver::run(const Goal* goal, Term* frame, std::size_t base) {
  for (;;) {
    while (goal == nullptr) {
      if (choices_.size() == base) return false;
      goal = retry(frame);
    }
    bindings_.spend();
    const auto when = [&](bool holds) { return holds ? goal->next : nullptr; };
    switch (goal->op) {
      case Op::solved:
        return true;
      case Op::proceed:
        goal = frame[return_goal].pointer<const Goal>();
        frame = frame[return_frame].pointer<Term>();
        --depth_;
        break;
      case Op::literal:
        goal = literal(goal, frame, bindings_.resolve(goal->a, frame));
        break;
      case Op::formula:
        goal = formula(goal, frame, bindings_.instantiate(goal->a, frame));
        break;
      case Op::desire:
        goal = desire(goal, frame);
        break;
      case Op::mirror:
        goal = scan(goal, frame, goal->a, facts_for(goal, frame, goal->a));
        break;
      case Op::percept: {
        const Term pattern = bindings_.resolve(goal->a, frame);
        goal = pattern.is_variable() ? nullptr : scan(goal, frame, pattern, facts_for(goal, frame, pattern));
        break;
      }
      case Op::either:
        push(Choice::Kind::goal, goal->other, frame, bindings_.mark());
        goal = goal->inner;
        break;
      case Op::negation:
        goal = when(explorer_ == nullptr ? !provable(goal->inner, frame) : aggregate(*goal, frame) == Term::small(0));
        break;
      case Op::equal:
        goal = when(equal(*goal, frame));
        break;
      case Op::unequal: {
        const Bindings::Scope scope(bindings_);
        goal = when(!equal(*goal, frame));
        break;
      }
      case Op::compare: {
        const Term left = bindings_.build(goal->a, frame);
        goal = when(in_order(goal->comparison, left, bindings_.build(goal->b, frame)));
        break;
      }
      default:
        goal = builtin(goal, frame);
    }
  }
}

const Goal* Solver::retry(Term*& frame) {
  heed_halt();
  const Choice choice = choices_.back();
  choices_.pop_back();
  bindings_.undo(choice.mark);
  depth_ = choice.depth;
  frame = choice.frame;
  switch (choice.kind) {
    case Choice::Kind::goal:
      return choice.goal;
    case Choice::Kind::fact:
      return scan(choice.goal, frame, choice.term, std::bit_cast<const Link*>(choice.position));
    case Choice::Kind::rule:
      return call(choice.goal, frame, choice.term, *mind_->rules.knowledge(choice.term.functor()), choice.position);
    case Choice::Kind::answer:
      return answer_from(choice.goal, frame, choice.term);
    case Choice::Kind::table:
      return answer_at(choice.goal, frame, *choice.term.pointer<const Table>(), choice.position);
    case Choice::Kind::element:
      return member(choice.goal, frame, choice.term);
    case Choice::Kind::number:
      return between(choice.goal, frame, static_cast<std::int64_t>(choice.position), choice.term);
  }
  return nullptr;
}

const Goal* Solver::literal(const Goal* goal, Term*& frame, Term pattern) {
  const Knowledge* knowledge = mind_->rules.knowledge(pattern.functor());
  if (knowledge != nullptr && knowledge->tabled && goal != untabled_) [[unlikely]] {
    // Answers are matched against a goal's own term, which for a formula is not yet the pattern.
    return goal->op == Op::literal ? tabled(goal, frame, pattern) : invoke(goal, frame, one_literal_, {pattern});
  }
  const Link* stored = facts_for(goal, frame, pattern);
  if (stored == nullptr) return knowledge == nullptr ? nullptr : call(goal, frame, pattern, *knowledge, 0);
  if (knowledge != nullptr) push(Choice::Kind::rule, goal, frame, bindings_.mark(), pattern);
  return scan(goal, frame, pattern, stored);
}

bool Solver::is_last_call(const Goal* goal, const Term* frame) const {
  return goal->next->op == Op::proceed && frame[return_goal] == Term::address(untabled_->next);
}

const Goal* Solver::formula(const Goal* goal, Term*& frame, Term term) {
  if (!is_literal(term.sense())) term = normal_belief(bindings_, term);
  if (is_of_all_others(term)) [[unlikely]] {
    return of_all_others(goal, frame, term);
  }
  switch (term.sense()) {
    case Sense::truth:
      return goal->next;
    case Sense::conjunction:
      return invoke(goal, frame, both_, {term.arg(0), term.arg(1)});
    case Sense::belief:
      return model_belief(goal, frame, term);
    case Sense::desire:
      return model_desire(goal, frame, term);
    case Sense::uncertainty:
      return invoke(goal, frame, doubts_, {term, bindings_.make(Sense::knowledge, {term.arg(0), term.arg(1)})});
    case Sense::knowledge:
      return invoke(goal, frame, knows_,
                    {term, bindings_.make(Sense::belief, {term.arg(0), term.arg(1)}),
                     bindings_.make(Sense::belief, {term.arg(0), bindings_.make(Sense::complement, {term.arg(1)})})});
    default:
      return literal(goal, frame, term);
  }
}

const Goal* Solver::desire(const Goal* goal, Term* frame) {
  Term pattern = bindings_.resolve(goal->a, frame);
  if (pattern.sense() > Sense::done)
    pattern = normal_desire(bindings_, bindings_.instantiate(pattern, frame), mind_->rules);
  return scan(goal, frame, pattern, facts_for(goal, frame, pattern));
}

const Link* Solver::candidates(Space space, Term pattern, Term* frame, bool any_order) {
  Facts& facts = mind_->facts;
  if (spans_relations(pattern)) {
    has_listed_beliefs = has_listed_beliefs || space == Space::belief;
    if (reader_ != nullptr) facts.watch_all(*reader_, space);
    return facts.all(space);
  }
  Relation* relation =
      reader_ != nullptr ? &facts.relation(space, pattern.functor()) : facts.find_relation(space, pattern.functor());
  if (relation == nullptr) return nullptr;
  const bool is_small = relation->facts.size <= Relation::small;
  if (is_small && reader_ == nullptr) return relation->facts.links(any_order);
  if (reader_ != nullptr && !relation->has_had_facts) {
    Facts::await_first(explorer_ != nullptr ? explorer_->whole() : *reader_, *relation);
    return relation->facts.links(any_order);
  }
  const Probe key = probe(bindings_, pattern, frame);
  if (reader_ != nullptr) Facts::watch(*reader_, *relation, key);
  Bucket* bucket =
      is_small || key.shape == Shape::functor ? &relation->facts : Facts::bucket(*relation, key.shape, key.key);
  return bucket == nullptr ? nullptr : bucket->links(any_order);
}

/// The facts to try now. In a trigger, a goal that may match many hands them to the explorer instead.
inline const Link* Solver::facts_for(const Goal* goal, Term* frame, Term pattern) {
  if (reader_ == nullptr && pattern.has_node()) {
    Relation* relation = mind_->facts.find_relation(goal->space, pattern.node()->functor);
    if (relation == nullptr)
      return pattern.node()->functor->sense == Sense::open_record ? read_facts(goal, frame, pattern) : nullptr;
    if (relation->facts.size <= Relation::small) return relation->facts.links(goal->any_order);
  }
  return read_facts(goal, frame, pattern);
}

bool Solver::may_suspend(const Term* frame) const {
  return explorer_ != nullptr && explorer_->may_suspend && searches_ == 1 &&
         bindings_.scratch().size() <= most_cells_to_suspend && !is_recursing(frame, depth_);
}

Term* Solver::explored_frame() const { return bindings_.scratch().data() + trigger_frame; }

const Link* Solver::read_facts(const Goal* goal, Term* frame, Term pattern) {
  if (pattern.is_ground() || !may_suspend(frame)) return candidates(goal->space, pattern, frame, goal->any_order);
  if (!spans_relations(pattern)) {
    Relation& relation = mind_->facts.relation(goal->space, pattern.functor());
    if (!relation.has_had_facts) {
      Facts::await_first(explorer_->whole(), relation);
      return nullptr;
    }
  }
  const Setting<Reader*> scanner(reader_, &explorer_->suspended({goal, frame, pattern, depth_}));
  for (const Link* link = candidates(goal->space, pattern, frame); link != nullptr; link = link->next)
    reader_->changed(*link->fact, true);
  return nullptr;
}

const Goal* Solver::scan(const Goal* goal, Term* frame, Term pattern, const Link* link) {
  const Bindings::Mark mark = bindings_.mark();
  for (; link != nullptr; link = link->next) {
    if (accept(goal, frame, pattern, *link->fact)) {
      if (link->next != nullptr)
        push(Choice::Kind::fact, goal, frame, mark, pattern, std::bit_cast<std::uint64_t>(link->next));
      return goal->next;
    }
    bindings_.undo(mark);
  }
  return nullptr;
}

inline bool Solver::accept(const Goal* goal, Term* frame, Term pattern, const Fact& fact) {
  return bindings_.match(pattern, frame, fact.term) &&
         ((goal->space == Space::belief && matched == nullptr) || admit(goal, fact));
}

bool Solver::admit(const Goal* goal, const Fact& fact) {
  if (hidden != nullptr && hidden->contains(&fact)) return false;
  if (goal->space == Space::desire && static_cast<const Desire*>(fact.owner)->facts.front() != &fact) {
    try {
      if (holds(fact.term)) return false;
    } catch (const LimitError&) {
      throw;
    } catch (const RuleError&) {  // NOLINT(bugprone-empty-catch): the test of the whole desire reports it
    }
  }
  if (explorer_ != nullptr && (goal->space == Space::desire || goal->space == Space::done)) {
    Term& first = bindings_.scratch()[goal->space == Space::desire ? first_desire : first_message];
    if (!first) bindings_.bind(first, Term::address(&fact));
  }
  if (matched != nullptr) matched->push_back(&fact);
  return true;
}

Term* Solver::callee_frame(const Goal* goal, Term* frame, std::size_t size) {
  Term* callee = bindings_.frame(size + 2) + 2;
  callee[return_goal] = Term::address(goal->next);
  callee[return_frame] = Term::address(frame);
  return callee;
}

void Solver::descend() {
  heed_halt();
  if (++depth_ > max_call_depth) {
    throw LimitError(fmt::format("knowledge rules recurse more than {} deep, the limit on depth", max_call_depth));
  }
}

/// While `is_fresh`, nothing refers to the callee's cells. One that is unbound then takes any term as it is: it cannot
/// occur in it, and the frame goes on failure.
bool Solver::unify_argument(Term arg, Term* frame, Term parameter, Term* callee, bool& is_fresh) {
  if (is_fresh && parameter.tag() == Term::Tag::slot && !callee[parameter.slot_index()]) {
    if (arg != Term::anonymous())
      callee[parameter.slot_index()] = arg.is_open() ? bindings_.instantiate(arg, frame) : arg;
    return true;
  }
  if (is_fresh && parameter.is_open() && arg.is_open() && parameter.functor() == arg.functor() &&
      arg.has_fixed_functor())
    return unify_arguments(arg, frame, parameter, callee, is_fresh);
  is_fresh = false;
  return bindings_.unify(arg, frame, parameter, callee);
}

/// A goal's arguments are mostly ground.
inline bool Solver::unify_arguments(Term goal, Term* frame, Term head, Term* callee, bool& is_fresh) {
  const Term* parameter = head.args().data();
  for (const Term arg : goal.args()) {
    Term known = bindings_.glance(arg, frame);
    if (!known.is_ground()) known = bindings_.resolve(known, frame);
    if (!(known.is_ground() ? bindings_.match(*parameter, callee, known)
                            : unify_argument(known, frame, *parameter, callee, is_fresh)))
      return false;
    ++parameter;
  }
  return true;
}

/// The functors are known to agree.
inline bool Solver::unify_head(Term goal, Term* frame, Term head, Term* callee) {
  if (!goal.is_open() || goal.sense() < Sense::plain || !head.has_node())
    return bindings_.unify(goal, frame, head, callee);
  bool is_fresh = true;
  return unify_arguments(goal, frame, head, callee, is_fresh);
}

const Goal* Solver::call(const Goal* goal, Term*& frame, Term pattern, const RuleList& rules, std::size_t index) {
  const Bindings::Mark mark = bindings_.mark();
  for (; index < rules.size(); ++index) {
    const Rule& rule = *rules[index];
    Term* callee =
        rule.condition == nullptr && rule.frame_size == 0 ? nullptr : callee_frame(goal, frame, rule.frame_size);
    if (unify_head(pattern, frame, rule.head.act, callee)) {
      if (index + 1 < rules.size()) push(Choice::Kind::rule, goal, frame, mark, pattern, index + 1);
      if (rule.condition == nullptr) return goal->next;
      last_rule = &rule;
      descend();
      frame = callee;
      return rule.condition;
    }
    bindings_.undo(mark);
  }
  return nullptr;
}

const Goal* Solver::invoke(const Goal* goal, Term*& frame, const Goal* body, std::initializer_list<Term> args) {
  frame = callee_frame(goal, frame, args.size());
  std::ranges::copy(args, frame);
  descend();
  return body;
}

bool Solver::provable(const Goal* goal, Term* frame) {
  const Bindings::Scope scope(bindings_);
  return first(goal, frame);
}

bool Solver::believes(Term term) {
  if (term.is_ground() && is_literal(term.sense()) && mind_->rules.knowledge(term.functor()) == nullptr) {
    for (const Link* link = candidates(Space::belief, term, nullptr); link != nullptr; link = link->next) {
      if (link->fact->term == term) return true;
    }
    return false;
  }
  const Bindings::Scope scope(bindings_);
  Term* frame = bindings_.frame(1);
  frame[0] = term;
  return first(one_, frame);
}

bool Solver::holds(Term formula) {
  switch (formula.sense()) {
    case Sense::conjunction:
      return holds(formula.arg(0)) && holds(formula.arg(1));
    case Sense::disjunction:
      return holds(formula.arg(0)) || holds(formula.arg(1));
    case Sense::negation:
      return !holds(formula.arg(0));
    case Sense::implication:
      return mind_->rules.is_classical ? !holds(formula.arg(0)) || holds(formula.arg(1)) : believes(formula);
    default:
      return believes(formula);
  }
}

bool Solver::test(Desire& desire) {
  desire.unwatch();
  const Setting<Reader*> reading(reader_, &desire);
  if (!desire.of_model) return holds(desire.formula);
  const Term owner = desire.formula.arg(0);
  if (mind_->rules.is_classical) return entails(owner, terms_.nil(), desire.formula.arg(1));
  // The first edition kept a goal about its owner's own mind.
  bool is_about_owner = false;
  for_each_conjunct(desire.formula.arg(1), [&](Term part) {
    is_about_owner = is_about_owner || (is_modality(part.sense()) && part.arg(0) == owner);
  });
  return !is_about_owner && entails(owner, terms_.nil(), desire.formula.arg(1));
}

void Solver::explore(const Goal* condition, std::size_t frame_size, std::span<const Term> given, Reader& reader,
                     Explorer& explorer) {
  bindings_.restore({});
  Term* const frame = bindings_.frame(trigger_frame + frame_size) + trigger_frame;
  std::ranges::copy(given, frame);
  exhaust(condition, frame, reader, explorer, nullptr, nullptr);
}

void Solver::resume(const Suspension& suspension, std::span<const Term> scratch, const Fact& fact, Reader& reader,
                    Explorer& explorer) {
  bindings_.restore(scratch);
  exhaust(suspension.goal, suspension.frame, reader, explorer, &suspension, &fact);
}

void Solver::exhaust(const Goal* goal, Term* frame, Reader& reader, Explorer& explorer, const Suspension* suspension,
                     const Fact* fact) {
  heed_halt();
  const Setting<Reader*> reading(reader_, &reader);
  const Setting<Explorer*> exploring(explorer_, &explorer);
  const Search search(*this);
  Term* const cells = bindings_.scratch().data();
  const auto noted = [&](std::size_t cell) { return cells[cell] ? cells[cell].pointer<const Fact>() : nullptr; };
  bindings_.reset_work();
  for (bool more = true; more;) {
    try {
      if (const Suspension* from = std::exchange(suspension, nullptr)) {
        depth_ = from->depth;
        goal = accept(goal, frame, from->pattern, *fact) ? goal->next : nullptr;
      }
      while (run(std::exchange(goal, nullptr), frame, search.base)) {
        explorer.solved(cells + trigger_frame, noted(first_desire), noted(first_message));
      }
      more = false;
    } catch (const LimitError& error) {
      explorer.failed(error, true);
      more = false;
    } catch (const RuleError& error) {
      explorer.failed(error, false);
      goal = nullptr;
      bindings_.exchange_work(bindings_.exchange_work(0) - 200);  // About what an exception costs.
    }
  }
  bindings_.restore({});
}

}  // namespace tropism

// The conditions that are not looked up but worked out.
#include <fmt/core.h>

#include <algorithm>

#include "base/setting.hpp"
#include "engine/mind/normal_form.hpp"
#include "engine/mind/remake.hpp"
#include "engine/mind/solver.hpp"
#include "language/term/maths.hpp"
#include "language/term/print.hpp"
#include "language/term/summary.hpp"

namespace tropism {
namespace {

using Op = Goal::Op;

/// Below this, an aggregate is solved again sooner than its tree would be mended.
constexpr std::int64_t costly_steps = 48;

[[noreturn]] void not_a_list(Term term) {
  throw RuleError(
      fmt::format("a list is needed, not {}", term.is_ground() ? brief(term) : "a term with unbound variables"));
}

/// A question with a variable for each of its blanks.
class Blanks {
 public:
  explicit Blanks(Bindings& bindings) : bindings_(bindings) {}

  Term open(Term term) {
    if (term.kind() != Kind::compound) return term;
    if (term.sense() != Sense::blank) return remake(bindings_, term, [this](Term part) { return open(part); });
    bindings_.spend();
    const auto known = std::ranges::find(variables_, term, &std::pair<Term, Term>::first);
    return known != variables_.end() ? known->second : variables_.emplace_back(term, bindings_.fresh_variable()).second;
  }

 private:
  Bindings& bindings_;
  std::vector<std::pair<Term, Term>> variables_;
};

/// Facts that the mind holds for the length of one test, unknown to its readers.
class Supposition {
 public:
  Supposition(Mind& mind, Term beliefs) : facts_(mind.facts) {
    for_each_conjunct(beliefs, [&](Term belief) {
      Relation& relation = facts_.relation(Space::belief, belief.functor());
      if (Facts::find(relation, belief) == nullptr) added_.push_back(&facts_.add(relation, belief, mind.clock, true));
    });
  }
  Supposition(const Supposition&) = delete;
  Supposition& operator=(const Supposition&) = delete;
  ~Supposition() {
    for (Fact* fact : added_) facts_.remove(*fact, true);
  }

 private:
  Facts& facts_;
  std::vector<Fact*> added_;
};

}  // namespace

const Goal* Solver::builtin(const Goal* goal, Term*& frame) {
  const auto when = [&](bool holds) { return holds ? goal->next : nullptr; };
  const auto gives = [&](Term result) { return when(result && bindings_.match(goal->a, frame, result)); };
  switch (goal->op) {
    case Op::if_bound:
      return bindings_.resolve(goal->a, frame).is_variable() ? goal->other : goal->inner;
    case Op::is_self:
      return when(bindings_.try_build(goal->a, frame) == mind_->name);
    case Op::safely:
      return when(safely(goal->inner, frame));
    case Op::count:
    case Op::findall:
      return gives(aggregate(*goal, frame));
    case Op::member:
      return member(goal, frame, bindings_.instantiate(goal->b, frame));
    case Op::between: {
      const Term low = bindings_.build(goal->b, frame);
      const Term high = bindings_.build(goal->c, frame);
      if (low.kind() != Kind::integer || high.kind() != Kind::integer) {
        throw RuleError(fmt::format("`between` needs integers, not {} and {}", brief(low), brief(high)));
      }
      const Term known = bindings_.resolve(goal->a, frame);
      if (known.is_variable())
        return low.integer() > high.integer() ? nullptr : between(goal, frame, low.integer(), high);
      return when(known.kind() == Kind::integer && low.integer() <= known.integer() &&
                  known.integer() <= high.integer());
    }
    case Op::function: {
      const Term first = bindings_.build(goal->b, frame);
      const Term second = goal->c ? bindings_.build(goal->c, frame) : first;
      if (goal->function->apply == nullptr) return when(has_class(first, second));
      const Term result = goal->function->apply(terms_, first, second);
      // Roughly what it has read or written.
      bindings_.spend(result.tag() == Term::Tag::node ? result.node()->cells / 8 : 0);
      return gives(result);
    }
    case Op::random:
      return gives(random(*goal, frame));
    case Op::ask:
      return member(goal, frame, ask(*goal, frame));
    case Op::thaw:
      return when(thaw_task(*goal, frame));
    case Op::now:
      has_read_time = true;
      ++unwatched_reads;
      return gives(terms_.integer(now));
    case Op::consistent:
      return when(consistent(bindings_.build(goal->a, frame)));
    case Op::entails:
      return when(is_consequence(bindings_.build(goal->a, frame)));
    case Op::lookup: {
      const Term question = open_blanks(bindings_.build(goal->b, frame));
      return bindings_.unify(goal->a, frame, question, nullptr)
                 ? formula(goal, frame, bindings_.resolve(question, nullptr))
                 : nullptr;
    }
    default:
      if (goal->op >= Op::in_model) return model_step(goal, frame);
      return gives(over_list(goal->op, bindings_.build(goal->b, frame)));
  }
}

const Goal* Solver::member(const Goal* goal, Term* frame, Term list) {
  const Bindings::Mark mark = bindings_.mark();
  for (list = bindings_.resolve(list, nullptr); list.sense() == Sense::cons;
       list = bindings_.resolve(list.arg(1), nullptr)) {
    if (bindings_.unify(list.arg(0), nullptr, goal->a, frame)) {
      if (list.arg(1) != terms_.nil()) push(Choice::Kind::element, goal, frame, mark, list.arg(1));
      return goal->next;
    }
    bindings_.undo(mark);
    bindings_.spend();
  }
  if (list != terms_.nil()) not_a_list(list);
  return nullptr;
}

const Goal* Solver::between(const Goal* goal, Term* frame, std::int64_t low, Term high) {
  if (low < high.integer())
    push(Choice::Kind::number, goal, frame, bindings_.mark(), high, static_cast<std::uint64_t>(low + 1));
  return bindings_.match(goal->a, frame, terms_.integer(low)) ? goal->next : nullptr;
}

bool Solver::has_class(Term agent, Term name) {
  ++unwatched_reads;
  return is_instance && is_instance(agent, name);
}

Term Solver::open_blanks(Term term) { return Blanks(bindings_).open(term); }

Term Solver::ask(const Goal& goal, Term* frame) {
  if (reader_ != nullptr) {
    throw RuleError(fmt::format("`{}` is bound to a callback, so it cannot decide a trigger or a desire",
                                goal.a.functor()->name()));
  }
  std::vector<Term> args;
  for (const Term slot : goal.a.args()) {
    const Term known = bindings_.try_build(slot, frame);
    args.push_back(known ? known : terms_.compound(Sense::blank, {Term(slot.slot_name())}));
  }
  return oracle->answers(*mind_, terms_.pattern(goal.a.functor(), args));
}

/// The nth draw of an agent depends only on the seed, its name and n, so one agent's draws never shift another's.
Term Solver::random(const Goal& goal, Term* frame) {
  if (reader_ != nullptr) throw RuleError("`random` cannot decide a trigger or a desire");
  const Term low = goal.b ? bindings_.build(goal.b, frame) : Term::small(0);
  const Term high = goal.c ? bindings_.build(goal.c, frame) : Term::small(0);
  if (low.kind() != Kind::integer || high.kind() != Kind::integer || low.integer() > high.integer()) {
    throw RuleError(
        fmt::format("`random` needs two integers, the lower first, not {} and {}", brief(low), brief(high)));
  }
  ++mind_->draws;
  if (chance != nullptr) {
    if (const Term chosen = goal.b ? chance->draw(*mind_, low, high) : chance->draw(*mind_, {}, {})) return chosen;
  }
  const std::uint64_t bits = hash_text(fmt::format("{} {} {}", seed, to_string(mind_->name), mind_->draws));
  if (!goal.b) return terms_.real(static_cast<double>(bits >> 11U) * 0x1p-53);
  __extension__ using Wide = unsigned __int128;
  const auto first = static_cast<std::uint64_t>(low.integer());
  const Wide choices = Wide{static_cast<std::uint64_t>(high.integer()) - first} + 1;
  return terms_.integer(static_cast<std::int64_t>(first + static_cast<std::uint64_t>((choices * bits) >> 64U)));
}

Term Solver::aggregate(const Goal& goal, Term* frame) {
  const bool may_keep = explorer_ != nullptr && explorer_->may_suspend && searches_ == 1;
  if (may_keep && explorer_->keeps_aggregates) {
    if (const Term kept = explorer_->recall(goal, frame)) return kept;
  }
  const std::int64_t work = bindings_.work_left();
  const Term result = goal.op == Op::count     ? count(goal.inner, frame)
                      : goal.op == Op::findall ? findall(goal, frame)
                                               : Term::small(provable(goal.inner, frame) ? 1 : 0);
  if (const std::int64_t steps = work - bindings_.work_left(); may_keep && steps >= costly_steps)
    explorer_->was_costly(goal, frame, steps, goal.op == Op::negation && result == Term::small(1));
  return result;
}

/// Elsewhere than among effects, an error already loses no more than the condition that it is in.
bool Solver::safely(const Goal* inner, Term* frame) {
  if (acting == nullptr || reader_ != nullptr) return first(inner, frame);
  const std::int64_t work = bindings_.work_left();
  try {
    return first(inner, frame);
  } catch (const RuleError& error) {
    faults->rule_error(*mind_, *acting, error);
    // The rule can go on after a runaway, but not after any number of them.
    if (bindings_.work_left() < 0) bindings_.exchange_work(work / 2 - 1);
    return false;
  }
}

Term Solver::count(const Goal* inner, Term* frame) {
  // An index knows the size of each of its buckets.
  const bool is_lookup =
      inner->op == Op::mirror || (inner->op == Op::literal && mind_->rules.knowledge(inner->a.functor()) == nullptr);
  if (is_lookup && inner->next->op == Op::solved && inner->a.sense() != Sense::complement) {
    Relation* relation = mind_->facts.find_relation(inner->space, inner->a.functor());
    if (const Probe key = probe(bindings_, inner->a, frame);
        key.exact && relation != nullptr && relation->facts.size > Relation::small) {
      if (reader_ != nullptr) Facts::watch(*reader_, *relation, key);
      const Bucket* bucket =
          key.shape == Shape::functor ? &relation->facts : Facts::bucket(*relation, key.shape, key.key);
      return Term::small(bucket == nullptr ? 0 : bucket->size);
    }
  }
  std::int64_t solutions = 0;
  all(inner, frame, [&] { return ++solutions > 0; });
  return Term::small(solutions);
}

Term Solver::findall(const Goal& goal, Term* frame) {
  std::vector<Term> found;
  all(goal.inner, frame, [&] {
    found.push_back(bindings_.build(goal.b, frame));
    return found.size() <= max_term_cells;
  });
  return summarises(goal) ? summary_of(terms_, found, goal.list_use == Goal::ListUse::summed) : terms_.list(found);
}

Term Solver::over_list(Op op, Term list) {
  if (is_summary(list)) {
    const Measure extreme = op == Op::minimum ? Measure::least : Measure::greatest;
    return measure_in(list, op == Op::length ? Measure::length : (op == Op::sum ? Measure::sum : extreme));
  }
  std::vector<Term> elements = elements_of(list);
  bindings_.spend(std::ssize(elements));
  const auto before = [](Term left, Term right) { return compare(left, right) < 0; };
  switch (op) {
    case Op::length:
      return Term::small(std::ssize(elements));
    case Op::minimum:
      return elements.empty() ? Term{} : std::ranges::min(elements, before);
    case Op::maximum:
      return elements.empty() ? Term{} : std::ranges::max(elements, before);
    case Op::sort:
      std::ranges::sort(elements, before);
      return terms_.list(elements);
    default:
      return sum_of(terms_, elements);
  }
}

bool Solver::consistent(Term supposed) {
  ++unwatched_reads;
  supposed = normal_belief(bindings_, supposed);
  const auto denied = [&] {
    bool any = false;
    for_each_conjunct(supposed, [&](Term belief) {
      any = any || believes(terms_.complement(belief)) ||
            (belief.sense() == Sense::belief &&
             believes(terms_.compound(Sense::belief, {belief.arg(0), terms_.complement(belief.arg(1))})));
    });
    return any;
  };
  if (denied()) return false;
  const Supposition supposition(*mind_, supposed);
  const Setting<bool> supposing(is_supposing_, true);
  return !denied() && !is_contradictory();
}

/// Stored beliefs never contradict each other, so a contradiction needs a rule on at least one side.
bool Solver::is_contradictory() {
  for (const Rule* rule : mind_->rules.all) {
    if (rule->kind != RuleKind::knowledge) continue;
    const Bindings::Scope scope(bindings_);
    const Term head = bindings_.instantiate(rule->head.act, bindings_.frame(rule->frame_size));
    const Term opposite = bindings_.resolve(bindings_.make(Sense::complement, {head}), nullptr);
    for (const Link* link = candidates(Space::belief, opposite, nullptr); link != nullptr; link = link->next) {
      const Bindings::Scope attempt(bindings_);
      if (bindings_.match(opposite, nullptr, link->fact->term) && believes(terms_.complement(link->fact->term)))
        return true;
    }
    if (mind_->rules.knowledge(opposite.functor()) == nullptr) continue;
    try {
      if (believes(bindings_.make(Sense::conjunction, {head, opposite}))) return true;
    } catch (const LimitError&) {
      throw;
    } catch (const RuleError&) {  // NOLINT(bugprone-empty-catch): a rule that only tests its arguments lists nothing
    }
  }
  return false;
}

}  // namespace tropism

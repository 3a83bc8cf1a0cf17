#include "engine/mind/kept_tables.hpp"

#include <algorithm>

#include "engine/mind/halt.hpp"

namespace tropism {

KeptTables::KeptTables(Solver& solver, Tree& owner, std::int64_t allowance)
    : terms_(solver.bindings().terms()),
      facts_(solver.mind().facts),
      parts_(solver.table_parts),
      owner_(owner),
      allowance_(allowance),
      derivation_(*this, parts_.rule, 0) {
  given_.back() = Term::small(++solver.table_parts.names);
  given = given_;
  derivation_.runs_tasks_of = this;
  // Other conditions' tables share these relations. One that waited for a first fact would be spoilt by the mending of
  // another, when the agenda may have passed it already.
  for (const Symbol* functor : {parts_.task, parts_.answer})
    facts_.relation(Space::formula, functor).has_had_facts = true;
}

KeptTables::~KeptTables() {
  derivation_.cut_down();
  all_.for_each([&](Derived* derived) {
    if (derived->fact != nullptr) facts_.remove(*derived->fact);
    delete derived;
  });
}

Instance& KeptTables::task(Term table, Term call) { return instance(1, {table, call}, nullptr, 0); }

Instance& KeptTables::instance(std::uint32_t is_task, const Instance::Values& values, Desire* /*desire*/,
                               std::uint64_t /*conversation*/) {
  const std::uint64_t key = instance_key(is_task, span_of(values), nullptr, 0);
  Derived* const* known =
      all_.find(key, [&](const Derived* other) { return other->trigger == is_task && other->values == values; });
  if (known != nullptr) return **known;
  if (!values.back().is_ground() || (!is_trusted && all_.size() > allowance_)) give_up();
  Derived& made = *all_.insert(key, new Derived(*this, is_task, values, nullptr, 0));
  made.key = key;
  return made;
}

void KeptTables::gained(Instance& instance) {
  auto& derived = static_cast<Derived&>(instance);
  if (derived.fact == nullptr && !std::exchange(derived.is_pending, true)) pending_.push_back(&derived);
}

void KeptTables::lost(Instance& instance) {
  if (static_cast<Derived&>(instance).fact != nullptr && !instance.is_linked()) weakened_.push_back(instance);
  owner_.wake();
}

bool KeptTables::is_well_founded(const Derived& derived) const {
  return std::ranges::any_of(derived.solutions, [&](const Solution& solution) {
    // Matches and scans take turns on the way to the root.
    for (const Twig* match = solution.parent; match->parent != nullptr; match = match->parent->parent) {
      const Fact& premise = *static_cast<const Match*>(match)->fact;
      const Symbol* functor = premise.relation->functor;
      if ((functor == parts_.task || functor == parts_.answer) && premise.rank >= derived.fact->rank) return false;
    }
    return true;
  });
}

void KeptTables::take_out_unfounded() {
  while (!weakened_.empty()) {
    auto& derived = static_cast<Derived&>(weakened_.front());
    weakened_.pop_front();
    if (is_well_founded(derived)) continue;
    Fact& fact = *std::exchange(derived.fact, nullptr);
    gained(derived);
    facts_.remove(fact);
  }
}

void KeptTables::put_in_pending() {
  for (Derived* derived : std::exchange(pending_, {})) {
    derived->is_pending = false;
    if (derived->holds()) {
      const Term term = terms_.wrap(derived->trigger != 0 ? parts_.task : parts_.answer,
                                    {name(), derived->values[0], derived->values[1], terms_.nil()});
      derived->fact = &facts_.add(Space::formula, term, ++ranks_);
    } else {
      all_.erase(all_.find(derived->key, [&](const Derived* other) { return other == derived; }));
      delete derived;
    }
  }
}

bool KeptTables::mend(Solver& solver) try {
  for (;;) {
    heed_halt();
    derivation_.mend(solver, *this);
    derivation_.listed = false;
    if (has_given_up_ || derivation_.in_one_piece) return false;
    if (weakened_.empty() && pending_.empty()) return true;
    weakened_.empty() ? put_in_pending() : take_out_unfounded();
  }
} catch (const LimitError&) {
  return false;
}

void KeptTables::mark(Terms& terms) const {
  derivation_.mark(terms);
  all_.for_each([&](const Derived* derived) {
    for (const Term value : derived->values) terms.mark(value);
  });
}

}  // namespace tropism

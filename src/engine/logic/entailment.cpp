// A minimal inconsistent set is always connected by opposed literals, which is why `linked` is all that is looked at.
#include "engine/logic/entailment.hpp"

#include <array>
#include <boost/unordered/unordered_flat_set.hpp>

#include "base/errors.hpp"
#include "engine/logic/conflict.hpp"
#include "engine/logic/satisfiability.hpp"

namespace tropism {
namespace {

bool is_conjunction_of_literals(Signed claim) {
  const auto [kind, left, right] = junction_of(claim);
  if (kind != Junction::Kind::both) return kind != Junction::Kind::either;
  return is_conjunction_of_literals(left) && is_conjunction_of_literals(right);
}

/// The work depends on the order of the claims. That must not tell when they came, or a resumed run could differ.
bool is_satisfiable(std::vector<Signed> claims) {
  std::ranges::sort(claims, {}, FormulaHash{});
  return satisfy(claims).has_value();
}

}  // namespace

Theory::Handle Theory::add(Term formula) {
  const Handle handle = next_++;
  const Handle key = entry_of_formula_.emplace(formula, handle).first->second;
  entry_of_member_.emplace(handle, key);
  if (key == handle) {
    const bool is_plain = is_conjunction_of_literals({formula}) && satisfy(std::array{Signed{formula}});
    entries_.emplace(key, Entry{.formula = formula, .is_plain = is_plain});
    for_each_literal({formula}, [&](Signed literal) { occurrences_[literal].insert(key); });
    unchecked_.insert(key);
    unjudged_.insert(key);
  }
  entries_.at(key).members.insert(handle);
  changed_.insert(key);
  return handle;
}

void Theory::remove(Handle handle) {
  const Handle key = entry_of_member_.at(handle);
  entry_of_member_.erase(handle);
  Entry& entry = entries_.at(key);
  entry.members.erase(handle);
  if (!entry.members.empty()) return;
  // The rest is consistent, but perhaps too hard to show so, as a theory that never had this would find.
  if (!unchecked_.contains(key)) {
    Entries rest{key};
    linked({entry.formula}, rest);
    unchecked_.merge(rest);
  }
  if (conflicting_.contains(key)) {
    Entries affected{key};
    linked({entry.formula}, affected);
    std::ranges::copy_if(affected, std::inserter(shaken_, shaken_.end()),
                         [&](Handle other) { return conflicting_.contains(other); });
  }
  for_each_literal({entry.formula}, [&](Signed literal) {
    const auto found = occurrences_.find(literal);
    if (found != occurrences_.end() && found->second.erase(key) > 0 && found->second.empty()) occurrences_.erase(found);
  });
  entry_of_formula_.erase(entry.formula);
  entries_.erase(key);
  for (Entries* set : {&unchecked_, &conflicting_, &unjudged_, &shaken_, &changed_}) set->erase(key);
  known_inconsistent_ = false;
}

std::vector<Signed> Theory::linked(Signed claim, Entries& found) const {
  std::vector claims{claim};
  boost::unordered_flat_set<Signed, FormulaHash> followed;
  const auto follow = [&](Signed literal) {
    const auto opposed = occurrences_.find(!literal);
    if (opposed == occurrences_.end() || !followed.insert(literal).second) return;
    for (const Handle key : opposed->second) {
      if (found.insert(key).second) claims.push_back({entries_.at(key).formula});
    }
  };
  // The loop adds claims as it goes.
  for (std::size_t index = 0; index < claims.size(); ++index)  // NOLINT(modernize-loop-convert)
    for_each_literal(claims[index], follow);
  return claims;
}

Theory::Answer Theory::ask(Term formula, std::span<const Term> others) {
  if (entry_of_formula_.contains(formula)) return {};
  Entries found;
  std::vector<Signed> claims = linked({formula, false}, found);
  for (const Term other : others) claims.push_back({other});
  // Either reason is enough, however hard the other is to decide.
  bool is_proved = false;
  try {
    is_proved = !is_satisfiable(std::move(claims));
  } catch (const LimitError&) {
    if (is_consistent()) throw;
  }
  return {.follows = is_proved || !is_consistent(), .formulas_read = std::ssize(found)};
}

bool Theory::is_consistent() {
  // A part that is too hard does not matter if another is inconsistent, whichever came first.
  std::exception_ptr too_hard;
  Entries undecided;
  while (!known_inconsistent_ && !unchecked_.empty()) {
    const Handle key = *unchecked_.begin();
    Entries found{key};
    try {
      known_inconsistent_ = !is_satisfiable(linked({entries_.at(key).formula}, found));
    } catch (const LimitError&) {
      too_hard = std::current_exception();
      undecided.insert(found.begin(), found.end());
    }
    if (known_inconsistent_) break;
    for (const Handle checked : found) unchecked_.erase(checked);
  }
  unchecked_.merge(undecided);
  if (too_hard && !known_inconsistent_) std::rethrow_exception(too_hard);
  return !known_inconsistent_;
}

bool Theory::has_plain_opponent(const Entry& entry) const {
  bool any = false;
  for_each_literal({entry.formula}, [&](Signed literal) {
    const auto opposed = occurrences_.find(!literal);
    any = any || (opposed != occurrences_.end() &&
                  std::ranges::any_of(opposed->second, [&](Handle key) { return entries_.at(key).is_plain; }));
  });
  return any;
}

bool Theory::is_plainly_in_conflict(Handle key) const {
  const Entry& entry = entries_.at(key);
  if (is_conjunction_of_literals({entry.formula}) && (!entry.is_plain || has_plain_opponent(entry))) return true;
  return is_refuted(entry.formula, occurrences_besides(key));
}

bool Theory::is_plainly_clear(Handle key) {
  Entry& entry = entries_.at(key);
  const auto has_newcomer = [&](Signed literal) {
    const auto found = occurrences_.find(literal);
    return found != occurrences_.end() && *found->second.rbegin() >= entry.cleared_at;
  };
  if (entry.cleared_at > 0 && std::ranges::none_of(entry.looked_up, has_newcomer)) return true;
  entry.cleared_at = 0;
  entry.looked_up.clear();
  const Occurrences others = occurrences_besides(key);
  const auto noted = [&](Signed literal, const std::function<bool(Term)>& visit) {
    entry.looked_up.push_back(literal);
    return others(literal, visit);
  };
  if (is_irrefutable(entry.formula, noted)) entry.cleared_at = next_;
  return entry.cleared_at > 0;
}

Occurrences Theory::occurrences_besides(Handle key) const {
  return [this, key](Signed literal, const std::function<bool(Term)>& visit) {
    const auto found = occurrences_.find(literal);
    return found != occurrences_.end() && std::ranges::any_of(found->second, [&](Handle other) {
             return other != key && visit(entries_.at(other).formula);
           });
  };
}

void Theory::set_conflicting(Handle key) {
  entries_.at(key).repairs.clear();
  conflicting_.insert(key);
  changed_.insert(key);
}

/// Judges all that are linked to the entry. If this throws, none counts as judged.
void Theory::judge_with_linked(Handle key) {
  Entries group{key};
  std::vector<Signed> claims = linked({entries_.at(key).formula}, group);
  const auto key_of_claim = [&](Signed claim) { return entry_of_formula_.at(claim.formula); };
  // A formula that contradicts itself is in no other conflict.
  std::erase_if(claims, [&](Signed claim) {
    const bool is_absurd = is_conjunction_of_literals(claim) && !entries_.at(key_of_claim(claim)).is_plain;
    if (is_absurd) set_conflicting(key_of_claim(claim));
    return is_absurd;
  });
  drop_harmless(claims);
  std::vector<Signed> doubtful;
  for (const Signed claim : claims) {
    const Handle other = key_of_claim(claim);
    if (conflicting_.contains(other) || !satisfy(std::array{!claim})) continue;
    if (is_plainly_clear(other)) continue;
    if (is_plainly_in_conflict(other)) {
      set_conflicting(other);
    } else {
      doubtful.push_back(claim);
    }
  }
  // A new conflict has a new member, so if none of those is in one, the rest stay as they are.
  const auto is_new = [&](Signed claim) { return unjudged_.contains(key_of_claim(claim)); };
  std::ranges::stable_partition(doubtful, is_new);
  bool has_new_conflict = std::ranges::any_of(
      claims, [&](Signed claim) { return is_new(claim) && conflicting_.contains(key_of_claim(claim)); });
  if (!doubtful.empty() && (has_new_conflict || is_new(doubtful.front())) && !satisfy(claims)) {
    for (const Signed claim : doubtful) {
      if (!has_new_conflict && !is_new(claim)) break;
      std::iter_swap(claims.begin(), std::ranges::find(claims, claim));
      if (!first_is_in_conflict(claims, entries_.at(key_of_claim(claim)).repairs)) continue;
      set_conflicting(key_of_claim(claim));
      has_new_conflict = true;
    }
  }
  for (const Handle judged : group) unjudged_.erase(judged);
}

/// A removal makes no new conflict, so one that is plainly still there needs no look at the rest.
void Theory::confirm_shaken() {
  for (; !shaken_.empty(); shaken_.erase(shaken_.begin())) {
    const Handle key = *shaken_.begin();
    if (is_plainly_in_conflict(key)) continue;
    conflicting_.erase(key);
    unjudged_.insert(key);
    changed_.insert(key);
  }
}

void Theory::find_conflicts() {
  confirm_shaken();
  const auto is_unopposed = [&](Signed literal) { return occurrences_.contains(!literal) ? Truth::open : Truth::yes; };
  while (!unjudged_.empty()) {
    const Handle key = *unjudged_.begin();
    if (evaluate({entries_.at(key).formula}, is_unopposed) == Truth::yes) {
      unjudged_.erase(key);
    } else if (conflicting_.size() + 1 == entries_.size() && !conflicting_.contains(key) &&
               is_plainly_in_conflict(key)) {
      set_conflicting(key);  // No other is left to be drawn in.
      unjudged_.erase(key);
    } else {
      judge_with_linked(key);
    }
  }
}

std::vector<std::pair<Theory::Handle, bool>> Theory::take_verdicts() {
  find_conflicts();
  std::vector<std::pair<Handle, bool>> verdicts;
  for (const Handle key : std::exchange(changed_, {})) {
    for (const Handle member : entries_.at(key).members) verdicts.emplace_back(member, conflicting_.contains(key));
  }
  std::ranges::sort(verdicts);
  return verdicts;
}

void Theory::mark(Terms& terms) const {
  for (const auto& [key, entry] : entries_) {
    terms.mark(entry.formula);
    // These may come from formulas that have gone since.
    for (const Signed literal : entry.looked_up) terms.mark(literal.formula);
    for (const Valuation& repair : entry.repairs) {
      for (const auto& [atom, value] : repair) terms.mark(atom);
    }
  }
}

bool entails(Term premise, Term conclusion) {
  return premise == conclusion || !satisfy(std::array{Signed{premise}, Signed{conclusion, false}});
}

bool entails(std::span<const Term> premises, Term conclusion) {
  std::vector<Signed> claims{{conclusion, false}};
  for (const Term premise : premises) claims.push_back({premise});
  if (const std::optional<bool> is_possible = is_plainly_satisfiable(claims)) return !*is_possible;
  Theory theory;
  for (const Term premise : premises) theory.add(premise);
  return theory.ask(conclusion).follows;
}

}  // namespace tropism

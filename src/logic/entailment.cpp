// A minimal inconsistent set is always connected by opposed literals, which is why `linked` is all that is looked at.
#include "logic/entailment.hpp"

#include <array>
#include <boost/unordered/unordered_flat_set.hpp>

#include "logic/conflict.hpp"
#include "logic/satisfiability.hpp"

namespace tropism {
namespace {

bool is_conjunction_of_literals(Signed claim) {
  const auto [kind, left, right] = junction_of(claim);
  if (kind != Junction::Kind::both) return kind != Junction::Kind::either;
  return is_conjunction_of_literals(left) && is_conjunction_of_literals(right);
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
  return handle;
}

void Theory::remove(Handle handle) {
  const Handle key = entry_of_member_.at(handle);
  entry_of_member_.erase(handle);
  Entry& entry = entries_.at(key);
  entry.members.erase(handle);
  if (!entry.members.empty()) return;
  if (conflicting_.contains(key)) {
    Entries affected{key};
    linked({entry.formula}, affected);
    for (const Handle other : affected) {
      if (conflicting_.erase(other) > 0) unjudged_.insert(other);
    }
  }
  for_each_literal({entry.formula}, [&](Signed literal) {
    const auto found = occurrences_.find(literal);
    if (found != occurrences_.end() && found->second.erase(key) > 0 && found->second.empty()) occurrences_.erase(found);
  });
  entry_of_formula_.erase(entry.formula);
  entries_.erase(key);
  unchecked_.erase(key);
  unjudged_.erase(key);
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

bool Theory::entails(Term formula) {
  Entries found;
  return entry_of_formula_.contains(formula) || !is_consistent() || !satisfy(linked({formula, false}, found));
}

bool Theory::is_consistent() {
  while (!known_inconsistent_ && !unchecked_.empty()) {
    const Handle key = *unchecked_.begin();
    Entries found{key};
    known_inconsistent_ = !satisfy(linked({entries_.at(key).formula}, found));
    if (known_inconsistent_) break;
    for (const Handle checked : found) unchecked_.erase(checked);
  }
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

bool Theory::judge(Handle key) const {
  const Entry& entry = entries_.at(key);
  if (is_conjunction_of_literals({entry.formula}) && (!entry.is_plain || has_plain_opponent(entry))) return true;
  Entries found{key};
  std::vector<Signed> claims = linked({entry.formula}, found);
  // A formula that contradicts itself is in no other conflict.
  std::erase_if(claims, [&](Signed claim) {
    return is_conjunction_of_literals(claim) && !entries_.at(entry_of_formula_.at(claim.formula)).is_plain;
  });
  return first_is_in_conflict(claims);
}

void Theory::find_conflicts() {
  // Those whose links have been followed. Nothing changes meanwhile, so once is enough.
  Entries reached;
  while (!unjudged_.empty()) {
    const Handle key = *unjudged_.begin();
    if (judge(key)) {
      conflicting_.insert(key);
      if (reached.insert(key).second) {
        for (const Signed claim : linked({entries_.at(key).formula}, reached)) {
          if (const Handle other = entry_of_formula_.at(claim.formula); !conflicting_.contains(other))
            unjudged_.insert(other);
        }
      }
    }
    unjudged_.erase(key);
  }
}

bool Theory::is_in_conflict(Handle handle) {
  find_conflicts();
  return conflicting_.contains(entry_of_member_.at(handle));
}

std::vector<Theory::Handle> Theory::in_conflict() {
  find_conflicts();
  std::vector<Handle> handles;
  for (const Handle key : conflicting_) std::ranges::copy(entries_.at(key).members, std::back_inserter(handles));
  std::ranges::sort(handles);
  return handles;
}

void Theory::mark(Terms& terms) const {
  for (const auto& [key, entry] : entries_) terms.mark(entry.formula);
}

bool entails(Term premise, Term conclusion) {
  return premise == conclusion || !satisfy(std::array{Signed{premise}, Signed{conclusion, false}});
}

}  // namespace tropism

#include "engine/logic/refutation.hpp"

#include <boost/container/small_vector.hpp>

#include "engine/logic/conflict.hpp"
#include "engine/logic/satisfiability.hpp"

namespace tropism {
namespace {

using Kind = Junction::Kind;

bool mentions(Signed claim, Signed literal) {
  bool any = false;
  for_each_literal(claim, [&](Signed each) { any = any || each == literal; });
  return any;
}

template <class Visit>
void for_each_conjunct(Signed claim, const Visit& visit) {
  const auto [kind, left, right] = junction_of(claim);
  if (kind != Kind::both) return visit(claim);
  for_each_conjunct(left, visit);
  for_each_conjunct(right, visit);
}

class Search {
 public:
  explicit Search(const Occurrences& occurrences) : occurrences_(occurrences) {}

  bool prove(Signed claim, int depth) {
    const auto [kind, left, right] = junction_of(claim);
    if (kind == Kind::constant) return left.positive;
    if (kind == Kind::literal) return prove_literal(left, depth);
    if (kind == Kind::both) return prove(left, depth) && prove(right, depth);
    const Signed first = left;
    return attempt([&] { return prove(first, depth); }) || prove(right, depth);
  }

  /// The formulas that the proof uses, each after those that it needs.
  std::vector<Signed> used;
  int budget = 2000;

 private:
  template <class Try>
  bool attempt(Try try_it) {
    const std::size_t formulas = used.size();
    const std::size_t literals = proved_.size();
    if (try_it()) return true;
    used.resize(formulas);
    proved_.resize(literals);
    return false;
  }

  bool prove_literal(Signed literal, int depth) {
    const auto is_about = [&](Signed other) { return other.formula == literal.formula; };
    if (const auto known = std::ranges::find_if(proved_, is_about); known != proved_.end()) return *known == literal;
    if (depth == 0 || std::ranges::any_of(goals_, is_about)) return false;
    goals_.push_back(literal);
    const auto by = [&](int left) {
      return occurrences_(literal, [&](Term formula) {
        if (--budget < 0) return true;
        if (!attempt([&] { return yields({formula}, literal, left); })) return false;
        used.push_back({formula});
        return true;
      });
    };
    const bool found = (by(0) || (depth > 1 && by(depth - 1))) && budget >= 0;
    goals_.pop_back();
    if (found) proved_.push_back(literal);
    return found;
  }

  bool yields(Signed claim, Signed literal, int depth) {
    const auto [kind, left, right] = junction_of(claim);
    if (kind <= Kind::constant) return left == literal;
    const bool is_left = mentions(left, literal);
    const Signed rest = is_left ? right : left;
    return (kind == Kind::both ? is_compatible(rest) : prove(!rest, depth)) &&
           yields(is_left ? left : right, literal, depth);
  }

  /// What comes along with a conjunct must not undo the rest of the proof.
  bool is_compatible(Signed claim) {
    const auto [kind, left, right] = junction_of(claim);
    if (kind == Kind::both) return is_compatible(left) && is_compatible(right);
    if (kind != Kind::literal) return true;
    if (std::ranges::count(proved_, !left) + std::ranges::count(goals_, !left) > 0) return false;
    proved_.push_back(left);
    return true;
  }

  const Occurrences& occurrences_;
  std::vector<Signed> proved_;
  std::vector<Signed> goals_;
};

/// Whether to impose the values could make the claim false where it was true.
bool may_hurt(const Valuation& values, Signed claim) {
  const auto [kind, left, right] = junction_of(claim);
  if (kind <= Kind::constant) return kind == Kind::literal && values(left) == Truth::no;
  return (may_hurt(values, left) || may_hurt(values, right)) && evaluate(claim, values) != Truth::yes;
}

/// Starts from a good guess, and takes back each value that may hurt a claim.
Valuation harmless_values(std::span<const Signed> claims) {
  boost::unordered_flat_map<Signed, boost::container::small_vector<Signed, 4>, FormulaHash> users;
  for (const Signed claim : claims) for_each_literal(claim, [&](Signed literal) { users[literal].push_back(claim); });
  Valuation values = guess(claims);
  for (const auto& [literal, ignored] : users) {
    if (!users.contains(!literal)) values[literal.formula] = literal.positive;
  }
  std::vector<Signed> waiting(claims.begin(), claims.end());
  while (!waiting.empty()) {
    const Signed claim = waiting.back();
    waiting.pop_back();
    if (!may_hurt(values, claim)) continue;
    for_each_literal(claim, [&](Signed literal) {
      if (values(literal) != Truth::no) return;
      values.erase(literal.formula);
      const auto& helped = users.at(!literal);
      waiting.insert(waiting.end(), helped.begin(), helped.end());
    });
  }
  return values;
}

}  // namespace

bool is_refuted(Term formula, const Occurrences& occurrences) {
  for (const int depth : {1, 2, 4, 8, 64}) {
    Search search(occurrences);
    if (!search.prove({formula, false}, depth) || !satisfy(search.used)) continue;
    search.used.push_back({formula});
    if (!satisfy(search.used)) return true;
  }
  return false;
}

/// A refutation by resolution reaches each of its clauses by one literal, and leaves it by another.
bool is_irrefutable(Term formula, const Occurrences& occurrences) {
  constexpr std::size_t few = 160;
  std::vector<Signed> claims{{formula}};
  std::vector<Signed> literals;
  const auto add = [](std::vector<Signed>& known, Signed claim) {
    if (known.size() <= few && std::ranges::find(known, claim) == known.end()) known.push_back(claim);
  };
  const auto is_too_many = [&] { return claims.size() > few || literals.size() > few; };
  for_each_literal({formula}, [&](Signed literal) { add(literals, literal); });
  for (std::size_t next = 0; next < literals.size() && !is_too_many();) {
    const Signed opposed = !literals[next++];
    const auto follow = [&](Signed conjunct) {
      if (!mentions(conjunct, opposed)) return;
      add(claims, conjunct);
      for_each_literal(conjunct, [&](Signed literal) {
        if (literal != opposed) add(literals, literal);
      });
    };
    occurrences(opposed, [&](Term other) {
      for_each_conjunct({other}, follow);
      return is_too_many();
    });
  }
  if (is_too_many()) return false;
  drop_harmless(claims);
  std::vector<Valuation> repairs;
  return claims.empty() || claims.front() != Signed{formula} || !first_is_in_conflict(claims, repairs);
}

void drop_harmless(std::vector<Signed>& claims) {
  while (true) {
    const Valuation values = harmless_values(claims);
    if (std::erase_if(claims, [&](Signed claim) { return evaluate(claim, values) == Truth::yes; }) == 0) return;
  }
}

}  // namespace tropism

#include "logic/refutation.hpp"

#include "logic/satisfiability.hpp"

namespace tropism {
namespace {

using Kind = Junction::Kind;

bool mentions(Signed claim, Signed literal) {
  bool any = false;
  for_each_literal(claim, [&](Signed each) { any = any || each == literal; });
  return any;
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

void drop_harmless(std::vector<Signed>& claims) {
  boost::unordered_flat_map<Term, std::vector<std::size_t>, FormulaHash> users;
  for (std::size_t index = 0; index < claims.size(); ++index)
    for_each_literal(claims[index], [&](Signed literal) { users[literal.formula].push_back(index); });
  // Start from a good guess, and take back the values of each claim that it does not make true.
  Valuation values = guess(claims);
  std::vector<bool> is_doubted(claims.size());
  std::vector<std::size_t> doubted;
  const auto test = [&](std::size_t index) {
    if (is_doubted[index] || evaluate(claims[index], values) == Truth::yes) return;
    is_doubted[index] = true;
    doubted.push_back(index);
  };
  for (std::size_t index = 0; index < claims.size(); ++index) test(index);
  std::vector<Signed> kept;
  while (kept.size() < doubted.size()) {
    kept.push_back(claims[doubted[kept.size()]]);
    for_each_literal(kept.back(), [&](Signed literal) {
      if (values.erase(literal.formula) > 0) std::ranges::for_each(users.at(literal.formula), test);
    });
  }
  claims = std::move(kept);
}

}  // namespace tropism

// Entailment and conflicts, against truth tables.
#include "engine/logic/entailment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <vector>

#include "base/errors.hpp"
#include "language/term/print.hpp"
#include "support/catch.hpp"

namespace tropism {
namespace {

/// Bit n is the formula's value in the nth valuation of five atoms.
using Table = std::uint32_t;
constexpr Table always = ~Table{0};

struct Sample {
  Term formula;
  Table table;
};

Sample random_formula(Terms& terms, std::mt19937& random, unsigned depth) {
  if (random() % 40 == 0) return {terms.truth(), always};
  if (depth == 0) {
    const unsigned atom = random() % 5;
    Table table = 0;
    for (unsigned row = 0; row < 32; ++row) table |= (row >> atom & 1U) << row;
    const Term term = terms.compound(terms.symbol("p", 1), {Term::small(atom)});
    return random() % 2 == 0 ? Sample{term, table} : Sample{terms.complement(term), ~table};
  }
  const Sample left = random_formula(terms, random, random() % depth);
  const Sample right = random_formula(terms, random, depth - 1);
  const auto joined = [&](Sense sense) { return terms.compound(sense, {left.formula, right.formula}); };
  switch (random() % 5) {
    case 0:
      return {terms.compound(Sense::negation, {right.formula}), ~right.table};
    case 1:
      return {terms.complement(right.formula), ~right.table};
    case 2:
      return {joined(Sense::conjunction), left.table & right.table};
    case 3:
      return {joined(Sense::disjunction), left.table | right.table};
    default:
      return {joined(Sense::implication), ~left.table | right.table};
  }
}

using Members = std::map<Theory::Handle, Sample>;

Table table_of(const Members& members, unsigned subset) {
  Table table = always;
  for (const auto& [handle, sample] : members) {
    if ((subset & 1U) != 0) table &= sample.table;
    subset >>= 1U;
  }
  return table;
}

std::vector<Term> formulas_of(const Members& members) {
  std::vector<Term> formulas;
  for (const auto& [handle, sample] : members) formulas.push_back(sample.formula);
  return formulas;
}

using Handles = std::set<Theory::Handle>;

/// Brings the members that are in conflict up to date, by the theory's verdicts.
const Handles& judged(Theory& theory, Handles& in_conflict) {
  for (const auto& [handle, is_in_conflict] : theory.take_verdicts()) {
    in_conflict.erase(handle);
    if (is_in_conflict) in_conflict.insert(handle);
  }
  return in_conflict;
}

Handles conflicts_by_table(const Members& members) {
  Handles found;
  for (const auto& [handle, sample] : members) {
    bool is_excluded = false;
    for (unsigned subset = 0; subset < 1U << members.size(); ++subset) {
      const Table table = table_of(members, subset);
      is_excluded = is_excluded || (table != 0 && (table & sample.table) == 0);
    }
    if (is_excluded) found.insert(handle);
  }
  return found;
}

/// One more pigeon than there are holes, which is hard for any solver of Z3's kind.
void add_pigeons(Terms& terms, Theory& theory, int holes) {
  const auto in = [&](int pigeon, int hole) { return terms.atom(fmt::format("in_{}_{}", pigeon, hole)); };
  for (int pigeon = 0; pigeon <= holes; ++pigeon) {
    Term somewhere = terms.complement(terms.truth());
    for (int hole = 0; hole < holes; ++hole) {
      somewhere = terms.compound(Sense::disjunction, {in(pigeon, hole), somewhere});
      for (int other = 0; other < pigeon; ++other)
        theory.add(terms.compound(Sense::implication, {in(pigeon, hole), terms.complement(in(other, hole))}));
    }
    theory.add(somewhere);
  }
}

}  // namespace

TEST_CASE("a changing theory agrees with truth tables", "[logic]") {
  Terms terms;
  for (unsigned seed = 0; seed < 120; ++seed) {
    std::mt19937 random(seed);
    Theory theory;
    Members members;
    Handles in_conflict;
    for (int step = 0; step < 20; ++step) {
      if (members.size() == 8 || (!members.empty() && random() % 4 == 0)) {
        const auto gone = std::next(members.begin(), static_cast<int>(random() % members.size()));
        theory.remove(gone->first);
        in_conflict.erase(gone->first);
        members.erase(gone);
      } else {
        const Sample sample = random_formula(terms, random, random() % 4);
        members.emplace(theory.add(sample.formula), sample);
      }
      const Sample asked = random_formula(terms, random, random() % 4);
      const Sample premise = random_formula(terms, random, 3);
      INFO("seed " << seed << ", step " << step << ": " << to_string(asked.formula));
      const Table all = table_of(members, ~0U);
      if (random() % 2 == 0) REQUIRE(theory.is_consistent() == (all != 0));
      if (random() % 2 == 0) REQUIRE(theory.ask(asked.formula).follows == ((all & ~asked.table) == 0));
      if (random() % 2 == 0) REQUIRE(judged(theory, in_conflict) == conflicts_by_table(members));
      REQUIRE(entails(premise.formula, asked.formula) == ((premise.table & ~asked.table) == 0));
      REQUIRE(entails(formulas_of(members), asked.formula) == ((all & ~asked.table) == 0));
    }
  }
}

TEST_CASE("a formula that links many conflicts is not blamed for them", "[logic]") {
  Terms terms;
  Theory theory;
  Term any = terms.atom("innocent");
  for (int index = 0; index < 60; ++index) {
    const Term atom = terms.atom(fmt::format("p{}", index));
    theory.add(atom);
    theory.add(terms.complement(atom));
    any = terms.compound(Sense::disjunction, {atom, any});
  }
  const Theory::Handle link = theory.add(any);
  Handles in_conflict;
  CHECK(judged(theory, in_conflict).size() == 120);
  CHECK_FALSE(in_conflict.contains(link));
  theory.add(terms.complement(terms.atom("innocent")));
  CHECK(judged(theory, in_conflict).contains(link));
}

TEST_CASE("a question that is too hard meets the limit on work", "[logic]") {
  Terms terms;
  Theory easy;
  add_pigeons(terms, easy, 5);
  CHECK_FALSE(easy.is_consistent());
  Theory hard;
  add_pigeons(terms, hard, 13);
  CHECK_THROWS_AS(hard.is_consistent(), LimitError);

  // It stands in the way of no answer that is plain without it.
  const Term rain = terms.atom("rain");
  const Term wet = terms.atom("wet");
  const Term sun = terms.atom("sun");
  hard.add(rain);
  hard.add(terms.compound(Sense::implication, {rain, wet}));
  CHECK(hard.ask(terms.compound(Sense::conjunction, {wet, sun}), std::array{sun}).follows);
  hard.add(terms.complement(wet));
  CHECK(hard.ask(sun).follows);
}

}  // namespace tropism

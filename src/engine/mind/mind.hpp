// What one agent believes and desires, and which of its triggers hold.
#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>

#include "base/errors.hpp"
#include "engine/mind/facts.hpp"
#include "language/compile/rule_set.hpp"

namespace tropism {

class Agenda;
class DesireTree;
class Premises;
struct Mind;
struct Waiting;

/// It reads what decides whether it holds, and is tested again only when that changes.
struct Desire final : Reader, Counted<Desire> {
  Desire(Mind& its_mind, Term its_formula, std::uint64_t its_age);
  ~Desire() override;
  void changed(Fact& /*fact*/, bool /*added*/) override { unsettle(); }
  void unsettle();

  Mind& mind;
  Term formula;
  std::uint64_t age;
  /// The key of the conversation whose message made a tropism adopt it, or 0.
  std::uint64_t origin = 0;
  /// The intentions and live conversations of its pursuits.
  std::uint32_t pursued = 0;
  /// It is another agent's goal. Its formula is then the belief `D(Owner, Goal)`, which is also its first fact.
  bool of_model = false;
  bool unsettled = false;
  bool faulted = false;
  /// Its waiting instances may be out of the order of firing.
  bool has_disorder = false;
  /// By the agenda's count: the `trigger_all` in or after which it came to be pursued, and the last that began while it
  /// was pursued and saw that end.
  std::uint32_t pursued_since = 0;
  std::uint32_t freed_in = 0;
  /// Itself, then its conjuncts. Empty once it is dropped.
  boost::container::small_vector<Fact*, 1> facts;
  /// The steps of its costly tests.
  std::uint32_t cost = 0;
  /// Null until those have been many.
  std::unique_ptr<DesireTree> tree;
  /// Null until an instance has had to wait.
  std::unique_ptr<Waiting> waiting;

  [[nodiscard]] bool is_dropped() const { return facts.empty(); }
};

struct Mind {
  Mind(const RuleSet& its_rules, Term its_name, Term its_number);
  Mind(const Mind&) = delete;
  Mind& operator=(const Mind&) = delete;
  ~Mind();

  /// Ages, and the order of all else that happens to the agent.
  std::uint64_t tick() { return ++clock; }
  Desire& add_desire(Ref<Desire> desire);
  void remove_desire(Desire& desire);
  /// The beliefs `D(r, p)` about others, oldest first.
  [[nodiscard]] std::vector<Fact*> goals_of_others() const;
  void mark(Terms& terms);

  template <class Visit>
  void for_each_desire(Visit visit) const {
    for (const Link* link = facts.all(Space::desire); link != nullptr; link = link->next) {
      auto& desire = *static_cast<Desire*>(link->fact->owner);
      if (desire.facts.front() == link->fact) visit(desire);
    }
  }

  const RuleSet& rules;
  Term name;
  Term number;
  std::uint64_t clock = 0;
  /// How many random numbers it has drawn.
  std::uint64_t draws = 0;
  Facts facts;
  /// The desires that may have come to hold.
  ThinVector<Ref<Desire>> unsettled;
  /// Null if it has no triggers.
  std::unique_ptr<Agenda> agenda;
  /// Null until `entails` has met many formulas.
  std::unique_ptr<Premises> premises;
  /// A ModelFormulas. Null until a model is used.
  std::unique_ptr<Reader> model_formulas;
  /// Which roster its readers last heard of, or 0 if none has asked about `allother`.
  std::uint64_t roster_seen = 0;
  bool has_had_desire_trees = false;
};

/// Where rule errors go that no caller is waiting to catch.
class Faults {
 public:
  virtual void rule_error(Mind& mind, const Rule& rule, const RuleError& error) = 0;

 protected:
  ~Faults() = default;
};

template <class Visit>
void for_each_conjunct(Term formula, const Visit& visit) {
  for (; formula.sense() == Sense::conjunction; formula = formula.arg(1)) for_each_conjunct(formula.arg(0), visit);
  visit(formula);
}

}  // namespace tropism

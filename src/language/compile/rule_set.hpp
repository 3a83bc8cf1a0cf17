// All the rules of one kind of agent, arranged so that an event finds its own without looking at the rest.
#pragma once

#include <boost/container/small_vector.hpp>
#include <list>
#include <memory>
#include <span>
#include <vector>

#include "base/key_map.hpp"
#include "language/compile/rule.hpp"
#include "language/term/shape.hpp"

namespace tropism {

namespace classes {
struct Class;
}

using RuleList = std::vector<const Rule*>;

/// The tropisms on one performative or action, or the clauses of one action.
class RuleIndex {
 public:
  using Selection = boost::container::small_vector<const Rule*, 4>;

  void add(const Rule* rule);
  [[nodiscard]] const RuleList& all() const { return all_; }
  /// In order, those whose head may match. `subject` is the content of a message, or the action.
  std::span<const Rule* const> select(Term agent, Term subject, Selection& room) const {
    return all_.size() <= few ? std::span(all_) : look_up(agent, subject, room);
  }

 private:
  static constexpr std::size_t few = 4;
  std::span<const Rule* const> look_up(Term agent, Term subject, Selection& room) const;

  RuleList all_;
  std::vector<std::pair<Shape, Shape>> shapes_;
  KeyMap<std::uint32_t> positions_;
};

/// The knowledge rules of one predicate.
struct Knowledge : RuleList {
  /// They recurse, and only pass values along.
  bool tabled = false;
};

enum class Occasion : std::uint8_t { received, sent, acted, ended };

/// An item of the initial state: a plain fact, or else a rule to run.
struct Initial {
  Term fact;
  const Rule* rule = nullptr;
};

class RuleIds;

class RuleSet {
 public:
  RuleSet(const Language& its_language, Span its_span) : language(&its_language), span(its_span) {}

  /// Rules come in the order in which they apply.
  void add(const Rule& rule);
  /// On its own, for a rule that is not in the source. One whose head is a variable needs the functor.
  void add_knowledge(const Rule& rule, const Symbol* functor = nullptr);
  /// Such a rule, for every predicate.
  void add_to_all_knowledge(const Rule& rule);
  /// After the last `add`.
  void find_recursion();

  [[nodiscard]] const Knowledge* knowledge(const Symbol* functor) const {
    const Knowledge* found = find(knowledge_, functor->hash);
    return found == nullptr && any_knowledge_ != nullptr && is_literal(functor->sense) ? any_knowledge_ : found;
  }
  /// The hidden predicate that has the common rules for this one, if there are any.
  [[nodiscard]] const Symbol* common(const Symbol* functor) const { return find(common_, functor->hash); }
  [[nodiscard]] const RuleIndex* action(const Symbol* functor) const { return find(actions_, functor->hash); }
  [[nodiscard]] const RuleIndex* tropisms(Occasion occasion, const Symbol* functor) const {
    const RuleIndex* found = find(tropisms_[static_cast<std::size_t>(occasion)], functor->hash);
    return found == nullptr && occasion == Occasion::acted ? on_any_action_ : found;
  }

  /// They are worked out when first asked for.
  [[nodiscard]] const RuleIds& ids() const;

  const Language* language;
  /// Of the agent's or the plan's name.
  Span span;
  /// What must be mirrored from the start. The rest can wait until a rule that reads it runs.
  Spaces reads;
  /// What it asks of `allother` can change when an agent comes or goes.
  bool reads_roster = false;
  /// False in the first edition, whose models know no classical consequence, `U` or `allother`.
  bool is_classical = true;
  /// Some rule of the program has a `U` of its own agent.
  bool may_doubt = false;
  /// It has no rules, and stands in for an outside party.
  bool is_external = false;
  /// Only an environment's rules have a name.
  Term environment;
  /// Of an environment: conditions that give in their named slot what the agent in slot 0 perceives.
  RuleList percepts;
  /// The rules of the environment that it inhabits, if any.
  const RuleSet* habitat = nullptr;
  /// The class that it runs, if any.
  const classes::Class* of_class = nullptr;
  RuleList all;
  RuleList triggers;
  /// In their form for models.
  RuleList common_rules;
  /// The first that matches an act decides.
  std::span<const Precondition> preconditions;
  std::vector<Initial> initial;

 private:
  template <class T>
  static T* find(const KeyMap<T*>& map, std::uint64_t key) {
    T* const* found = map.find(key);
    return found == nullptr ? nullptr : *found;
  }
  void add_tropism(const Rule& tropism);
  RuleIndex& table(Occasion occasion, const Symbol* functor);

  KeyMap<Knowledge*> knowledge_;
  const Knowledge* any_knowledge_ = nullptr;
  KeyMap<const Symbol*> common_;
  KeyMap<RuleIndex*> actions_;
  std::array<KeyMap<RuleIndex*>, 4> tropisms_;
  RuleIndex* on_any_action_ = nullptr;
  RuleList any_action_rules_;
  std::vector<RuleIndex*> action_tables_;
  std::list<Knowledge> lists_;
  std::list<RuleIndex> tables_;
  mutable std::shared_ptr<const RuleIds> ids_;
};

}  // namespace tropism

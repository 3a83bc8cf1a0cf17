// What may grow with every step of an agent: its beliefs, and the trigger instances that have fired.
//
// States share what they have in common, and an agent is moved from one to another by their difference alone. So a step
// costs what it changes, however much the agent has gathered.
#pragma once

#include <map>

#include "engine/mind/agenda.hpp"
#include "engine/runtime/agent.hpp"
#include "tools/verify/naming.hpp"
#include "tools/verify/sets.hpp"

namespace tropism::verify {

/// A *memory* is a few words: two sets of fired instances, those that name no conversation and those that do, then the
/// last cell of each list of beliefs.
class Memories {
 public:
  /// A belief, after those that are older.
  struct Cell {
    Id previous;
    Id length;
    /// The last cell up to here whose belief names a conversation.
    Id named;
    Term belief;
  };
  static constexpr std::size_t instance_sets = 2;

  /// There is a list for each predicate, unless the order of all beliefs is to be kept.
  Memories(Naming& naming, bool keeps_order) : naming_(naming), keeps_order_(keeps_order) {}

  /// The beliefs and values in it that may name a conversation.
  [[nodiscard]] std::vector<Term> named_in(Words memory) const;
  [[nodiscard]] std::size_t bytes() const {
    return cell_ids_.bytes() + (cells_.size() * sizeof(Cell)) + instances_.bytes() + sets_.bytes();
  }

 private:
  friend class Resident;
  Id cell(Id previous, Term belief);

  Naming& naming_;
  bool keeps_order_;
  Interner cell_ids_;
  std::vector<Cell> cells_;
  /// Each is a trigger, then its values.
  Interner instances_;
  Sets sets_;
};

/// Keeps one live agent and its memory in step.
class Resident final : AgendaObserver {
 public:
  Resident(Memories& memories, Agent& agent);
  Resident(const Resident&) = delete;
  Resident& operator=(const Resident&) = delete;
  ~Resident() = default;

  void append_memory(std::vector<Id>& words);
  /// The agent's part must have been cleared. Gives the greatest age of a belief.
  std::uint64_t recall(Words memory);
  /// The instances that have a desire or a conversation.
  [[nodiscard]] std::span<Instance* const> tied() const { return tied_; }

 private:
  struct Shelf {
    const Bucket* facts;
    /// Of the facts that have been there since the last `recall`. Their ranks are 1, 2, 3, ….
    std::vector<Id> cells{};
  };

  void made(Instance& instance) override;
  void fired(Instance& instance) override { note(instance, instance.fired); }
  void forgotten(Instance& instance) override;
  void note(const Instance& instance, bool has_fired);
  Shelf& list_for(Term belief);
  void find_lists();
  /// Cuts the cells back to those that still stand, and gives the facts after them.
  static std::vector<Fact*> newer(Shelf& list);
  void recall_beliefs(Shelf& list, Id last);
  void recall_instances(Words sets);

  Memories& memories_;
  Agent& agent_;
  /// By the hash of the predicate.
  std::map<std::uint64_t, Shelf> lists_;
  std::array<Id, Memories::instance_sets> fired_{};
  std::vector<Instance*> tied_;
};

}  // namespace tropism::verify

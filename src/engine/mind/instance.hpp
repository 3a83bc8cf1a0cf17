// What the solutions of a condition come to, and who keeps that.
#pragma once

#include "engine/mind/tree.hpp"

namespace tropism {

class Derivation;
class Keeper;
struct Instance;

struct Solution : Twig, Hook<Instance> {
  Solution(Branch* match, std::uint64_t its_order, Instance& its_instance);
  ~Solution() override;

  Instance& instance;
};

/// A trigger with values for its named variables, the desire it matched, and the conversation of its message.
struct Instance : Hook<Agenda>, Pooled {
  using Values = boost::container::small_vector<Term, 3>;

  // NOLINTNEXTLINE(modernize-pass-by-value): values that lie inside the vector cannot be moved
  Instance(Keeper& its_keeper, std::uint32_t its_trigger, const Values& its_values, Desire* its_desire,
           std::uint64_t its_conversation)
      : keeper(its_keeper),
        trigger(its_trigger),
        desire(its_desire),
        conversation(its_conversation),
        values(its_values) {}

  [[nodiscard]] bool holds() const { return !solutions.empty(); }
  [[nodiscard]] bool is_spent() const { return fired && newest_message <= fired_for; }
  /// The one that a search would come to first. It must hold.
  [[nodiscard]] const Solution& first_solution() const;

  Keeper& keeper;
  std::uint32_t trigger;
  bool fired = false;
  bool lapsed = false;
  bool has_solutions_in_order = true;
  Ref<Desire> desire;
  std::uint64_t conversation;  // its key, or 0
  std::uint64_t newest_message = 0;
  std::uint64_t fired_for = 0;
  std::uint64_t key = 0;
  List<Solution, Instance> solutions;
  Values values;
};

/// The trigger instances that wait for the pursuits of one desire to end.
struct Waiting : Hook<Waiting>, Pooled {
  struct Queue : Pooled {
    std::uint32_t trigger = 0;
    List<Instance, Agenda> instances;
  };

  explicit Waiting(Desire& its_desire) : desire(its_desire) {}

  Desire& desire;
  ThinVector<std::unique_ptr<Queue>> queues;
};

std::uint64_t instance_key(std::uint32_t trigger, std::span<const Term> values, const Desire* desire,
                           std::uint64_t conversation);
inline std::span<const Term> span_of(const Instance::Values& values) { return {values.data(), values.size()}; }

/// Owns the instances of some derivations.
class Keeper {
 public:
  /// Finds or makes one.
  virtual Instance& instance(std::uint32_t trigger, const Instance::Values& values, Desire* desire,
                             std::uint64_t conversation) = 0;
  /// It needs mending.
  virtual void note_spoilt(const Derivation& derivation) = 0;
  /// A solution has come, and is the last in its list.
  virtual void gained(Instance& instance) = 0;
  virtual void lost(Instance& instance) = 0;

  /// The conditions begin with their first slots so.
  std::span<const Term> given;

 protected:
  ~Keeper() = default;
};

}  // namespace tropism

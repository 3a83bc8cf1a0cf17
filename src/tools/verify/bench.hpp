// A real system in which one agent at a time is brought to life from a `Local`, and turned back into one.
#pragma once

#include <deque>
#include <unordered_map>

#include "engine/runtime/part.hpp"
#include "engine/runtime/system.hpp"
#include "tools/verify/checker_site.hpp"
#include "tools/verify/memories.hpp"
#include "tools/verify/step.hpp"

namespace tropism::verify {

/// What the rules have been seen to ask, and so what must be kept of a state. At first it is taken to be nothing.
struct ExtraState {
  bool reads_time = false;
  /// The order of beliefs with different names then matters too.
  bool reads_all_beliefs = false;
  /// Conversations then have the numbers that a run would give them.
  bool reads_names = false;

  bool operator==(const ExtraState&) const = default;
};

/// Thrown when a rule has asked for something that was left out. All that was found is void.
struct Misled {
  ExtraState extra_state;
};

class Bench {
 public:
  /// `prepare` is called on each new world.
  Bench(Program& program, Sink& sink, std::function<void(World&)> prepare, ExtraState extra_state,
        bool keeps_deadlines);
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench();

  /// With no agents.
  System& set_empty();
  /// With agents that have no state.
  System& set(Id scene);
  /// The `others` come to life too, but only to be looked at.
  Agent& load(Id scene, Id local, Words others = {});
  /// Afterwards the agent is spoilt.
  Id save(Agent& agent);
  /// The same for two states that the agent itself could not tell apart. It spoils the agent.
  Id view(Agent& agent);
  /// The scene as it is now. The next `load` begins afresh.
  Id close_scene();
  /// Throws Misled.
  void check_extra_state();
  /// So that the conversation's number is not used again while the commitment stores speak of it.
  void note_thread(const Mail& message);

  CheckerSite& site() { return static_cast<CheckerSite&>(*system_->world().site); }
  System& system() { return *system_; }
  const Local& operator[](Id local) const { return locals_[local]; }
  [[nodiscard]] const std::deque<Local>& locals() const { return locals_; }
  [[nodiscard]] const ExtraState& extra_state() const { return extra_state_; }
  [[nodiscard]] std::vector<Name> names_in(std::span<const Term> terms);
  [[nodiscard]] const std::vector<Name>& mentions(Id scene) const { return scene_mentions_[scene]; }
  /// The names of its agents.
  [[nodiscard]] std::vector<Term> names(Id scene) const;
  /// The same for scenes that have the same commitment stores.
  Id stores(Id scene) { return store_ids_.try_emplace(scenes_[scene]->second, store_ids_.size()).first->second; }
  [[nodiscard]] Id scenes() const { return static_cast<Id>(scenes_.size()); }
  [[nodiscard]] std::size_t bytes() const { return bytes_ + local_ids_.bytes() + memories_.bytes(); }

 private:
  struct Member {
    const RuleSet* rules;
    Term name;
    Term number;
    bool stopped;

    [[nodiscard]] auto key() const { return std::tuple(name.hash(), rules->span.file, rules->span.begin, stopped); }
    bool operator==(const Member& other) const { return key() == other.key(); }
    auto operator<=>(const Member& other) const { return key() <=> other.key(); }
  };
  /// With the ledger's canonical bytes.
  using Scene = std::pair<std::vector<Member>, std::string>;

  Resident& resident(Agent& agent);
  Agent& bring_to_life(Id local);
  void note_extra_state();
  [[nodiscard]] Local describe(Agent& agent) const;
  /// Its part, then its memory.
  std::vector<Id> pack(Agent& agent, std::vector<Term>& texts);

  Program& program_;
  Sink& sink_;
  std::function<void(World&)> prepare_;
  ExtraState extra_state_;
  ExtraState shown_;
  Detail detail_;
  Naming naming_;
  Memories memories_;
  std::function<void(Term)> on_spelling_;

  std::vector<std::unique_ptr<Resident>> residents_;
  std::unique_ptr<System> system_;
  Id scene_ = none;
  std::vector<Agent*> loaded_;

  std::map<Scene, Id> scene_ids_;
  std::vector<const Scene*> scenes_;
  std::vector<std::vector<Name>> scene_mentions_;
  std::map<std::string_view, Id> store_ids_;
  std::map<std::uint64_t, Name> threads_;
  std::unordered_map<std::string, Id> part_ids_;
  std::vector<const std::string*> parts_;
  Interner local_ids_;
  std::deque<Local> locals_;
  Interner views_;
  std::size_t bytes_ = 0;
};

}  // namespace tropism::verify

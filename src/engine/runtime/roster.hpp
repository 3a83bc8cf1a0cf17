// All the agents that there are or have been, in order of creation.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/runtime/agent.hpp"

namespace tropism {

class Roster {
 public:
  using Entry = std::unique_ptr<Agent>;
  /// No roster has this version.
  static constexpr std::uint64_t outdated = 1;

  [[nodiscard]] auto begin() const { return agents_.begin(); }
  [[nodiscard]] auto end() const { return agents_.end(); }
  [[nodiscard]] std::size_t size() const { return agents_.size(); }
  const Entry& operator[](std::size_t index) const { return agents_[index]; }
  /// Those from this index on.
  [[nodiscard]] std::span<const Entry> since(std::size_t index) const { return std::span(agents_).subspan(index); }

  [[nodiscard]] Agent* find(Term name) const {
    Agent* const* found = directory_.find(key_of(name), [&](const Agent* agent) { return agent->name == name; });
    return found == nullptr ? nullptr : *found;
  }
  Agent& add(const RuleSet& rules, Term name, Term number);
  /// The names of the others that are still there, and that could understand the act.
  [[nodiscard]] std::vector<Term> audience(const Agent& speaker, Term performative, const Protocol* protocol) const;

  /// It rises when an agent is spawned, stops or comes back.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  /// Gives the agents whose rules ask about `allother`, and so must hear of it.
  const std::vector<Agent*>& note_change() {
    ++version_;
    return readers_;
  }

 private:
  std::vector<Entry> agents_;
  /// Where each run of agents that speak the same language ends.
  std::vector<std::size_t> cohort_ends_;
  KeyMap<Agent*> directory_;
  std::vector<Agent*> readers_;
  std::uint64_t version_ = outdated + 1;
};

}  // namespace tropism

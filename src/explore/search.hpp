// A breadth-first search of a model's states, which looks for faults as it goes.
#pragma once

#include <functional>

#include "explore/reduction.hpp"

namespace tropism::explore {

struct Bounds {
  std::uint64_t states = 50'000'000;
  std::uint64_t megabytes = 4096;
  /// Unread messages in one inbox.
  std::uint64_t mail = 200;
};

struct Refutation {
  enum class Kind : std::uint8_t { fault, bad_end, property };

  Kind kind = Kind::fault;
  /// What went wrong, or the property's name.
  std::string reason;
  std::vector<Actor> schedule{};
  /// From this step on, the schedule repeats for ever.
  std::optional<std::size_t> loop{};
};

struct Edge {
  Id target;
  Actor actor;
};

class Search {
 public:
  struct Options {
    Bounds bounds;
    Reduction* reduction = nullptr;
    bool keeps_edges = false;
    /// Called now and then. It returns false to stop the search.
    std::function<bool(const Search&)> progress{};
  };

  Search(Model& model, Valuation& valuation, Options options);

  [[nodiscard]] Id size() const { return states_.size(); }
  [[nodiscard]] StateView state(Id id) const { return StateView(states_[id]); }
  /// If they were kept.
  [[nodiscard]] std::span<const Edge> edges(Id state) const {
    return std::span(edges_).subspan(edge_ends_[state], edge_ends_[state + 1] - edge_ends_[state]);
  }
  [[nodiscard]] std::size_t bytes() const;

  /// It stops at the first, which is one of the nearest.
  std::optional<Refutation> refutation;
  /// Which bound was hit, if any, in words.
  std::string bound;
  std::uint64_t transitions = 0;
  std::uint64_t ends = 0;
  std::uint64_t depth = 0;

 private:
  void run();
  bool is_within_bounds(Id next);
  bool judge(Id id, StateView state);
  void follow(Id id, StateView state);
  bool follow(Id id, const Transition& transition);
  std::vector<Actor> schedule_to(Id id);

  Model& model_;
  Valuation& valuation_;
  Options options_;
  Interner states_;
  std::vector<Id> parents_;
  std::vector<Edge> edges_;
  std::vector<std::uint64_t> edge_ends_{0};
  /// The first state that is deeper than the one being expanded.
  Id level_end_ = 1;
  Successors successors_;
};

}  // namespace tropism::explore

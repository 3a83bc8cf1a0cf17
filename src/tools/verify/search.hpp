// A breadth-first search of a model's states, which looks for faults as it goes.
#pragma once

#include <functional>

#include "tools/verify/reduction.hpp"

namespace tropism::verify {

struct Bounds {
  std::uint64_t states = 50'000'000;
  std::uint64_t megabytes = 4096;
  /// Unread messages in one inbox.
  std::uint64_t mail = 200;
};

struct Refutation {
  enum class Kind : std::uint8_t { fault, bad_end, bad_loop, property };

  Kind kind = Kind::fault;
  /// What went wrong, or the property's name.
  std::string reason;
  Path path{};
};

struct Edge {
  Id target;
  Way way;
};

class Search {
 public:
  struct Options {
    Bounds bounds;
    std::vector<const Property*> invariants;
    Reduction* reduction = nullptr;
    /// After a refutation it goes on for a little while, if so many properties are not yet all refuted.
    std::size_t properties = 0;
    /// Called now and then. It returns false to stop the search.
    std::function<bool(const Search&)> progress{};
  };

  Search(Model& model, Valuation& valuation, Options options);

  [[nodiscard]] Id size() const { return states_.size(); }
  /// The initial states come first. For each, the step that makes it.
  [[nodiscard]] const std::vector<Id>& starts() const { return starts_; }
  [[nodiscard]] StateView state(Id id) const { return StateView(states_[id]); }
  /// None for a state that the search did not get to.
  [[nodiscard]] std::span<const Edge> edges(Id state) const {
    if (state + std::size_t{1} >= edge_ends_.size()) return {};
    return std::span(edges_).subspan(edge_ends_[state], edge_ends_[state + 1] - edge_ends_[state]);
  }
  /// One of the shortest.
  [[nodiscard]] Path path_to(Id id) const;
  [[nodiscard]] std::size_t bytes() const;

  /// The first, which is one of the nearest.
  std::optional<Refutation> refutation;
  bool has_bad_conduct = false;
  std::set<const Property*> broken;
  /// It has stopped because of the refutation.
  bool is_cut_short = false;
  /// Which bound was hit, if any, in words.
  std::string bound;
  std::uint64_t transitions = 0;
  std::uint64_t ends = 0;
  std::uint64_t depth = 0;

 private:
  void run();
  bool is_within_bounds(Id next);
  void refute(Refutation found, std::uint64_t steps);
  [[nodiscard]] bool is_worth_going_on() const;
  void judge(Id id, StateView state);
  void note_faults(Id id, StateView state);
  void follow(Id id, StateView state);
  bool follow(Id id, const Transition& transition);
  void finish_step(Id from);
  /// `none` if the target is out of bounds.
  Id reach(Id parent, const Successors& successors, const Transition& transition);

  Model& model_;
  Valuation& valuation_;
  Options options_;
  Interner states_;
  std::vector<Id> starts_;
  /// For each state, the way to it, with the state that it is from.
  std::vector<Edge> parents_;
  std::vector<Edge> edges_;
  std::vector<std::uint64_t> edge_ends_{0};
  /// The first state that is deeper than the one being expanded.
  Id level_end_ = 0;
  /// The steps that the refutation takes.
  std::uint64_t refuted_at_ = 0;
  /// How many states, and steps of single agents, it may then come to.
  std::pair<std::size_t, std::size_t> allowance_;
  Successors successors_;
};

}  // namespace tropism::verify

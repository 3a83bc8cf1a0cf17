// The databases of one run: that of its one machine, or those of some or all of its cluster's nodes.
#pragma once

#include <deque>
#include <span>
#include <unordered_map>

#include "language/compile/program.hpp"
#include "store/archive.hpp"
#include "store/node_state.hpp"

namespace tropism {

struct NodeRun {
  /// Empty on one machine.
  std::string name;
  /// Null if it was not given.
  Archive* archive = nullptr;
  std::vector<Channel> channels{};
  /// How long after the first node's its real clock began.
  std::int64_t time_offset = 0;

  [[nodiscard]] bool is_pruned() const { return archive != nullptr && archive->horizon().events > 0; }
  [[nodiscard]] bool has_finished() const { return archive != nullptr && archive->progress().stage == Stage::finished; }
};

class NodeRuns {
 public:
  /// In any order. Throws InputError unless there is only one, or each is another node of the same run.
  explicit NodeRuns(std::span<const std::filesystem::path> paths);
  explicit NodeRuns(Archive& archive) { add(archive); }

  /// In the order of the placement.
  [[nodiscard]] const std::vector<NodeRun>& nodes() const { return nodes_; }
  /// The first of those that were given.
  [[nodiscard]] Archive& first() const;
  [[nodiscard]] bool is_cluster() const { return program_ != nullptr; }
  /// Empty on one machine.
  [[nodiscard]] std::string cluster_name() const;
  [[nodiscard]] bool has_real_clocks() const { return is_cluster() && program_->has_real_clock(); }
  [[nodiscard]] bool has_finished() const;
  /// The node of an agent, by its name as a run prints it.
  std::uint32_t home_of(std::string_view label);

 private:
  void add(Archive& archive);
  void require_same_run(const NodeRun& added, const Program& program) const;
  void align_clocks();

  std::deque<Archive> opened_;
  std::vector<NodeRun> nodes_;
  std::unique_ptr<Program> program_;
  std::unordered_map<std::uint64_t, std::uint32_t> homes_;
};

}  // namespace tropism

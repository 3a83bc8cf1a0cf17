#include "store/node_runs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "language/compile/read_term.hpp"
#include "store/journal.hpp"

namespace tropism {
namespace {

/// A node that died before its first commit has met nobody.
std::vector<Channel> channels_of(Archive& archive, std::size_t nodes) {
  if (!Statement(archive.database(), "SELECT 1 FROM node").step()) return std::vector<Channel>(nodes);
  std::vector<Channel> channels = read_node_state(archive.database()).channels;
  if (channels.size() != nodes) archive.database().damaged("it does not have a channel for each node");
  return channels;
}

bool is_given(const NodeRun& node) { return node.archive != nullptr; }

/// A damaged transcript may have a label that is no term.
Term name_of(Terms& terms, std::string_view label) try { return read_term(terms, label); } catch (const InputError&) {
  return terms.string(label);
}

}  // namespace

NodeRuns::NodeRuns(std::span<const std::filesystem::path> paths) {
  for (const std::filesystem::path& path : paths) {
    Archive& archive = opened_.emplace_back(path);
    if (paths.size() > 1 && !archive.is_node()) {
      throw InputError(
          fmt::format("{} is a run on one machine; only the nodes of one cluster can be merged", path.string()));
    }
    add(archive);
  }
  if (has_real_clocks()) align_clocks();
}

void NodeRuns::add(Archive& archive) {
  if (!archive.is_node()) return nodes_.push_back({"", &archive});
  std::unique_ptr<Program> program = compile_program(archive.text());
  if (!program->placement) archive.database().damaged("it does not say which node it is");
  const Placement& placement = program->placement.value();
  const std::uint32_t self = placement.self;
  NodeRun added{placement.nodes[self], &archive, channels_of(archive, placement.nodes.size())};
  if (program_) {
    require_same_run(added, *program);
  } else {
    for (const std::string& name : placement.nodes) nodes_.push_back({name});
    program_ = std::move(program);
  }
  if (const Archive* earlier = nodes_[self].archive) {
    throw InputError(fmt::format("{} and {} are both node {}; give each node once", earlier->path().string(),
                                 archive.path().string(), added.name));
  }
  nodes_[self] = std::move(added);
}

void NodeRuns::require_same_run(const NodeRun& added, const Program& program) const {
  const Placement& theirs = program.placement.value();
  const Placement& ours = program_->placement.value();
  const auto agree = [](const Channel& left, const Channel& right) {
    return left.identity == 0 || right.identity == 0 || left.identity == right.identity;
  };
  for (const NodeRun& node : nodes_) {
    if (!is_given(node)) continue;
    if (theirs.cluster == ours.cluster && theirs.nodes == ours.nodes &&
        added.archive->words() == node.archive->words() && std::ranges::equal(node.channels, added.channels, agree))
      continue;
    throw InputError(fmt::format("{} and {} are nodes of different runs, so they cannot be merged",
                                 node.archive->path().string(), added.archive->path().string()));
  }
}

void NodeRuns::align_clocks() {
  std::int64_t earliest = INT64_MAX;
  for (NodeRun& node : nodes_) {
    if (!is_given(node)) continue;
    const std::optional<std::int64_t> start = Journal::clock_start(node.archive->database());
    if (!start) node.archive->database().damaged("it does not say when its clock began");
    node.time_offset = start.value_or(0);
    earliest = std::min(earliest, node.time_offset);
  }
  for (NodeRun& node : nodes_) node.time_offset -= is_given(node) ? earliest : 0;
}

Archive& NodeRuns::first() const { return *std::ranges::find_if(nodes_, is_given)->archive; }

std::string NodeRuns::cluster_name() const { return is_cluster() ? program_->placement.value().cluster : ""; }

bool NodeRuns::has_finished() const {
  return std::ranges::all_of(nodes_, [](const NodeRun& node) { return !is_given(node) || node.has_finished(); });
}

std::uint32_t NodeRuns::home_of(std::string_view label) {
  if (!is_cluster()) return 0;
  const auto [home, is_new] = homes_.try_emplace(hash_text(label));
  if (is_new) {
    Bindings bindings(program_->terms);
    home->second = program_->placement.value().home_of(bindings, name_of(program_->terms, label));
  }
  return home->second;
}

}  // namespace tropism

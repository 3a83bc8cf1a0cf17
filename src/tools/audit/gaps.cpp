#include "tools/audit/gaps.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace tropism {

namespace {

std::string losses_note(Archive& archive) {
  std::string note;
  for (const std::string& loss : archive.accepted_losses())
    note += safe(fmt::format("{} has gone on without what it had lost: {}.", archive.path().string(), loss)) + '\n';
  return note;
}

}  // namespace

std::string gaps_note(Archive& archive) {
  if (archive.horizon().events == 0) return losses_note(archive);
  return losses_note(archive) +
         fmt::format(
             "This run was pruned: conversations that had ended by message {} are gone, as are the minds before it.\n",
             archive.horizon().messages);
}

std::string gaps_note(const NodeRuns& runs) {
  if (!runs.is_cluster()) return gaps_note(runs.first());
  std::string note;
  std::vector<std::string> missing;
  std::vector<std::string> unfinished;
  std::vector<std::string> pruned;
  for (const NodeRun& node : runs.nodes()) {
    if (node.archive == nullptr) missing.push_back(node.name);
    if (node.archive != nullptr && !node.has_finished()) unfinished.push_back(node.name);
    if (node.archive != nullptr) note += losses_note(*node.archive);
    if (node.is_pruned()) pruned.push_back(node.name);
  }
  const auto add = [&](std::string_view what, const std::vector<std::string>& names, std::string_view so) {
    if (names.empty()) return;
    note += safe(fmt::format("{}: node{} {}. {}", what, names.size() == 1 ? "" : "s", fmt::join(names, ", "), so));
    note += '\n';
  };
  add("Missing", missing, "Of the agents there, only the messages that reached a given node are known.");
  add("Not finished", unfinished, "Messages may still be under way.");
  add("Pruned", pruned, "Threads between nodes that began before the cut may lack messages, and be out of order.");
  return note;
}

}  // namespace tropism

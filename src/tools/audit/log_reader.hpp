// Reads a log of any length and any form that we know, one entry at a time.
#pragma once

#include "outside/wire/text_log.hpp"
#include "store/merge.hpp"

namespace tropism::wire {

/// As `--from` and `--to` spell it. Throws InputError.
LogForm log_form(std::string_view name);

class LogReader {
 public:
  /// `-` is the standard input. If the form is unknown, the file's beginning and its extension tell it.
  /// Several paths are the databases of a cluster's nodes.
  LogReader(std::span<const std::filesystem::path> paths, LogForm form, const TimeFormat& times = {});
  explicit LogReader(NodeRuns& runs) : runs_(&runs), merge_(std::in_place, runs) {}

  /// Null at the end. The entry lasts until the next call. Throws InputError, which gives the place.
  const LogEntry* next();
  /// `file:line:column`
  [[nodiscard]] std::string place(const LogEntry& entry) const;
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] PassedOver passed_over() const { return text_ ? text_->passed_over() : PassedOver{}; }
  /// Null unless the log is a stored run.
  NodeRuns* runs() { return runs_; }
  /// Of the last entry of a stored run.
  [[nodiscard]] const Origin& origin() const { return merge_.value().origin(); }

 private:
  std::optional<TextLog> text_;
  std::string name_;
  std::optional<NodeRuns> opened_;
  NodeRuns* runs_ = nullptr;
  std::optional<Merge> merge_;
  LogEntry entry_;
  std::uint64_t last_seq_ = 0;
};

}  // namespace tropism::wire

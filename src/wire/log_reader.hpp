// Reads a log of any length and any form that we know, one entry at a time.
#pragma once

#include "wire/log_entry.hpp"
#include "wire/log_text.hpp"
#include "wire/merge.hpp"

namespace tropism::wire {

enum class LogForm : std::uint8_t { unknown, jsonl, fipa, kqml, http, run };

/// As `--from` and `--to` spell it. Throws InputError.
LogForm log_form(std::string_view name);

class LogReader {
 public:
  /// `-` is the standard input. If the form is unknown, the file's beginning and its extension tell it.
  /// Several paths are the databases of a cluster's nodes.
  LogReader(std::span<const std::filesystem::path> paths, LogForm form);
  explicit LogReader(NodeRuns& runs) : form_(LogForm::run), runs_(&runs), merge_(std::in_place, runs) {}

  /// Null at the end. The entry lasts until the next call. Throws InputError, which gives the place.
  const LogEntry* next();
  /// `file:line:column`
  [[nodiscard]] std::string place(const LogEntry& entry) const;
  /// Null unless the log is a stored run.
  NodeRuns* runs() { return runs_; }
  /// Of the last entry of a stored run.
  [[nodiscard]] const Origin& origin() const { return merge_.value().origin(); }

 private:
  LogForm detect(const std::string& path);
  bool skip_to_entry(std::string_view separators);
  bool read_entry();
  template <class Read>
  auto with_enough_text(Read read);
  bool read_object();
  void read_expression();
  void read_post();

  std::optional<LogText> text_;
  std::string name_;
  LogForm form_;
  std::optional<NodeRuns> opened_;
  NodeRuns* runs_ = nullptr;
  std::optional<Merge> merge_;
  JsonEntryReader json_;
  Terms terms_;
  LogEntry entry_;
  std::uint64_t last_seq_ = 0;
};

}  // namespace tropism::wire

#include "tools/audit/log_reader.hpp"

#include <fmt/core.h>

namespace tropism::wire {

LogForm log_form(std::string_view name) {
  std::string word = lower_case(name);
  std::erase(word, '-');
  if (word.empty() || word == "auto") return LogForm::unknown;
  if (word == "jsonl" || word == "json") return LogForm::jsonl;
  if (word == "fipa" || word == "fipa2002" || word == "fipa97" || word == "acl") return LogForm::fipa;
  if (word == "kqml") return LogForm::kqml;
  if (word == "xml") return LogForm::xml;
  if (word == "run" || word == "db") return LogForm::run;
  throw InputError(fmt::format("there is no form `{}`; the forms are jsonl, fipa, fipa97, kqml, xml and run", name));
}

LogReader::LogReader(std::span<const std::filesystem::path> paths, LogForm form, const TimeFormat& times) {
  for (const std::filesystem::path& path : paths) {
    name_ = text_.emplace(path.string(), form, times).name();
    if (text_->form() != LogForm::run && paths.size() == 1) return;
    if (text_->form() != LogForm::run)
      throw InputError(fmt::format("{} is no stored run; only the nodes of one cluster can be merged", name_));
    if (path == "-") throw InputError("a stored run cannot be read from stdin; give its path");
  }
  text_.reset();  // closing it later would drop SQLite's locks
  runs_ = &opened_.emplace(paths);
  merge_.emplace(*runs_);
}

const LogEntry* LogReader::next() {
  if (merge_) {
    const Event* event = merge_->next();
    if (event == nullptr) return nullptr;
    clear(entry_);
    assign(entry_, *event);
    entry_.line = merge_->origin().position + 1;
    return &entry_;
  }
  if (!text_ || !text_->read(entry_)) return nullptr;
  if (entry_.seq == 0) entry_.seq = last_seq_ + (entry_.kind == EventKind::sent ? 1 : 0);
  last_seq_ = entry_.seq;
  return &entry_;
}

std::string LogReader::place(const LogEntry& entry) const {
  const std::string name = runs_ == nullptr ? name_ : runs_->nodes()[origin().witness].archive->path().string();
  return fmt::format("{}:{}:{}", name, entry.line, entry.column);
}

}  // namespace tropism::wire

#include "wire/log_reader.hpp"

#include <fmt/core.h>

#include "wire/envelope.hpp"
#include "wire/string_encoding.hpp"

namespace tropism::wire {
namespace {

constexpr auto none = std::string_view::npos;

}  // namespace

LogForm log_form(std::string_view name) {
  std::string word = lower_case(name);
  std::erase(word, '-');
  if (word.empty() || word == "auto") return LogForm::unknown;
  if (word == "jsonl" || word == "json") return LogForm::jsonl;
  if (word == "fipa" || word == "fipa2002" || word == "fipa97" || word == "acl") return LogForm::fipa;
  if (word == "kqml") return LogForm::kqml;
  if (word == "run" || word == "db") return LogForm::run;
  throw InputError(fmt::format("there is no form `{}`; the forms are jsonl, fipa, fipa97, kqml and run", name));
}

LogReader::LogReader(std::span<const std::filesystem::path> paths, LogForm form) : form_(form) {
  for (const std::filesystem::path& path : paths) {
    name_ = text_.emplace(path.string()).name;
    const LogForm seen = detect(path.string());
    form_ = form == LogForm::unknown || (form == LogForm::fipa && seen == LogForm::http) ? seen : form;
    if (form_ != LogForm::run && paths.size() == 1) return;
    if (form_ != LogForm::run)
      throw InputError(fmt::format("{} is no stored run; only the nodes of one cluster can be merged", name_));
    if (path == "-") throw InputError("a stored run cannot be read from stdin; give its path");
  }
  text_.reset();  // closing it later would drop SQLite's locks
  runs_ = &opened_.emplace(paths);
  merge_.emplace(*runs_);
}

LogForm LogReader::detect(const std::string& path) {
  constexpr std::string_view database = "SQLite format 3";
  while (text_->ahead().size() < database.size() && text_->read_more()) continue;
  const std::string_view start = text_->ahead();
  if (start.starts_with(database)) return LogForm::run;
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
    text_->fail(0, "this is UTF-16; save it as UTF-8");
  if (!skip_to_entry()) return LogForm::unknown;
  if (text_->ahead().starts_with('{') || text_->ahead().starts_with('[')) return LogForm::jsonl;
  if (text_->ahead().starts_with("POST ")) return LogForm::http;
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  if (extension == ".kqml") return LogForm::kqml;
  return extension == ".acl" || extension == ".fipa" ? LogForm::fipa : LogForm::unknown;
}

/// Past white space, Lisp's comments and the byte order marks of files that were joined. False at the end.
bool LogReader::skip_to_entry() {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  while (text_->ahead().size() >= mark.size() || text_->read_more() || !text_->ahead().empty()) {
    const std::string_view ahead = text_->ahead();
    if (ahead.starts_with(mark)) {
      text_->take(mark.size());
      --text_->column;
    } else if (ahead.front() == ';') {
      const std::size_t end = text_->find("\n");
      text_->take(std::min(end, text_->ahead().size()));
    } else if (std::string_view(" \t\r\n").find(ahead.front()) != none) {
      text_->take(1);
    } else {
      return true;
    }
  }
  return false;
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
  while (skip_to_entry()) {
    if (!read_entry()) continue;
    if (entry_.seq == 0) entry_.seq = last_seq_ + (entry_.kind == EventKind::sent ? 1 : 0);
    last_seq_ = entry_.seq;
    return &entry_;
  }
  return nullptr;
}

bool LogReader::read_entry() try {
  clear(entry_);
  entry_.line = text_->line;
  entry_.column = text_->column;
  if (form_ == LogForm::jsonl) return read_line();
  form_ == LogForm::http ? read_post() : read_expression();
  if (terms_.wants_sweep()) terms_.sweep();
  restore(terms_, entry_);
  return true;
} catch (const Malformed& mistake) {
  text_->fail(mistake.offset, mistake.what());
}

bool LogReader::read_line() {
  const std::size_t end = text_->find("\n");
  const bool is_known = json_.read(text_->ahead().substr(0, end), entry_);
  text_->take_line(end == none ? text_->ahead().size() : end + 1);
  return is_known;
}

void LogReader::read_expression() {
  const Syntax syntax = form_ == LogForm::fipa ? Syntax::fipa : form_ == LogForm::kqml ? Syntax::kqml : Syntax::unknown;
  while (true) {
    try {
      ReadMessage read = read_message(text_->ahead(), syntax, text_->is_all());
      entry_.message = std::move(read.message);
      return text_->take(read.length);
    } catch (const Malformed& mistake) {
      if (!mistake.cut_short || text_->is_all()) throw;
      text_->read_more();
    }
  }
}

void LogReader::read_post() {
  const std::size_t first_part = text_->find("\n--");
  const std::string headers(text_->ahead().substr(0, first_part));
  const std::string last_line = fmt::format("\n--{}--", boundary_of(headers));
  const std::size_t end = text_->find(last_line);
  if (end == none) text_->fail(0, "this is no whole post of FIPA's HTTP transport");
  entry_.message = unpack(headers, text_->ahead().substr(0, end + last_line.size())).message;
  text_->take(end + last_line.size());
}

std::string LogReader::place(const LogEntry& entry) const {
  const std::string name = runs_ == nullptr ? name_ : runs_->nodes()[origin().witness].archive->path().string();
  return fmt::format("{}:{}:{}", name, entry.line, entry.column);
}

}  // namespace tropism::wire

#include "wire/log_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "syntax/encoding.hpp"
#include "syntax/text_file.hpp"
#include "syntax/unicode.hpp"
#include "wire/envelope.hpp"
#include "wire/string_encoding.hpp"

namespace tropism::wire {
namespace {

constexpr auto none = std::string_view::npos;
constexpr std::string_view white_space = " \t\r\n";
/// With the signs of an array, so that one is streamed as lines are.
constexpr std::string_view between_objects = " \t\r\n[,]";

/// A name may hold a dash or an apostrophe. A keyword may not, and no word begins with one or has a space inside.
void check_word(const Token& word, bool is_keyword) {
  for (std::string_view rest = word.text; !rest.empty();) {
    const syntax::Character character = syntax::first_character(rest);
    const std::size_t at = word.text.size() - rest.size();
    const bool counts = character.valid && (is_keyword || at == 0 || syntax::is_unusual_space(character.code));
    if (const auto why = counts ? syntax::explain_stray(rest) : std::nullopt)
      throw Malformed(*why, word.offset + at, false);
    rest.remove_prefix(character.length);
  }
}

/// Any byte may stand in a word, so a message that was pasted from a document would be misread in silence.
void check_words(std::string_view message) {
  if (std::ranges::none_of(message, [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; })) return;
  // Where a string with a backslash ends depends on the syntax.
  Tokens tokens(message.substr(0, message.find('\\')), Syntax::fipa);
  try {
    for (std::size_t index = 0; !tokens.at_end(); ++index) {
      const Token token = tokens.next();
      if (token.type == Token::Type::word) check_word(token, index == 1 || token.text.starts_with(':'));
    }
  } catch (const Malformed& mistake) {
    if (!mistake.cut_short) throw;
  }
}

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
  while (text_->ahead().size() < database_heading.size() && text_->read_more()) continue;
  const std::string_view start = text_->ahead();
  if (start.starts_with(database_heading)) return LogForm::run;
  if (const auto why = syntax::explain_wide(start)) text_->fail(0, *why);
  if (!skip_to_entry(white_space)) return LogForm::unknown;
  if (text_->ahead().starts_with('{') || text_->ahead().starts_with('[')) return LogForm::jsonl;
  if (text_->ahead().starts_with("POST ")) return LogForm::http;
  if (const char first = text_->ahead().front(); first >= '0' && first <= '9')
    text_->fail(0, "a transcript in text is only for people; save it with `--format jsonl`, or give the stored run");
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  if (extension == ".kqml") return LogForm::kqml;
  return extension == ".acl" || extension == ".fipa" ? LogForm::fipa : LogForm::unknown;
}

/// Past separators, Lisp's comments and the byte order marks of files that were joined. False at the end.
bool LogReader::skip_to_entry(std::string_view separators) {
  while (text_->ahead().size() >= byte_order_mark.size() || text_->read_more() || !text_->ahead().empty()) {
    const std::string_view ahead = text_->ahead();
    if (ahead.starts_with(byte_order_mark)) {
      text_->take(byte_order_mark.size());
      --text_->column;
    } else if (ahead.front() == ';') {
      text_->skip_line();
    } else if (separators.find(ahead.front()) != none) {
      text_->take(ahead.find_first_not_of(separators));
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
  while (skip_to_entry(form_ == LogForm::jsonl ? between_objects : white_space)) {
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
  if (form_ == LogForm::jsonl) return read_object();
  form_ == LogForm::http ? read_post() : read_expression();
  if (terms_.wants_sweep()) terms_.sweep();
  restore(terms_, entry_);
  return true;
} catch (const Malformed& mistake) {
  text_->fail(mistake.offset, mistake.what());
}

/// Reads again with more text for as long as that might help.
template <class Read>
auto LogReader::with_enough_text(Read read) {
  while (true) {
    try {
      return read(text_->ahead());
    } catch (const Malformed& mistake) {
      if (!mistake.cut_short || text_->is_all()) throw;
      text_->read_more();
    }
  }
}

bool LogReader::read_object() {
  const bool is_known = with_enough_text([&](std::string_view text) { return json_.read(text, entry_); });
  text_->take(json_.length());
  return is_known;
}

void LogReader::read_expression() try {
  const Syntax syntax = form_ == LogForm::fipa ? Syntax::fipa : form_ == LogForm::kqml ? Syntax::kqml : Syntax::unknown;
  ReadMessage read =
      with_enough_text([&](std::string_view text) { return read_message(text, syntax, text_->is_all()); });
  check_words(text_->ahead().substr(0, read.length));
  entry_.message = std::move(read.message);
  text_->take(read.length);
} catch (const Malformed& mistake) {
  // A stray character is the likelier cause. It may be the one at which the reader stopped.
  constexpr std::size_t longest_character = 4;
  check_words(text_->ahead().substr(0, mistake.offset + longest_character));
  throw;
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

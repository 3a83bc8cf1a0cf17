#include "outside/wire/text_log.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/unicode.hpp"
#include "language/syntax/encoding.hpp"
#include "language/syntax/text_file.hpp"
#include "outside/wire/console_lines.hpp"
#include "outside/wire/envelope.hpp"
#include "outside/wire/scanning.hpp"
#include "outside/wire/string_encoding.hpp"
#include "outside/wire/xml_encoding.hpp"

namespace tropism::wire {
namespace {

/// With the signs of an array, so that one is streamed as lines are.
constexpr std::string_view between_objects = " \t\r\n[,]";
/// Enough to tell whether a message begins.
constexpr std::size_t glance = 1024;
constexpr std::size_t most_sightings = 400'000;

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

/// A console's lines may begin with a bracket too.
bool begins_json(std::string_view text) {
  const std::size_t first = text.find_first_not_of(between_objects);
  return text.starts_with('{') || (text.starts_with('[') && (first == none || text[first] == '{'));
}

}  // namespace

TextLog::TextLog(const std::string& path, LogForm form, TimeFormat times) : text_(path), times_(std::move(times)) {
  const LogForm seen = detect(path);
  form_ = form == LogForm::unknown || (form == LogForm::fipa && seen == LogForm::http) ? seen : form;
  if (const auto length = form_ == LogForm::run ? std::nullopt : length_of_queue(text_.ahead())) read_queue(*length);
}

LogForm TextLog::detect(const std::string& path) {
  const std::string_view start = text_.ahead(glance);
  if (start.starts_with(database_heading)) return LogForm::run;
  if (start.starts_with("\xAC\xED"))
    text_.fail(0, "this is Java's own format; in JADE's Sniffer, save with \"Write Message List File\"");
  if (const auto why = syntax::explain_wide(start)) text_.fail(0, *why);
  if (!skip_separators()) return LogForm::unknown;
  if (begins_json(text_.ahead())) return LogForm::jsonl;
  if (text_.ahead().starts_with('<')) return LogForm::xml;
  if (text_.ahead().starts_with("POST ")) return LogForm::http;
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  if (extension == ".kqml") return LogForm::kqml;
  return extension == ".acl" || extension == ".fipa" ? LogForm::fipa : LogForm::unknown;
}

/// With comments, and the byte order marks of files that were joined. False at the end.
bool TextLog::skip_separators() {
  const std::string_view separators = form_ == LogForm::jsonl ? between_objects : white_space;
  for (std::string_view ahead = text_.ahead(glance); !ahead.empty(); ahead = text_.ahead(glance)) {
    if (separators.find(ahead.front()) != none) {
      text_.take(ahead.find_first_not_of(separators));
    } else if (ahead.starts_with(byte_order_mark)) {
      text_.take(byte_order_mark.size());
      --text_.column;
    } else if (ahead.front() == ';') {
      text_.skip_line();
    } else if (ahead.starts_with("<!--") && form_ == LogForm::xml) {
      const std::size_t end = text_.find("-->");
      if (end == none) text_.fail(0, "this comment is never closed");
      text_.take(end + 3);
    } else {
      return true;
    }
  }
  return false;
}

bool TextLog::skip_to_message() {
  constexpr std::string_view openings = "({<";
  words_.clear();
  if (form_ == LogForm::jsonl && text_.ahead().starts_with('{')) return true;
  while (skip_separators()) {
    const bool is_json = form_ == LogForm::jsonl;
    if (form_ == LogForm::http || (is_json && text_.ahead().front() == '{') || begins_message(text_.ahead(), true))
      return true;
    const std::size_t length = text_.length_of_line();
    const std::string_view ahead = text_.ahead(length + glance);
    const std::string_view line = ahead.substr(0, length);
    std::size_t begin = line.find_first_of(openings, 1);
    while (begin != none && !begins_message(ahead.substr(begin), false))
      begin = line.find_first_of(openings, begin + 1);
    words_ = line.substr(0, begin);
    std::optional<std::size_t> piece = find_piece_of_message(words_);
    if (const std::size_t key = words_.find("\":"); is_json && key != none) piece = std::min(key, piece.value_or(key));
    if (piece) {
      text_.fail(*piece, syntax::explain_not_plain(words_).value_or(
                             "this is a piece of a message whose beginning is missing or cannot be read"));
    }
    if (begin == none && text_.line != last_line_) pass_over(text_.line, 1);
    has_arrows_ = has_arrows_ || words_.find(" -> ") != none;
    text_.take(words_.size());
    if (begin != none) return true;
    words_.erase(words_.find_last_not_of(white_space) + 1);
    if (!words_.ends_with(':')) words_.clear();
  }
  return false;
}

void TextLog::pass_over(std::uint64_t line, std::uint64_t lines) {
  if (passed_over_.lines == 0) passed_over_.first_line = line;
  passed_over_.lines += lines;
}

bool TextLog::read(LogEntry& entry) {
  if (queue_.empty()) return read_in_order(entry);
  entry = std::move(queue_.back());
  queue_.pop_back();
  return true;
}

bool TextLog::read_in_order(LogEntry& entry) {
  while (skip_to_message()) {
    if (read_entry(entry)) return has_entries_ = true;
  }
  if (has_entries_ || passed_over_.lines == 0) return false;
  throw InputError(fmt::format(
      "{}:{}:1: {}", text_.name, passed_over_.first_line,
      has_arrows_ ? "no message was found; a transcript in text is only for people, so save it with `--format jsonl`, "
                    "or give the stored run"
                  : "no message was found; one begins as (inform :sender …, {\"performative\": … or <fipa-message …"));
}

void TextLog::read_queue(std::size_t length) {
  for (LogEntry entry; read_in_order(entry);) queue_.push_back(entry);
  if (queue_.size() != length) {
    throw InputError(fmt::format("{}:1:1: this queue of a DummyAgent should have {} messages, but has {}", text_.name,
                                 length, queue_.size()));
  }
}

/// Reads again with more text for as long as that might help.
template <class Read>
auto TextLog::with_enough_text(Read read) {
  while (true) {
    try {
      return read(text_.ahead());
    } catch (const Malformed& mistake) {
      if (!mistake.cut_short || text_.is_all()) throw;
      text_.read_more();
    }
  }
}

bool TextLog::read_entry(LogEntry& entry) try {
  clear(entry);
  entry.line = text_.line;
  entry.column = text_.column;
  const char first = text_.ahead().front();
  if (form_ != LogForm::http && first == '{') {
    if (!read_object(entry)) return false;
    words_ += json_.occasion();
  } else {
    if (form_ == LogForm::http) {
      read_post(entry);
    } else if (first == '<') {
      text_.take(with_enough_text([&](std::string_view text) { return read_xml_message(text, entry); }));
    } else {
      read_expression(entry);
    }
    if (terms_.wants_sweep()) terms_.sweep();
    restore(terms_, entry);
    last_line_ = text_.line;
  }
  if (words_.empty()) return true;
  if (const auto time = entry.time ? std::nullopt : times_.find_in(words_)) set_time(entry, *time);
  if (!entry.time && has_time_of_day(words_)) ++passed_over_.times;
  return entry.kind != EventKind::sent || !is_echo(entry.message);
} catch (const Malformed& mistake) {
  text_.fail(mistake.offset, mistake.what());
}

/// The same message after other words is another agent's sight of it. After the same words, it was sent again.
bool TextLog::is_echo(const Message& message) {
  std::string letters = words_;
  std::erase_if(letters, [](char each) { return static_cast<unsigned char>(each) <= '9'; });
  std::uint64_t key = digest_of(message);
  for (const AgentId& receiver : message.receivers) key = mix(key, hash_text(receiver.name));
  if (sightings_.size() == most_sightings) sightings_.clear();
  Sighting& seen = sightings_[key];
  if (seen.echoes_left > 0 && seen.wording != hash_text(letters)) {
    --seen.echoes_left;
    ++passed_over_.echoes;
    return true;
  }
  seen = {hash_text(letters), seen.echoes_left + message.receivers.size()};
  return false;
}

bool TextLog::read_object(LogEntry& entry) {
  const bool is_known = with_enough_text([&](std::string_view text) { return json_.read(text, entry, times_); });
  const std::string_view object = text_.ahead().substr(0, json_.length());
  if (const auto piece = is_known ? std::nullopt : find_piece_of_message(object);
      piece && entry.message.sender.name.empty() && entry.message.receivers.empty())
    text_.fail(*piece, "this object is no message, but seems to hold one; give the log with that taken out of it");
  // To take the line's end with it spares counting its columns.
  const bool ends_line = is_known && object.ends_with('\n');
  text_.take(ends_line ? object.size() : object.rfind('}') + 1);
  if (!is_known) pass_over(entry.line, text_.line - entry.line + 1);
  last_line_ = ends_line ? 0 : text_.line;
  return is_known;
}

void TextLog::read_expression(LogEntry& entry) try {
  const Syntax syntax = form_ == LogForm::fipa ? Syntax::fipa : form_ == LogForm::kqml ? Syntax::kqml : Syntax::unknown;
  ReadMessage read =
      with_enough_text([&](std::string_view text) { return read_message(text, syntax, text_.is_all()); });
  check_words(text_.ahead().substr(0, read.length));
  entry.message = std::move(read.message);
  text_.take(read.length);
} catch (const Malformed& mistake) {
  // A stray character is the likelier cause. It may be the one at which the reader stopped.
  constexpr std::size_t longest_character = 4;
  check_words(text_.ahead().substr(0, mistake.offset + longest_character));
  throw;
}

void TextLog::read_post(LogEntry& entry) {
  const std::size_t first_part = text_.find("\n--");
  const std::string headers(text_.ahead().substr(0, first_part));
  const std::string last_line = fmt::format("\n--{}--", boundary_of(headers));
  const std::size_t end = text_.find(last_line);
  if (end == none) text_.fail(0, "this is no whole post of FIPA's HTTP transport");
  entry.message = unpack(headers, text_.ahead().substr(0, end + last_line.size())).message;
  text_.take(end + last_line.size());
}

}  // namespace tropism::wire

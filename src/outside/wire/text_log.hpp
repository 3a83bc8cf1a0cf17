// Reads the entries of a log that is text, in whichever encodings it has them, and passes over the lines between them.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "outside/wire/log_entry.hpp"
#include "outside/wire/log_text.hpp"

namespace tropism::wire {

enum class LogForm : std::uint8_t { unknown, jsonl, fipa, kqml, xml, http, run };

/// What a log had that gave no entry.
struct PassedOver {
  /// Those with no part of a message, other than blank lines and comments.
  std::uint64_t lines = 0;
  std::uint64_t first_line = 0;
  /// Messages that a console showed again, as when both ends print them.
  std::uint64_t echoes = 0;
  /// Those before a message on its line, in a form that was not given.
  std::uint64_t times = 0;
};

class TextLog {
 public:
  /// `-` is the standard input. If the form is unknown, the file's beginning and its extension tell it. Throws
  /// InputError.
  TextLog(const std::string& path, LogForm form, TimeFormat times);

  /// False at the end. Throws InputError, which gives the place.
  bool read(LogEntry& entry);
  /// It is `run` for a file that turns out to be a stored run, which cannot be read here.
  [[nodiscard]] LogForm form() const { return form_; }
  [[nodiscard]] const std::string& name() const { return text_.name; }
  [[nodiscard]] const PassedOver& passed_over() const { return passed_over_; }

 private:
  /// A message that a console has shown.
  struct Sighting {
    std::uint64_t wording = 0;
    std::size_t echoes_left = 0;
  };

  LogForm detect(const std::string& path);
  bool skip_separators();
  bool skip_to_message();
  void pass_over(std::uint64_t line, std::uint64_t lines);
  bool read_in_order(LogEntry& entry);
  void read_queue(std::size_t length);
  bool read_entry(LogEntry& entry);
  template <class Read>
  auto with_enough_text(Read read);
  bool read_object(LogEntry& entry);
  void read_expression(LogEntry& entry);
  void read_post(LogEntry& entry);
  bool is_echo(const Message& message);

  LogText text_;
  LogForm form_ = LogForm::unknown;
  TimeFormat times_;
  JsonEntryReader json_;
  Terms terms_;
  /// What stands before the present message on its line, or on the line before if that ends in a colon.
  std::string words_;
  /// Where the last message ended.
  std::uint64_t last_line_ = 0;
  bool has_entries_ = false;
  bool has_arrows_ = false;
  PassedOver passed_over_;
  /// A DummyAgent's, newest first.
  std::vector<LogEntry> queue_;
  boost::unordered_flat_map<std::uint64_t, Sighting> sightings_;
};

}  // namespace tropism::wire

// One thing that a log records: a message, or another event of a transcript.
#pragma once

#include <memory>

#include "language/term/terms.hpp"
#include "outside/wire/log_times.hpp"
#include "outside/wire/message.hpp"
#include "record/event.hpp"

namespace tropism::wire {

struct LogEntry {
  EventKind kind = EventKind::sent;
  /// In a stored run, the line is the event's number.
  std::uint64_t line = 1;
  std::uint64_t column = 1;
  /// As the log gives it, or else counted from 1. JSON lines that share one are one message to several receivers.
  std::uint64_t seq = 0;
  std::optional<std::int64_t> time;
  /// If not, the time is on its writer's local clock.
  bool has_zone = true;
  /// It is a run's message, in an encoding that leaves out the run's timeouts and breaks.
  bool lacks_events = false;
  /// Its content is not parsed until `content_of` is asked. The sender is also the peer of a timeout or a break.
  Message message;
  // As in Event.
  std::string agent;
  std::string state;
  std::string text;
};

/// It has views into the entry, and names the first receiver only.
Event event_of(const LogEntry& entry);
void assign(LogEntry& entry, const Event& event);
void set_time(LogEntry& entry, Date date);
/// Keeps the room that its texts have.
void clear(LogEntry& entry);

/// The message as FIPA or KQML spell it. What they have no place for goes into parameters named `tropism-…`.
Message on_the_wire(Terms& terms, const LogEntry& entry, Syntax syntax);
/// Undoes that, so that a transcript comes back as it was.
void restore(Terms& terms, LogEntry& entry);

class JsonEntryReader {
 public:
  JsonEntryReader();
  JsonEntryReader(const JsonEntryReader&) = delete;
  JsonEntryReader& operator=(const JsonEntryReader&) = delete;
  ~JsonEntryReader();

  /// Fills a cleared entry from the object that begins the text. False if that is neither a message nor an event
  /// which we know. Throws Malformed.
  bool read(std::string_view text, LogEntry& entry, const TimeFormat& times = {});
  /// Of that object, with the white space after it.
  [[nodiscard]] std::size_t length() const { return length_; }
  /// Its "event", such as `received`, if another platform wrote one.
  [[nodiscard]] const std::string& occasion() const { return occasion_; }

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
  std::size_t length_ = 0;
  std::string occasion_;
};

/// A line for each receiver.
void append_json_lines(std::string& out, Terms& terms, const LogEntry& entry);

}  // namespace tropism::wire

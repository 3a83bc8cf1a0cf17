#include "tools/report/transcript.hpp"

#include <algorithm>

#include "base/appender.hpp"
#include "base/text.hpp"
#include "language/term/print.hpp"
#include "record/conversation_id.hpp"

namespace tropism {
namespace {

constexpr std::size_t seq_width = 4;
constexpr std::size_t time_width = 5;
constexpr std::size_t content_width = 20;
constexpr std::uint32_t widest_name = 24;

constexpr std::string_view faint = "\x1b[2m";
constexpr std::string_view bold = "\x1b[1m";
constexpr std::string_view red = "\x1b[1;31m";
constexpr std::string_view yellow = "\x1b[33m";

class TextLine {
 public:
  TextLine(std::string& out, const Style& style) : out_(out), style_(style) {}

  void write(const Event& event) {
    right(event.kind == EventKind::sent ? std::to_string(event.seq) : "", seq_width);
    out_ << ' ';
    right(duration_text(event.time), time_width);
    out_ << "  ";
    cell(event.conversation, style_.layout.name + 4, style_.colour ? colour_of(event.conversation) : "");
    if (event.kind == EventKind::sent) {
      message(event);
    } else {
      notice(event);
    }
    out_ << '\n';
  }

 private:
  static std::string_view colour_of(std::string_view conversation) {
    constexpr std::array<std::string_view, 4> colours{"\x1b[36m", "\x1b[32m", "\x1b[35m", "\x1b[34m"};
    return colours.at((hash_text(initiator_of(conversation)) +
                       (conversation.empty() ? 0 : static_cast<unsigned char>(conversation.back()))) %
                      colours.size());
  }

  void right(std::string_view text, std::size_t width) {
    out_.spaces(width - std::min(width, text.size()));
    paint(text, 0, faint);
  }

  void paint(std::string_view text, std::size_t width, std::string_view colour) {
    if (style_.colour) out_ << colour;
    const bool is_plain = is_printable_ascii(text);
    is_plain ? out_ << text : out_ << safe(text);
    if (const std::size_t taken = is_plain ? text.size() : display_width(text); taken < width)
      out_.spaces(width - taken);
    if (style_.colour && !colour.empty()) out_ << "\x1b[0m";
  }

  void cell(std::string_view text, std::size_t width, std::string_view colour = {}) {
    paint(text, width, colour);
    out_ << ' ';
  }

  void parties(const Event& event) {
    cell(event.sender, style_.layout.name);
    out_ << "-> ";
    cell(event.receiver, style_.layout.name + 1);
    cell(event.performative, style_.layout.performative, bold);
  }

  void message(const Event& event) {
    parties(event);
    if (event.protocol == "no_protocol") return paint(event.content, 0, {});
    cell(event.content, content_width);
    out_ << ' ';
    paint(event.protocol, 0, faint);
    paint(": ", 0, faint);
    paint(event.state, 0, faint);
  }

  void notice(const Event& event) {
    const std::string_view colour = is_fault(event.kind) ? red : yellow;
    const std::string kind(name_of(event.kind));
    if (is_refusal(event.kind)) {
      parties(event);
      cell(event.content, content_width);
      out_ << ' ';
      cell(kind + " at " + std::string(event.agent) + ':', 0, colour);
      return paint(event.text, 0, {});
    }
    cell(event.agent, style_.layout.name);
    if (event.kind == EventKind::timeout || event.kind == EventKind::broken) {
      cell(kind, 0, colour);
      return paint("with " + std::string(event.sender) +
                       (event.kind == EventKind::timeout ? ", now " + std::string(event.state) : ""),
                   0, {});
    }
    cell(event.kind == EventKind::print ? "prints:" : kind + ':', 0, event.kind == EventKind::print ? faint : colour);
    // Further lines are indented, so that none can pass for an event.
    std::string_view text = event.text;
    for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
      paint(text.substr(0, end), 0, {});
      (out_ << '\n').spaces(seq_width + time_width + (2 * std::size_t{style_.layout.name}) + 9) << "| ";
    }
    paint(text, 0, {});
  }

  Appender out_;
  const Style& style_;
};

}  // namespace

Layout layout_of(const Program& program) {
  Layout layout;
  const auto widen = [](std::uint32_t& width, std::string_view text) {
    width = std::clamp(static_cast<std::uint32_t>(display_width(text)), width, widest_name);
  };
  for (const Family& family : program.families) {
    if (family.names.empty()) continue;
    widen(layout.name, to_string(family.names.front()));
    widen(layout.name, to_string(family.names.back()));
  }
  for (const Intent& intent : program.store.intents) {
    if (intent.kind == ActKind::speech) widen(layout.performative, intent.act.text());
  }
  return layout;
}

void append_text_line(std::string& out, const Event& event, const Style& style) { TextLine(out, style).write(event); }

void append_event(std::string& out, const Event& event, const Style& style) {
  if (style.format == Format::jsonl) return append_json_line(out, event);
  append_text_line(out, event, style);
}

}  // namespace tropism

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "tools/history/sequence.hpp"

namespace tropism {
namespace {

// In pixels. The font has a fixed pitch, so a text's width is known without measuring it.
constexpr double letter = 7.3;
constexpr double margin = 12;
constexpr double row_height = 32;
constexpr double head_height = 28;
constexpr double first_row = margin + head_height + row_height;

constexpr std::array<std::string_view, 6> inks{"#1d5fb4", "#1a7f37", "#6d43b0", "#0b7285", "#b0368c", "#5c6b00"};
constexpr std::string_view grey = "#5f6b7a";

double width_of(std::string_view text) { return (letter * static_cast<double>(display_width(text))) + (2 * margin); }

/// Control characters are gone already. XML has no way to write U+FFFE and U+FFFF.
std::string xml(std::string_view text) {
  std::string out;
  for (const char character : text) {
    const bool is_markup = std::string_view("&<>\"").find(character) != std::string_view::npos;
    out += is_markup ? fmt::format("&#{};", static_cast<int>(character)) : std::string(1, character);
    if (out.ends_with("\xEF\xBF\xBE") || out.ends_with("\xEF\xBF\xBF")) out.back() = '\xBD';
  }
  return out;
}

std::string label_of(const Sequence::Step& step) {
  return step.kind == EventKind::sent ? fmt::format("{}. {}", step.seq, step.text) : step.text;
}

std::string_view ink_of(const Sequence::Step& step) {
  if (step.kind == EventKind::sent) return inks.at(step.conversation.value_or(0) % inks.size());
  if (step.kind == EventKind::print) return grey;
  return is_fault(step.kind) ? "#b42332" : "#a35a00";
}

class Drawing {
 public:
  explicit Drawing(const Sequence& sequence) : sequence_(sequence) { place_lifelines(); }

  std::string text() {
    const double height = first_row + (row_height * static_cast<double>(sequence_.steps.size()));
    for (std::size_t agent = 0; agent < places_.size(); ++agent) lifeline(agent, height - margin);
    double y = first_row;
    std::int64_t time = 0;
    for (const Sequence::Step& step : sequence_.steps) {
      if (std::exchange(time, step.time) != step.time) write(margin, y + 4, "start", grey, duration_text(time));
      step.from == step.to ? note(step, y) : arrow(step, y);
      if (step.conversation) {
        const std::string& name = sequence_.conversations.names()[*step.conversation];
        write(right_ + margin, y + 4, "start", ink_of(step), name);
        tags_ = std::max(tags_, width_of(name));
      }
      y += row_height;
    }
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
        R"(font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="12" role="img">
<title>Sequence diagram</title>
<rect width="100%" height="100%" fill="white"/>
{2}</svg>
)",
        right_ + tags_, height, body_);
  }

 private:
  /// Each lifeline stands as far left as the labels that end at it allow.
  void place_lifelines() {
    const auto& names = sequence_.agents.names();
    std::vector<std::vector<const Sequence::Step*>> ending(names.size() + 1);
    double left = margin;
    for (const Sequence::Step& step : sequence_.steps) {
      ending[step.from == step.to ? step.from + 1 : std::max(step.from, step.to)].push_back(&step);
      if (step.time != 0) left = std::max(left, width_of(duration_text(step.time)));
    }
    for (std::size_t agent = 0; agent <= names.size(); ++agent) {
      const double half = agent < names.size() ? width_of(names[agent]) / 2 : 0;
      right_ = left + half;
      for (const Sequence::Step* step : ending[agent])
        right_ = std::max(right_, places_[std::min(step->from, step->to)] + width_of(label_of(*step)) + margin);
      if (agent < names.size()) places_.push_back(right_);
      left = right_ + half + margin;
    }
  }

  void write(double x, double y, std::string_view anchor, std::string_view ink, std::string_view words) {
    body_ += fmt::format(R"(<text x="{:.0f}" y="{:.0f}" text-anchor="{}" fill="{}">{}</text>)"
                         "\n",
                         x, y, anchor, ink, xml(words));
  }

  void box(double x, double y, double width, double height, std::string_view ink) {
    body_ +=
        fmt::format(R"(<rect x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{:.0f}" rx="5" fill="#f6f8fa" stroke="{}"/>)"
                    "\n",
                    x, y, width, height, ink);
  }

  void stroke(std::string_view path, std::string_view ink, bool is_dashed = false) {
    body_ += fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="1.4"{}/>)"
                         "\n",
                         path, ink, is_dashed ? R"( stroke-dasharray="5 4")" : "");
  }

  void lifeline(std::size_t agent, double bottom) {
    const std::string& name = sequence_.agents.names()[agent];
    const double x = places_[agent];
    stroke(fmt::format("M{:.0f} {:.0f}V{:.0f}", x, margin, bottom), "#d8dee4");
    box(x - (width_of(name) / 2), margin, width_of(name), head_height, grey);
    write(x, margin + 18, "middle", "#1f2328", name);
  }

  void note(const Sequence::Step& step, double y) {
    box(places_[step.from], y - 13, width_of(label_of(step)), 22, ink_of(step));
    write(places_[step.from] + margin, y + 2, "start", ink_of(step), label_of(step));
  }

  void arrow(const Sequence::Step& step, double y) {
    const double from = places_[step.from];
    const double to = places_[step.to];
    const int back = to > from ? -8 : 8;
    const bool arrives = step.kind == EventKind::sent;
    stroke(fmt::format("M{:.0f} {:.0f}H{:.0f}", from, y, to), ink_of(step), !arrives);
    stroke(arrives ? fmt::format("M{:.0f} {:.0f}l{} 4l{} 4", to + back, y - 4, -back, back)
                   : fmt::format("M{:.0f} {:.0f}l10 10m0 -10l-10 10", to - 5, y - 5),
           ink_of(step));
    write((from + to) / 2, y - 7, "middle", ink_of(step), label_of(step));
  }

  const Sequence& sequence_;
  std::vector<double> places_;
  double right_ = 0;
  double tags_ = 0;
  std::string body_;
};

}  // namespace

std::string svg_text(const Sequence& sequence) { return Drawing(sequence).text(); }

}  // namespace tropism

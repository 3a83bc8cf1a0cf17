#include "language/syntax/diagnostics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "language/syntax/excerpt.hpp"

namespace tropism {
namespace {

struct Palette {
  std::string_view strong;
  std::string_view error;
  std::string_view warning;
  std::string_view hint;
  std::string_view reset;
};

constexpr Palette coloured{
    .strong = "\x1b[1m", .error = "\x1b[1;31m", .warning = "\x1b[1;35m", .hint = "\x1b[36m", .reset = "\x1b[0m"};

std::pair<std::uint32_t, std::uint32_t> place_of(const Diagnostic& diagnostic) {
  return {diagnostic.span.file, diagnostic.span.begin};
}

std::string render_one(const Diagnostic& diagnostic, const Sources& sources, const Palette& palette) {
  const auto paint = [&](std::string_view style, std::string_view text) {
    return fmt::format("{}{}{}", style, syntax::printable(text), palette.reset);
  };
  const Span written = sources.origin(diagnostic.span);
  const auto shown = syntax::excerpt(sources, written);
  const auto number = std::to_string(sources.position(written).line);
  const auto accent = diagnostic.severity == Severity::error ? palette.error : palette.warning;

  auto text = fmt::format("{} {} {}\n", paint(palette.strong, sources.place(diagnostic.span) + ":"),
                          paint(accent, fmt::format("{}:", name_of(diagnostic.severity))),
                          paint(palette.strong, diagnostic.message));
  text += fmt::format("  {} | {}\n", number, shown.text);
  text += fmt::format("  {} | {}{}\n", std::string(number.size(), ' '), std::string(shown.offset, ' '),
                      paint(accent, "^" + std::string(shown.width - 1, '~')));
  for (std::size_t index = 0; index < diagnostic.steps.size(); ++index) {
    text += fmt::format("  {:>2}. {}\n", index + 1, syntax::printable(diagnostic.steps[index]));
  }
  if (!diagnostic.hint.empty()) {
    text += fmt::format("  {} {}\n", paint(palette.hint, "hint:"), syntax::printable(diagnostic.hint));
  }
  return text;
}

}  // namespace

void Diagnostics::error(Span span, std::string message, std::string hint) {
  failed_ = true;
  add({span, std::move(message), std::move(hint), Severity::error, stage_});
}

void Diagnostics::warning(std::string_view code, Span span, std::string message, std::string hint,
                          std::vector<std::string> steps) {
  add({span, std::move(message), std::move(hint), Severity::warning, code, std::move(steps)});
}

void Diagnostics::add(Diagnostic added) {
  if (full()) return;
  const auto repeats = [&](const Diagnostic& earlier) {
    return place_of(earlier) == place_of(added) && earlier.message == added.message;
  };
  if (std::ranges::none_of(all_, repeats)) all_.push_back(std::move(added));
}

std::string Diagnostics::render(const Sources& sources, bool colour) const {
  auto ordered = all_;
  std::ranges::stable_sort(ordered, {}, place_of);
  std::string text;
  for (const auto& diagnostic : ordered) text += render_one(diagnostic, sources, colour ? coloured : Palette{});
  if (full()) text += fmt::format("Stopped after {} {}s; there may be more.\n", limit, name_of(all_.back().severity));
  return text;
}

std::vector<LocatedDiagnostic> Diagnostics::locate(const Sources& sources) const {
  std::vector<LocatedDiagnostic> located;
  for (const Diagnostic& diagnostic : all_) {
    const auto [file, begin, end] = sources.origin(diagnostic.span);
    located.push_back({diagnostic, sources[file].name, sources.position({file, begin, end}),
                       sources.position({file, std::max(begin, end), end})});
  }
  std::ranges::stable_sort(located, {}, [](const LocatedDiagnostic& one) { return place_of(one.diagnostic); });
  return located;
}

}  // namespace tropism

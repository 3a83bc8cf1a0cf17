// Located mistakes, gathered by every stage and shown together.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "language/syntax/source.hpp"

namespace tropism {

enum class Severity : std::uint8_t { error, warning };

constexpr std::string_view name_of(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

struct Diagnostic {
  Span span;
  std::string message;
  std::string hint;
  Severity severity = Severity::error;
  /// A literal. Editors filter by it, so it outlasts any rewording of the message.
  std::string_view code{};
  /// How it can come about, in order.
  std::vector<std::string> steps{};
};

/// A diagnostic that no longer needs its sources.
struct LocatedDiagnostic {
  Diagnostic diagnostic;
  std::string file;
  Position begin;
  Position end;
};

class Diagnostics {
 public:
  /// Past this many, further mistakes are not kept and parsing gives up.
  static constexpr std::size_t limit = 50;

  /// A repeat of a place and message is dropped: a plan's mistake is met once for each agent that extends it.
  void error(Span span, std::string message, std::string hint);
  void warning(std::string_view code, Span span, std::string message, std::string hint,
               std::vector<std::string> steps = {});
  /// Gives the errors from now on this code.
  void begin_stage(std::string_view code) { stage_ = code; }

  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] bool full() const { return all_.size() >= limit; }
  [[nodiscard]] const std::vector<Diagnostic>& all() const { return all_; }

  /// In order of place, each as `file:line:column: error: message`, the source line, a caret and `hint: …`.
  [[nodiscard]] std::string render(const Sources& sources, bool colour) const;
  /// In order of place.
  [[nodiscard]] std::vector<LocatedDiagnostic> locate(const Sources& sources) const;

 private:
  void add(Diagnostic added);

  std::vector<Diagnostic> all_;
  std::string_view stage_ = "syntax";
  bool failed_ = false;
};

/// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace tropism

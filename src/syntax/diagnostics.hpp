// Located mistakes, gathered by every stage and shown together.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/source.hpp"

namespace tropism {

struct Diagnostic {
  Span span;
  std::string message;
  std::string hint;
};

class Diagnostics {
 public:
  /// Past this many, further mistakes are not kept and parsing gives up.
  static constexpr std::size_t limit = 50;

  /// A repeat of a place and message is dropped: a plan's mistake is met once for each agent that extends it.
  void error(Span span, std::string message, std::string hint);

  [[nodiscard]] bool failed() const { return !all_.empty(); }
  [[nodiscard]] bool full() const { return all_.size() >= limit; }
  [[nodiscard]] const std::vector<Diagnostic>& all() const { return all_; }

  /// In order of place, each as `file:line:column: error: message`, the source line, a caret and `hint: …`.
  [[nodiscard]] std::string render(const Sources& sources, bool colour) const;

 private:
  std::vector<Diagnostic> all_;
};

/// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace tropism

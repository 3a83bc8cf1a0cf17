// The rows of a sweep, as CSV or JSON Lines.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "language/term/term.hpp"

namespace tropism::sweep {

struct Cell {
  /// An atom or a string has no quotes. Any other term is as it prints.
  std::string text;
  std::optional<double> number{};

  /// Of a ground term.
  static Cell of(Term term);
};

/// A column may have no value.
using Row = std::vector<std::optional<Cell>>;

struct Table {
  enum class Form : std::uint8_t { csv, jsonl };

  Form form = Form::csv;
  std::vector<std::string> columns;

  /// What comes before the rows.
  [[nodiscard]] std::string heading() const;
  void append(std::string& out, const Row& row) const;
};

}  // namespace tropism::sweep

#include "tools/sweep/table.hpp"

#include <fmt/format.h>

#include <boost/json/serialize.hpp>
#include <cctype>
#include <iomanip>
#include <sstream>

#include "base/unicode.hpp"
#include "language/term/print.hpp"

namespace tropism::sweep {
namespace {

/// A spreadsheet takes other text for a formula, a number or a date, even in quotes.
bool starts_as_a_word(std::string_view text) {
  const char32_t first = syntax::first_character(text).code;
  if (first < 0x80) return std::isalpha(static_cast<int>(first)) != 0 || text.find_first_of("[{_~?") == 0;
  return !syntax::plain_twin(first) && !syntax::is_dash(first) && !syntax::is_invisible(first) &&
         !syntax::is_unusual_space(first);
}

std::string csv_field(const Cell& cell) {
  if (cell.number) return cell.text;
  std::string text = cell.text.empty() || starts_as_a_word(cell.text) ? cell.text : '\'' + cell.text;
  if (!text.empty() && text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::ostringstream quoted;
  quoted << std::quoted(text, '"', '"');
  return std::move(quoted).str();
}

std::string json_string(std::string_view text) { return boost::json::serialize(boost::json::string_view(text)); }

}  // namespace

Cell Cell::of(Term term) {
  if (term.is_number()) return {to_string(term), term.real()};
  return {term.kind() == Kind::compound ? to_string(term) : std::string(term.text())};
}

std::string Table::heading() const { return form == Form::csv ? fmt::format("{}\n", fmt::join(columns, ",")) : ""; }

void Table::append(std::string& out, const Row& row) const {
  for (std::size_t column = 0; column < row.size(); ++column) {
    const std::optional<Cell>& cell = row[column];
    if (form == Form::csv) {
      if (column > 0) out += ',';
      if (cell) out += csv_field(*cell);
    } else {
      out += (column == 0 ? '{' : ',') + json_string(columns[column]) + ':';
      out += !cell ? "null" : cell->number ? cell->text : json_string(cell->text);
    }
  }
  out += form == Form::csv ? "\n" : "}\n";
}

}  // namespace tropism::sweep

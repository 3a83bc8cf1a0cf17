#include "language/syntax/csv.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "language/syntax/encoding.hpp"

namespace tropism {
namespace {

constexpr std::string_view for_title = "the first row must be the header: delete a title above it";

bool has_separator(std::string_view cell) { return cell.find_first_of(";\t") != std::string_view::npos; }

/// Reads a file with one guess at its separator.
class SheetReader {
 public:
  /// If it `must_split`, it stops at a header of one cell.
  SheetReader(std::string_view text, Span body, char separator, bool must_split) : row_(body) {
    sheet.separator = separator;
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    // Its buffer grows by a fixed step, which would be quadratic in the length of a cell.
    csv_set_blk_size(&parser_, text.size() + 1);
    read(text, body, must_split);
  }
  SheetReader(const SheetReader&) = delete;
  SheetReader& operator=(const SheetReader&) = delete;
  ~SheetReader() { csv_free(&parser_); }

  Sheet sheet;
  std::optional<Diagnostic> mistake;

 private:
  /// Line by line, so that each row has a place.
  void read(std::string_view text, Span body, bool must_split) {
    for (std::uint32_t at = body.begin; at < body.end && !mistake;) {
      if (must_split && sheet.width == 1) return;
      const auto end = static_cast<std::uint32_t>(std::min(text.find('\n', at), text.size()));
      if (std::exchange(is_between_rows_, false)) row_ = {body.file, at, end};
      const std::string_view line = text.substr(at, end + 1 - at);
      if (line.find_first_not_of(" \t\n") == std::string_view::npos && row_.begin == at) {
        is_between_rows_ = true;
      } else if (const std::size_t taken = csv_parse(&parser_, line.data(), line.size(), on_cell, on_row, this);
                 taken < line.size()) {
        const auto stray = at + static_cast<std::uint32_t>(taken);
        mistake = {{body.file, stray, stray + 1},
                   "a quote stands in the middle of this cell",
                   R"(put the whole cell in quotes, and double each quote within it, as in "5"" nail")"};
      }
      at = end + 1;
    }
    if (!mistake && csv_fini(&parser_, on_cell, on_row, this) != 0)
      mistake = {row_, "a quote in this row is never closed", "end the cell with a quote"};
    if (!mistake && sheet.width == 1 && !sheet.rows.empty() && std::ranges::all_of(sheet.cells, has_separator)) {
      mistake = {sheet.rows.front(), "the rows have separators, but the header has one cell", std::string(for_title)};
    }
    if (!mistake && sheet.width == 0)
      mistake = {{body.file, 0, 0}, "this file has no rows", "its first row must be a header that names the columns"};
  }

  static void on_cell(void* bytes, std::size_t size, void* reader) {
    static_cast<SheetReader*>(reader)->sheet.cells.emplace_back(static_cast<const char*>(bytes), size);
  }
  static void on_row(int /*terminator*/, void* reader) { static_cast<SheetReader*>(reader)->end_row(); }

  void end_row() {
    is_between_rows_ = true;
    const std::size_t kept = sheet.rows.size() * sheet.width;
    const std::span cells = std::span(sheet.cells).subspan(kept);
    const bool has_several = !std::ranges::all_of(cells.subspan(1), &std::string::empty);
    if (!has_several && cells.front().empty()) {
      sheet.cells.resize(kept);
    } else if (sheet.width == 0) {
      sheet.width = cells.size();
      if (!has_several && sheet.width > 1)
        mistake = {row_, "this row looks like a title, as it names only its first column",
                   "the first row must be the header: delete those above it, or name the other columns"};
      sheet.cells.clear();
    } else if (cells.size() == sheet.width) {
      sheet.rows.push_back(row_);
    } else {
      mistake = {row_,
                 fmt::format("this row has {} cell{}, but the header has {}", cells.size(),
                             cells.size() == 1 ? "" : "s", sheet.width),
                 sheet.width == 1 && sheet.rows.empty()
                     ? std::string(for_title)
                     : fmt::format("give each row as many; a cell that holds a `{}` needs quotes", sheet.separator)};
    }
  }

  csv_parser parser_{};
  Span row_;
  bool is_between_rows_ = true;
};

}  // namespace

std::optional<Sheet> read_csv(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics) {
  const std::string_view text = sources[file].text;
  std::optional<Diagnostic> mistake = syntax::check_encoding(text, file);
  if (text.starts_with("PK\3\4") || text.starts_with("\xD0\xCF\x11\xE0"))
    mistake = {{file, 0, 0}, "this is a workbook or an archive, not CSV", "save the sheet as CSV in UTF-8"};

  Span body{file, 0, static_cast<std::uint32_t>(text.size())};
  // The comma is last, as it may well stand in the cells of the others.
  std::string_view separators = "\t;|,";
  if (text.starts_with("sep=") && text.find('\n') == 5) {
    separators = text.substr(4, 1);
    body.begin = 6;
  }
  std::size_t best = 0;
  for (const char separator : mistake ? "" : separators) {
    SheetReader reader(text, body, separator, separator != separators.back());
    const bool splits = reader.sheet.width > 1;
    if (!reader.mistake && (splits || (separator == separators.back() && best <= 1))) return std::move(reader.sheet);
    // The mistake that counts is that of the guess which splits the header most.
    if (!reader.mistake || reader.sheet.width < best) continue;
    best = reader.sheet.width;
    mistake = std::move(reader.mistake);
  }
  diagnostics.error(mistake->span, mistake->message, mistake->hint);
  return std::nullopt;
}

}  // namespace tropism

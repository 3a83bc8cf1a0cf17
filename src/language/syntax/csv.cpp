#include "language/syntax/csv.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "language/syntax/encoding.hpp"

namespace tropism {
namespace {

/// Where a decimal comma is the custom, spreadsheets separate cells with these.
bool has_other_separator(std::string_view cell) { return cell.find_first_of(";\t") != std::string_view::npos; }

class SheetReader {
 public:
  SheetReader(std::string_view text, std::uint32_t file) : row_{file, 0, 0} {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    // Its buffer grows by a fixed step, which would be quadratic in the length of a cell.
    csv_set_blk_size(&parser_, text.size() + 1);
    read(text, file);
  }
  SheetReader(const SheetReader&) = delete;
  SheetReader& operator=(const SheetReader&) = delete;
  ~SheetReader() { csv_free(&parser_); }

  Sheet sheet;
  std::optional<Diagnostic> mistake;

 private:
  /// Line by line, so that each row has a place.
  void read(std::string_view text, std::uint32_t file) {
    for (std::uint32_t at = 0; at < text.size() && !mistake;) {
      const auto end = static_cast<std::uint32_t>(std::min(text.find('\n', at), text.size()));
      if (std::exchange(is_between_rows_, false)) row_ = {file, at, end};
      const std::string_view line = text.substr(at, end + 1 - at);
      if (line.find_first_not_of(" \t\n") == std::string_view::npos && row_.begin == at) {
        is_between_rows_ = true;
      } else if (sheet.width == 0 && has_other_separator(line)) {
        mistake = {row_, "this header has semicolons or tabs, but only commas separate cells",
                   "save the sheet with commas between its cells, and with numbers such as 1234.5"};
      } else if (const std::size_t taken = csv_parse(&parser_, line.data(), line.size(), on_cell, on_row, this);
                 taken < line.size()) {
        const auto stray = at + static_cast<std::uint32_t>(taken);
        mistake = {{file, stray, stray + 1},
                   "a quote stands in the middle of this cell",
                   R"(put the whole cell in quotes, and double each quote within it, as in "5"" nail")"};
      }
      at = end + 1;
    }
    if (!mistake && csv_fini(&parser_, on_cell, on_row, this) != 0)
      mistake = {row_, "a quote in this row is never closed", "end the cell with a quote"};
    if (!mistake && sheet.width == 0)
      mistake = {{file, 0, 0}, "this file has no rows", "its first row must be a header that names the columns"};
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
                     ? "the first row must be the header: delete a title above it"
                     : "give each row as many; a cell that holds a comma needs quotes"};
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

  if (!mistake) {
    SheetReader reader(text, file);
    if (!reader.mistake) return std::move(reader.sheet);
    mistake = std::move(reader.mistake);
  }
  diagnostics.error(mistake->span, mistake->message, mistake->hint);
  return std::nullopt;
}

}  // namespace tropism

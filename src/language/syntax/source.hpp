// Source files, and places in them.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace tropism {

/// Bytes [begin, end) of one file's text.
struct Span {
  std::uint32_t file = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct SourceFile {
  std::string name;
  std::string text;
  bool shipped = false;
  /// It is CSV, and has no declarations.
  bool is_sheet = false;
};

/// A line that the compiler has written, and what it was made from.
struct DerivedLine {
  Span origin;
  std::string text;
};

/// Both count from 1; a column counts characters, not bytes.
struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

class Sources {
 public:
  /// Drops a byte order mark and turns CRLF and CR into LF, so that a file means the same however it was saved.
  std::uint32_t add(SourceFile file);
  /// Fills an empty file with text that the compiler has written.
  void derive(std::uint32_t file, const std::vector<DerivedLine>& lines);
  [[nodiscard]] bool is_derived(Span span) const { return !indexes_[span.file].origins.empty(); }
  /// What a person wrote: the span itself, unless it is derived.
  [[nodiscard]] Span origin(Span span) const;

  [[nodiscard]] const SourceFile& operator[](std::uint32_t file) const { return files_[file]; }
  [[nodiscard]] const std::deque<SourceFile>& files() const { return files_; }
  [[nodiscard]] std::string_view text(Span span) const;
  [[nodiscard]] Position position(Span span) const;
  /// The whole line on which the span begins.
  [[nodiscard]] std::string_view line(Span span) const;
  /// `name:line:column`, of its origin.
  [[nodiscard]] std::string place(Span span) const;

  /// Its files know no functions.
  bool is_first_edition = false;

 private:
  struct Index {
    std::vector<std::uint32_t> line_starts;
    /// How many characters come before each block of bytes, so that a column costs little on a line of any length.
    std::vector<std::uint32_t> characters;
    std::vector<Span> origins{};
  };

  [[nodiscard]] std::uint32_t characters_before(std::uint32_t file, std::size_t offset) const;

  std::deque<SourceFile> files_;
  std::vector<Index> indexes_;
};

}  // namespace tropism

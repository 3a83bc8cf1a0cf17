// Small helpers for text that people read.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace tropism {

inline bool is_printable_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char character) { return character >= ' ' && character <= '~'; });
}

/// In terminal columns.
std::size_t display_width(std::string_view text);

/// Appends text with its control characters written as escapes, so that it cannot steer a terminal.
void append_safe(std::string& out, std::string_view text);
std::string safe(std::string_view text);
/// The same for each line, and the last is ended too.
std::string safe_lines(std::string_view text);
/// As `append_safe`, then spaces up to `width`.
void append_padded(std::string& out, std::string_view text, std::size_t width);

/// Cut between characters and ended with `…`, if it has more than so many bytes.
std::string clipped(std::string text, std::size_t most);

/// As a program would write it: `250ms`, `30s`, `1h`.
std::string duration_text(std::int64_t milliseconds);
/// As `1 message` or `12,500 messages`.
std::string counted(std::uint64_t count, std::string_view noun);
/// Quoted if a shell would need that.
std::string shell_word(std::string_view word);

}  // namespace tropism

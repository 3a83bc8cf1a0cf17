// What an editor, a word processor or a web page has done to text, for every reader of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "language/syntax/diagnostics.hpp"

namespace tropism::syntax {

/// With no byte order mark, and with LF for CRLF and for CR alone.
std::string in_plain_form(std::string_view text);

/// Only the first fault is given: a wrong encoding is one mistake, however often it shows.
std::optional<Diagnostic> check_encoding(std::string_view text, std::uint32_t file);

// Each of these gives a cause and its fix, or nothing.

/// For text that begins as UTF-16 or UTF-32 does.
std::optional<std::string> explain_wide(std::string_view text);
/// For text that begins with a stray: a byte that is not UTF-8, or a curly quote, dash, space or invisible character
/// that passes for plain text on a screen.
std::optional<std::string> explain_stray(std::string_view text);
/// For text that is wide, or has a stray anywhere.
std::optional<std::string> explain_not_plain(std::string_view text);

}  // namespace tropism::syntax

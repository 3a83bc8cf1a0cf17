// Whether a file is text that can be parsed at all.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "syntax/diagnostics.hpp"

namespace tropism::syntax {

/// Only the first fault is given: a wrong encoding is one mistake, however often it shows.
std::optional<Diagnostic> check_encoding(std::string_view text, std::uint32_t file);

}  // namespace tropism::syntax

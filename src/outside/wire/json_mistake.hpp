// Why text that people take for JSON is not.
#pragma once

#include <string>
#include <string_view>

namespace tropism::wire {

/// The cause and its fix, where the place at which the parser stopped shows them. Otherwise the parser's own words.
std::string explain_json(std::string_view text, std::size_t stopped, const std::string& said);

}  // namespace tropism::wire

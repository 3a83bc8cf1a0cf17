// For finding one's way through text.
#pragma once

#include <string_view>

namespace tropism::wire {

constexpr auto none = std::string_view::npos;
constexpr std::string_view white_space = " \t\r\n";

}  // namespace tropism::wire

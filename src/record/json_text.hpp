// Writing JSON straight into a buffer: a million messages a second leave no time to build values first.
#pragma once

#include <string_view>

#include "base/appender.hpp"

namespace tropism {

void append_json_string(Appender& out, std::string_view text);
std::string json_string(std::string_view text);

}  // namespace tropism

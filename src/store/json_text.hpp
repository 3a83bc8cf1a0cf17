// Writing JSON straight into a buffer: a million messages a second leave no time to build values first.
#pragma once

#include <string>
#include <string_view>

namespace tropism {

void append_json_string(std::string& out, std::string_view text);

}  // namespace tropism

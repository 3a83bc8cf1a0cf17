#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tropism::test {

/// The lines of `text`, without their line ends or trailing spaces.
std::vector<std::string> lines_of(std::string_view text);

/// Whether `text` is `pattern`, in which each `...` stands for any text.
bool matches(std::string_view pattern, std::string_view text);

std::string repeat(std::string_view text, int times);

}  // namespace tropism::test

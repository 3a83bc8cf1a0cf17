#pragma once

#include <filesystem>

namespace tropism::test {

/// The `tropism` under test: the one just built, unless the environment variable TROPISM names another.
std::filesystem::path binary();

/// The top of the source tree.
std::filesystem::path source_root();

}  // namespace tropism::test

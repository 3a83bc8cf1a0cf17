// Runs the real binary in surroundings that a test has spoilt.
#pragma once

#include <functional>

#include "support/process.hpp"

namespace tropism::test {

/// Calls `prepare` in the child, which gives up unless it returns true. The output comes through pipes, which no
/// limit on files affects; the results' pipe is closed once it has given `most_read` bytes.
Outcome run_confined(const Arguments& arguments, const std::filesystem::path& folder,
                     const std::function<bool()>& prepare, std::size_t most_read = std::string::npos);

/// Root may write anywhere, so the child becomes nobody.
Outcome in_read_only_folder(const std::filesystem::path& folder, const Arguments& arguments);

}  // namespace tropism::test

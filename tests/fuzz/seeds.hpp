// Inputs to start from, taken from the examples and the tests. Paths are from the top of the source tree.
#pragma once

#include <filesystem>

#include "fuzz/targets.hpp"
#include "outside/wire/message.hpp"

namespace tropism::fuzz {

/// In or below the folder, by name. With no extension, all of them.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder, std::string_view extension = {});

/// The raw string literals in the tests of messages, if they begin with the prefix.
Seeds literals(std::string_view prefix);

/// Those of the transcripts in tests/cases.
std::vector<wire::Message> sample_messages(wire::Syntax syntax);

}  // namespace tropism::fuzz

#pragma once

#include <vector>

#include "language/syntax/source.hpp"

namespace tropism {

/// The files of `acl/` and `plans/`, which the build puts into the binary.
std::vector<SourceFile> shipped_files();

}  // namespace tropism

#pragma once

#include <string>
#include <vector>

#include "language/syntax/source.hpp"

namespace tropism {

/// All that a program is made from. A stored run keeps it, and so needs no other file.
struct ProgramText {
  /// In the order they were read. Their declarations take effect in `order`: imports before their importers.
  std::vector<SourceFile> files;
  std::vector<std::uint32_t> order;
  /// Each is `name=term`.
  std::vector<std::string> settings;
  /// The rules that run its classes. If there are none, the compiler writes them.
  std::vector<DerivedLine> class_rules{};
};

}  // namespace tropism

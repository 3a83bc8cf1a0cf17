#pragma once

#include <fmt/core.h>

#include <string>

#include "store/archive.hpp"

namespace tropism {

/// Says what `prune` has removed. Empty if nothing.
inline std::string pruning_note(const Archive& archive) {
  if (archive.horizon().events == 0) return {};
  return fmt::format(
      "This run was pruned: conversations that had ended by message {} are gone, as are the minds before it.\n",
      archive.horizon().messages);
}

}  // namespace tropism

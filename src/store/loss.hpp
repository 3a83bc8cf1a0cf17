#pragma once

#include <filesystem>
#include <string>

namespace tropism {

/// Makes a run that has lost commits or rows count as whole again, with what it has left. Returns a line on what it had
/// lost, or nothing. The caller holds the run's lock.
std::string accept_loss(const std::filesystem::path& path);

}  // namespace tropism

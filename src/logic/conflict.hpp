#pragma once

#include <span>

#include "logic/formula.hpp"

namespace tropism {

/// Whether the first claim lies in some minimal inconsistent subset of the claims. Throws LimitError.
bool first_is_in_conflict(std::span<const Signed> claims);

}  // namespace tropism

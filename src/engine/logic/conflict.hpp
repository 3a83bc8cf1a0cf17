#pragma once

#include <span>
#include <vector>

#include "engine/logic/formula.hpp"

namespace tropism {

/// Whether the first claim lies in some minimal inconsistent subset of the claims. Throws LimitError.
/// `repairs` are ways to make it true that an earlier call found. They often settle the question again at once.
bool first_is_in_conflict(std::span<const Signed> claims, std::vector<Valuation>& repairs);

}  // namespace tropism

// Inputs as the journal holds them.
#pragma once

#include "record/input.hpp"

namespace tropism {

/// One JSON array.
std::string inputs_json(const std::vector<Input>& inputs);
/// Throws a std::exception if it is anything else.
std::vector<Input> read_inputs(std::string_view json);

}  // namespace tropism

// Random valid programs over a small vocabulary, so that their rules keep getting in one another's way.
#pragma once

#include <cstdint>
#include <string>

namespace naive {

/// Nearly every program ends by itself within this many rounds. Run them with `--max-rounds` for the few that do not.
constexpr int generated_rounds = 400;

/// The same text on every platform, with one item to a line. It may import `sheet`, which has two columns of numbers.
std::string generate_program(std::uint64_t seed, const std::string& sheet = {});

}  // namespace naive

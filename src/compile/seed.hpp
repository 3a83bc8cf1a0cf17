// `--seed N` is kept with a run's settings, under a name that no parameter can have.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <vector>

namespace tropism {

constexpr std::string_view seed_setting = "--seed";

inline std::uint64_t seed_of(const std::vector<std::string>& settings) {
  std::uint64_t seed = 0;
  for (const std::string_view setting : settings) {
    if (setting.starts_with(seed_setting))
      std::from_chars(setting.begin() + seed_setting.size() + 1, setting.end(), seed);
  }
  return seed;
}

}  // namespace tropism

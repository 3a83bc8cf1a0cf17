// Hashes of content, never of addresses: they are the same in every run.
#pragma once

#include <cstdint>
#include <string_view>

namespace tropism {

constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  __extension__ using Wide = unsigned __int128;
  const Wide product = static_cast<Wide>(hash ^ value) * 0x9E3779B97F4A7C15ULL;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

/// XXH3, 64 bits. Stored runs hold these values, so the function cannot change.
std::uint64_t hash_text(std::string_view text);

}  // namespace tropism

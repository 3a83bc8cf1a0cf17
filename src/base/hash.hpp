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

/// As `mix`, but values that differ only in their two lowest bits stay that close. Programs number things 1, 2, 3, …,
/// and four such keys then share a cache line of a table.
constexpr std::uint64_t combine(std::uint64_t hash, std::uint64_t value) {
  constexpr std::uint64_t near = 3;
  return (mix(hash, value & ~near) & ~near) | (value & near);
}

/// XXH3, 64 bits. Stored runs hold these values, so the function cannot change.
std::uint64_t hash_text(std::string_view text);

}  // namespace tropism

// What an outside party is told, as it is stored.
#pragma once

#include <cstdint>
#include <string>

namespace tropism {

/// One notice. A party's letters are numbered from 1, and their `seq` never falls.
struct Letter {
  /// The store holds these values.
  enum class Kind : std::uint8_t { other, incoming, own };

  /// Its place among the external agents.
  std::uint32_t party = 0;
  std::uint64_t number = 0;
  /// Of this message, or else of the party's last one.
  std::uint64_t seq = 0;
  Kind kind = Kind::other;
  std::string conversation;
  /// One JSON object, with no line end.
  std::string line;
};

}  // namespace tropism

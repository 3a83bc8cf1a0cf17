#pragma once

#include "language/term/packing.hpp"

namespace tropism {

/// The parts that a snapshot has only if the run uses them. Snapshots hold these values.
enum class Section : std::uint8_t { claims, commitments, site, lapses };

inline void begin_section(Packer& out, Section section) {
  out.number(0);
  out.number(static_cast<std::uint64_t>(section));
}

}  // namespace tropism

// Which node of a cluster each agent lives on. It is kept with a run's settings, so a node replays with no options.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "language/term/bindings.hpp"

namespace tropism {

constexpr std::size_t max_nodes = 1000;

struct Placement {
  struct Place {
    Term pattern;
    std::uint32_t frame_size = 0;
    std::uint32_t node = 0;
  };
  /// The node that is named first admits exclusive conversations.
  static constexpr std::uint32_t arbiter = 0;

  /// The node of the first pattern that matches.
  [[nodiscard]] std::optional<std::uint32_t> match(Bindings& bindings, Term name) const;
  /// Every declared agent matches. Any other name that does not belongs to the first node.
  [[nodiscard]] std::uint32_t home_of(Bindings& bindings, Term name) const { return match(bindings, name).value_or(0); }

  std::string cluster;
  /// In the order in which the places name them.
  std::vector<std::string> nodes;
  std::uint32_t self = 0;
  std::vector<Place> places;
};

struct Compilation;
struct Parsed;
class Parameters;

/// Sets the program's placement, if its settings name a cluster. Throws InputError.
void compile_placement(const Compilation& compilation, const Parsed& parsed, Parameters& parameters);

}  // namespace tropism

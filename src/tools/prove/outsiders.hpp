// What the agents that are not instances can do to those that are. They have no outline, so the proof assumes the
// worst.
#pragma once

#include <set>

#include "language/compile/program.hpp"

namespace tropism::prove {

struct Outsiders {
  explicit Outsiders(const Program& program);

  /// Any method may be called at any time, with any arguments.
  bool may_call = false;
  /// The classes of which an instance is declared, and those of which one may be spawned at any time.
  std::set<const classes::Class*> declared;
  std::set<const classes::Class*> spawned;
};

}  // namespace tropism::prove

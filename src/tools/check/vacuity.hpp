// Properties that say nothing, as they name what cannot occur. Under a `not`, a misspelt name would be easily proved.
#pragma once

#include "language/compile/program.hpp"

namespace tropism {

struct Vacuity {
  /// Or a fairness constraint.
  const Property* property;
  /// That of the warning.
  std::string_view code;
  Span span;
  std::string reason;
  std::string hint;
};

/// At most one for each property. That a rule never runs may be just what a property says, so it is enough for a name
/// to be written in one.
std::vector<Vacuity> find_vacuities(Program& program);

namespace check {

class Flow;
/// With no flow, whatever an agent is told may be anything.
std::vector<Vacuity> find_vacuities(Program& program, Flow* flow);

}  // namespace check

}  // namespace tropism

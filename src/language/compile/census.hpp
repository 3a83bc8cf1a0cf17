// Gives each declaration's agents their names.
#pragma once

#include "base/key_map.hpp"
#include "language/compile/patterns.hpp"
#include "language/term/bindings.hpp"

namespace tropism {

class Census {
 public:
  Census(const Compilation& compilation, Parameters& parameters)
      : compilation_(compilation), parameters_(parameters), bindings_(compilation.program.terms) {}

  /// Reports a name that an earlier agent has.
  Family family(const ast::Agent& agent);

 private:
  struct Claim {
    Term name;
    const ast::Agent* agent;
  };

  bool claim(Term name, const ast::Agent& agent);

  const Compilation& compilation_;
  Parameters& parameters_;
  Bindings bindings_;
  KeyMap<Claim> taken_;
};

}  // namespace tropism

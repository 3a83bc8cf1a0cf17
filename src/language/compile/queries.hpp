// Conditions that are compiled while their program runs.
#pragma once

#include <map>

#include "language/compile/patterns.hpp"

namespace tropism {

class Queries {
 public:
  explicit Queries(Program& program);

  /// Each text is compiled once for a language, and kept. Throws CompileError.
  const Rule& compile(const std::string& text, const Language& language);

 private:
  void hold(Term pattern);

  Diagnostics diagnostics_;
  Parsed parsed_;
  Compilation compilation_;
  Parameters parameters_;
  std::map<std::pair<std::string, const Language*>, const Rule*> known_;
};

}  // namespace tropism

// From syntax trees to a program: the order of the passes.
#pragma once

#include <optional>
#include <vector>

#include "language/compile/program.hpp"
#include "language/syntax/ast.hpp"

namespace tropism {

struct Parsed {
  std::vector<ast::File> files;
  std::vector<ast::Parameter> settings;
  std::optional<ast::Expr> query;
};

/// For one who needs the syntax trees of a program that has been compiled.
Parsed parse_again(Program& program, Diagnostics& diagnostics);

/// The rules of the classes are added to `parsed`, as its last file.
void compile(Parsed& parsed, Program& program, Diagnostics& diagnostics);

}  // namespace tropism

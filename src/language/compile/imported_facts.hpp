// `import "prices.csv" as price.`: the rows of a sheet as facts.
#pragma once

#include <string>
#include <vector>

#include "language/compile/compile.hpp"

namespace tropism {

std::vector<const ast::Item*> imports_in(const ast::File& file);
/// The name of the file that the item imports, as the program's text has it.
std::string sheet_of(const Program& program, const ast::Item& import);

/// Fills `program.imports` from the sheets in its text.
void import_facts(const Parsed& parsed, Program& program, Diagnostics& diagnostics);
const ImportedFacts& imported_by(const Program& program, const ast::Item& import);

}  // namespace tropism

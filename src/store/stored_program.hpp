// The program of a run, as the run keeps it. The tables have room for several; a run has one so far, number 0.
#pragma once

#include "language/compile/program_text.hpp"
#include "store/format.hpp"
#include "store/sqlite.hpp"

namespace tropism {

struct Program;

struct StoredProgram {
  ProgramText text;
  Words words;
  Layout layout;
  /// That of the release which began the run.
  int format = format_version;
};

Words words_of(const Program& program);
/// Its text with the rules that were written for its classes, which a later release may write otherwise.
ProgramText whole_text_of(const Program& program);

/// In place of any that is there.
void write_program(Database& database, const StoredProgram& program);
StoredProgram read_program(Database& database);

}  // namespace tropism

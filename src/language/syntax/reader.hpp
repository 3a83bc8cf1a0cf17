// The grammar as the rest of the folder sees it: three functions, and the state that their rules share.
#pragma once

#include "language/syntax/file_builder.hpp"
#include "language/syntax/recovery.hpp"
#include "language/syntax/term_builder.hpp"

namespace tropism::syntax {

struct Reader {
  Reader(const Tokens& read, Diagnostics& diagnostics) : tokens(read), file(terms), recovery(read, diagnostics) {}

  [[nodiscard]] const Token* begin() const { return &tokens.all[1]; }
  [[nodiscard]] const Token* end() const { return tokens.all.data() + tokens.all.size(); }

  const Tokens& tokens;
  TermBuilder terms;
  FileBuilder file;
  Recovery recovery;
};

/// Leaves the declarations in `reader.file`.
void read_file(Reader& reader);
/// Reads the class, interface or initial statement that starts at `first`, or reports its mistake and skips it.
void read_class(Reader& reader, const Token*& first);
/// If it succeeds, leaves the formula in `reader.terms`.
bool read_formula(Reader& reader);

}  // namespace tropism::syntax

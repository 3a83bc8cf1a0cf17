#include "cli/warning.hpp"

#include <unistd.h>

#include "cli/terminal.hpp"
#include "tools/check/warnings.hpp"

namespace tropism::cli {

void show_warnings(Program& program) {
  write_diagnostics(find_warnings(program, Effort::brief).render(program.sources, takes_colour(STDERR_FILENO)));
}

}  // namespace tropism::cli

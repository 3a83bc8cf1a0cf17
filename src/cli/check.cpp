#include <fmt/core.h>

#include "cli/terminal.hpp"
#include "report/text.hpp"

namespace tropism::cli {

Exit check(const Options& options) {
  load_program(options.file, options.settings);
  write_diagnostics(fmt::format("{}: no errors\n", safe(options.file)));
  return all_well;
}

}  // namespace tropism::cli

// Where each outside party lives. Only the command line says that.
#pragma once

#include <functional>

#include "cli/commands.hpp"
#include "outside/link/exchange.hpp"

namespace tropism::cli {

/// Checks the options against the program, and gives what will open the links, if it has outside parties. Throws
/// InputError.
std::function<Links(Exchange&)> plan_links(Program& program, const Options& options);

}  // namespace tropism::cli

// `--listen`, and the tokens that go with it.
#pragma once

#include "cli/commands.hpp"
#include "outside/http/server.hpp"

namespace tropism::cli {

/// Takes the port, if there is one to take. In any case it takes the token out of the environment, which children
/// inherit. Throws InputError, and std::runtime_error if the port cannot be had.
std::optional<HttpServer> listen(const Options& options, const std::vector<std::string>& externals);

}  // namespace tropism::cli

// `--listen`, and the tokens that go with it.
#pragma once

#include "cli/parser.hpp"
#include "outside/http/server.hpp"

namespace tropism::cli {

struct ListenOptions {
  Parser& parser;
  std::optional<std::string>& address = parser.optional_text(
      "--listen", "Serve the unattached external agents over HTTP; port 0 is any", {"[ADDRESS:]PORT"});
  std::optional<std::string>& token_file =
      parser.optional_text("--token-file", "The tokens that callers need; by default $TROPISM_TOKEN",
                           {.type = "PATH", .needs = {"--listen"}});
  Number& max_rate =
      parser.number("--max-rate", "Refuse HTTP requests beyond so many a second", {.needs = {"--listen"}});
};

/// Takes the port, if there is one to take. In any case it takes the token out of the environment, which children
/// inherit. Throws InputError, and std::runtime_error if the port cannot be had.
std::optional<HttpServer> listen(const ListenOptions& options, const std::vector<std::string>& externals);

}  // namespace tropism::cli

// Where each outside party lives. Only the command line says that.
#pragma once

#include <functional>

#include "cli/listening.hpp"
#include "language/compile/program.hpp"
#include "outside/link/exchange.hpp"

namespace tropism::cli {

std::optional<std::chrono::milliseconds>& idle_exit_option(Parser& parser);

struct OutsideOptions {
  Parser& parser;
  Texts& attachments =
      parser.texts("--attach", "Where an external agent lives: a command, a URL or `console`", {"NAME=PLACE"});
  std::optional<std::chrono::milliseconds>& idle_exit = idle_exit_option(parser);
  ListenOptions listen{parser};
  Texts& fipa_names =
      parser.texts("--fipa-name", "What a party is called on its FIPA platform", {"NAME=AGENT[@PLATFORM]"});
  Texts& fipa_ontologies =
      parser.texts("--fipa-ontology", "The :ontology of what is said to a party", {"NAME=ONTOLOGY"});
  std::string& fipa_address = parser.text("--fipa-address", "Where FIPA platforms reach us, if not where we listen",
                                          {.type = "URL", .needs = {"--listen"}});
};

/// Checks the options against the program, and gives what will open the links, if it has outside parties. Throws
/// InputError.
std::function<Links(Exchange&)> plan_links(Program& program, const OutsideOptions& options);

}  // namespace tropism::cli

// Where each outside party lives. Only the command line says that.
#pragma once

#include <functional>

#include "cli/common_options.hpp"
#include "cli/listening.hpp"
#include "language/compile/program.hpp"
#include "outside/link/exchange.hpp"

namespace tropism::cli {

struct OutsideOptions {
  Parser& parser;
  Texts& attachments =
      parser.texts("--attach", "Where an external agent lives: a command, a URL or `console`", {"NAME=PLACE"});
  Duration& idle_exit =
      duration_option(parser, "--idle-exit", "End a run with outside parties once it is quiet for so long");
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

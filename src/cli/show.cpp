#include <fmt/format.h>

#include "base/text.hpp"
#include "cli/graphviz.hpp"
#include "cli/terminal.hpp"
#include "outside/console/names.hpp"
#include "tools/show/compiled.hpp"
#include "tools/show/declarations.hpp"
#include "tools/show/diagram.hpp"

namespace tropism::cli {
namespace {

struct ShowOptions {
  Parser& parser;
  std::string& file = parser.text("FILE", "The source file; shipped names need none");
  std::string& name = parser.text("NAME", "A name, or ACL.PROTOCOL; by default, list what is declared");
  Texts& settings = settings_option(parser);
  std::string& view = parser.text("--format", "Text, or a protocol's diagram; SVG needs Graphviz",
                                  {.choices = {"text", "dot", "mermaid", "svg"}});
  bool& compiled =
      parser.flag("--compiled", "An agent's or a plan's compiled rules, as Prolog", {.excludes = {"--format"}});
};

std::string full_name(const Acls::Definition& protocol) {
  return fmt::format("{}.{}", protocol.owner->name.text, protocol.protocol->name.text());
}

Meanings find(Catalogue& catalogue, const ShowOptions& options) {
  Meanings meanings = catalogue.find(options.name);
  if (meanings.empty()) meanings = catalogue.find(agent_label(options.name));
  if (!meanings.empty()) return meanings;
  if (options.name == "no_protocol" || options.name.ends_with(".no_protocol"))
    throw InputError("`no_protocol` is made from an ACL's `reply` lines; show the ACL to see its table");
  const std::string hint =
      options.file.empty() ? "`tropism show` lists the shipped ones"
                           : fmt::format("`tropism show {}` lists what the file declares", shell_word(options.file));
  throw InputError(
      fmt::format("there is no {} `{}`; {}",
                  options.file.empty() ? "file, or shipped ACL, protocol or plan," : "ACL, protocol, plan or agent",
                  options.name, suggest(options.name, catalogue.names(), hint)));
}

std::string text_of(Catalogue& catalogue, const Meanings& meanings) {
  std::vector<std::string> parts;
  parts.reserve(meanings.acls.size() + meanings.protocols.size() + meanings.plans.size());
  for (const ast::Acl* acl : meanings.acls) parts.push_back(acl_text(catalogue, *acl));
  for (const auto* protocol : meanings.protocols) parts.push_back(protocol_text(catalogue.sources(), *protocol));
  for (const PlanEntry& plan : meanings.plans) parts.push_back(plan_text(catalogue.sources(), plan));
  return fmt::to_string(fmt::join(parts, "\n"));
}

/// An ACL or a file may stand for its protocol, if it has only one.
const Acls::Definition& protocol_to_draw(Catalogue& catalogue, const ShowOptions& options) {
  std::vector<const Acls::Definition*> choices;
  const auto offer = [&](const ast::Acl& acl, bool with_inherited) {
    for (const auto& [key, rivals] : catalogue.definitions(acl)) {
      if (key.first == Acls::protocol && (with_inherited || rivals.front().owner == &acl))
        choices.push_back(&rivals.front());
    }
  };
  if (options.name.empty()) {
    for (const ast::File* file : catalogue.files(options.file.empty())) {
      for (const ast::Acl& acl : file->acls) offer(acl, false);
    }
  } else {
    const Meanings meanings = find(catalogue, options);
    choices = meanings.protocols;
    if (choices.empty() && !meanings.acls.empty()) offer(*meanings.acls.front(), true);
  }
  if (choices.size() == 1) return *choices.front();
  if (choices.empty()) throw InputError("only a protocol has a diagram; name one, or leave out --format");
  std::vector<std::string> names(choices.size());
  std::ranges::transform(choices, names.begin(), [](const auto* protocol) { return full_name(*protocol); });
  throw InputError("a diagram shows one protocol; choose from " + listing(names));
}

std::string compiled_view(Catalogue& catalogue, const ShowOptions& options) {
  const Meanings meanings = options.name.empty() ? Meanings{} : find(catalogue, options);
  if (meanings.plans.empty())
    throw InputError("--compiled shows the rules of an agent or a plan: tropism show [FILE] NAME --compiled");
  // Clauses of two rule sets would run together, so an agent hides a plan of its name.
  const PlanEntry& plan = meanings.plans.back();
  return compiled_text(catalogue.sources(), plan.name, *plan.compiled, plan.self);
}

std::string view_of(Catalogue& catalogue, const ShowOptions& options) {
  if (options.compiled) return compiled_view(catalogue, options);
  if (options.view.empty() || options.view == "text") {
    return options.name.empty() ? contents_text(catalogue, options.file.empty())
                                : text_of(catalogue, find(catalogue, options));
  }
  const Chart chart = chart_of(protocol_to_draw(catalogue, options));
  if (options.view == "mermaid") return mermaid_text(chart);
  return options.view == "dot" ? dot_text(chart) : svg_of(dot_text(chart));
}

Exit show(const ShowOptions& options) {
  if (options.name.empty() && !names_a_file(options.file)) std::swap(options.name, options.file);
  Catalogue catalogue(options.file.empty() ? Catalogue::shipped_program(options.settings)
                                           : load_program(options.file, options.settings));
  const std::string text = view_of(catalogue, options);
  if (text.empty()) write_diagnostics(fmt::format("{} declares nothing.\n", safe(options.file)));
  write_results(text);
  return all_well;
}

}  // namespace

const Command show_command{"show", "Show an ACL, a protocol, a plan or an agent, with all that it inherits",
                           "  tropism show shop.mas\n"
                           "  tropism show shop.mas buyer\n"
                           "  tropism show shop.mas buyer --compiled\n"
                           "  tropism show sacl\n"
                           "  tropism show fipa_request --format svg > request.svg",
                           with_options<ShowOptions, show>};

}  // namespace tropism::cli

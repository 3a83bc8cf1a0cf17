#include "cli/attachments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/listening.hpp"
#include "cli/names.hpp"
#include "cli/person.hpp"
#include "link/http_api.hpp"
#include "link/process.hpp"
#include "report/text.hpp"
#include "term/print.hpp"

namespace tropism::cli {
namespace {

/// By the party's name.
using Places = std::map<std::string, std::string>;

std::vector<std::string> external_names(const Program& program) {
  std::vector<std::string> names;
  for (const Family& family : program.families) {
    if (family.rules->is_external) std::ranges::transform(family.names, std::back_inserter(names), to_string);
  }
  return names;
}

Places places_of(const std::vector<std::string>& externals, const Options& options) {
  Places places;
  for (const std::string& attachment : options.attachments) {
    const std::size_t equals = attachment.find('=');
    if (equals == std::string::npos || equals + 1 == attachment.size())
      throw InputError(fmt::format("--attach {}: write it as NAME='COMMAND', or NAME=console", attachment));
    const std::string name = agent_label(attachment.substr(0, equals));
    if (std::ranges::find(externals, name) == externals.end()) {
      const auto meant = nearest(name, externals);
      throw InputError(fmt::format("--attach {0}: the program has no such external agent; {1}", name,
                                   meant ? fmt::format("did you mean {}?", *meant)
                                         : fmt::format("declare it with `external {} speaks ACL.`", name)));
    }
    if (!places.emplace(name, attachment.substr(equals + 1)).second)
      throw InputError(fmt::format("--attach {}: it is attached twice", name));
  }
  if (std::ranges::count(places, "console", &Places::value_type::second) > 1)
    throw InputError("only one party can have the console");
  return places;
}

std::vector<std::uint32_t> unattached(const Exchange& exchange, const Places& places) {
  std::vector<std::uint32_t> parties;
  for (std::uint32_t party = 0; party < exchange.parties().size(); ++party) {
    if (!places.contains(exchange.parties()[party].name)) parties.push_back(party);
  }
  return parties;
}

}  // namespace

std::function<Links(Exchange&)> plan_links(const Program& program, const Options& options) {
  if (program.embedding.is_used)
    throw InputError("this run belongs to a program that embeds Tropism, and only that can go on with it");
  const std::vector<std::string> externals = external_names(program);
  const Places places = places_of(externals, options);
  for (const std::string& name : externals) {
    if (options.listen || places.contains(name)) continue;
    throw InputError(
        fmt::format("{} is external, so say where it lives: --attach {}'COMMAND', --attach {}, or --listen PORT", name,
                    shell_word(name + '='), shell_word(name + "=console")));
  }
  const std::optional<HttpServer> server = listen(options, externals);
  if (externals.empty()) return {};
  return [places, server](Exchange& exchange) {
    Links links;
    for (const auto& [name, place] : places) {
      const std::uint32_t party = exchange.party_named(name).value_or(0);
      links.push_back(place == "console" ? attach_person(exchange, party) : attach_process(exchange, party, place));
    }
    if (server) {
      add_json_api(*server, exchange, unattached(exchange, places));
      // It comes first, so that it has stopped before the links that its routes use are gone.
      links.insert(links.begin(), server->start());
      exchange.report("listening on " + server->url());
    }
    return links;
  };
}

}  // namespace tropism::cli

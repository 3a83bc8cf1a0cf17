#include "cli/attachments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <map>

#include "base/text.hpp"
#include "language/compile/program.hpp"
#include "language/term/print.hpp"
#include "outside/console/names.hpp"
#include "outside/console/person.hpp"
#include "outside/fipa/inbox.hpp"
#include "outside/http/api.hpp"
#include "outside/process/process.hpp"

namespace tropism::cli {
namespace {

/// By the party's name.
using Places = std::map<std::string, std::string>;

std::vector<std::string> external_names(Program& program, bool only_of_this_node) {
  const std::optional<Placement>& placement = program.placement;
  Bindings bindings(program.terms);
  std::vector<std::string> names;
  for (const Family& family : program.families) {
    for (const Term name : family.rules->is_external ? std::span(family.names) : std::span<const Term>()) {
      if (!only_of_this_node || !placement || placement->home_of(bindings, name) == placement->self)
        names.push_back(to_string(name));
    }
  }
  return names;
}

/// Reads the uses of an option that has the form NAME=VALUE.
Places by_party(const std::vector<std::string>& externals, std::string_view option,
                const std::vector<std::string>& uses, std::string_view form) {
  Places values;
  for (const std::string& use : uses) {
    const std::size_t equals = use.find('=');
    if (equals == std::string::npos || equals + 1 == use.size())
      throw InputError(fmt::format("{} {}: write it as {}", option, use, form));
    const std::string name = agent_label(use.substr(0, equals));
    if (std::ranges::find(externals, name) == externals.end()) {
      const auto meant = nearest(name, externals);
      throw InputError(fmt::format("{} {}: the program has no such external agent; {}", option, name,
                                   meant ? fmt::format("did you mean {}?", *meant)
                                         : fmt::format("declare it with `external {} speaks ACL.`", name)));
    }
    if (!values.emplace(name, use.substr(equals + 1)).second)
      throw InputError(fmt::format("{} {}: it is {} twice", option, name, option == "--attach" ? "attached" : "given"));
  }
  return values;
}

Places places_of(const std::vector<std::string>& externals, const OutsideOptions& options) {
  Places places = by_party(externals, "--attach", options.attachments, "NAME='COMMAND', NAME=URL, or NAME=console");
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

bool is_url(const std::string& place) {
  return boost::istarts_with(place, "http://") || boost::istarts_with(place, "https://");
}

/// What a link is opened with. `fipa` is null if no party may speak it.
struct Attachment {
  Exchange& exchange;
  std::uint32_t party;
  const std::string& place;
  FipaInbox* fipa;
};

struct LinkKind {
  bool (*fits)(const std::string& place);
  std::unique_ptr<OutsideLink> (*open)(const Attachment& to);
};

/// The first that fits the PLACE of an `--attach` counts. A party with no place is served over HTTP.
constexpr auto link_kinds = std::to_array<LinkKind>({
    {[](auto& place) { return place == "console"; }, [](auto& to) { return attach_person(to.exchange, to.party); }},
    {is_url, [](auto& to) { return to.fipa->attach(to.party); }},
    {[](auto&) { return true; }, [](auto& to) { return attach_process(to.exchange, to.party, to.place); }},
});

HttpUrl url_of(std::string_view option, const std::string& text) {
  if (const std::optional<HttpUrl> url = HttpUrl::read(text)) return *url;
  throw InputError(fmt::format("{} {}: write it as http://HOST:PORT/acc; there is no https", option, text));
}

/// Those may speak FIPA that have a URL, or no place at all.
FipaSettings fipa_settings(const std::vector<std::string>& externals, const Places& places,
                           const OutsideOptions& options) {
  Places names = by_party(externals, "--fipa-name", options.fipa_names, "NAME=AGENT@PLATFORM");
  Places ontologies = by_party(externals, "--fipa-ontology", options.fipa_ontologies, "NAME=ONTOLOGY");
  FipaSettings settings{.address = options.fipa_address};
  if (!settings.address.empty()) url_of("--fipa-address", settings.address);
  for (const std::string& name : externals) {
    const auto place = places.find(name);
    if (place != places.end() && !is_url(place->second)) continue;
    FipaParty& party = settings.parties[name] = {.name = names[name], .ontology = ontologies[name]};
    if (place != places.end()) party.url = url_of("--attach", place->second);
  }
  return settings;
}

}  // namespace

std::function<Links(Exchange&)> plan_links(Program& program, const OutsideOptions& options) {
  if (program.embedding.is_used)
    throw InputError("this run belongs to a program that embeds Tropism, and only that can go on with it");
  const std::vector<std::string> externals = external_names(program, false);
  const std::vector<std::string> own = external_names(program, true);
  // All the nodes of a cluster may be given the same options.
  Places places = places_of(externals, options);
  std::erase_if(places, [&](const auto& place) { return std::ranges::count(own, place.first) == 0; });
  for (const std::string& name : own) {
    if (options.listen.address || places.contains(name)) continue;
    throw InputError(
        fmt::format("{} is external, so say where it lives: --attach {}'COMMAND', --attach {}, or --listen PORT", name,
                    shell_word(name + '='), shell_word(name + "=console")));
  }
  FipaSettings fipa = fipa_settings(externals, places, options);
  std::erase_if(fipa.parties, [&](const auto& party) { return std::ranges::count(own, party.first) == 0; });
  const std::optional<HttpServer> server = listen(options.listen, own);
  if (own.empty()) return {};
  if (server && fipa.address.empty()) fipa.address = server->url() + "/acc";
  return [places, fipa, server](Exchange& exchange) {
    Links links;
    const auto inbox = fipa.parties.empty() ? nullptr : std::make_shared<FipaInbox>(exchange, fipa);
    for (const auto& [name, place] : places) {
      const Attachment to{exchange, exchange.party_named(name).value(), place, inbox.get()};
      links.push_back(std::ranges::find_if(link_kinds, [&](auto& kind) { return kind.fits(to.place); })->open(to));
    }
    if (inbox && !server) exchange.report("without --listen PORT, no FIPA platform can answer");
    if (server) {
      if (inbox) inbox->listen(*server);
      add_json_api(*server, exchange, unattached(exchange, places));
      // It comes first, so that it has stopped before the links that its routes use are gone.
      links.insert(links.begin(), server->start());
      exchange.report("listening on " + server->url());
    }
    return links;
  };
}

}  // namespace tropism::cli

// Each agent's own versions of the protocols: their states, the replies in each, and their charts.
#include "language/compile/catalogue.hpp"
#include "language/term/print.hpp"
#include "tools/page/parts.hpp"
#include "tools/show/chart.hpp"

namespace tropism::page {
namespace {

json::array nodes_of(const Chart& chart) {
  json::array nodes;
  for (const Chart::Node& node : chart.nodes) {
    json::array links;
    for (const Chart::Link& link : node.links)
      links.push_back({{"to", link.to}, {"by", name_of(link.by)}, {"acts", array_of(link.acts)}});
    nodes.push_back({{"label", node.label},
                     {"outcome", static_cast<int>(node.outcome)},
                     {"isAny", node.is_any},
                     {"links", std::move(links)}});
  }
  return nodes;
}

/// The catalogue compiles the protocols anew, so they are matched by where they were written.
json::array chart_for(Catalogue& catalogue, const Program& program, const Protocol& protocol) {
  const auto source = std::ranges::find(program.protocol_sources, &protocol, &ProtocolSource::protocol);
  if (source == program.protocol_sources.end()) return {};
  for (const bool shipped : {false, true}) {
    for (const ast::File* file : catalogue.files(shipped)) {
      for (const ast::Acl& acl : file->acls) {
        const auto is_it = [&](const ast::Protocol& declared) {
          return declared.name.span.file == source->name.file && declared.name.span.begin == source->name.begin;
        };
        if (std::ranges::none_of(acl.protocols, is_it)) continue;
        return nodes_of(
            chart_of(catalogue.definitions(acl).at({Acls::protocol, std::string(protocol.name.text())}).front()));
      }
    }
  }
  return {};
}

json::array states_of(const Protocol& protocol) {
  json::array states;
  for (const State& state : protocol.states) {
    std::array<json::array, 2> replies;
    for (const Arc& arc : state.arcs) replies.at(static_cast<std::size_t>(arc.role)).emplace_back(arc.text);
    states.push_back({{"name", to_string(state.name)},
                      {"speaker", name_of(state.speaker)},
                      {"outcome", static_cast<int>(state.outcome)},
                      {"initiator", std::move(replies[0])},
                      {"participant", std::move(replies[1])}});
  }
  return states;
}

void add_languages(Draft& draft, const Program& program) {
  const json::array used = draft.data.at("conversations").at("protocolNames").as_array();
  Catalogue catalogue(compile_program(program.text));
  json::array protocols;
  json::array languages;
  std::map<const Protocol*, std::size_t> protocol_numbers;
  for (const Language& language : program.languages) {
    json::array spoken;
    for (const Protocol* protocol : language.protocols) {
      const std::string_view name = protocol->name.text();
      if (std::ranges::find(used, json::value(name)) == used.end()) continue;
      const auto [known, is_new] = protocol_numbers.try_emplace(protocol, protocols.size());
      spoken.emplace_back(known->second);
      if (!is_new) continue;
      protocols.push_back(
          {{"name", name}, {"states", states_of(*protocol)}, {"chart", chart_for(catalogue, program, *protocol)}});
    }
    languages.emplace_back(std::move(spoken));
  }
  draft.data["protocols"] = std::move(protocols);
  draft.data["languages"] = std::move(languages);
  draft.data["speaks"] = json::array(draft.excerpt.agents.names().size(), json::value(none));
}

}  // namespace

void add_protocols(Draft& draft, WorldView world) {
  if (!draft.data.contains("speaks")) add_languages(draft, world.program());
  std::map<const Language*, std::size_t> numbers;
  for (const Language& language : world.program().languages) numbers.emplace(&language, numbers.size());
  json::array& speaks = draft.data["speaks"].as_array();
  for (const Agent* agent : world.agents()) {
    if (const auto number = draft.excerpt.agents.find(agent->label))
      speaks[*number] = numbers.at(agent->rules.language);
  }
}

}  // namespace tropism::page

#include "language/compile/placement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "language/compile/patterns.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

void add_place(Placement& placement, const Compilation& compilation, Parameters& parameters, const ast::Expr& place) {
  const std::string_view text = compilation.program.sources.text(place.span);
  std::vector<Slot> slots;
  Patterns patterns(compilation, parameters, slots);
  patterns.selfless = "a place";
  const Term pattern = place.form == ast::Form::equal ? patterns.indexed(place.args[0]) : Term{};
  if (!pattern || !patterns.hoisted.empty()) {
    throw InputError(fmt::format("--place {}: a pattern is one name, which may hold variables, as in 'client(_)=a'",
                                 text.substr(0, text.rfind('='))));
  }
  std::vector<std::string>& nodes = placement.nodes;
  const auto node = static_cast<std::uint32_t>(std::ranges::find(nodes, place.args[1].text) - nodes.begin());
  if (node == max_nodes) throw InputError(fmt::format("--place: a cluster has at most {} nodes", max_nodes));
  if (node == nodes.size()) nodes.push_back(place.args[1].text);
  placement.places.push_back({pattern, patterns.slot_count(), node});
}

void check_fit(Program& program, const Placement& placement) {
  if (program.asks_knowledge)
    throw InputError("`knows(F)` looks into every agent's mind, so this program can only run on one machine");
  if (program.reads_commitments)
    throw InputError("`use commitments.` needs to see every message, so this program can only run on one machine");
  Bindings bindings(program.terms);
  for (const Family& family : program.families) {
    for (const Term name : family.names) {
      if (!placement.match(bindings, name)) {
        throw InputError(fmt::format("no --place matches the {} {}; end them with --place '_=NODE' for all the rest",
                                     family.rules->environment ? "environment" : "agent", brief(name)));
      }
      const RuleSet* habitat = family.rules->habitat;
      const auto home = habitat != nullptr ? placement.match(bindings, habitat->environment) : std::nullopt;
      if (home && home != placement.match(bindings, name)) {
        throw InputError(fmt::format("{} inhabits {}, which is on node {}; place them on one node", brief(name),
                                     brief(habitat->environment), placement.nodes[*home]));
      }
    }
  }
}

}  // namespace

std::optional<std::uint32_t> Placement::match(Bindings& bindings, Term name) const {
  for (const auto& [pattern, frame_size, node] : places) {
    const Bindings::Scope scope(bindings);
    if (bindings.match(pattern, bindings.frame(frame_size), name)) return node;
  }
  return std::nullopt;
}

void compile_placement(const Compilation& compilation, const Parsed& parsed, Parameters& parameters) {
  Placement placement;
  std::string self;
  for (const auto& [name, value] : parsed.settings) {
    if (name.text == cluster_setting) placement.cluster = value.text;
    if (name.text == node_setting) self = value.text;
    if (name.text == place_setting) add_place(placement, compilation, parameters, value);
  }
  if (placement.cluster.empty() || compilation.diagnostics->failed()) return;
  placement.self = static_cast<std::uint32_t>(std::ranges::find(placement.nodes, self) - placement.nodes.begin());
  if (placement.self == placement.nodes.size()) {
    throw InputError(
        fmt::format("--node {}: no --place names this node; they name {}", self, fmt::join(placement.nodes, ", ")));
  }
  check_fit(compilation.program, placement);
  compilation.program.placement = std::move(placement);
}

}  // namespace tropism

#include "outside/cluster/status.hpp"

#include <algorithm>
#include <boost/describe/class.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>
#include <map>

#include "language/syntax/text_file.hpp"
#include "language/term/print.hpp"

namespace tropism {

BOOST_DESCRIBE_STRUCT(Channel, (), (identity, sent, sent_sum, delivered, taken, taken_sum))
BOOST_DESCRIBE_STRUCT(NodeStatus, (),
                      (node, program, placement, identity, created, channels, ticks, time, is_at_rest, deadline,
                       has_finished, session, waits_for, is_leaving))

namespace {

/// The last format of the store that made earlier parcels unreadable. Stored nodes know one another by it.
constexpr std::uint64_t parcel_version = 3;

/// Each machine may keep the files in a folder of its own, and save them in its own way.
std::uint64_t hash_of(const ProgramText& text) {
  std::uint64_t sum = parcel_version;
  for (const std::uint32_t file : text.order) {
    std::string source(without_byte_order_mark(text.files[file].text));
    std::erase(source, '\r');
    source.erase(source.find_last_not_of('\n') + 1);
    sum = mix(sum, hash_text(source));
  }
  std::map<std::string_view, std::string_view> settings;
  for (const std::string_view setting : text.settings) settings[setting_name(setting)] = setting;
  for (const std::string_view own : {node_setting, place_setting}) settings.erase(own);
  for (const auto& [name, setting] : settings) sum = mix(sum, hash_text(setting));
  return sum;
}

std::uint64_t hash_of(const Placement& placement) {
  std::uint64_t sum = 1;
  for (const Placement::Place& place : placement.places)
    sum = mix(mix(sum, hash_text(to_string(place.pattern))), hash_text(placement.nodes[place.node]));
  return sum;
}

}  // namespace

NodeStatus status_of(const Program& program, const NodeState& state) {
  const Placement& placement = program.placement.value();
  return {.node = placement.nodes[placement.self],
          .program = hash_of(program.text),
          .placement = hash_of(placement),
          .identity = state.channels.at(placement.self).identity,
          .created = state.created,
          .channels = state.channels,
          .ticks = state.ticks};
}

std::string to_json(const NodeStatus& status) { return boost::json::serialize(boost::json::value_from(status)); }

std::optional<NodeStatus> read_status(std::string_view json) try {
  return boost::json::value_to<NodeStatus>(boost::json::parse(json));
} catch (const std::exception&) {
  return std::nullopt;
}

bool is_quiescent(const Statuses& statuses) {
  const auto rests = [&](const auto& status) {
    return status && status->is_at_rest && status->ticks == statuses.front()->ticks;
  };
  if (!std::ranges::all_of(statuses, rests)) return false;
  for (std::size_t from = 0; from < statuses.size(); ++from) {
    for (std::size_t to = 0; to < statuses.size(); ++to) {
      const Channel& channel = statuses[from]->channels[to];
      if (channel.identity == 0 || channel.sent != statuses[to]->channels[from].taken) return false;
    }
  }
  return true;
}

}  // namespace tropism

// The first byte picks a node and a moment in a cluster's run, and the rest is a parcel that comes then.
#include "engine/runtime/cluster_site.hpp"
#include "fuzz/scene.hpp"
#include "fuzz/targets.hpp"
#include "store/parcel_messages.hpp"

namespace tropism::fuzz {
namespace {

Program& program_of(std::size_t node) {
  static std::array scenes{node_scene("a"), node_scene("b")};
  return scenes.at(node).program();
}

struct Moment {
  std::uint32_t node;
  std::string snapshot;
  std::string parcel;
};

/// Each time that a parcel comes in an undisturbed run.
std::vector<Moment> find_moments() {
  std::array nodes{std::make_unique<Trial>(program_of(0)), std::make_unique<Trial>(program_of(1))};
  for (const auto& node : nodes) {
    dynamic_cast<ClusterSite&>(*node->system.world().site).parcels.keeps_parcels = true;
    node->system.start();
  }
  std::vector<Moment> moments;
  for (std::uint32_t turn = 0; turn < 64; ++turn) {
    Trial& sender = *nodes.at(turn % 2);
    sender.run(1);
    for (Parcel& each : dynamic_cast<ClusterSite&>(*sender.system.world().site).parcels.take()) {
      System& receiver = nodes.at(each.node)->system;
      moments.push_back({each.node, receiver.save(), each.bytes});
      each.node = turn % 2;
      receiver.round({.parcels = {each}});
    }
  }
  return moments;
}

const std::vector<Moment>& moments() {
  static const std::vector<Moment> all = find_moments();
  return all;
}

bool can_be_merged(std::string_view bytes) try {
  static const Database database(":memory:", Database::Access::memory, "fuzz.db");
  ParcelReader().messages_in(bytes, database);
  return true;
} catch (const StoreError&) {
  return false;
}

void run(std::string_view input) {
  if (input.empty()) return;
  const Moment& moment = moments()[static_cast<unsigned char>(input[0]) % moments().size()];
  input.remove_prefix(1);
  const bool is_mergeable = can_be_merged(input);
  Program& program = program_of(moment.node);
  Trial trial(program);
  trial.system.load(moment.snapshot);
  try {
    trial.system.round({.parcels = {{.node = 1 - moment.node, .bytes = std::string(input)}}});
  } catch (const InputError&) {
    return;
  }
  expect(is_mergeable, "a parcel that a node takes, and that cannot be merged");
  trial.run(6);
  Trial(program).system.load(trial.system.save());
}

Seeds seeds() {
  Seeds all;
  for (const Moment& moment : moments()) all.push_back(static_cast<char>(all.size()) + moment.parcel);
  return all;
}

}  // namespace

const Target parcel_target{"parcel", run, seeds, "", 512};

}  // namespace tropism::fuzz

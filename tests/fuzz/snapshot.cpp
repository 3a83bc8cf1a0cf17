// The first byte picks the program, and the rest is its snapshot.
#include "fuzz/scene.hpp"
#include "fuzz/targets.hpp"

namespace tropism::fuzz {
namespace {

/// The findings name these by their places, so add new ones at the end.
std::span<Scene> scenes() {
  static std::array all{Scene("tests/fuzz/everything.mas"), Scene("tests/fixtures/format-3-inputs.mas"),
                        Scene("tests/fixtures/format-3-classes.mas"), Scene("examples/commitment.mas"),
                        node_scene("a")};
  return all;
}

void run_as(int format, std::string_view input) {
  Program& program = scenes()[static_cast<unsigned char>(input[0]) % scenes().size()].program();
  Trial trial(program);
  try {
    trial.system.load(input.substr(1), format);
  } catch (const SnapshotError&) {
    return;
  }
  trial.system.take_up_sides(true);
  expect(!trial.system.save().empty(), input);
  trial.run(6);
  trial.system.sweep();
  expect(!trial.system.save().empty(), input);
  trial.system.finish();
}

void run(std::string_view input) {
  if (input.empty()) return;
  for (const int format : {3, 4}) run_as(format, input);
}

Seeds seeds() {
  Seeds all;
  for (std::size_t index = 0; index < scenes().size(); ++index) {
    Trial trial(scenes()[index].program());
    trial.system.start();
    for (int round = 0; round < 24 && trial.system.has_work(); ++round) {
      trial.run(1);
      all.push_back(static_cast<char>(index) + trial.system.save());
    }
  }
  return all;
}

}  // namespace

const Target snapshot_target{"snapshot", run, seeds, "", 4096};

}  // namespace tropism::fuzz

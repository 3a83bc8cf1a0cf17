#include "tools/history/prune.hpp"

#include <fmt/core.h>

#include "host/rerun.hpp"
#include "store/run_file.hpp"

namespace tropism {
namespace {

/// Whether the run has come to the part that must be kept whole.
bool is_past(const Archive& archive, Cutoff cutoff, std::uint64_t messages, std::int64_t time) {
  return cutoff.seq ? messages >= *cutoff.seq : time >= archive.progress().time - cutoff.age;
}

Progress start_before(Archive& archive, Cutoff cutoff) {
  Progress start = starting_point(archive, std::nullopt);
  for (const Progress& snapshot : archive.snapshots()) {
    if (!is_past(archive, cutoff, snapshot.messages, snapshot.time)) start = snapshot;
  }
  return start;
}

std::uint64_t last_round_before(Archive& archive, Cutoff cutoff) {
  Rerun rerun(archive, start_before(archive, cutoff));
  WorldView world = rerun.system().view();
  while (rerun.round()) {
    if (is_past(archive, cutoff, world.tally().messages(), world.now())) return world.round() - 1;
  }
  return world.round();
}

/// Nothing if the cutoff is no later than what has been pruned already.
std::optional<Cut> find_cut(Archive& archive, Cutoff cutoff) {
  const std::uint64_t round = last_round_before(archive, cutoff);
  Rerun rerun(archive, start_before(archive, cutoff));
  WorldView world = rerun.system().view();
  while (world.round() < round && rerun.round()) {
  }
  if (rerun.events() == 0 || round <= starting_point(archive, std::nullopt).round) return std::nullopt;
  const Progress at{Stage::running, world.round(), world.now(), rerun.events(), world.tally().messages()};
  return Cut{{at, rerun.system().save()}, Bygones(world)};
}

}  // namespace

Pruned prune(const std::filesystem::path& path, Cutoff cutoff) {
  check_header(path);
  const RunLock lock(path);
  std::optional<Cut> cut;
  bool slack = false;
  {
    Archive archive(path);
    // It may be an age that has lost its unit, and would drop everything.
    if (const std::uint64_t messages = archive.progress().messages; cutoff.seq > messages + 1) {
      throw InputError(fmt::format("there is no message {0}, as the last is {1}; an age has a unit, as in {0}d",
                                   cutoff.seq.value_or(0), messages));
    }
    archive.require_whole();
    cut = find_cut(archive, cutoff);
    slack = has_slack(archive);
  }
  return make_cut(path, cut, slack);
}

}  // namespace tropism

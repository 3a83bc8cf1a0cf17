#include "engine/runtime/parcel_writer.hpp"

#include <algorithm>

namespace tropism {
namespace {

/// A parcel ends with the record that takes it to this size.
constexpr std::size_t parcel_bytes = std::size_t{128} << 10U;

}  // namespace

Packer& ParcelWriter::packer(std::uint32_t node) {
  std::optional<Packer>& packer = packers_[node];
  if (node != self_) {
    if (packer && packer->size() >= parcel_bytes) seal(node);
    is_packing_ = true;
  }
  return packer ? *packer : packer.emplace();
}

/// Inlined after the test of the size, it makes g++ 12 see an overflow.
[[gnu::noinline]] std::string ParcelWriter::finish(std::uint32_t node) {
  std::optional<Packer>& packer = packers_[node];
  std::string bytes = packer ? packer->take() : std::string();
  packer.reset();
  return bytes;
}

void ParcelWriter::write(std::uint32_t node, const Record& record) {
  tell(node);
  write_record(packer(node), record);
}

void ParcelWriter::tell(std::uint32_t node) {
  const auto& plans = world_.program.spawnable;
  for (; told[node] < news.size(); ++told[node]) {
    const Agent& agent = *news[told[node]];
    if (node == self_ || node == agent.node) continue;
    const auto plan = std::ranges::find(plans, &agent.rules, &std::pair<Term, const RuleSet*>::second);
    write_record(packer(node),
                 NewsRecord{agent.name, plan == plans.end() ? Term{} : plan->first, agent.comings_and_goings});
  }
}

void ParcelWriter::seal(std::uint32_t node) {
  std::string bytes = finish(node);
  if (keeps_parcels && !bytes.empty()) sealed_.push_back({.node = node, .bytes = std::move(bytes)});
}

void ParcelWriter::seal() {
  if (!std::exchange(is_packing_, false)) return;
  for (std::uint32_t node = 0; node < packers_.size(); ++node) seal(node);
}

std::vector<Parcel> ParcelWriter::take() {
  seal();
  return std::exchange(sealed_, {});
}

}  // namespace tropism

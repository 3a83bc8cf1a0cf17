#include "store/arrivals.hpp"

#include <fmt/core.h>

#include "record/input_json.hpp"

namespace tropism {

InputRow encode(const Arrivals& arrivals) {
  return {arrivals.round, arrivals.time, arrivals.settled, inputs_json(arrivals.inputs)};
}

ArrivalCursor::ArrivalCursor(Archive& archive, std::uint64_t after_round) : archive_(archive) {
  if (!archive.takes_inputs()) return;
  rows_
      .emplace(archive.database(),
               "SELECT round, time, settled, checksum, inputs FROM inputs WHERE round > ? ORDER BY round")
      .with(after_round);
  if (archive.is_node()) {
    parcels_.emplace(
        archive.database(),
        "SELECT node, number, events, sender_events, bytes FROM inbox WHERE round = ? ORDER BY node, number");
  }
  advance();
}

void ArrivalCursor::advance() {
  next_.reset();
  if (!rows_ || !rows_->step()) return;
  InputRow row{rows_->count(0), rows_->integer(1), rows_->integer(2) != 0, std::string(rows_->bytes(4))};
  if (parcels_) {
    for (Statement& each = parcels_->with(row.round); each.step(); row.events = each.count(2)) {
      row.parcels.push_back({.node = static_cast<std::uint32_t>(each.count(0)),
                             .number = each.count(1),
                             .events = each.count(3),
                             .bytes = std::string(each.bytes(4))});
    }
  }
  if (row.checksum() != rows_->count(3))
    archive_.database().damaged(fmt::format("the inputs of round {} fail their checksum", row.round));
  Arrivals arrivals{row.round, row.time, row.settled, {}, std::move(row.parcels)};
  archive_.decoding([&] { arrivals.inputs = read_inputs(row.inputs); });
  next_ = std::move(arrivals);
}

}  // namespace tropism

#include "tools/history/side_table.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace tropism {

void SideTable::add(const Side& side) {
  constexpr std::size_t most_held = 1000;
  const std::string local_id = std::to_string(side.local_id);
  const Row row{side.conversation, side.agent,           local_id,  side.peer, name_of(side.role),
                side.protocol,     name_of(side.status), side.state};
  if (settled_) return write(row);
  if (held_.empty()) hold({"CONVERSATION", "AGENT", "ID", "PEER", "ROLE", "PROTOCOL", "STATUS", "STATE"});
  hold(row);
  if (held_.size() == most_held) finish();
}

void SideTable::hold(const Row& row) {
  constexpr std::size_t widest = 40;
  std::ranges::copy(row, held_.emplace_back().begin());
  for (std::size_t column = 0; column < columns; ++column)
    widths_[column] = std::clamp(display_width(row[column]), widths_[column], widest);
}

void SideTable::finish() {
  for (const auto& cells : held_) {
    Row row;
    std::ranges::copy(cells, row.begin());
    write(row);
  }
  held_.clear();
  settled_ = true;
}

void SideTable::write(const Row& row) {
  for (std::size_t column = 0; column + 1 < columns; ++column) {
    append_padded(out_, row[column], widths_[column]);
    out_ += "  ";
  }
  append_safe(out_, row.back());
  out_ += '\n';
}

}  // namespace tropism

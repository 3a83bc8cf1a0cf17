// The events that a page holds.
#pragma once

#include <set>
#include <vector>

#include "store/merge.hpp"
#include "tools/history/name_table.hpp"
#include "tools/history/selection.hpp"

namespace tropism::page {

struct Request {
  Selection selection;
  /// If empty, all.
  std::set<std::string, std::less<>> conversations;
  std::uint64_t most_messages = 0;
  /// By default, only where the program deals in commitments.
  std::optional<bool> with_penalties;
};

constexpr std::int64_t none = -1;

/// An event, whose members are numbers in the tables of its excerpt.
struct Row {
  EventKind kind = EventKind::sent;
  /// How many events of the run came before it.
  std::int64_t position = 0;
  std::int64_t seq = 0;
  std::int64_t time = 0;
  std::int64_t conversation = none;
  std::int64_t agent = none;
  std::int64_t sender = none;
  std::int64_t receiver = none;
  std::int64_t performative = 0;
  std::int64_t content = 0;
  std::int64_t state = 0;
  std::int64_t text = 0;
  Origin origin{};
};

struct Excerpt {
  Excerpt(const NodeRuns& runs, const Request& request);

  std::vector<Row> rows;
  NameTable agents;
  NameTable conversations;
  NameTable texts;
  std::uint64_t messages = 0;
  std::uint64_t messages_left_out = 0;
  /// More was asked for than the limit allows.
  bool is_cut = false;
};

}  // namespace tropism::page

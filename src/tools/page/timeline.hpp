// Where one node's rerun stands among the rows of a page, which may hold the events of other nodes too.
#pragma once

#include "tools/history/message_id.hpp"
#include "tools/page/excerpt.hpp"

namespace tropism::page {

/// The part of one node's run that the page spans, as that node counts.
struct Reach {
  std::uint64_t first_seq = 0;
  std::uint64_t first_position = 0;
  std::uint64_t last_seq = 0;
  std::uint64_t last_position = 0;
};

class Timeline {
 public:
  Timeline(const NodeRuns& runs, const Excerpt& excerpt);

  /// What follows is as this node sees it, from the beginning of its rerun.
  void turn_to(std::uint32_t node);

  [[nodiscard]] const Reach& reach() const { return reaches_[node_]; }
  [[nodiscard]] MessageId id_of(const Row& row) const;
  /// Null if the page leaves it out.
  [[nodiscard]] const Row* row_of(MessageId message) const;

  /// The node reads another's message, so what it does from now on comes after that was sent.
  void note_reading(MessageId message);
  /// It has read one that was sent after the page's last event.
  [[nodiscard]] bool is_past() const { return is_past_; }
  /// The position from which a change shows, that the node makes at this time, after so many events of its own.
  std::int64_t position_of(std::uint64_t events, std::int64_t time);

 private:
  void find_reaches();

  const NodeRuns& runs_;
  const std::vector<Row>& rows_;
  /// These two are by node.
  std::vector<std::vector<const Row*>> rows_of_;
  std::vector<Reach> reaches_;
  std::uint32_t node_ = 0;
  std::int64_t floor_ = 0;
  /// How many rows lie before the node's present time.
  std::size_t passed_ = 0;
  bool is_past_ = false;
};

}  // namespace tropism::page

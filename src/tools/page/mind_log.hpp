// The changes to one agent's mind, from which the page rebuilds it at each event.
#pragma once

#include <cstdint>
#include <vector>

namespace tropism::page {

class MindLog {
 public:
  struct Change {
    /// From which it shows.
    std::int64_t position;
    /// What came or went: a term, and its part of the mind.
    std::uint32_t item;
    bool added;
  };

  /// `next_row` is the position of the page's first event at which the change shows.
  void add(Change change, std::int64_t next_row);
  /// Ends a stretch that no event of the page looks into. If it is long, what came and went within it is dropped.
  void close_gap();
  /// All so far stays as it is, and where it is.
  void keep() { gap_start_ = changes_.size(); }

  [[nodiscard]] const std::vector<Change>& changes() const { return changes_; }

 private:
  std::vector<Change> changes_;
  std::size_t gap_start_ = 0;
  std::int64_t next_row_ = 0;
};

}  // namespace tropism::page

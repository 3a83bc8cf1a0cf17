#include "tools/page/mind_log.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <utility>

namespace tropism::page {
namespace {

constexpr std::size_t longest_gap = 1'000;

}  // namespace

void MindLog::add(Change change, std::int64_t next_row) {
  const bool is_other_gap = std::exchange(next_row_, next_row) != next_row;
  if (is_other_gap || change.position == next_row) close_gap();
  changes_.push_back(change);
}

void MindLog::close_gap() {
  if (changes_.size() - gap_start_ > longest_gap) {
    // Each removal cancels the latest addition of its item. There can be several, as of an intention.
    boost::unordered_flat_map<std::uint32_t, std::vector<std::size_t>> additions;
    std::vector<bool> is_cancelled(changes_.size() - gap_start_);
    for (std::size_t index = 0; index < is_cancelled.size(); ++index) {
      const Change& change = changes_[gap_start_ + index];
      std::vector<std::size_t>& open = additions[change.item];
      if (change.added) {
        open.push_back(index);
      } else if (!open.empty()) {
        is_cancelled[index] = is_cancelled[open.back()] = true;
        open.pop_back();
      }
    }
    std::size_t end = gap_start_;
    for (std::size_t index = 0; index < is_cancelled.size(); ++index) {
      if (!is_cancelled[index]) changes_[end++] = changes_[gap_start_ + index];
    }
    changes_.resize(end);
  }
  keep();
}

}  // namespace tropism::page

#include "engine/runtime/timers.hpp"

#include <algorithm>
#include <cassert>
#include <functional>

namespace tropism {
namespace {

std::uint64_t key_of_time(std::int64_t time) { return combine(0, static_cast<std::uint64_t>(time)); }

}  // namespace

Due** Deadlines::find(std::int64_t time) const {
  return dues_.find(key_of_time(time), [&](const Due* due) { return due->time == time; });
}

Due& Deadlines::earliest() {
  assert(!empty());
  for (;;) {
    if (Due** due = find(times_.front())) return **due;
    std::ranges::pop_heap(times_, std::greater{});
    times_.pop_back();
  }
}

Due& Deadlines::at(std::int64_t time) {
  if (Due** due = find(time)) return **due;
  constexpr std::size_t few = 64;
  if (times_.size() > (std::size_t{2} * dues_.size()) + few) {
    times_.clear();
    dues_.for_each([&](const Due* due) { times_.push_back(due->time); });
    std::ranges::make_heap(times_, std::greater{});
  }
  times_.push_back(time);
  std::ranges::push_heap(times_, std::greater{});
  return *dues_.insert(key_of_time(time), new Due(time));
}

void Deadlines::erase(Due& due) {
  dues_.erase(find(due.time));
  delete &due;
}

}  // namespace tropism

// Numbers sequences of words, from 0 in order of arrival. A sequence costs its words and about twelve bytes more.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/hash.hpp"

namespace tropism::verify {

using Id = std::uint32_t;
using Words = std::span<const Id>;

constexpr Id none = UINT32_MAX;

/// Adds any value of eight bytes. No term is freed during a search, so a term is known by its word.
template <class Value>
void append_wide(std::vector<Id>& words, Value value) {
  const auto halves = std::bit_cast<std::array<Id, 2>>(value);
  words.insert(words.end(), halves.begin(), halves.end());
}

template <class Value>
Value wide_at(Words words, std::size_t at) {
  return std::bit_cast<Value>(std::array{words[at], words[at + 1]});
}

class Interner {
 public:
  /// Also says whether it is new. The words must not be this object's own.
  std::pair<Id, bool> intern(Words words) {
    if (2 * std::size_t{size()} >= table_.size()) grow();
    Id& slot = slot_for(words);
    if (slot != none) return {slot, false};
    slot = size();
    words_.insert(words_.end(), words.begin(), words.end());
    ends_.push_back(static_cast<Id>(words_.size()));
    return {slot, true};
  }
  Id operator()(Words words) { return intern(words).first; }
  /// `none` if it is not there.
  Id find(Words words) { return table_.empty() ? none : slot_for(words); }

  /// Until the next `intern`.
  Words operator[](Id id) const { return {words_.data() + ends_[id], ends_[id + 1] - ends_[id]}; }
  [[nodiscard]] Id size() const { return static_cast<Id>(ends_.size() - 1); }
  [[nodiscard]] std::size_t bytes() const { return sizeof(Id) * (words_.size() + ends_.size() + table_.size()); }

 private:
  Id& slot_for(Words words) {
    std::uint64_t hash = words.size();
    for (const Id word : words) hash = mix(hash, word);
    const std::size_t mask = table_.size() - 1;
    std::size_t at = hash & mask;
    while (table_[at] != none && !std::ranges::equal((*this)[table_[at]], words)) at = (at + 1) & mask;
    return table_[at];
  }

  void grow() {
    table_.assign(std::max<std::size_t>(64, 2 * table_.size()), none);
    for (Id id = 0; id < size(); ++id) slot_for((*this)[id]) = id;
  }

  std::vector<Id> words_;
  std::vector<Id> ends_{0};
  std::vector<Id> table_;
};

}  // namespace tropism::verify

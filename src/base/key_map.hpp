// A hash table on keys that are hashes already. It takes 16 bytes while empty, which matters with a million agents.
#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "base/pool.hpp"

namespace tropism {

/// Keys may repeat; `accept` tells such entries apart. Inserting and erasing move the values.
template <class Value>
class KeyMap {
  static_assert(std::is_trivially_copyable_v<Value>);
  struct Slot {
    Value value;
    std::uint64_t key;  // 0 when free
  };
  struct Any {
    bool operator()(const Value& /*value*/) const { return true; }
  };

 public:
  KeyMap() = default;
  KeyMap(const KeyMap&) = delete;
  KeyMap& operator=(const KeyMap&) = delete;
  KeyMap(KeyMap&& other) noexcept
      : slots_(std::exchange(other.slots_, nullptr)),
        mask_(std::exchange(other.mask_, 0)),
        size_(std::exchange(other.size_, 0)) {}
  KeyMap& operator=(KeyMap&&) = delete;
  ~KeyMap() { clear(); }

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::uint32_t size() const { return size_; }

  template <class Accept = Any>
  [[nodiscard]] Value* find(std::uint64_t key, Accept accept = {}) const {
    if (size_ == 0) return nullptr;
    key |= used;
    for (std::uint32_t at = key & mask_; slots_[at].key != 0; at = (at + 1) & mask_) {
      if (slots_[at].key == key && accept(slots_[at].value)) return &slots_[at].value;
    }
    return nullptr;
  }

  Value& insert(std::uint64_t key, Value value) {
    if (size_ >= (mask_ + 1) / 2) [[unlikely]] {
      grow();
    }
    ++size_;
    return place({value, key | used});
  }

  /// Takes what `find` returned.
  void erase(Value* value) {
    auto gap = static_cast<std::uint32_t>(reinterpret_cast<Slot*>(value) - slots_);
    for (std::uint32_t at = (gap + 1) & mask_; slots_[at].key != 0; at = (at + 1) & mask_) {
      if (((at - slots_[at].key) & mask_) >= ((at - gap) & mask_)) {
        slots_[gap] = slots_[at];
        gap = at;
      }
    }
    slots_[gap].key = 0;
    --size_;
  }

  void clear() {
    if (slots_ != nullptr) pool::release(slots_, (mask_ + 1) * sizeof(Slot));
    slots_ = nullptr;
    mask_ = size_ = 0;
  }

  template <class Visit>
  void for_each(std::uint64_t key, Visit visit) const {
    static_cast<void>(find(key, [&](const Value& value) {
      visit(value);
      return false;
    }));
  }

  /// In no useful order.
  template <class Visit>
  void for_each(Visit visit) const {
    if (size_ == 0) return;
    for (std::uint32_t at = 0; at <= mask_; ++at) {
      if (slots_[at].key != 0) visit(slots_[at].value);
    }
  }

 private:
  static constexpr std::uint64_t used = std::uint64_t{1} << 63U;

  Value& place(Slot slot) {
    std::uint32_t at = slot.key & mask_;
    while (slots_[at].key != 0) at = (at + 1) & mask_;
    slots_[at] = slot;
    return slots_[at].value;
  }

  [[gnu::noinline]] void grow() {
    Slot* old = slots_;
    const std::uint32_t old_capacity = old == nullptr ? 0 : mask_ + 1;
    const std::uint32_t capacity = old == nullptr ? 2 : 2 * old_capacity;
    slots_ = static_cast<Slot*>(pool::allocate(capacity * sizeof(Slot)));
    std::uninitialized_value_construct_n(slots_, capacity);
    mask_ = capacity - 1;
    for (std::uint32_t at = 0; at < old_capacity; ++at) {
      if (old[at].key != 0) place(old[at]);
    }
    if (old != nullptr) pool::release(old, old_capacity * sizeof(Slot));
  }

  Slot* slots_ = nullptr;
  std::uint32_t mask_ = 0;
  std::uint32_t size_ = 0;
};

}  // namespace tropism

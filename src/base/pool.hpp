// Free lists for the small objects that every message makes and drops.
#pragma once

#include <array>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstddef>
#include <cstdint>
#include <new>

namespace tropism::pool {

#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t largest = 0;  // The sanitizer has to see each allocation.
#else
constexpr std::size_t largest = 512;
#endif
constexpr std::size_t grain = 8;

struct Free {
  Free* next;
};

inline thread_local constinit std::array<Free*, (largest / grain) + 1> free_lists{};

/// Part of a larger free block, or else fresh memory from a chunk that is never given back.
void* carve(std::size_t bytes);
void* allocate_large(std::size_t bytes);

inline void* allocate(std::size_t bytes) {
  if (bytes > largest) return allocate_large(bytes);
  const std::size_t grains = (bytes + grain - 1) / grain;
  Free* block = free_lists[grains];
  if (block == nullptr) [[unlikely]] {
    return carve(grains * grain);
  }
  free_lists[grains] = block->next;
  return block;
}

inline void release(void* block, std::size_t bytes) {
  if (bytes > largest) {
    ::operator delete(block);
    return;
  }
  Free*& head = free_lists[(bytes + grain - 1) / grain];
  head = new (block) Free{head};
}

template <class T>
struct Allocator {
  using value_type = T;
  Allocator() = default;
  template <class Other>
  explicit Allocator(const Allocator<Other>& /*other*/) {}
  // NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer
  T* allocate(std::size_t count) { return static_cast<T*>(pool::allocate(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) { release(static_cast<void*>(block), count * sizeof(T)); }
  // NOLINTEND(bugprone-sizeof-expression)
  bool operator==(const Allocator&) const = default;
};

}  // namespace tropism::pool

namespace tropism {

struct Pooled {
  // NOLINTNEXTLINE(misc-new-delete-overloads): the sized delete is its partner
  static void* operator new(std::size_t bytes) { return pool::allocate(bytes); }
  static void operator delete(void* block, std::size_t bytes) { pool::release(block, bytes); }
};

/// Owned through `Ref`. One runtime belongs to one thread, so the count is plain.
template <class Derived>
struct Counted : Pooled {
  std::uint32_t references = 0;

  friend void intrusive_ptr_add_ref(Derived* object) { ++object->references; }
  friend void intrusive_ptr_release(Derived* object) {
    if (--object->references == 0) destroy(object);
  }

 private:
  friend Derived;
  Counted() = default;
  [[gnu::noinline]] static void destroy(Derived* object) { delete object; }
};

template <class T>
using Ref = boost::intrusive_ptr<T>;

}  // namespace tropism

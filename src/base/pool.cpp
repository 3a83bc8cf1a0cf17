#include "base/pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>

namespace tropism::pool {

namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// What is left of a thread's newest chunk.
struct Reserve {
  char* next = nullptr;
  std::size_t left = 0;
  std::size_t chunk = huge_page / 8;
};
thread_local constinit Reserve reserve;

/// The free memory of threads that have ended. Without heirs, a thread for each run would lose a run's memory each
/// time.
struct Estate {
  decltype(free_lists) lists;
  Reserve rest;
  Estate* older;
};
constinit std::mutex estates_mutex;
constinit Estate* estates = nullptr;

struct Testament {
  Testament() = default;
  Testament(const Testament&) = delete;
  Testament& operator=(const Testament&) = delete;
  ~Testament() {
    const std::scoped_lock lock(estates_mutex);
    auto* estate = new (std::nothrow) Estate{std::exchange(free_lists, {}), std::exchange(reserve, {}), estates};
    if (estate != nullptr) estates = estate;
  }
};

bool inherit() {
  const std::scoped_lock lock(estates_mutex);
  if (estates == nullptr) return false;
  const std::unique_ptr<Estate> estate(std::exchange(estates, estates->older));
  for (std::size_t size = 0; size < free_lists.size(); ++size) {
    Free** end = &free_lists.at(size);
    while (*end != nullptr) end = &(*end)->next;
    *end = estate->lists.at(size);
  }
  reserve = estate->rest;
  return true;
}

}  // namespace

// Huge pages mean far fewer faults, and far fewer misses in a table of millions.
void* allocate_large(std::size_t bytes) {
  auto* block = static_cast<char*>(::operator new(bytes));
  if (bytes >= 2 * huge_page) {
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(block) % huge_page;
    madvise(block + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
  }
  return block;
}

void* carve(std::size_t bytes) {
  // A million intentions give way to a million messages: what one kind has freed must serve the next.
  constexpr std::size_t least_to_borrow = 64;
  for (std::size_t larger = bytes + grain; bytes >= least_to_borrow && larger <= std::min(2 * bytes, largest);
       larger += grain) {
    if (free_lists[larger / grain] == nullptr) continue;
    auto* block = static_cast<char*>(allocate(larger));
    Free*& rest = free_lists[(larger - bytes) / grain];
    rest = new (block + bytes) Free{rest};
    return block;
  }

  auto& [next, left, chunk] = reserve;
  if (left < bytes) {
    static thread_local const Testament testament;
    if (inherit()) return allocate(bytes);
    chunk = std::min(chunk * 2, 32 * huge_page);
    next = static_cast<char*>(allocate_large(chunk));
    left = chunk;
  }
  left -= bytes;
  next += bytes;
  return next - bytes;
}

}  // namespace tropism::pool

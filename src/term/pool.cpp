#include "term/pool.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace tropism::pool {

namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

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

  static thread_local char* next = nullptr;
  static thread_local std::size_t left = 0;
  static thread_local std::size_t chunk = huge_page / 8;
  if (left < bytes) {
    chunk = std::min(chunk * 2, 32 * huge_page);
    next = static_cast<char*>(allocate_large(chunk));
    left = chunk;
  }
  left -= bytes;
  next += bytes;
  return next - bytes;
}

}  // namespace tropism::pool

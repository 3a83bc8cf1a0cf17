#include "term/pool.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace tropism::pool {

void* carve(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  thread_local char* next = nullptr;
  thread_local std::size_t left = 0;
  thread_local std::size_t chunk = huge_page / 8;
  if (left < bytes) {
    // Small runs touch few pages; large ones get huge pages, and so far fewer faults.
    chunk = std::min(chunk * 2, 8 * huge_page);
    next = static_cast<char*>(::operator new(chunk, std::align_val_t{std::min(chunk, huge_page)}));
    if (chunk >= huge_page) madvise(next, chunk, MADV_HUGEPAGE);
    left = chunk;
  }
  left -= bytes;
  next += bytes;
  return next - bytes;
}

}  // namespace tropism::pool

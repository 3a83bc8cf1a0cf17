// How another thread ends a round that is under way. The system is then good only to be looked at and destroyed, so
// nothing that a program does can depend on a halt.
#pragma once

#include <atomic>
#include <string>

namespace tropism {

/// Not a std::exception: it must pass all that deal with the mistakes of a rule.
struct Halted {
  /// Whose cycle it was, if anyone's.
  std::string agent;
};

inline constinit const std::atomic<bool> no_halt = false;
/// The flag that this thread heeds.
inline thread_local constinit const std::atomic<bool>* halt_flag = &no_halt;

/// For each loop of a round whose length the program decides.
inline void heed_halt() {
  if (halt_flag->load(std::memory_order_relaxed)) [[unlikely]] {
    throw Halted{};
  }
}

}  // namespace tropism

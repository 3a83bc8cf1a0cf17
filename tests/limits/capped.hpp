// Runs the binary under caps on its address space and CPU time, so that a limit that fails cannot take the machine.
#pragma once

#include <memory>

#include "support/process.hpp"

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define TROPISM_SANITIZED
#endif
#endif

namespace tropism::test {

/// A sanitizer maps terabytes, so the address space is then left alone.
#if defined(TROPISM_SANITIZED) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

/// A folder with a program in `main.mas`.
struct Capped {
  explicit Capped(std::string_view source) { folder.write("main.mas", source); }

  [[nodiscard]] std::unique_ptr<Process> start(const Arguments& arguments) const;
  [[nodiscard]] Outcome tropism(const Arguments& arguments) const { return start(arguments)->wait(); }
  /// As `run_source`.
  [[nodiscard]] Outcome run(const Arguments& options = {}) const;

  TemporaryFolder folder;
  unsigned megabytes = 2000;
};

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

void check_refused(const Outcome& outcome, const std::string& fragment);
/// Text of exactly this size: the two ends, with filling between.
std::string padded(std::string start, std::size_t size, std::string_view end);

}  // namespace tropism::test

// Each reader as a function of arbitrary bytes. It catches only what its reader is documented to throw, and throws if
// a property does not hold.
#pragma once

#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tropism::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
  Seeds (*seeds)();
  /// Its file in words/.
  std::string_view dictionary;
  std::size_t longest_input;
};

extern const Target source_target, term_target, fipa_target, kqml_target, sl_target, console_target, envelope_target,
    jsonl_target, snapshot_target, parcel_target;

std::span<const Target* const> targets();

/// `shown` is what a person needs to see if it does not hold.
void expect(bool holds, std::string_view shown, std::source_location where = std::source_location::current());

}  // namespace tropism::fuzz

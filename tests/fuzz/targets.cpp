#include "fuzz/targets.hpp"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

namespace tropism::fuzz {

std::span<const Target* const> targets() {
  static constexpr std::array all{&source_target,  &term_target,     &fipa_target,  &kqml_target,     &sl_target,
                                  &console_target, &envelope_target, &jsonl_target, &snapshot_target, &parcel_target};
  return all;
}

void expect(bool holds, std::string_view shown, std::source_location where) {
  if (!holds) throw std::logic_error(fmt::format("{}:{} does not hold of: {}", where.file_name(), where.line(), shown));
}

}  // namespace tropism::fuzz

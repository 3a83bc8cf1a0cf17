#include "language/compile/settings.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace tropism {

bool is_run_setting(std::string_view name) {
  constexpr std::array names{seed_setting,
                             setting_name(shuffle_setting),
                             setting_name(scheduled_setting),
                             clock_setting,
                             action_setting,
                             predicate_setting,
                             select_setting,
                             cluster_setting,
                             node_setting,
                             place_setting,
                             draws_setting,
                             setting_name(edition_setting)};
  return std::ranges::find(names, name) != names.end();
}

std::uint64_t seed_of(const std::vector<std::string>& settings) {
  std::uint64_t seed = 0;
  for (const std::string_view setting : settings) {
    if (setting_name(setting) == seed_setting) std::from_chars(setting_value(setting).begin(), setting.end(), seed);
  }
  return seed;
}

}  // namespace tropism

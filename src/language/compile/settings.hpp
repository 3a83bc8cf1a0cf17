// A run's settings, each `name=term`: the values of parameters, and what else it needs to be compiled again in the same
// way. Those go under names that no parameter can have.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tropism {

constexpr std::string_view seed_setting = "--seed";
/// The seed also orders the agents of each round.
constexpr std::string_view shuffle_setting = "--shuffle=true";
/// Of a run that `verify` has made, in which inputs say who steps.
constexpr std::string_view scheduled_setting = "--scheduled=true";
/// In such a run, a list of an agent's name and then of what `random` gives it.
constexpr std::string_view draws_setting = "--draws";

/// A stored run must replay as it ran, so one that lacks this keeps the meaning of the language's first edition.
constexpr std::string_view edition_setting = "--edition=2";

/// `real` or `virtual`. Every embedded run has it.
constexpr std::string_view clock_setting = "--clock";
/// These two are `name/arity`.
constexpr std::string_view action_setting = "--action";
constexpr std::string_view predicate_setting = "--predicate";
constexpr std::string_view select_setting = "--select";

constexpr std::string_view cluster_setting = "--cluster";
constexpr std::string_view node_setting = "--node";
/// Its value is the term `PATTERN = NODE`.
constexpr std::string_view place_setting = "--place";

constexpr std::string_view setting_name(std::string_view setting) { return setting.substr(0, setting.find('=')); }
constexpr std::string_view setting_value(std::string_view setting) { return setting.substr(setting.find('=') + 1); }

/// Whether it is one of the above, rather than a parameter.
bool is_run_setting(std::string_view name);

std::uint64_t seed_of(const std::vector<std::string>& settings);

}  // namespace tropism

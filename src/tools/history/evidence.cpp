#include "tools/history/evidence.hpp"

namespace tropism {

std::optional<Lead> Evidence::behind(std::uint32_t agent, std::string_view label, const Spark& spark) {
  const std::optional<std::uint64_t> message = message_behind(agent, label, spark);
  if (!message) return std::nullopt;
  return Lead{*message, *message == 0 ? stamp_behind(agent, spark) : std::nullopt};
}

/// 0 if no message set the rule off.
std::optional<std::uint64_t> Evidence::message_behind(std::uint32_t agent, std::string_view label, const Spark& spark) {
  if (spark.done_message != 0) {
    const Chronicle* found = chronicle_with({agent, spark.done_message});
    if (found == nullptr) return std::nullopt;
    const auto after = found->messages.lower_bound({agent, spark.done_message});
    return after == found->messages.begin() ? 0 : std::prev(after)->second;
  }
  return spark.sent + spark.read == 0 ? spark.seq : last_of_thread(label, spark);
}

/// Of a trigger's desire and its newest belief, the one that came last set it off, unless that was there all along.
std::optional<Stamp> Evidence::stamp_behind(std::uint32_t agent, const Spark& spark) {
  if (spark.action != 0) return Stamp{agent, spark.action};
  if (spark.spawn) return spark.spawn;
  if (spark.belief > spark.desire) {
    const Entry* belief = spark.desire == 0 ? nullptr : entry_at({agent, spark.belief});
    if (belief == nullptr || belief->rule != nullptr || belief->spark.action != 0) return Stamp{agent, spark.belief};
  }
  return spark.desire == 0 ? std::nullopt : std::optional(Stamp{agent, spark.desire});
}

}  // namespace tropism

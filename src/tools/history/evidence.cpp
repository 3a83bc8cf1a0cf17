#include "tools/history/evidence.hpp"

namespace tropism {

std::optional<Lead> Evidence::behind(std::uint32_t agent, std::string_view label, const DirectCause& cause) {
  const std::optional<std::uint64_t> message = message_behind(agent, label, cause);
  if (!message) return std::nullopt;
  return Lead{*message, *message == 0 ? stamp_behind(agent, cause) : std::nullopt};
}

/// 0 if no message set the rule off.
std::optional<std::uint64_t> Evidence::message_behind(std::uint32_t agent, std::string_view label,
                                                      const DirectCause& cause) {
  if (cause.done_message != 0) {
    const Chronicle* found = chronicle_with({agent, cause.done_message});
    if (found == nullptr) return std::nullopt;
    const auto after = found->messages.lower_bound({agent, cause.done_message});
    return after == found->messages.begin() ? 0 : std::prev(after)->second;
  }
  return cause.sent + cause.read == 0 ? cause.seq : last_of_thread(label, cause);
}

/// Of a trigger's desire and its newest belief, the one that came last set it off, unless that was there all along.
std::optional<Stamp> Evidence::stamp_behind(std::uint32_t agent, const DirectCause& cause) {
  if (cause.action != 0) return Stamp{agent, cause.action};
  if (cause.spawn) return cause.spawn;
  if (cause.source) return cause.source;
  if (cause.belief > cause.desire) {
    const Entry* belief = cause.desire == 0 ? nullptr : entry_at({agent, cause.belief});
    if (belief == nullptr || belief->rule != nullptr || belief->cause.action != 0 || belief->cause.source)
      return Stamp{agent, cause.belief};
  }
  return cause.desire == 0 ? std::nullopt : std::optional(Stamp{agent, cause.desire});
}

}  // namespace tropism

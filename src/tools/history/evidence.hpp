// One step back along a chain of causes. `why` and the page of `view` both take it, each over its own records.
#pragma once

#include "tools/history/chronicle.hpp"

namespace tropism {

/// A message, or else something in a mind. Neither, where the chain begins.
struct Lead {
  std::uint64_t seq = 0;
  std::optional<Stamp> stamp;
};

class Evidence {
 public:
  /// What set off a rule of this agent. Nothing if that lies before the records.
  std::optional<Lead> behind(std::uint32_t agent, std::string_view label, const DirectCause& cause);

 protected:
  ~Evidence() = default;

  /// These give nothing for what lies before the records.
  virtual const Entry* entry_at(Stamp stamp) = 0;
  virtual const Chronicle* chronicle_with(Stamp stamp) = 0;
  /// Behind a state, a timeout or a break stands the last message that the agent had seen of the thread.
  virtual std::optional<std::uint64_t> last_of_thread(std::string_view agent, const DirectCause& cause) = 0;

 private:
  std::optional<std::uint64_t> message_behind(std::uint32_t agent, std::string_view label, const DirectCause& cause);
  std::optional<Stamp> stamp_behind(std::uint32_t agent, const DirectCause& cause);
};

}  // namespace tropism

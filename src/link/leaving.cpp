#include "link/leaving.hpp"

#include <poll.h>

namespace tropism {

void leave_unless_closing(Exchange& exchange, std::uint32_t party, std::chrono::milliseconds wait,
                          const std::atomic<bool>& closing, const Bell& bell) {
  using SteadyClock = std::chrono::steady_clock;
  exchange.note_delivered(party, Exchange::not_pushed);
  exchange.begin_errand();
  for (const auto end = SteadyClock::now() + wait; !closing && SteadyClock::now() < end; bell.silence()) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - SteadyClock::now());
    pollfd rung{.fd = bell.get(), .events = POLLIN, .revents = 0};
    poll(&rung, 1, std::max(static_cast<int>(left.count()), 0));
  }
  if (!closing) exchange.leave(party);
  exchange.end_errand();
}

}  // namespace tropism

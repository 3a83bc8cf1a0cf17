#include "outside/link/leaving.hpp"

#include <thread>

namespace tropism {

void leave_unless_closing(Exchange& exchange, std::uint32_t party, const std::atomic<bool>& closing,
                          std::chrono::milliseconds least, std::chrono::milliseconds most) {
  using SteadyClock = std::chrono::steady_clock;
  exchange.note_delivered(party, Exchange::not_pushed);
  exchange.begin_errand();
  const auto began = SteadyClock::now();
  while (!closing && SteadyClock::now() - began < (exchange.may_need(party) ? std::max(least, most) : least))
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  if (!closing) exchange.leave(party);
  exchange.end_errand();
}

}  // namespace tropism

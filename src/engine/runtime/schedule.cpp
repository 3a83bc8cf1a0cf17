// A scheduled world, in which one agent steps at a time: for `verify`, and for the counterexamples that it stores.
#include <algorithm>

#include "engine/runtime/system.hpp"

namespace tropism {

void System::follow_schedule(const input::Step& step) {
  const auto agent = std::ranges::find(world_.agents, step.agent, &Agent::label);
  if (agent != world_.agents.end()) step_alone(**agent, step.mail);
}

void System::step_alone(Agent& agent, std::optional<std::size_t> mail) {
  Mailbox unread;
  std::unique_ptr<Mail> chosen;
  for (std::size_t place = 0; std::unique_ptr<Mail> each = agent.mailbox.pop(); ++place) {
    if (place == mail)
      chosen = std::move(each);
    else
      unread.push(std::move(each));
  }
  agent.has_work = false;
  if (!agent.stopped) {
    if (chosen) agent.mailbox.push(std::move(chosen));
    agent.is_external ? interpreter_.serve(agent) : step(agent);
    if (!std::exchange(world_.stopping, {}).empty()) interpreter_.stop(agent);
  } else if (chosen && chosen->kind == Mail::Kind::message) {
    turn_away_lost(*chosen);
  }
  while (std::unique_ptr<Mail> each = unread.pop()) agent.mailbox.push(std::move(each));
  world_.next_round.clear();
}

}  // namespace tropism

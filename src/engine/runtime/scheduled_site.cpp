#include "engine/runtime/scheduled_site.hpp"

#include <algorithm>

namespace tropism {

/// Even one that has stopped, or stands in for an outside party, reads its mail only in a step.
void ScheduledSite::route(std::unique_ptr<Mail> mail) {
  Agent* receiver = mail->receiver;
  receiver != nullptr ? hand(*receiver, std::move(mail)) : LocalSite::route(std::move(mail));
}

void ScheduledSite::hand(Agent& receiver, std::unique_ptr<Mail> mail) {
  receiver.mailbox.push(std::move(mail));
  world_.wake(receiver);
}

void ScheduledSite::heed(const Input& input) {
  const auto* said = std::get_if<input::Say>(&input);
  const auto* turn = std::get_if<input::Step>(&input);
  opens_at_once = (said != nullptr && said->at_once) || (turn != nullptr && turn->at_once);
  if (turn == nullptr) return;
  const auto agent = std::ranges::find(world_.agents, turn->agent, &Agent::label);
  if (agent != world_.agents.end()) step(**agent, turn->mail);
}

void ScheduledSite::step(Agent& agent, std::optional<std::size_t> mail) {
  Mailbox unread;
  std::unique_ptr<Mail> chosen;
  for (std::size_t place = 0; std::unique_ptr<Mail> each = agent.mailbox.pop(); ++place) {
    if (place == mail)
      chosen = std::move(each);
    else
      unread.push(std::move(each));
  }
  agent.has_work = false;
  // The model checker changes the roster without a word.
  if (agent.roster_seen != 0) agent.roster_seen = Roster::outdated;
  if (chosen && chosen->kind == Mail::Kind::errand) {
    interpreter_.take_errand(agent, *chosen);
  } else if (!agent.stopped) {
    if (chosen) agent.mailbox.push(std::move(chosen));
    agent.is_external ? interpreter_.serve(agent) : interpreter_.step(agent);
    if (!std::exchange(world_.stopping, {}).empty()) interpreter_.stop(agent);
  } else if (chosen && chosen->kind == Mail::Kind::message) {
    turn_away_lost(*chosen);
  }
  interpreter_.perception().refresh();
  while (std::unique_ptr<Mail> each = unread.pop()) agent.mailbox.push(std::move(each));
  world_.next_round.clear();
}

}  // namespace tropism

#include "tools/report/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "language/protocol/reply.hpp"
#include "language/term/print.hpp"
#include "tools/report/describe.hpp"

namespace tropism {
namespace {

/// Keeps the first few lines of a kind, and counts the rest.
class Listing {
 public:
  template <class Describe>
  void add(Describe describe) {
    if (++count_ <= most) (text_ += "  ") += safe(describe()) + '\n';
  }
  [[nodiscard]] std::string text(std::string_view noun) const {
    return count_ <= most ? text_
                          : fmt::format("{}  and {}\n", text_, counted(count_ - most, fmt::format("more {}", noun)));
  }

 private:
  static constexpr std::uint64_t most = 10;
  std::uint64_t count_ = 0;
  std::string text_;
};

/// Whether the peer's own side will be listed as owing the reply.
bool peer_owes(WorldView world, const Conversation& conversation, const Thread& thread) {
  const Agent* peer = world.find(thread.peer);
  const Conversation* theirs = peer == nullptr ? nullptr : peer->conversation(conversation.key);
  return theirs != nullptr && theirs->threads[theirs->local_thread(thread.number)].has_turn(theirs->role);
}

void list_threads(WorldView world, const Agent& agent, Listing& listing) {
  for (const Conversation* conversation : agent.live_conversations()) {
    if (!hold_text(world.arbiter(), *conversation).empty()) continue;
    for (const Thread& thread : conversation->threads) {
      const Role role = conversation->role;
      const auto place = [&] {
        return fmt::format("in {} ({}: {})", conversation_label(*conversation), conversation->protocol->name.text(),
                           brief(thread.standing.term));
      };
      // Where both may speak, as when the initiator may cancel, it is the participant that owes.
      const bool defers =
          thread.has_turn(other(role)) && role == Role::initiator && peer_owes(world, *conversation, thread);
      if (thread.has_turn(role) && !defers) {
        listing.add([&] {
          return fmt::format("{} owes {} a reply {}: {}", agent.label, brief(thread.peer), place(),
                             allowed_replies(*thread.standing.state, role));
        });
      } else if (thread.has_turn(other(role)) && !peer_owes(world, *conversation, thread)) {
        listing.add([&] {
          return fmt::format("{} waits for {} {}: {}", agent.label, brief(thread.peer), place(),
                             allowed_replies(*thread.standing.state, other(role)));
        });
      }
    }
  }
}

std::string held(WorldView world) {
  Listing listing;
  for (const Claim* claim : world.arbiter().claims()) {
    if (claim->stage != Claim::Stage::held) continue;
    const Conversation& conversation = *claim->conversation;
    listing.add([&] {
      return fmt::format("{} ({}) is {}", conversation_label(conversation), conversation.protocol->name.text(),
                         hold_text(world.arbiter(), conversation));
    });
  }
  const std::string all = listing.text("held conversation");
  return all.empty() ? all : "Waiting to begin:\n" + all;
}

std::string hanging(WorldView world) {
  Listing threads;
  Listing desires;
  Listing actions;
  for (const Agent* agent : world.agents()) {
    if (agent->stopped) continue;
    list_threads(world, *agent, threads);
    agent->for_each_desire([&](const Desire& desire) {
      desires.add([&] {
        return fmt::format("{} desires {}, {}", agent->label, brief(desire.formula),
                           desire.pursued > 0 ? "and is still pursuing it" : "which nothing serves");
      });
    });
    for (const Intention* intention : agent->intentions()) {
      if ((!intention->pause && !intention->lookout) || intention->parent != nullptr) continue;
      const Intention* step = intention;
      while (step->step != nullptr) step = step->step;
      actions.add([&] {
        return fmt::format(
            "{} has not finished {}{}", agent->label, brief(intention->act),
            step != intention && (step->lookout || step->kind == ActKind::declared) ? ", at " + brief(step->act) : "");
      });
    }
  }
  const std::string all = threads.text("open thread") + desires.text("desire") + actions.text("action");
  return all.empty() ? all : "Left hanging:\n" + all;
}

std::string lapses(const Lapses& all) {
  std::string text = all.count() == 0 ? "" : "Nothing handled:\n";
  for (const std::string& line : all.first()) text += "  " + safe(line) + '\n';
  const std::uint64_t others = all.count() - all.first().size();
  return others == 0 ? text : fmt::format("{}  and {} more\n", text, others);
}

std::string population(WorldView world) {
  const auto here = std::ranges::count_if(
      world.agents(), [](const auto& agent) { return !agent->is_remote && !agent->rules.environment; });
  const std::string text = counted(static_cast<std::uint64_t>(here), "agent");
  return world.placement() == nullptr
             ? text
             : fmt::format("{} on node {}", text, world.placement()->nodes[world.placement()->self]);
}

}  // namespace

std::string tally_text(const Tally& tally) {
  std::string text = counted(tally.messages(), "message");
  constexpr std::array<std::pair<EventKind, std::string_view>, 8> nouns{{{EventKind::violation, "violation"},
                                                                         {EventKind::insincere, "insincere act"},
                                                                         {EventKind::error, "rule error"},
                                                                         {EventKind::unmet, "unmet expect"},
                                                                         {EventKind::deadlock, "deadlocked call"},
                                                                         {EventKind::late, "late message"},
                                                                         {EventKind::timeout, "timeout"},
                                                                         {EventKind::broken, "broken thread"}}};
  for (const auto& [kind, noun] : nouns) {
    if (tally[kind] > 0) text += ", " + counted(tally[kind], noun);
  }
  return text;
}

std::string summary(Run& run, Stop stop) {
  WorldView world = run.system().view();
  std::string text = run.overgrowth().empty() ? std::string() : "tropism: " + safe_lines(run.overgrowth());
  text += fmt::format("{} after {}{}: {}, {}.\n", stop == Stop::finished ? "Finished" : "Stopped",
                      counted(world.round(), "round"), world.now() == 0 ? "" : ", at " + duration_text(world.now()),
                      population(world), tally_text(run.system().standing_tally()));
  text += lapses(world.lapses());
  if (stop == Stop::finished) text += hanging(world);
  if (stop == Stop::out_of_time && !world.program().expectations.empty())
    text += "The run has not ended, so no expect was tested.\n";
  text += run.is_abandoned() ? "A round that was under way has been abandoned.\n" : held(world);
  if (run.path().empty())
    return stop == Stop::finished ? text : text + "Nothing was stored, so the run cannot be resumed.\n";
  text += fmt::format("Stored in {}\n", safe(run.path().string()));
  return stop == Stop::finished ? text
                                : text + fmt::format("To go on: tropism resume {}\n", shell_word(run.path().string()));
}

}  // namespace tropism

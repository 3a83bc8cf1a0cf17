#include "host/runaway.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <vector>

#include "language/term/print.hpp"

namespace tropism {
namespace {

/// A guess that explains less than this part of the memory is no explanation.
constexpr std::uint64_t least_share = 16;
constexpr std::uint64_t bytes_an_agent = 500;

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string signature(Term term) {
  return term.kind() == Kind::compound ? fmt::format("{}/{}", term.functor()->name(), term.arity()) : brief(term);
}

/// What one agent holds of one kind.
struct Holding {
  std::uint64_t count = 0;
  /// Of their terms.
  std::uint64_t cells = 0;
  Term sample;

  void add(Term term) {
    ++count;
    if (term.tag() == Term::Tag::node) cells += term.node()->cells;
    sample = term;
  }
};

/// The sample is from the largest relation, unless one term outweighs that.
template <Space space>
Holding facts_of(const Agent& agent) {
  Holding held;
  Term sample;
  std::uint64_t heaviest = 0;
  for (const Link* link = agent.facts.all(space); link != nullptr; link = link->next) {
    const std::uint64_t before = held.cells;
    held.add(link->fact->term);
    if (const std::uint64_t weight = link->fact->relation->facts.size + held.cells - before; weight > heaviest) {
      heaviest = weight;
      sample = held.sample;
    }
  }
  held.sample = sample;
  return held;
}

Holding mail_of(const Agent& agent) {
  Holding held;
  for (const Mail* mail = agent.mailbox.first(); mail != nullptr; mail = mail->next) held.add(mail->content);
  return held;
}

Holding intentions_of(const Agent& agent) {
  Holding held;
  for (const auto* list : {&agent.running, &agent.queue}) {
    for (const Intention& intention : *list) held.add(intention.act);
  }
  return held;
}

Holding conversations_of(const Agent& agent) {
  Holding held;
  agent.conversations.for_each([&](const Conversation* conversation) { held.add(conversation->protocol->name); });
  return held;
}

struct Hoard {
  std::string_view noun;
  /// Roughly, with its indexes.
  std::uint64_t bytes_each;
  Holding (*of)(const Agent&);
};

constexpr std::array<Hoard, 5> hoards{{{"belief", 200, facts_of<Space::belief>},
                                       {"desire", 400, facts_of<Space::desire>},
                                       {"unread message", 150, mail_of},
                                       {"intention", 200, intentions_of},
                                       {"open conversation", 300, conversations_of}}};

struct Suspect {
  std::uint64_t bytes = 0;
  std::string text;
};

Suspect weigh(const World& world, const Hoard& hoard) {
  const auto bytes = [&](const Holding& held) { return (held.count * hoard.bytes_each) + (held.cells * sizeof(Term)); };
  Holding all;
  Holding most;
  const Agent* holder = nullptr;
  for (const auto& agent : world.agents) {
    const Holding held = hoard.of(*agent);
    all.count += held.count;
    all.cells += held.cells;
    if (bytes(held) <= bytes(most)) continue;
    most = held;
    holder = agent.get();
  }
  if (holder == nullptr) return {};
  std::string text =
      fmt::format("{} has {} {}{}", holder->label, grouped(most.count), hoard.noun, most.count == 1 ? "" : "s");
  if (most.cells > 100 * most.count) text += fmt::format(" of {} cells", grouped(most.cells));
  if (most.sample) text += fmt::format(", such as {}", signature(most.sample));
  if (all.count > 2 * most.count) text += fmt::format("; all the agents together have {}", grouped(all.count));
  return {bytes(all), std::move(text)};
}

Suspect population(const World& world) {
  const std::size_t count = world.agents.size();
  if (count == 0) return {};
  const auto& families = world.program.families;
  const std::size_t declared = std::transform_reduce(families.begin(), families.end(), std::size_t{0}, std::plus{},
                                                     [](const Family& family) { return family.names.size(); });
  const std::string spawned =
      count > declared ? fmt::format(", {} of them spawned", grouped(count - declared)) : std::string();
  return {count * bytes_an_agent, fmt::format("there are {} agents{}; the newest is {}", grouped(count), spawned,
                                              world.agents[count - 1]->label)};
}

/// One who keeps the run going.
std::string_view busy_agent(World& world) {
  if (!world.next_round.empty()) return world.agents[world.next_round.front()]->label;
  Deadlines& deadlines = world.clock.deadlines;
  return deadlines.empty() ? std::string_view() : deadlines.earliest().timers.front().agent.label;
}

std::string commonest_events(const Tally& tally) {
  const auto* most = std::ranges::max_element(tally.counts);
  const auto kind = static_cast<std::size_t>(most - tally.counts.begin());
  return kind == 0 ? grouped(*most) + " messages" : fmt::format("{} `{}` events", grouped(*most), event_names.at(kind));
}

}  // namespace

std::string likely_cause(World& world, Excess::Kind kind, std::string_view running, std::uint64_t unreleased_bytes) {
  const std::string_view busy = running.empty() ? busy_agent(world) : running;
  const std::string at_work = busy.empty() ? std::string() : fmt::format(", and {} is still at work", busy);
  const Tally& tally = world.recorder.tally;
  std::vector<Suspect> suspects{population(world)};
  for (const Hoard& hoard : hoards) suspects.push_back(weigh(world, hoard));
  std::ranges::stable_sort(suspects, std::greater{}, &Suspect::bytes);
  Suspect& prime = suspects.front();
  // One may only follow from the other, as each action that is done leaves a belief.
  if (const Suspect& second = suspects[1]; second.bytes > prime.bytes / 4) prime.text += ", and " + second.text;
  // With few events, it is snapshots that fill a store.
  constexpr std::uint64_t bytes_an_event = 100;
  if ((kind == Excess::Kind::disk ? tally.events() * bytes_an_event : unreleased_bytes) > prime.bytes)
    return fmt::format("there have been {}{}", commonest_events(tally), at_work);
  if (prime.bytes >= resident_memory() / least_share) return prime.text;
  if (busy.empty()) return {};
  return kind == Excess::Kind::disk
             ? fmt::format("{} is still at work", busy)
             : fmt::format("a rule of {} has very many solutions, or builds very large terms", busy);
}

}  // namespace tropism

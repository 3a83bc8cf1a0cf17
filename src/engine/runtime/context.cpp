#include <ranges>

#include "engine/mind/agenda.hpp"
#include "engine/runtime/conversation.hpp"

namespace tropism {

bool serves(const Pursuit* pursuit, const Desire& desire) {
  while (pursuit != nullptr && pursuit->desire != &desire) pursuit = pursuit->outer.get();
  return pursuit != nullptr;
}

Ref<Pursuit> pursue(Desire& desire, const Pursuit* outer) {
  Ref<Pursuit> kept;
  for (; outer != nullptr; outer = outer->outer.get()) {
    if (!outer->desire->is_dropped() && outer->desire != &desire) kept = new Pursuit(*outer->desire, std::move(kept));
  }
  return {new Pursuit(desire, std::move(kept))};
}

Ref<Pursuit> joined(Ref<Pursuit> first, Pursuit* second) {
  if (!first || first == second) return second;
  for (; second != nullptr; second = second->outer.get()) {
    if (!serves(first.get(), *second->desire)) first = pursue(*second->desire, first.get());
  }
  return first;
}

void let_go(const Pursuit* pursuit) {
  for (; pursuit != nullptr; pursuit = pursuit->outer.get()) {
    Desire& desire = *pursuit->desire;
    if (--desire.pursued == 0) desire.mind.agenda->release(desire);
  }
}

Context Context::inside(Conversation& inner) const {
  if (conversation == &inner) return *this;
  // A rule that keeps asking anew would otherwise drag along every conversation it ever had.
  constexpr int most_forgotten = 8;
  int forgotten = 0;
  boost::container::small_vector<Conversation*, 12> kept;
  for_each([&](Conversation& each) {
    if (&each != &inner && (each.live || ++forgotten <= most_forgotten)) kept.push_back(&each);
  });
  Context context{&inner, nullptr, pursuit, began};
  for (Conversation* each : std::views::reverse(kept)) context.outer = new Reaction(each, std::move(context.outer));
  return context;
}

}  // namespace tropism

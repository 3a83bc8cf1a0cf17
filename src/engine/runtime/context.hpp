// What a rule runs on behalf of, and hands on to the intentions that it forms.
#pragma once

#include "engine/mind/agenda.hpp"

namespace tropism {

struct Conversation;

/// The desires that something is being done for.
struct Pursuit : Counted<Pursuit> {
  Pursuit(Desire& its_desire, Ref<Pursuit> its_outer) : desire(&its_desire), outer(std::move(its_outer)) {}

  Ref<Desire> desire;
  Ref<Pursuit> outer;
};

bool serves(const Pursuit* pursuit, const Desire& desire);
/// `outer`, less its dropped desires, with `desire` added.
Ref<Pursuit> pursue(Desire& desire, const Pursuit* outer);

/// The desires of both.
Ref<Pursuit> joined(Ref<Pursuit> first, Pursuit* second);

/// An intention or a live conversation holds its pursuit, and so keeps other triggers for those desires waiting.
inline void hold(const Pursuit* pursuit) {
  for (; pursuit != nullptr; pursuit = pursuit->outer.get()) {
    Desire& desire = *pursuit->desire;
    if (desire.pursued++ == 0) desire.mind.agenda->begin_pursuit(desire);
  }
}
void let_go(const Pursuit* pursuit);

struct Reaction : Counted<Reaction> {
  Reaction(Ref<Conversation> its_conversation, Ref<Reaction> its_outer)
      : conversation(std::move(its_conversation)), outer(std::move(its_outer)) {}

  Ref<Conversation> conversation;
  Ref<Reaction> outer;
};

struct Context {
  /// The conversations that it reacts to, innermost first.
  Ref<Conversation> conversation;
  Ref<Reaction> outer;
  Ref<Pursuit> pursuit;
  /// The agent's clock when the outermost rule began.
  std::uint64_t began = 0;

  /// The same, reacting first to `inner`.
  [[nodiscard]] Context inside(Conversation& inner) const;

  template <class Accept>
  [[nodiscard]] Conversation* find(Accept accept) const {
    if (!conversation || accept(*conversation)) return conversation.get();
    for (const Reaction* reaction = outer.get(); reaction != nullptr; reaction = reaction->outer.get()) {
      if (accept(*reaction->conversation)) return reaction->conversation.get();
    }
    return nullptr;
  }
  template <class Visit>
  void for_each(Visit visit) const {
    static_cast<void>(find([&](Conversation& each) {
      visit(each);
      return false;
    }));
  }
};

}  // namespace tropism

#pragma once

#include "engine/mind/lookout.hpp"
#include "engine/runtime/conversation.hpp"

namespace tropism {

/// Actions that are steps of one another.
constexpr std::uint32_t max_action_depth = 100'000;

/// One entry of the stack on which `each` keeps the solutions that it has yet to act on.
struct PendingBinding {
  static constexpr std::uint32_t end_of_solution = ~0U;
  static constexpr std::uint32_t end_of_loop = ~0U - 1;

  std::uint32_t slot;
  Term value;
};

/// An action that waits for a step.
struct Pause : Pooled {
  const Rule* rule = nullptr;
  std::uint32_t next_effect = 0;
  ThinVector<Term> frame;
  ThinVector<PendingBinding> pending;
};

/// No reason means success.
struct Failure {
  Term reason{};
  /// The innermost action that failed.
  Term source{};
  /// A rule on `failed` has run for it.
  bool is_seen = false;
};

struct IntentionFields {
  /// Snapshots hold these values. A held one waits for its exclusive conversation to begin, among those running.
  enum class Phase : std::uint8_t { queued, running, held, over };

  ActKind kind = ActKind::speech;
  Phase phase = Phase::queued;
  bool opens = false;
  /// It opens only because the conversation with an outside party that it reacts to has no protocol, and has ended.
  bool answers = false;
  /// Its precondition is a `lately(…)`, and held when it was formed.
  bool was_feasible = false;
  std::uint32_t depth = 0;
  /// A bit for each argument that is a result, and so is a blank until it succeeds.
  std::uint32_t results = 0;
  /// In an environment, by what the inhabitant who asked for it knows it. Otherwise 0.
  std::uint32_t ticket = 0;
  /// The agent's clock when it was formed.
  std::uint64_t id = 0;
  Term act;  // an own action, or a speech act's performative
  Term receivers;
  Term content;
  /// Once it has failed, why.
  Term reason;
  /// The protocol that a speech act names, if any.
  const Protocol* protocol = nullptr;
  /// A speech act's.
  Ref<Conversation> conversation;
  Context context;
  ThinVector<Nested> nested;
  /// The action of which it is a step, and its own step.
  Intention* parent = nullptr;
  Intention* step = nullptr;
  std::unique_ptr<Pause> pause;
  std::unique_ptr<Timer> timer;
  /// A running `await`'s. Its condition is the first of `nested`.
  std::unique_ptr<Lookout> lookout;
  Fact* mirror = nullptr;
};

/// The agent's lists hold one reference to it, from when it is formed until it is over.
struct Intention : Hook<Intention>, Counted<Intention>, IntentionFields {
  Intention(ActKind its_kind, Context its_context) {
    kind = its_kind;
    context = std::move(its_context);
  }

  [[nodiscard]] bool has_result(std::uint32_t position) const {
    return position <= most_results && (results >> position & 1U) != 0;
  }
  /// The conversation that it belongs to, if any.
  [[nodiscard]] Conversation* home() const { return (conversation ? conversation : context.conversation).get(); }
};

}  // namespace tropism

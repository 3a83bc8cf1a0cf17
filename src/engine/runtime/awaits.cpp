// `await`: a running intention that is over when its condition holds.
#include <map>

#include "engine/runtime/interpreter.hpp"

namespace tropism {
namespace {

class FirstError final : public Faults {  // NOLINT(*-virtual-class-destructor): it is final
 public:
  void rule_error(Mind& /*mind*/, const Rule& /*rule*/, const RuleError& error) override { first = error; }

  std::optional<RuleError> first;
};

}  // namespace

void Interpreter::watch(Agent& agent, Intention& await) {
  const auto& [condition, frame] = await.nested[0];
  await.lookout = std::make_unique<Lookout>(std::span(&condition, 1), frame, agent.stirred, &await);
}

/// Always the oldest that holds, so it does not matter which others were stirred for nothing, as all are after a load.
void Interpreter::end_awaits() {
  std::map<std::uint64_t, Ref<Intention>> stirred;
  for (;;) {
    agent_->stirred.clear_and_dispose([&](const Lookout* lookout) {
      auto* await = static_cast<Intention*>(lookout->owner);
      stirred.emplace(await->id, await);
    });
    if (stirred.empty()) return;
    const Ref<Intention> oldest = std::move(stirred.extract(stirred.begin()).mapped());
    if (oldest->phase == Intention::Phase::running) test_await(*oldest);
    resume_actions();
  }
}

void Interpreter::test_await(Intention& await) {
  const Rule& condition = *await.nested[0].rule;
  if (!agent_->mirrored.has(condition.outline->reads)) world_.mirrors.extend(*agent_, condition.outline->reads);
  show_mind();
  FirstError errors;
  Lookout::News news;
  await.lookout->look(world_.solver, errors, news);
  if (errors.first) world_.recorder.rule_error(*agent_, condition, *errors.first);
  if (!news.come.empty()) return conclude(await);
  if (errors.first) fail(await, "error", world_.terms.string(errors.first->what()));
}

}  // namespace tropism

// Carries out a rule's effects. Between two effects, each cell of the frame is ground or unbound.
#include <algorithm>

#include "base/setting.hpp"
#include "engine/mind/halt.hpp"
#include "engine/runtime/interpreter.hpp"

namespace tropism {

using Op = Effect::Op;

Interpreter::Ending Interpreter::perform(Activation& activation) {
  heed_halt();
  if (const Spaces reads = activation.rule.outline->reads; !agent_->mirrored.has(reads)) [[unlikely]] {
    world_.mirrors.extend(*agent_, reads);
  }
  if (world_.observer != nullptr)
    world_.observer->running(*agent_, activation.rule, activation.frame, activation.action);
  // An action that has recovered goes on with what was left, or a loop around its `try` could hold up the round.
  if (!activation.failure.reason) bindings_.reset_work();
  activation.failure = {};
  const Setting<const Rule*> acting(world_.solver.acting, &activation.rule);
  try {
    return run_effects(activation);
  } catch (const RuleError& error) {
    world_.recorder.rule_error(*agent_, activation.rule, error);
    if (activation.action != nullptr) activation.failure = failure("error", world_.terms.string(error.what()));
    return Ending::failed;
  }
}

Interpreter::Ending Interpreter::run_effects(Activation& activation) {
  const std::span effects(activation.rule.effects);
  Term* const frame = activation.frame;
  for (std::uint32_t& next = activation.next_effect; next < effects.size();) {
    const Effect& effect = effects[next++];
    switch (effect.op) {
      case Op::believe:
        revision_.believe(bindings_.build(effect.term, frame));
        break;
      case Op::disbelieve:
        revision_.disbelieve(effect.term, frame);
        break;
      case Op::set:
        revision_.set(bindings_.build(effect.term, frame));
        break;
      case Op::adopt:
        revision_.adopt(bindings_.build(effect.term, frame), activation.origin);
        break;
      case Op::drop_desire:
        revision_.drop_desires(effect.term, frame);
        break;
      case Op::intend:
        intend(*effect.intent, activation);
        if (activation.action == nullptr) break;
        return Ending::paused;
      case Op::drop_intention:
        drop_intentions(effect, frame);
        if (activation.action != nullptr && activation.action->phase == Intention::Phase::over) return Ending::failed;
        break;
      case Op::branch:
        if (test(effect, frame)) {
          activation.took_branch = true;
        } else {
          next = effect.target;
        }
        break;
      case Op::no_branch:
        if (world_.observer != nullptr)
          world_.observer->stuck(*agent_, activation.rule, next - 1, frame, *activation.action);
        if (activation.rule.is_guarded && next == effects.size()) return Ending::declined;
        activation.failure = failure("no_branch", activation.action->act);
        return Ending::failed;
      case Op::each:
        collect(effect, activation);
        break;
      case Op::next_solution:
        if (!take_solution(activation)) next = effect.target;
        break;
      case Op::copy:
        frame[effect.first] = effect.term.tag() == Term::Tag::slot ? frame[effect.term.slot_index()]
                                                                   : bindings_.build(effect.term, frame);
        break;
      case Op::jump:
        heed_halt();
        next = effect.target;
        break;
      case Op::attempt:
        break;
    }
  }
  return Ending::done;
}

bool Interpreter::test(const Effect& branch, Term* frame) {
  show_mind();
  for (std::uint32_t slot = branch.first; slot < branch.last; ++slot) frame[slot] = Term{};
  const Bindings::Mark mark = bindings_.mark();
  if (!world_.solver.first(branch.condition, frame)) {
    bindings_.undo(mark);
    return false;
  }
  // Only a knowledge rule or `=` can leave a cell pointing into scratch memory.
  const std::span cells(frame, branch.last);
  if (!std::ranges::all_of(cells, [](Term cell) { return cell.is_ground() || !cell; })) {
    boost::container::small_vector<Term, 16> values;
    for (const Term cell : cells) values.push_back(bindings_.settled(cell));
    std::ranges::copy(values, frame);
  }
  bindings_.commit(mark);
  return true;
}

void Interpreter::collect(const Effect& each, Activation& activation) {
  show_mind();
  Term* const frame = activation.frame;
  ThinVector<PendingBinding>& pending = activation.pending;
  for (std::uint32_t slot = each.first; slot < each.last; ++slot) frame[slot] = Term{};
  pending.push_back({PendingBinding::end_of_loop, {}});
  const std::size_t start = pending.size();
  world_.solver.all(each.condition, frame, [&] {
    for (std::uint32_t slot = each.copies; slot < each.last; ++slot)
      pending.push_back({slot, bindings_.settled(frame[slot])});
    pending.push_back({PendingBinding::end_of_solution, {}});
    bindings_.spend(each.last - each.copies);
    return true;
  });
  std::ranges::reverse(std::span(pending).subspan(start));
}

bool Interpreter::take_solution(Activation& activation) {
  heed_halt();
  for (;;) {
    const PendingBinding binding = activation.pending.back();
    activation.pending.pop_back();
    if (binding.slot >= PendingBinding::end_of_loop) return binding.slot == PendingBinding::end_of_solution;
    activation.frame[binding.slot] = binding.value;
  }
}

void Interpreter::drop_intentions(const Effect& effect, Term* frame) {
  std::vector<Ref<Intention>> matches;
  revision_.for_each_match(Space::intention, effect.term, frame, [&](const Fact& fact) {
    auto* intention = static_cast<Intention*>(fact.owner);
    if (!effect.needs_conversation || intention->home() != nullptr) matches.emplace_back(intention);
  });
  for (const Ref<Intention>& intention : matches) abandon(*intention);
}

}  // namespace tropism

#include "engine/runtime/callouts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "language/compile/program.hpp"
#include "language/compile/read_term.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

std::string note_key(const input::Answer& note) { return fmt::format("{}\n{}", note.agent, note.question); }
std::string note_key(const input::Choice& note) { return note.agent; }

}  // namespace

void Callouts::begin(const Agent& agent, Intention& action) {
  begun.emplace(std::pair(agent.index, action.id), &action);
  if (embedder != nullptr) embedder->begin(agent, action);
}

Ref<Intention> Callouts::claim(Agent& agent, const input::Result& result) {
  auto found = begun.find({agent.index, result.intention});
  if (is_changed) {
    const auto last = begun.lower_bound({agent.index + 1, 0});
    found = std::find_if(begun.lower_bound({agent.index, 0}), last, [&](const auto& each) {
      return each.second->phase == Intention::Phase::running && to_string(each.second->act) == result.act;
    });
    if (found == last) return nullptr;
  }
  if (found == begun.end()) return nullptr;
  const Ref<Intention> action = begun.extract(found).mapped();
  return action->phase == Intention::Phase::running ? action : nullptr;
}

/// A question is put once in a round, so it does not matter how often or in what order a replay comes to it.
template <class Asked, class Ask>
Callouts::Note* Callouts::note(Asked asked, Ask ask) {
  std::string key = note_key(asked);
  auto found = notes_.find(key);
  if (found == notes_.end()) {
    try {
      if (embedder == nullptr || !ask(asked)) return nullptr;
    } catch (const RuleError& error) {
      asked.thrown = error.what();
    }
    found = notes_.emplace(std::move(key), Note{std::move(asked)}).first;
    order_.push_back(&found->second);
  }
  if (const std::string& thrown = std::get<Asked>(found->second.input).thrown; !thrown.empty()) throw RuleError(thrown);
  return &found->second;
}

Term Callouts::answers(const Mind& mind, Term question) {
  const auto& agent = static_cast<const Agent&>(mind);
  Note* found = note(input::Answer{agent.label, to_string(question)}, [&](input::Answer& asked) {
    asked.answers = embedder->answer(agent, question);
    return true;
  });
  if (found == nullptr) {
    throw RuleError(
        fmt::format("{} is for the embedding program to answer, and that cannot be asked in an initial "
                    "state, or of a stored run",
                    brief(question)));
  }
  try {
    if (!found->answers) found->answers = read_term(terms_, std::get<input::Answer>(found->input).answers, agent.name);
  } catch (const InputError& error) {
    throw RuleError(fmt::format("the answers to {} cannot be read: {}", brief(question), error.what()));
  }
  return found->answers;
}

Intention& Callouts::select(Agent& agent) {
  std::vector<const Intention*> queued;
  std::size_t seen = 0;
  for (const Intention& each : agent.queue) {
    if (++seen > most_choices) break;
    // The messages of one conversation keep their order.
    const auto is_ahead = [&](const Intention* other) { return other->conversation == each.conversation; };
    if (!each.conversation || std::ranges::none_of(queued, is_ahead)) queued.push_back(&each);
  }
  const auto choose = [&](input::Choice& asked) {
    asked.place = embedder->choose(agent, queued);
    return asked.place != 0;
  };
  const Note* choice = queued.size() < 2 ? nullptr : note(input::Choice{agent.label}, choose);
  const std::uint64_t place = choice == nullptr ? 0 : std::get<input::Choice>(choice->input).place;
  if (is_changed) notes_.erase(note_key(input::Choice{agent.label}));
  return const_cast<Intention&>(*queued[place < queued.size() ? place : 0]);
}

std::vector<Input> Callouts::take_notes() {
  std::vector<Input> taken;
  for (Note* each : std::exchange(order_, {})) taken.push_back(std::move(each->input));
  forget();
  return taken;
}

void Callouts::recall(const Input& input) {
  if (const auto* answer = std::get_if<input::Answer>(&input)) notes_[note_key(*answer)] = {input};
  if (const auto* choice = std::get_if<input::Choice>(&input)) notes_[note_key(*choice)] = {input};
}

void Callouts::forget() {
  // A new table, as clearing one that was once large would cost as much in every round.
  if (!is_changed && !notes_.empty()) notes_ = decltype(notes_)();
}

void Callouts::mark() const {
  for (const auto& [key, each] : notes_) terms_.mark(each.answers);
}

}  // namespace tropism

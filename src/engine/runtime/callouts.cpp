#include "engine/runtime/callouts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/errors.hpp"
#include "language/compile/program.hpp"
#include "language/compile/read_term.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

std::string note_key(std::string_view agent, std::string_view question) {
  return fmt::format("{}\n{}", agent, question);
}

std::uint64_t number_in(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

}  // namespace

void Callouts::begin(const Agent& agent, Intention& action) {
  begun.emplace(std::pair(agent.index, action.id), &action);
  if (embedder != nullptr) embedder->begin(agent, action);
}

Ref<Intention> Callouts::claim(Agent& agent, const Input& result) {
  auto found = begun.find({agent.index, number_in(result.id)});
  if (is_changed) {
    const auto last = begun.lower_bound({agent.index + 1, 0});
    found = std::find_if(begun.lower_bound({agent.index, 0}), last, [&](const auto& each) {
      return each.second->phase == Intention::Phase::running && to_string(each.second->act) == result.envelope;
    });
    if (found == last) return nullptr;
  }
  if (found == begun.end()) return nullptr;
  const Ref<Intention> action = begun.extract(found).mapped();
  return action->phase == Intention::Phase::running ? action : nullptr;
}

/// A question is put once in a round, so it does not matter how often or in what order a replay comes to it.
template <class Ask>
Callouts::Note* Callouts::note(Input::Kind kind, const Agent& agent, std::string question, Ask ask) {
  std::string key = note_key(agent.label, question);
  auto found = notes_.find(key);
  if (found == notes_.end()) {
    if (embedder == nullptr) return nullptr;
    Input input{.kind = kind, .agent = agent.label, .id = std::move(question)};
    try {
      input.content = ask();
    } catch (const RuleError& error) {
      input.content = error.what();
      input.is_text = true;
    }
    if (input.content.empty()) return nullptr;
    found = notes_.emplace(std::move(key), Note{std::move(input)}).first;
    order_.push_back(&found->second);
  }
  if (found->second.input.is_text) throw RuleError(found->second.input.content);
  return &found->second;
}

Term Callouts::answers(const Mind& mind, Term question) {
  const auto& agent = static_cast<const Agent&>(mind);
  Note* found =
      note(Input::Kind::answer, agent, to_string(question), [&] { return embedder->answer(agent, question); });
  if (found == nullptr) {
    throw RuleError(
        fmt::format("{} is for the embedding program to answer, and that cannot be asked in an initial "
                    "state, or of a stored run",
                    brief(question)));
  }
  try {
    if (!found->answers) found->answers = read_term(terms_, found->input.content, agent.name);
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
  const auto choose = [&] {
    const std::size_t place = embedder->choose(agent, queued);
    return place == 0 ? std::string() : std::to_string(place);
  };
  const Note* choice = queued.size() < 2 ? nullptr : note(Input::Kind::choice, agent, {}, choose);
  const std::uint64_t place = choice == nullptr ? 0 : number_in(choice->input.content);
  if (is_changed) notes_.erase(note_key(agent.label, {}));
  return const_cast<Intention&>(*queued[place < queued.size() ? place : 0]);
}

std::vector<Input> Callouts::take_notes() {
  std::vector<Input> taken;
  for (Note* each : std::exchange(order_, {})) taken.push_back(std::move(each->input));
  forget();
  return taken;
}

void Callouts::recall(const Input& note) { notes_[note_key(note.agent, note.id)] = {note}; }

void Callouts::forget() {
  // A new table, as clearing one that was once large would cost as much in every round.
  if (!is_changed && !notes_.empty()) notes_ = decltype(notes_)();
}

void Callouts::mark() const {
  for (const auto& [key, each] : notes_) terms_.mark(each.answers);
}

}  // namespace tropism

#include "engine/runtime/lapses.hpp"

#include <fmt/core.h>

#include "language/term/print.hpp"

namespace tropism {

/// The filter handles a failure in pursuit of a desire, and an inhabitant hears of its errand's.
bool Lapses::count(const Intention& intention) {
  if (!are_kept_ || intention.ticket != 0) return false;
  for (const Pursuit* pursuit = intention.context.pursuit.get(); pursuit != nullptr; pursuit = pursuit->outer.get()) {
    if (!pursuit->desire->is_dropped()) return false;
  }
  return ++count_ <= most_kept;
}

void Lapses::note_failure(const Agent& agent, const Intention& action, const Failure& failure) {
  // A class reports the failures of its statements itself.
  if (agent.rules.of_class != nullptr || !count(action)) return;
  const bool is_inner = failure.source && failure.source != action.act;
  first_.push_back(fmt::format("{} failed to do {}{}: {}", agent.label, brief(action.act),
                               is_inner ? ", at " + brief(failure.source) : "", brief(failure.reason)));
}

void Lapses::note_unbegun(const Agent& agent, const Intention& intention, Term act) {
  if (agent.rules.of_class == nullptr && count(intention))
    first_.push_back(fmt::format("{} stopped, and dropped {}", agent.label, brief(act)));
}

void Lapses::save(Packer& out, Terms& terms) const {
  out.number(count_);
  for (const std::string& line : first_) out.term(terms.string(line));
}

void Lapses::load(Unpacker& in) {
  count_ = in.number();
  first_.resize(std::min<std::uint64_t>(count_, most_kept));
  for (std::string& line : first_) {
    const Term text = in.ground();
    Unpacker::require(text.kind() == Kind::string);
    line = text.text();
  }
}

}  // namespace tropism

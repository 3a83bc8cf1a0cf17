#include "engine/runtime/roster.hpp"

#include <cassert>

namespace tropism {

Agent& Roster::add(const RuleSet& rules, Term name, Term number) {
  assert(find(name) == nullptr);
  if (agents_.empty() || agents_.back()->rules.language != rules.language) cohort_ends_.emplace_back();
  cohort_ends_.back() = size() + 1;
  Agent& agent =
      *agents_.emplace_back(std::make_unique<Agent>(rules, name, number, static_cast<std::uint32_t>(size())));
  directory_.insert(key_of(name), &agent);
  if (rules.reads_roster) readers_.push_back(&agent);
  return agent;
}

std::vector<Term> Roster::audience(const Agent& speaker, Term performative, const Protocol* protocol) const {
  std::vector<Term> names;
  std::size_t start = 0;
  for (const std::size_t end : cohort_ends_) {
    const std::span cohort(agents_.data() + std::exchange(start, end), agents_.data() + end);
    const Language& language = *cohort.front()->rules.language;
    if (!language.has_performative(performative.text()) ||
        (protocol != nullptr && language.protocol(protocol->name) == nullptr))
      continue;
    for (const Entry& other : cohort) {
      if (other.get() != &speaker && !other->stopped) names.push_back(other->name);
    }
  }
  return names;
}

}  // namespace tropism

// `B(allother, P)` and its kin: the same of each other agent that has not stopped.
#include <numeric>

#include "engine/mind/solver.hpp"

namespace tropism {

Term Solver::other_agent(std::size_t index) const {
  const Term name = roster.name_at(index);
  return name == mind_->name ? Term{} : name;
}

std::size_t Solver::read_roster() {
  ++unwatched_reads;
  if (!roster.size) throw RuleError("`allother` cannot be asked about here");
  if (reader_ != nullptr) {
    candidates(Space::formula, allother_, nullptr);
    mind_->roster_seen = std::max<std::uint64_t>(mind_->roster_seen, 1);
  }
  return roster.size();
}

void Solver::note_roster() {
  Facts& facts = mind_->facts;
  facts.remove(facts.add(Space::formula, allother_, 0));
}

std::vector<Term> Solver::for_each_other(Term modality) {
  std::vector<Term> all;
  for (std::size_t index = 0, count = read_roster(); index < count; ++index) {
    bindings_.spend();
    if (const Term name = other_agent(index)) all.push_back(bindings_.make(modality.sense(), {name, modality.arg(1)}));
  }
  return all;
}

const Goal* Solver::of_all_others(const Goal* goal, Term*& frame, Term modality) {
  const std::size_t count = read_roster();
  const Term subject = bindings_.try_build(modality.arg(1), nullptr);
  if (!subject) {
    // The first of them gives the variables their values.
    for (std::size_t index = 0; index < count; ++index) {
      if (const Term name = other_agent(index))
        return invoke(goal, frame, both_, {bindings_.make(modality.sense(), {name, modality.arg(1)}), modality});
    }
    return nullptr;
  }
  // A reader waits for the first that fails. Long strides make it unlikely that this is always the next to come round.
  std::size_t stride = count * 618 / 1000;
  while (count > 1 && std::gcd(stride, count) != 1) ++stride;
  for (std::size_t step = 0, index = 0; step < count; ++step, index = (index + stride) % count) {
    bindings_.spend();
    const Term name = other_agent(index);
    if (name && !believes(terms_.compound(modality.sense(), {name, subject}))) return nullptr;
  }
  return goal->next;
}

}  // namespace tropism

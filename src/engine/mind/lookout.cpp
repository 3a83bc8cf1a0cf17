#include "engine/mind/lookout.hpp"

namespace tropism {
namespace {

Term first_value(const Instance& instance) { return instance.values.empty() ? Term{} : instance.values.front(); }

}  // namespace

Lookout::Lookout(std::span<const Rule* const> conditions, std::span<const Term> given, Stirred& stirred,
                 void* its_owner)
    : owner(its_owner),
      stirred_(stirred),
      given_(given.data(), given.data() + given.size()),
      agenda_(conditions, given_) {
  agenda_.observer = this;
  stirred_.push_back(*this);
}

void Lookout::look(Solver& solver, Faults& faults, News& news) {
  news.come.clear();
  news.gone.clear();
  news_ = &news;
  std::vector<Instance*> due;
  std::vector<Join*> no_joins;
  agenda_.gather(solver, faults, due, no_joins);
  for (Instance* instance : due) {
    instance->unlink();
    instance->fired_for = instance->newest_message;
    if (!instance->values.empty() && !first_value(*instance).is_ground()) {
      faults.rule_error(solver.mind(), agenda_.derivation(instance->trigger).trigger,
                        RuleError("it gives a term with unbound variables"));
    } else if (!std::exchange(instance->fired, true)) {
      news.come.push_back(first_value(*instance));
    }
  }
  unlink();
}

void Lookout::forgotten(Instance& instance) {
  if (instance.fired) news_->gone.push_back(first_value(instance));
}

void Lookout::mark(Terms& terms) const {
  for (const Term term : given_) terms.mark(term);
  agenda_.mark(terms);
}

}  // namespace tropism

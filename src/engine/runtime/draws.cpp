#include "engine/runtime/draws.hpp"

#include <fmt/core.h>

#include "language/compile/read_term.hpp"
#include "language/term/print.hpp"

namespace tropism {

std::string draws_as_setting(Terms& terms, Term agent, std::span<const Term> draws) {
  return fmt::format("{}={}", draws_setting,
                     to_string(terms.wrap(terms.symbol(Sense::cons), {agent, terms.list(draws)})));
}

std::shared_ptr<Chance> StoredDraws::of(Program& program) {
  auto draws = std::make_shared<StoredDraws>();
  for (const std::string_view setting : program.text.settings) {
    if (setting_name(setting) != draws_setting) continue;
    const Term list = read_term(program.terms, setting_value(setting));
    if (list.sense() == Sense::cons && is_whole_list(list)) draws->lists_[list.arg(0).hash()] = elements_of(list);
  }
  return draws->lists_.empty() ? nullptr : draws;
}

Term StoredDraws::draw(const Mind& mind, Term low, Term high) {
  const auto list = lists_.find(mind.name.hash());
  if (list == lists_.end() || mind.draws >= list->second.size()) return {};
  const Term stored = list->second[mind.draws];
  // Under `replay --with`, the rules may ask for another range.
  const bool fits = low ? stored.kind() == Kind::integer && compare(low, stored) <= 0 && compare(stored, high) <= 0
                        : stored.is_number() && stored.real() >= 0 && stored.real() < 1;
  return fits ? stored : Term{};
}

}  // namespace tropism

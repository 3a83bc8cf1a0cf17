#include "tools/verify/dice.hpp"

#include <fmt/core.h>

#include "language/term/print.hpp"

namespace tropism::verify {

std::uint64_t Dice::choose(std::uint64_t count) {
  if (drawn_.size() == choices_.size()) choices_.push_back({0, count});
  return choices_[drawn_.size()].taken;
}

std::uint64_t Dice::sample(std::uint64_t last) {
  constexpr std::uint64_t stretches = 16;
  const std::uint64_t taken = choose(stretches + 2);
  if (taken < 2) return taken * last;
  return ((taken - 2) * (last / stretches)) + (hash_text(fmt::format("{} {}", seed_, taken)) % (last / stretches));
}

Term Dice::draw(const Mind& mind, Term low, Term high) {
  if (!is_rolling) {
    shortfall = "an expect or a property draws a random number, and only one value was tried";
    return {};
  }
  Term value;
  if (low) {
    const auto first = static_cast<std::uint64_t>(low.integer());
    const std::uint64_t last = static_cast<std::uint64_t>(high.integer()) - first;
    if (last >= widest_range) {
      shortfall = fmt::format("{} draws from {} to {}, which is more than {} values, and only a few were tried",
                              brief(mind.name), brief(low), brief(high), widest_range);
    }
    value = terms_.integer(static_cast<std::int64_t>(first + (last < widest_range ? choose(last + 1) : sample(last))));
  } else {
    shortfall = fmt::format("{} draws a real number, and only a few were tried", brief(mind.name));
    value = terms_.real(static_cast<double>(sample((std::uint64_t{1} << 53U) - 1)) * 0x1p-53);
  }
  return drawn_.emplace_back(Draw{mind.name, value}).value;
}

bool Dice::advance() {
  while (!choices_.empty() && ++choices_.back().taken == choices_.back().count) choices_.pop_back();
  if (choices_.empty()) return false;
  if (++outcomes_ < most_outcomes) return true;
  shortfall = fmt::format("one step can draw in more than {} ways, and only so many were tried", most_outcomes);
  return false;
}

}  // namespace tropism::verify

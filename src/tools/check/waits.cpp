// Jason's `.wait` also takes a condition. Here `wait` takes only a time.
#include "language/term/print.hpp"
#include "tools/check/checks.hpp"

namespace tropism::check {

void check_waits(Review& review) {
  for (const Rule& rule : review.program.store.rules) {
    for (const Effect& effect : rule.effects) {
      if (effect.intent == nullptr || effect.intent->kind != ActKind::wait || review.is_shipped(effect.span)) continue;
      const Term delay = effect.intent->act.arg(0);
      if (!delay.has_node() || delay.is_number()) continue;
      review.warnings.warning("wait-for-condition", effect.span,
                              fmt::format("`wait` takes a duration, and `{}` is none", brief(delay)),
                              "to wait until something holds, write `I(await(condition))`");
    }
  }
}

}  // namespace tropism::check

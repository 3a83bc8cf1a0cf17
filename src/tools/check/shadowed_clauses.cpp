// A clause of an action that an earlier one always beats.
#include <map>

#include "language/compile/walk.hpp"
#include "tools/check/checks.hpp"

namespace tropism::check {
namespace {

bool takes_all(const Rule& clause) {
  std::set<std::uint32_t> slots;
  return !clause.is_guarded && clause.condition == nullptr &&
         std::ranges::all_of(clause.head.act.args(), [&](Term arg) {
           return arg == Term::anonymous() || (arg.tag() == Term::Tag::slot && slots.insert(arg.slot_index()).second);
         });
}

}  // namespace

void check_clauses(Review& review) {
  std::set<const Rule*> reported;
  for (const RuleSet& rules : review.program.rule_sets) {
    std::map<const Symbol*, const Rule*> last_taken;
    for (const Rule* clause : rules.all) {
      if (clause->kind != RuleKind::action || review.is_shipped(clause->span)) continue;
      const Rule*& earlier = last_taken[clause->head.act.functor()];
      if (earlier == nullptr) {
        if (takes_all(*clause)) earlier = clause;
      } else if (reported.insert(clause).second) {
        review.warnings.warning("shadowed-clause", clause->span,
                                fmt::format("this clause is never taken, as the one at {} always is",
                                            review.program.sources.place(earlier->span)),
                                "put the more particular clause first; to go on after a failure, use `try … else`");
      }
    }
  }
}

}  // namespace tropism::check

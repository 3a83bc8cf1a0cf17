#include "tools/prove/outline.hpp"

#include <fmt/core.h>

#include "language/compile/program.hpp"
#include "tools/prove/substitution.hpp"

namespace tropism::prove {

using namespace classes;  // NOLINT(google-build-using-namespace)
using Sort = Statement::Kind;

namespace {

constexpr std::uint64_t most_parts = 20'000;
constexpr std::uint32_t most_levels = 1000;

bool can_be_derived(const Statement& statement) {
  return !statement.precondition && statement.kind != Sort::loop && statement.kind != Sort::call &&
         statement.kind != Sort::answer && statement.kind != Sort::end;
}

Assertion written(const Class& owner, const Expr& formula, Span span, Span otherwise) {
  if (formula) return {all_of({owner.invariant, formula}), span};
  return {owner.invariant, otherwise};
}

}  // namespace

Outline::Outline(const Model& model, const Sources& sources, Overflow overflow) : overflow_(overflow) {
  for (const Routine* routine : model.routines()) {
    std::vector<Assertion>& assertions = assertions_[routine];
    for (const Statement& each : routine->statements)
      assertions.push_back(written(*routine->owner, each.precondition, each.precondition_span, each.span));
    for (std::size_t index = assertions.size(); index-- > 0;) {
      const Statement& statement = routine->statements[index];
      if (!can_be_derived(statement)) continue;
      const Expr derived = weakest(*routine, statement);
      if (derived->size > most_parts || derived->height > most_levels) {
        throw InputError(
            fmt::format("{}: the weakest precondition of what follows is too large; write an assertion here",
                        sources.place(statement.span)));
      }
      assertions[index] = {derived, statement.span, true};
    }
  }
}

Assertion Outline::postcondition(const Routine& method) {
  return written(*method.owner, method.postcondition, method.postcondition_span, method.span);
}

Expr Outline::weakest(const Routine& routine, const Statement& statement) const {
  return if_survived(statement, overflow_, weakest_unless_halted(routine, statement));
}

Expr Outline::weakest_unless_halted(const Routine& routine, const Statement& statement) const {
  if (statement.kind == Sort::give_back)
    return substitute(postcondition(routine).formula, {{routine.result, statement.args[0]}});
  const Expr& after = at(routine, statement.next).formula;
  const Variable& self = *routine.owner->self;
  switch (statement.kind) {
    case Sort::assign:
      return substitute(after, {{statement.target, statement.args[0]}});
    case Sort::create:
      return before_effect(substitute(after, {{statement.target, use(*statement.created)}}), statement, self);
    case Sort::set_field:
    case Sort::assert_belief:
    case Sort::retract_belief:
      return before_effect(after, statement, self);
    case Sort::choice:
    case Sort::loop: {
      const Expr& otherwise = at(routine, statement.otherwise).formula;
      if (after == otherwise || (is_true(after) && is_true(otherwise))) return after;
      return make({.op = Op::conditional, .type = bool_type, .args = {statement.args[0], after, otherwise}});
    }
    default:
      return after;
  }
}

}  // namespace tropism::prove

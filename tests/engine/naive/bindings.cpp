#include "bindings.hpp"

#include <cmath>

namespace naive {
namespace {

double calculate(const Term& sum) {
  if (sum[0].kind() != Kind::number || sum[1].kind() != Kind::number) throw RuleError();
  const double left = sum[0].number();
  const double right = sum[1].number();
  if (sum.name() == "+") return left + right;
  if (sum.name() == "-") return left - right;
  if (sum.name() == "*") return left * right;
  if (right == 0) throw RuleError();
  if (sum.name() == "/") return left / right;
  const double quotient = std::floor(left / right);
  return sum.name() == "div" ? quotient : left - (quotient * right);
}

}  // namespace

const Term* Bindings::follow(const Term* term) const {
  if (term->ground()) return term;
  if (term->is_variable()) {
    for (const Link* link = newest_.get(); link != nullptr; link = link->older.get()) {
      if (link->variable.same_functor(*term)) return follow(&link->value);
    }
  } else if (term->is("~", 1)) {
    const Term* negated = follow(&term->args().front());
    if (negated->is("~", 1)) return follow(&negated->args().front());
  }
  return term;
}

bool Bindings::extend(const Term& left, const Term& right) {
  const Term& a = *follow(&left);
  const Term& b = *follow(&right);
  if (a.same_functor(b)) {
    for (std::size_t i = 0; i < a.args().size(); ++i) {
      if (!extend(a[i], b[i])) return false;
    }
    return true;
  }
  if (!a.is_variable() && !b.is_variable()) return false;
  newest_ = std::make_shared<const Link>(b.is_variable() ? Link{b, a, newest_} : Link{a, b, newest_});
  return true;
}

std::optional<Bindings> Bindings::unify(const Term& left, const Term& right) const {
  Bindings extended = *this;
  if (!extended.extend(left, right)) return std::nullopt;
  return extended;
}

Term Bindings::evaluate(const Term& term) const {
  const Term& found = *follow(&term);
  if (found.ground() || found.is_variable()) return found;
  const Term filled = found.map([this](const Term& arg) { return evaluate(arg); });
  return filled.kind() == Kind::arithmetic ? number(calculate(filled)) : filled;
}

Term Bindings::value(const Term& term) const {
  Term result = evaluate(term);
  if (!result.ground()) throw RuleError();
  return result;
}

}  // namespace naive

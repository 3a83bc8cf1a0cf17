#include "bindings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace naive {
namespace {

double number_of(const Term& term) {
  if (term.kind() != Kind::number) throw RuleError();
  return term.number();
}

double of_one(const std::string& name, const Term& arg) {
  if (name == "length" || name == "sum") {
    if (!arg.is_list()) throw RuleError();
    double total = 0;
    for (const Term& item : arg.args()) total += name == "sum" ? number_of(item) : 1;
    return total;
  }
  const double x = number_of(arg);
  const std::map<std::string, double> values = {
      {"abs", std::abs(x)},      {"sqrt", std::sqrt(x)},  {"exp", std::exp(x)}, {"log", std::log(x)},
      {"sin", std::sin(x)},      {"cos", std::cos(x)},    {"tan", std::tan(x)}, {"floor", std::floor(x)},
      {"ceiling", std::ceil(x)}, {"round", std::round(x)}};
  return values.at(name);
}

double calculate(const Term& sum) {
  if (sum.args().size() == 1) return of_one(sum.name(), sum[0]);
  const double left = number_of(sum[0]);
  const double right = number_of(sum[1]);
  if (sum.name() == "min") return std::min(left, right);
  if (sum.name() == "max") return std::max(left, right);
  if (sum.name() == "pow") return std::pow(left, right);
  if (sum.name() == "atan2") return std::atan2(left, right);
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
  if (a.is_open_record() && b.is_record()) return extend_record(a, b);
  if (b.is_open_record() && a.is_record()) return extend_record(b, a);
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

bool Bindings::extend_record(const Term& open, const Term& whole) {
  Terms named;
  Terms rest;
  for (const Term& field : whole.args()) {
    const bool is_named = std::ranges::any_of(open[0].args(), [&](const Term& own) { return own[0] == field[0]; });
    (is_named ? named : rest).push_back(field);
  }
  return extend(open[0], record(named)) && extend(open[1], record(rest));
}

std::optional<Bindings> Bindings::unify(const Term& left, const Term& right) const {
  Bindings extended = *this;
  if (!extended.extend(left, right)) return std::nullopt;
  return extended;
}

Term Bindings::evaluate(const Term& term) const {
  const Term& found = *follow(&term);
  if (found.ground() || found.is_variable()) return found;
  Term filled = found.map([this](const Term& arg) { return evaluate(arg); });
  if (filled.is_open_record() && filled[1].is_record()) {
    Terms fields = filled[0].args();
    fields.insert(fields.end(), filled[1].args().begin(), filled[1].args().end());
    return record(fields);
  }
  if (filled.kind() != Kind::arithmetic) return filled;
  const double result = calculate(filled);
  if (!std::isfinite(result)) throw RuleError();
  return number(result + 0.0);  // the sum turns -0 into 0
}

Term Bindings::value(const Term& term) const {
  Term result = evaluate(term);
  if (!result.ground()) throw RuleError();
  return result;
}

}  // namespace naive

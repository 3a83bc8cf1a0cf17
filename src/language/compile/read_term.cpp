#include "language/compile/read_term.hpp"

#include <fmt/core.h>

#include <ranges>

#include "base/errors.hpp"
#include "language/compile/patterns.hpp"
#include "language/syntax/parse.hpp"
#include "language/term/characters.hpp"
#include "language/term/records.hpp"

namespace tropism {
namespace {

using ast::Expr;
using ast::Form;

class TermReader {
 public:
  TermReader(Terms& terms, std::string_view text, Term speaker) : terms_(terms), speaker_(speaker) {
    sources_.add({"", std::string(text), false});
  }

  Term read() {
    Diagnostics diagnostics;
    if (const auto expr = parse_expression(sources_, 0, diagnostics)) return term(*expr);
    const Diagnostic& first = diagnostics.all().at(0);
    refuse(first.span, fmt::format("{} ({})", first.message, first.hint));
  }

 private:
  [[noreturn]] void refuse(Span span, std::string_view why) const {
    const auto [line, column] = sources_.position(span);
    throw InputError(fmt::format("at {}column {}: {}", line == 1 ? "" : fmt::format("line {}, ", line), column, why));
  }

  Term chain(const Expr& expr, Sense sense, Term last) {
    for (const Expr& part : std::views::reverse(expr.args))
      last = last ? terms_.compound(sense, {term(part), last}) : term(part);
    return last;
  }

  [[nodiscard]] Term self(const Expr& expr) const {
    if (!speaker_) refuse(expr.span, "there is no `self` here; name the agent");
    return speaker_;
  }

  Term compound(const Expr& expr) {
    if (expr.args.size() > max_arity) refuse(expr.span, fmt::format("a term has more than {} arguments", max_arity));
    std::vector<Term> args;
    if (is_modal(expr) && expr.args.size() == 1) args.push_back(self(expr));
    for (const Expr& arg : expr.args) args.push_back(term(arg));
    if (expr.form == Form::complement) return terms_.complement(args[0]);
    return terms_.pattern(functor_of(terms_, expr, args.size()), args);
  }

  Term record(const Expr& expr) {
    std::vector<Term> fields;
    for (std::size_t index = 0; index + 1 < expr.args.size(); index += 2)
      fields.push_back(terms_.compound(Sense::equal, {term(expr.args[index]), term(expr.args[index + 1])}));
    const Term written = record_of(terms_, std::move(fields));
    return expr.form == Form::record ? written : joined_records(terms_, written, term(expr.args.back()));
  }

  Term term(const Expr& expr) try {
    if (const Term simple = simple_term(terms_, expr)) return simple;
    switch (expr.form) {
      case Form::self:
        return self(expr);
      case Form::list:
        return chain(expr, Sense::cons, terms_.nil());
      case Form::open_list:
        return chain(expr, Sense::cons, {});
      case Form::record:
      case Form::open_record:
        return record(expr);
      case Form::conjunction:
      case Form::disjunction:
        return chain(expr, sense_of(expr.form), {});
      case Form::variable:
        refuse(expr.span,
               fmt::format("{0} is a variable; write '{0}' for an atom, or \"{0}\" for a string", expr.text));
      case Form::parameter:
      case Form::otherwise:
      case Form::opening:
      case Form::attempt:
        refuse(expr.span, fmt::format("`{}` belongs in a program, and is no term", sources_.text(expr.span)));
      default:
        return compound(expr);
    }
  } catch (const RuleError& error) {
    refuse(expr.span, error.what());
  }

  Terms& terms_;
  Term speaker_;
  Sources sources_;
};

}  // namespace

Term read_term(Terms& terms, std::string_view text, Term speaker) {
  const bool is_word = std::ranges::all_of(text, [](char each) { return each == '_' || (each >= 'a' && each <= 'z'); });
  return is_word && is_plain_name(text) ? terms.atom(text) : TermReader(terms, text, speaker).read();
}

}  // namespace tropism

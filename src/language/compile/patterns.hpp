// Terms as written become patterns: variables get slots, shorthands are filled in, constant arithmetic is done.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "language/compile/names.hpp"

namespace tropism {

/// The values of `$name`, after `--set`.
class Parameters {
 public:
  Parameters(const Compilation& compilation, const Parsed& parsed);
  Term value(const ast::Name& name);
  /// Works out a term that stands in no rule. `place` is what the error about `self` calls its place.
  Term constant(const ast::Expr& expr, std::string_view place);
  /// A name that no source text can spell, by which a syntax tree can hold the value.
  std::string name_for(Term value);

 private:
  Term value_of(const ast::Parameter& parameter, Span reference);

  const Compilation& compilation_;
  Names<ast::Parameter> names_;
  Ancestry ancestry_;
  std::map<std::string, const ast::Expr*> settings_;
  std::map<const ast::Parameter*, Term> values_;
  std::map<std::string, Term> unspelt_;
};

enum class Bound : std::uint8_t { no, maybe, yes };

struct Variable {
  Term slot;
  Bound bound = Bound::no;
};

/// The variables in sight. A copy, put back later, ends the bindings made in between.
using Scope = std::map<std::string, Variable, std::less<>>;

/// Arithmetic taken out of a pattern that is to be matched, and the slot that stands in for it.
struct Hoisted {
  Term slot;
  const ast::Expr* expression;
};

class Patterns {
 public:
  Patterns(const Compilation& compilation, Parameters& parameters, std::vector<Slot>& slots)
      : compilation_(compilation), terms_(compilation.program.terms), parameters_(parameters), slots_(slots) {}

  /// A term to be built: its variables must be bound.
  Term value(const ast::Expr& expr) { return compile(expr, Use::value); }
  /// A value that is worked out now.
  Term constant(const ast::Expr& expr);
  /// A term to be matched. Its variables are declared; `bind` says when they have values.
  Term pattern(const ast::Expr& expr) { return compile(expr, Use::pattern); }
  /// As `pattern`, with the arithmetic left in `hoisted`, so that indexes never have to evaluate anything.
  Term indexed(const ast::Expr& expr) { return compile(expr, Use::indexed); }

  /// Reports the named variables that are unbound, but lets `_` pass.
  void require_named_bound(const ast::Expr& expr);
  void bind(const ast::Expr& expr, Bound bound = Bound::yes);
  /// The least bound of its variables.
  [[nodiscard]] Bound boundness(const ast::Expr& expr) const;
  Term new_slot(std::string_view name, Span span);
  Term temporary(Span span) { return new_slot({}, span); }
  Term make(std::string_view name, std::initializer_list<Term> args);
  Term make(Sense sense, std::initializer_list<Term> args);
  [[nodiscard]] std::uint32_t slot_count() const { return static_cast<std::uint32_t>(slots_.size()); }

  Scope scope;
  std::vector<Hoisted> hoisted;
  /// The item that is being compiled, if any.
  Span rule;
  /// Where there is no agent, what the error about `self` calls the place.
  std::string_view selfless;
  /// In a model, `self` is its owner.
  Term self_term = Term::self();
  /// It has met a modality of `allother`.
  bool names_all_others = false;

 private:
  enum class Use : std::uint8_t { value, pattern, indexed };

  Term compile(const ast::Expr& expr, Use use);
  Term variable(const ast::Expr& expr, Use use);
  [[nodiscard]] bool was_in_faulty_part(const ast::Expr& variable) const;
  Term self(const ast::Expr& expr);
  Term compound(const ast::Expr& expr, Use use);
  Term chain(const ast::Expr& expr, Sense sense, Term last, Use use);
  Term record(const ast::Expr& expr, Use use);
  Term arithmetic(const ast::Expr& expr);

  const Compilation& compilation_;
  Terms& terms_;
  Parameters& parameters_;
  std::vector<Slot>& slots_;
  std::map<std::string_view, std::uint32_t> slots_named_;
};

/// An operator of arithmetic, or a function that is evaluated.
bool is_arithmetic(const ast::Expr& expr);
bool is_comparison(const ast::Expr& expr);
/// `&`, `|` or `not`.
bool is_connective(const ast::Expr& expr);
/// `B`, `D`, `I`, `K` or `U`, with one argument or two.
bool is_modal(const ast::Expr& expr);
/// A modality of `self`, written or implied.
bool is_own(const ast::Expr& modal);
bool is_callable(const ast::Expr& expr);
Sense sense_of(ast::Form form);
/// An atom, a number, a string or a blank. None for any other form.
Term simple_term(Terms& terms, const ast::Expr& expr);
/// Of a compound or an operator.
const Symbol* functor_of(Terms& terms, const ast::Expr& expr, std::size_t arity);
/// Whether a variable of this name stands in the expression; with `in_arithmetic` false, outside its arithmetic.
bool mentions(const ast::Expr& expr, std::string_view name, bool in_arithmetic = true);

template <class Visit>
void for_each_variable(const ast::Expr& expr, const Visit& visit) {
  if (expr.form == ast::Form::variable) visit(expr);
  for (const ast::Expr& arg : expr.args) for_each_variable(arg, visit);
}

}  // namespace tropism

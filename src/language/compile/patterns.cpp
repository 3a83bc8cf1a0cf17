#include "language/compile/patterns.hpp"

#include <algorithm>
#include <ranges>

#include "base/errors.hpp"
#include "language/syntax/lexer.hpp"
#include "language/term/arithmetic.hpp"
#include "language/term/maths.hpp"
#include "language/term/records.hpp"

namespace tropism {

using ast::Expr;
using ast::Form;

bool is_arithmetic(const Expr& expr) { return expr.form >= Form::add; }
bool is_comparison(const Expr& expr) { return expr.form >= Form::equal && expr.form <= Form::at_least; }
bool is_connective(const Expr& expr) {
  return expr.form == Form::conjunction || expr.form == Form::disjunction || expr.form == Form::negation;
}
bool is_callable(const Expr& expr) { return expr.form == Form::atom || expr.form == Form::compound; }

bool is_modal(const Expr& expr) {
  return expr.form == Form::compound && expr.args.size() <= 2 &&
         (expr.text == "B" || expr.text == "D" || expr.text == "I" || expr.text == "K" || expr.text == "U");
}

bool is_own(const Expr& modal) { return modal.args.size() == 1 || modal.args[0].form == Form::self; }

bool mentions(const Expr& expr, std::string_view name, bool in_arithmetic) {
  if (expr.form == Form::variable) return expr.text == name;
  return (in_arithmetic || !is_arithmetic(expr)) &&
         std::ranges::any_of(expr.args, [&](const Expr& arg) { return mentions(arg, name, in_arithmetic); });
}

Sense sense_of(Form form) {
  static const std::map<Form, Sense> senses{{Form::disjunction, Sense::disjunction},
                                            {Form::conjunction, Sense::conjunction},
                                            {Form::implication, Sense::implication},
                                            {Form::negation, Sense::negation},
                                            {Form::each, Sense::each},
                                            {Form::set, Sense::set},
                                            {Form::after, Sense::after},
                                            {Form::equal, Sense::equal},
                                            {Form::unequal, Sense::unequal},
                                            {Form::less, Sense::less},
                                            {Form::at_most, Sense::at_most},
                                            {Form::greater, Sense::greater},
                                            {Form::at_least, Sense::at_least},
                                            {Form::in_conversation, Sense::in_conversation},
                                            {Form::complement, Sense::complement},
                                            {Form::add, Sense::add},
                                            {Form::subtract, Sense::subtract},
                                            {Form::multiply, Sense::multiply},
                                            {Form::divide, Sense::divide},
                                            {Form::quotient, Sense::quotient},
                                            {Form::remainder, Sense::remainder},
                                            {Form::minus, Sense::minus}};
  return senses.at(form);
}

Term simple_term(Terms& terms, const Expr& expr) {
  switch (expr.form) {
    case Form::atom:
      return terms.atom(expr.text);
    case Form::integer:
      return terms.integer(expr.integer);
    case Form::real:
      return terms.real(expr.real);
    case Form::string:
      return terms.string(expr.text);
    case Form::blank:
      return terms.compound(Sense::blank, {terms.atom(expr.text)});
    default:
      return {};
  }
}

const Symbol* functor_of(Terms& terms, const Expr& expr, std::size_t arity) {
  return expr.form == Form::compound || expr.form == Form::function
             ? terms.symbol(expr.text, static_cast<std::uint32_t>(arity))
             : terms.symbol(sense_of(expr.form));
}

Parameters::Parameters(const Compilation& compilation, const Parsed& parsed)
    : compilation_(compilation),
      names_(compilation, "parameter", parsed, &ast::File::parameters),
      ancestry_(compilation, "uses") {
  for (const ast::Parameter& setting : parsed.settings) {
    if (is_run_setting(setting.name.text)) continue;
    settings_[setting.name.text] = &setting.value;
    std::vector<std::string> known;
    for (const ast::Parameter* parameter : names_.all()) known.push_back(parameter->name.text);
    if (std::ranges::find(known, setting.name.text) != known.end()) continue;
    throw InputError(fmt::format("--set {0}: unknown parameter `{0}`; {1}", setting.name.text,
                                 suggest(setting.name.text, known, "the parameters are " + listing(known))));
  }
  for (const ast::Parameter* parameter : names_.all()) value_of(*parameter, parameter->name.span);
}

std::string Parameters::name_for(Term value) {
  return unspelt_.emplace(fmt::format("#{}", unspelt_.size()), value).first->first;
}

Term Parameters::value(const ast::Name& name) {
  if (const auto found = unspelt_.find(name.text); found != unspelt_.end()) return found->second;
  const ast::Parameter* parameter = names_.find(name);
  return parameter == nullptr ? Term::small(0) : value_of(*parameter, name.span);
}

Term Parameters::constant(const Expr& expr, std::string_view place) {
  std::vector<Slot> slots;
  Patterns patterns(compilation_, *this, slots);
  patterns.selfless = place;
  return patterns.constant(expr);
}

Term Parameters::value_of(const ast::Parameter& parameter, Span reference) {
  if (const auto known = values_.find(&parameter); known != values_.end()) return known->second;
  Term value = Term::small(0);
  ancestry_.enter(parameter.name, reference, [&] {
    const auto setting = settings_.find(parameter.name.text);
    const Expr& expr = setting == settings_.end() ? parameter.value : *setting->second;
    value = constant(expr, "a parameter");
  });
  return values_[&parameter] = value;
}

Term Patterns::constant(const Expr& expr) {
  const std::size_t errors = compilation_.diagnostics->all().size();
  const Term term = value(expr);
  if (term.is_ground()) return term;
  // A variable is reported only where it first stands, and nothing is once there are many errors.
  bool is_faulty = errors != compilation_.diagnostics->all().size() || compilation_.diagnostics->full();
  for_each_variable(expr, [&](const Expr& /*variable*/) { is_faulty = true; });
  if (is_faulty) return Term::small(0);
  try {
    return Bindings(terms_).build(term, nullptr);
  } catch (const RuleError& error) {
    compilation_.error(expr.span, error.what(), "this value is needed before the run starts");
    return Term::small(0);
  }
}

Term Patterns::new_slot(std::string_view name, Span span) {
  if (slots_.size() == Term::max_slots) {
    compilation_.error({span.file, slots_.back().offset, slots_.back().offset + 1},
                       fmt::format("this rule has more than {} variables", Term::max_slots), "split it");
    return Term::anonymous();
  }
  const Term atom = name.empty() ? Term{} : terms_.atom(name);
  slots_.push_back({atom, span.begin, atom ? slots_named_[atom.text()]++ : 0});
  return Term::slot(slot_count() - 1, terms_.symbol(name.empty() ? "_" : name, 0));
}

Term Patterns::make(std::string_view name, std::initializer_list<Term> args) {
  return terms_.pattern(terms_.symbol(name, static_cast<std::uint32_t>(args.size())), args);
}

Term Patterns::make(Sense sense, std::initializer_list<Term> args) {
  return terms_.pattern(terms_.symbol(sense), args);
}

void Patterns::require_named_bound(const Expr& expr) {
  for_each_variable(expr, [&](const Expr& variable) {
    if (variable.text != "_") value(variable);
  });
}

void Patterns::bind(const Expr& expr, Bound bound) {
  if (expr.form == Form::variable) {
    if (const auto found = scope.find(expr.text); found != scope.end())
      found->second.bound = std::max(found->second.bound, bound);
  } else if (!is_arithmetic(expr)) {
    for (const Expr& arg : expr.args) bind(arg, bound);
  }
}

Bound Patterns::boundness(const Expr& expr) const {
  Bound least = Bound::yes;
  for_each_variable(expr, [&](const Expr& variable) {
    const auto found = scope.find(variable.text);
    least = std::min(least, found == scope.end() ? Bound::no : found->second.bound);
  });
  return least;
}

Term Patterns::compile(const Expr& expr, Use use) try {
  if (const Term term = simple_term(terms_, expr)) return term;
  switch (expr.form) {
    case Form::variable:
      return variable(expr, use);
    case Form::self:
      return self(expr);
    case Form::parameter:
      return parameters_.value({expr.text, expr.span});
    case Form::list:
      return chain(expr, Sense::cons, terms_.nil(), use);
    case Form::open_list:
      return chain(expr, Sense::cons, {}, use);
    case Form::record:
    case Form::open_record:
      return record(expr, use);
    case Form::conjunction:
    case Form::disjunction:
      return chain(expr, sense_of(expr.form), {}, use);
    case Form::otherwise:
      compilation_.error(expr.span, "`else` is not a term", "it starts the last branch, as in `c -> e | else -> f`");
      return terms_.nil();
    case Form::attempt:
      compilation_.error(expr.span, "`try … else` is not a term", "it is an effect of an action");
      return terms_.nil();
    case Form::opening:
      compilation_.error(expr.span, "`@ new C` is not a term",
                         "it belongs in an effect, as in `I(request(R, A) @ new C)`");
      return terms_.nil();
    default:
      if (!is_arithmetic(expr)) return compound(expr, use);
      if (use != Use::indexed || (boundness(expr) == Bound::yes && arithmetic(expr).is_ground()))
        return arithmetic(expr);
      return hoisted.emplace_back(Hoisted{temporary(expr.span), &expr}).slot;
  }
} catch (const RuleError& error) {
  compilation_.error(expr.span, error.what(), "make the term smaller");
  return terms_.nil();
}

Term Patterns::variable(const Expr& expr, Use use) {
  if (expr.text == "_") {
    if (use == Use::value)
      compilation_.error(expr.span, "`_` is never bound, but a value is needed here",
                         "write a term, or a variable that is bound earlier");
    return Term::anonymous();
  }
  const auto [found, added] = scope.try_emplace(expr.text);
  Variable& variable = found->second;
  if (added) variable.slot = new_slot(expr.text, expr.span);
  if (use == Use::value && variable.bound == Bound::no && !was_in_faulty_part(expr)) {
    std::vector<std::string> bound;
    for (const auto& [name, other] : scope) {
      if (other.bound != Bound::no && name.size() > 2) bound.push_back(name);
    }
    compilation_.error(expr.span, fmt::format("the variable {} is used before anything binds it", expr.text),
                       suggest(expr.text, bound,
                               "bind it in the head or in a condition before `->`; an atom starts with a small letter "
                               "or is quoted, and what is asked for is a `?blank`"));
    variable.bound = Bound::maybe;
  }
  return variable.slot;
}

/// A part that has an error is not compiled, though it may have been meant to bind the variable.
bool Patterns::was_in_faulty_part(const Expr& variable) const {
  return std::ranges::any_of(compilation_.diagnostics->all(), [&](const Diagnostic& error) {
    const Span part = error.span;
    if (part.file != rule.file || part.begin < rule.begin || part.end > std::min(rule.end, variable.span.begin))
      return false;
    const std::string_view text = compilation_.program.sources.text(part);
    Diagnostics unread;
    return text != variable.text &&
           std::ranges::count(syntax::tokenise(text, 0, unread).all, variable.text, &syntax::Token::text) > 0;
  });
}

Term Patterns::self(const Expr& expr) {
  if (selfless.empty()) return self_term;
  compilation_.error(expr.span, fmt::format("`self` has no meaning in {}", selfless),
                     "name the agent or use a variable; note that B(p) is short for B(self, p)");
  return terms_.nil();
}

Term Patterns::compound(const Expr& expr, Use use) {
  if (expr.args.size() > max_arity) throw LimitError(fmt::format("a term has more than {} arguments", max_arity));
  boost::container::small_vector<Term, 4> args;
  Program& program = compilation_.program;
  const bool is_modality = is_modal(expr) && (!program.is_first_edition || expr.text != "U");
  if (is_modality && expr.args.size() == 1) args.push_back(self(expr));
  for (const Expr& arg : expr.args) args.push_back(compile(arg, use));
  if (is_modality && !program.is_first_edition) {
    names_all_others = names_all_others || args[0] == terms_.atom("allother");
    program.may_doubt = program.may_doubt || (expr.text == "U" && !compilation_.is_shipped(expr.span));
  }
  return terms_.pattern(functor_of(terms_, expr, args.size()), {args.data(), args.size()});
}

Term Patterns::chain(const Expr& expr, Sense sense, Term last, Use use) {
  std::vector<Term> parts;
  for (const Expr& arg : expr.args) parts.push_back(compile(arg, use));
  if (last) parts.push_back(last);
  Term rest = parts.back();
  std::uint32_t open = 0;
  for (const Term part : parts | std::views::reverse | std::views::drop(1)) {
    rest = make(sense, {part, rest});
    if (!rest.is_ground() && ++open > max_term_depth) {
      throw LimitError(fmt::format("a chain with variables in it has more than {} parts", max_term_depth));
    }
  }
  return rest;
}

Term Patterns::record(const Expr& expr, Use use) {
  std::vector<Term> fields;
  for (std::size_t index = 0; index + 1 < expr.args.size(); index += 2)
    fields.push_back(make(Sense::equal, {terms_.atom(expr.args[index].text), compile(expr.args[index + 1], use)}));
  const Term written = record_of(terms_, std::move(fields));
  if (expr.form == Form::record) return written;
  const Term rest = compile(expr.args.back(), use);
  try {
    if (rest.has_node() || rest.is_small()) {
      if (rest.sense() != Sense::open_record) return joined_records(terms_, written, rest);
      return make(Sense::open_record, {joined_records(terms_, written, rest.arg(0)), rest.arg(1)});
    }
  } catch (const RuleError& error) {
    compilation_.error(expr.args.back().span, error.what(), "after the `|` stands the record of the other fields");
  }
  return make(Sense::open_record, {written, rest.is_ground() ? Term::anonymous() : rest});
}

Term Patterns::arithmetic(const Expr& expr) {
  std::vector<Term> args;
  for (const Expr& arg : expr.args) args.push_back(value(arg));
  const Symbol* functor = functor_of(terms_, expr, args.size());
  const Term deferred = terms_.pattern(functor, args, true);
  if (!std::ranges::all_of(args, &Term::is_ground)) return deferred;
  try {
    return expr.form == Form::function ? apply_function(terms_, *functor, args.front(), args.back())
                                       : calculate(terms_, functor->sense, args.front(), args.back());
  } catch (const RuleError&) {
    return deferred;  // It is a rule error, if the rule ever runs.
  }
}

}  // namespace tropism

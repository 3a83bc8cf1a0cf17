// The grammar of terms and formulas, from the loosest operator to the tightest.
#include "language/syntax/grammar.hpp"

namespace tropism::syntax {
namespace grammar {

using ast::Form;

template <Form form>
constexpr auto close = build<&TermBuilder::close, form>;

template <Form form>
constexpr auto operation = build<&TermBuilder::operation, form>;
template <Form form>
constexpr auto close_record = build<&TermBuilder::close_record, form>;

constexpr auto refuse_chain = [](const auto& context) {
  throw Mistake(x3::_where(context).begin()->previous().span(), "comparisons do not chain",
                "write `A < B & B < C`, or put one of them in brackets");
};

namespace {

/// `try(a)` is a term, and so is `try (a)` with no `else` after it.
bool begins_attempt(const Token& word) {
  if (!word.is_word("try") || is_applied(word)) return false;
  const Token* next = &word.next();
  if (!next->is(Kind::open_round)) return starts_term(*next) && !next->is(Kind::minus);
  for (int depth = 0; !next->is(Kind::end, Kind::stop); ++next) {
    if (is_opening(*next)) ++depth;
    if (is_closing(*next) && --depth == 0) return next->next().is(Kind::otherwise);
  }
  return false;
}

}  // namespace

/// `set(a, b)` and a lone `set` are terms.
constexpr auto set_prefix =
    token([](const Token& found) { return found.is_word("set") && starts_term(found.next()) && !is_applied(found); });
constexpr auto try_prefix = token(begins_attempt);
constexpr auto head_bracket = token([](const Token& found) { return found.opens_head; });
constexpr auto variable = token(Kind::variable);
constexpr auto number = token(Kind::number);

constexpr x3::rule<struct ConjunctionId> conjunction = wanted::term;
constexpr x3::rule<struct PrefixedId> prefixed = wanted::term;
constexpr x3::rule<struct ComparisonId> comparison = wanted::term;
constexpr x3::rule<struct ProductId> product = wanted::term;
constexpr x3::rule<struct UnaryId> unary = wanted::term;
constexpr x3::rule<struct PrimaryId> primary = wanted::term;
constexpr x3::rule<struct ListId> list = wanted::term;
constexpr x3::rule<struct RecordId> record = wanted::term;

// Chains are loops, so that their length costs no stack.
// clang-format off
constexpr auto formula_def =
    element >> -("|"_t[begin_chain] > element > *("|"_t > element))[end_chain<Form::disjunction>];

constexpr auto element_def =
    conjunction >> -("->"_t[begin_chain] > conjunction > *("->"_t > conjunction))[build<&TermBuilder::end_implications>];

constexpr auto conjunction_def =
    prefixed >> -("&"_t[begin_chain] > prefixed > *("&"_t > prefixed))[end_chain<Form::conjunction>];

constexpr auto prefixed_def =
      ("not"_t[open] > prefixed)                                          [close<Form::negation>]
    | ("each"_t[open] > prefixed)                                         [close<Form::each>]
    | (set_prefix[open] > prefixed)                                       [close<Form::set>]
    | (try_prefix[open] > prefixed > "else"_t > prefixed)                 [close<Form::attempt>]
    | (head_bracket[open] > element > ","_t > element > "]"_t > prefixed) [close<Form::after>]
    | comparison;

constexpr auto relation =
      ("="_t > sum)                                        [operation<Form::equal>]
    | ("!="_t > sum)                                       [operation<Form::unequal>]
    | ("<"_t > sum)                                        [operation<Form::less>]
    | ("<="_t > sum)                                       [operation<Form::at_most>]
    | (">"_t > sum)                                        [operation<Form::greater>]
    | (">="_t > sum)                                       [operation<Form::at_least>]
    | ("@"_t >> "new"_t >> variable[text<Form::variable>]) [binary<Form::opening>]
    | ("@"_t > sum)                                        [binary<Form::in_conversation>];

constexpr auto comparison_def = sum >> -(relation >> -token(is_comparison)[refuse_chain]);

constexpr auto sum_def = product >> *(
      ("+"_t > product) [operation<Form::add>]
    | ("-"_t > product) [operation<Form::subtract>]);

constexpr auto product_def = unary >> *(
      ("*"_t > unary)   [operation<Form::multiply>]
    | ("/"_t > unary)   [operation<Form::divide>]
    | ("div"_t > unary) [operation<Form::quotient>]
    | ("mod"_t > unary) [operation<Form::remainder>]);

constexpr auto unary_def =
      ("~"_t[open] > unary) [close<Form::complement>]
    | ("-"_t >> number)     [build<&TermBuilder::number, true>]
    | ("-"_t[open] > unary) [build<&TermBuilder::close_minus>]
    | primary;

constexpr auto primary_def =
      callable
    | variable                        [text<Form::variable>]
    | number                          [build<&TermBuilder::number, false>]
    | token(Kind::string)             [text<Form::string>]
    | token(Kind::parameter)          [text<Form::parameter>]
    | token(Kind::blank)              [text<Form::blank>]
    | "true"_t                        [text<Form::atom>]
    | "self"_t                        [word<Form::self>]
    | "else"_t                        [word<Form::otherwise>]
    | ("("_t[open] > formula > ")"_t) [build<&TermBuilder::close_group>]
    | list
    | record;

constexpr auto callable_def =
    token(is_functor)[text<Form::atom>]
    >> -("("_t[open] > formula > *(","_t > formula) > ")"_t)[build<&TermBuilder::close_arguments>];

constexpr auto list_end =
      ("|"_t > element > "]"_t) [close<Form::open_list>]
    | x3::expect["]"_t]         [close<Form::list>];

constexpr auto list_def =
    "["_t[open] >> ("]"_t[close<Form::list>] | (x3::expect[element] >> *(","_t > element) >> list_end));

constexpr auto key = token([](const Token& found) { return is_name(found) || found.is(Kind::truth); }, wanted::key);
constexpr auto field = x3::expect[key[text<Form::atom>]] > ":"_t > element;
constexpr auto brace = token(Kind::close_record, wanted::record_end);

constexpr auto record_end =
      ("|"_t > element > brace) [close_record<Form::open_record>]
    | x3::expect[brace]         [close_record<Form::record>];

constexpr auto record_def =
    token(Kind::open_record)[open] >> (brace[close_record<Form::record>] | (field % ","_t >> record_end));
// clang-format on

BOOST_SPIRIT_DEFINE(formula, element, conjunction, prefixed, comparison, sum, product, unary, primary, callable, list,
                    record)

BOOST_SPIRIT_INSTANTIATE(Formula, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(Element, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(Sum, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(Callable, Iterator, Context)

}  // namespace grammar

bool read_formula(Reader& reader) {
  const auto* first = reader.begin();
  const auto whole = grammar::formula > grammar::token(Kind::end, "the end of the term");
  return grammar::attempt(whole, Place::expression, *first, first, reader) == nullptr;
}

}  // namespace tropism::syntax

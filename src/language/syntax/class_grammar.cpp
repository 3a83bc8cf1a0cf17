// The grammar of agent classes and their proof outlines (de Boer et al., Definitions 1 to 7).
#include <fmt/core.h>

#include "language/syntax/excerpt.hpp"
#include "language/syntax/foreign.hpp"
#include "language/syntax/grammar.hpp"

namespace tropism::syntax {
namespace grammar::classes {

using ast::Form;
using ast::Phrase;

namespace {

/// A sign that means something only in a class.
constexpr SpeltParser sign(std::string_view text) { return SpeltParser({.text = text, .kind = Kind::foreign}); }

}  // namespace

template <Phrase phrase>
constexpr auto close = build<&TermBuilder::close_phrase, phrase>;
template <Phrase phrase>
constexpr auto end = build<&TermBuilder::end_phrase, phrase>;
constexpr auto chain = begin_chain;

constexpr const char* an_expression = "an expression";
constexpr x3::rule<struct ExpressionId> expression = an_expression;
constexpr x3::rule<struct DisjunctionId> disjunction = an_expression;
constexpr x3::rule<struct ConjunctionId> conjunction = an_expression;
constexpr x3::rule<struct NegatedId> negated = an_expression;
constexpr x3::rule<struct AdditionId> addition = an_expression;
constexpr x3::rule<struct ProductId> product = an_expression;
constexpr x3::rule<struct UnaryId> unary = an_expression;
constexpr x3::rule<struct PrimaryId> primary = an_expression;
constexpr x3::rule<struct SelectorId> selector = "a variable, a belief or a method";
constexpr x3::rule<struct TypeId> type = "a type";
constexpr x3::rule<struct TypedId> typed = "a name and its type, as in `x: int`";
constexpr x3::rule<struct StatementId> statement = "a statement";
constexpr x3::rule<struct BlockId> block = "a statement";
constexpr const char* a_member = "`var`, `logical`, `invariant`, `method` or `activity`";
constexpr x3::rule<struct MemberId> member = a_member;
constexpr x3::rule<struct DeclarationId> declaration = "a class";

constexpr auto name = token(is_type_name, wanted::name)[text<Form::atom>];
constexpr auto number = token(Kind::number);
constexpr auto glued = &token([](const Token& found) { return found.glued(); });
constexpr auto closer = token([](const Token& found) {
  return found.is(Kind::close_brace, Kind::otherwise, Kind::end) || found.is_word("od") || found.is_word("fi");
});
constexpr auto quantified =
    &token([](const Token& found) { return !found.is(Kind::end) && is_type_name(found.next()); });
constexpr auto semicolon = -sign(";");
constexpr auto both = "&"_t | sign("&&") | sign("∧");
constexpr auto either = "|"_t | sign("||") | sign("∨");
constexpr auto implies = "->"_t | sign("→");

// clang-format off
constexpr auto type_def = name >> -"*"_t[chain][end<Phrase::sequence>];
constexpr auto typed_def = name[chain] > ":"_t > type[end<Phrase::typed>];
constexpr auto typed_list = typed > *(","_t > typed);
constexpr auto bound = name >> -(":"_t[chain] > type)[end<Phrase::typed>];
constexpr auto bound_list = bound > *(","_t > bound);

// Expressions and assertions, from the loosest operator to the tightest.

constexpr auto expression_def =
    disjunction >> -(implies[chain] > disjunction > *(implies > disjunction))[build<&TermBuilder::end_implications>];
constexpr auto disjunction_def =
    conjunction >> -(either[chain] > conjunction > *(either > conjunction))[end_chain<Form::disjunction>];
constexpr auto conjunction_def = negated >> -(both[chain] > negated > *(both > negated))[end_chain<Form::conjunction>];

constexpr auto relation =
      (("="_t | sign("==")) > addition) [binary<Form::equal>]
    | (("!="_t | sign("≠")) > addition) [binary<Form::unequal>]
    | ("<"_t > addition)                [binary<Form::less>]
    | (("<="_t | sign("≤")) > addition) [binary<Form::at_most>]
    | (">"_t > addition)                [binary<Form::greater>]
    | ((">="_t | sign("≥")) > addition) [binary<Form::at_least>];

constexpr auto negated_def =
      ("not"_t[open] > negated)[build<&TermBuilder::close, Form::negation>]
    | (addition >> -relation);

constexpr auto addition_def = product >> *(
      ("+"_t > product) [binary<Form::add>]
    | ("-"_t > product) [binary<Form::subtract>]);

constexpr auto product_def = unary >> *(
      ("*"_t > unary)   [binary<Form::multiply>]
    | ("div"_t > unary) [binary<Form::quotient>]
    | ("mod"_t > unary) [binary<Form::remainder>]);

constexpr auto suffix =
      ("."_t[chain] > selector)                    [end<Phrase::member>]
    | (glued >> ("["_t[chain][open] > expression > "]"_t[build<&TermBuilder::close_group>]))[end<Phrase::element>];

constexpr auto unary_def =
      ("~"_t[open] > unary)                   [build<&TermBuilder::close, Form::complement>]
    | ((sign("!") | sign("¬"))[open] > unary) [build<&TermBuilder::close, Form::negation>]
    | ("-"_t >> number)                       [build<&TermBuilder::number, true>]
    | ("-"_t[open] > unary)                   [build<&TermBuilder::close, Form::minus>]
    | (quantified >> (("forall"_t | sign("∀"))[open] > bound_list > unary)) [close<Phrase::universal>]
    | (quantified >> (("exists"_t | sign("∃"))[open] > bound_list > unary)) [close<Phrase::existential>]
    | (primary >> *suffix);

constexpr auto applied =
    name >> -("("_t[open] > -(expression > *(","_t > expression)) > ")"_t)[build<&TermBuilder::close_arguments>];
constexpr auto group = ("("_t[open] > expression > ")"_t)[build<&TermBuilder::close_group>];

constexpr auto selector_def = applied | group | ("~"_t[open] > selector)[build<&TermBuilder::close, Form::complement>];

constexpr auto primary_def =
      ("if"_t[open] > expression > "then"_t > expression > "else"_t > expression > "fi"_t)[close<Phrase::conditional>]
    | (!closer >> applied)
    | number                 [build<&TermBuilder::number, false>]
    | token(Kind::string)    [text<Form::string>]
    | token(Kind::parameter) [text<Form::parameter>]
    | "true"_t               [text<Form::atom>]
    | "self"_t               [word<Form::self>]
    | group
    | (&"["_t >> sum);

// Statements.

constexpr auto declared =
      ("var"_t[open] > typed_list)     [close<Phrase::variables>]
    | ("logical"_t[open] > typed_list) [close<Phrase::logicals>];

constexpr auto binding = ("["_t[open] > name > ","_t > name > "]"_t)[close<Phrase::binding>];

constexpr auto statement_def =
      ("{"_t[open] > expression > *binding > "}"_t)                                       [close<Phrase::assertion>]
    | ("if"_t[open] > expression > "then"_t > block > -("else"_t > block) > "fi"_t) [close<Phrase::choice>]
    | ("while"_t[open] > expression > "do"_t > block > "od"_t)                            [close<Phrase::loop>]
    | ("return"_t[open] > expression)                                                     [close<Phrase::returning>]
    | declared
    | (unary >> -(sign(":=")[chain] > expression)[end<Phrase::assignment>]);

constexpr auto block_def = (x3::eps[open] >> *((!closer) > statement > semicolon))[close<Phrase::block>];
constexpr auto body = "{"_t > block > "}"_t;

// Declarations.

constexpr auto signature =
    "method"_t[open] > name > ("("_t[open] > -typed_list > ")"_t)[close<Phrase::variables>] > -(":"_t > type);

constexpr auto member_def =
      declared
    | ("invariant"_t[open] > expression) [close<Phrase::invariant>]
    | (signature > -body)                [close<Phrase::method>]
    | ("activity"_t[open] > body)        [close<Phrase::activity>];

constexpr auto members = name > "{"_t > *((!closer) > member > semicolon) > "}"_t;

constexpr auto declaration_def =
      ("class"_t[open] > members)     [close<Phrase::agent_class>]
    | ("interface"_t[open] > members) [close<Phrase::interface>]
    | ("main"_t[open] > body)         [close<Phrase::initial>];
// clang-format on

BOOST_SPIRIT_DEFINE(expression, disjunction, conjunction, negated, addition, product, unary, primary, selector, type,
                    typed, statement, block, member, declaration)

}  // namespace grammar::classes

namespace {

Diagnostic explain_in_class(const Token& found, std::string_view wanted) {
  if (found.is(Kind::unclosed) || (found.is(Kind::foreign) && found.text.size() > 3)) return explain_foreign(found);
  std::string hint =
      "statements are `x := e`, `if e then ... else ... fi`, `while e do ... od`, calls, `answer(m)`, "
      "`assert(p)` and `retract(p)`; each ends with `;`, and an assertion stands in braces";
  if (found.is(Kind::equal)) hint = "an assignment is written with `:=`";
  if (wanted == grammar::classes::a_member)
    hint = "statements go in a method or in the activity; a variable starts as `false`, `0` or `null`";
  if (wanted == "`:`") hint = "a name comes before its type, as in `x: int`";
  if (found.is_word("extends")) hint = "a class inherits nothing";
  if (found.text == "%") hint = "a remainder is written with `mod`";
  if (found.is(Kind::slash)) hint = "integers are divided with `div`";
  if (found.previous().is(Kind::stop)) hint = "inside a class, an item ends with `;` and not with a full stop";
  const std::string seen = found.is(Kind::end) ? "the end of the text" : cited(found.text);
  return {.span = found.span(), .message = fmt::format("expected {}, found {}", wanted, seen), .hint = std::move(hint)};
}

/// Past the brace that closes it, or else at the next line that starts a declaration.
const Token* end_of_class(const Token& keyword) {
  int braces = 0;
  const Token* token = &keyword.next();
  for (; !token->is(Kind::end) && !(token->starts_line && opens_declaration(*token)); ++token) {
    if (token->is(Kind::open_brace)) ++braces;
    if (token->is(Kind::close_brace) && --braces <= 0) return &token->next();
  }
  return token;
}

}  // namespace

void read_class(Reader& reader, const Token*& first) {
  namespace x3 = grammar::x3;
  const Token& keyword = *first;
  try {
    x3::parse(first, reader.end(), x3::with<Reader>(reader)[grammar::classes::declaration]);
    return reader.file.agent_class(keyword);
  } catch (const x3::expectation_failure<grammar::Iterator>& failure) {
    reader.recovery.report(explain_in_class(*failure.where(), failure.which()));
  } catch (const Mistake& mistake) {
    reader.recovery.report(mistake.diagnostic);
  }
  first = end_of_class(keyword);
}

}  // namespace tropism::syntax

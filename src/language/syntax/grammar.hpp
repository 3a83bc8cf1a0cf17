// What the X3 grammars over tokens are written with.
//
//   "->"_t                a sign, a reserved word or a keyword
//   token(test, "what")   any token that passes the test
//   rule[build<&Step>]    hands the last token read to a step of a builder
//   a > b                 commits: if b fails the item is abandoned, and b's name goes into the message
#pragma once

#include <boost/spirit/home/x3.hpp>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>

#include "language/syntax/mistake.hpp"
#include "language/syntax/reader.hpp"

namespace tropism::syntax::grammar {

namespace x3 = boost::spirit::x3;

using Iterator = const Token*;
using Context = x3::context<Reader, Reader>;

/// Nothing is read after the `end` token, so neither of these two parsers can run past it.
struct SpeltParser : x3::parser<SpeltParser> {
  using attribute_type = x3::unused_type;

  constexpr explicit SpeltParser(Spelling spelt) : spelling(spelt) {}

  bool parse(Iterator& first, Iterator /*last*/, x3::unused_type, x3::unused_type, x3::unused_type) const {
    if (!first->is(spelling.kind) || (first->is(Kind::name, Kind::foreign) && first->text != spelling.text))
      return false;
    ++first;
    return true;
  }

  Spelling spelling;
};

template <class Test>
struct TokenParser : x3::parser<TokenParser<Test>> {
  using attribute_type = x3::unused_type;

  constexpr TokenParser(Test passes, const char* what) : test(passes), name(what) {}

  bool parse(Iterator& first, Iterator /*last*/, x3::unused_type, x3::unused_type, x3::unused_type) const {
    if (!test(*first)) return false;
    ++first;
    return true;
  }

  Test test;
  const char* name;
};

constexpr SpeltParser operator""_t(const char* characters, std::size_t size) {
  const std::string_view text(characters, size);
  for (const auto& sign : signs) {
    if (sign.text == text) return SpeltParser(sign);
  }
  for (const auto& word : reserved_words) {
    if (word.text == text) return SpeltParser(word);
  }
  return SpeltParser({.text = text, .kind = Kind::name});
}

constexpr auto token(bool (*test)(const Token&), const char* what = wanted::term) { return TokenParser(test, what); }

constexpr auto token(Kind kind, const char* what = wanted::term) {
  return TokenParser([kind](const Token& found) { return found.is(kind); }, what);
}

template <auto step, auto... arguments>
inline constexpr auto build = [](const auto& context) {
  auto& reader = x3::get<Reader>(context);
  const Token& last = x3::_where(context).begin()->previous();
  if constexpr (std::is_invocable_v<decltype(step), TermBuilder&, const Token&, decltype(arguments)...>) {
    std::invoke(step, reader.terms, last, arguments...);
  } else {
    std::invoke(step, reader.file, last, arguments...);
  }
};

template <ast::Form form>
inline constexpr auto text = build<&TermBuilder::text, form>;
template <ast::Form form>
inline constexpr auto word = build<&TermBuilder::word, form>;
template <ast::Form form>
inline constexpr auto binary = build<&TermBuilder::binary, form>;
template <ast::Form form>
inline constexpr auto end_chain = build<&TermBuilder::end_chain, form>;
inline constexpr auto open = build<&TermBuilder::open>;
inline constexpr auto begin_chain = build<&TermBuilder::begin_chain>;

/// Parses what must be there. After a mistake, reports it and returns the token at which reading stopped.
template <class Subject>
const Token* attempt(const Subject& subject, Place place, const Token& start, Iterator& first, Reader& reader) {
  try {
    x3::parse(first, reader.end(), x3::with<Reader>(reader)[x3::expect[subject]]);
    return nullptr;
  } catch (const x3::expectation_failure<Iterator>& failure) {
    return &reader.recovery.report(Failure{place, start, *failure.where(), failure.which()});
  } catch (const Mistake& mistake) {
    return &reader.recovery.report(mistake.diagnostic);
  }
}

// The rules of formula_grammar.cpp that declarations are made of.
using Formula = x3::rule<struct FormulaId>;
using Element = x3::rule<struct ElementId>;
using Sum = x3::rule<struct SumId>;
using Callable = x3::rule<struct CallableId>;
BOOST_SPIRIT_DECLARE(Formula, Element, Sum, Callable)

inline constexpr Formula formula = wanted::term;
/// A formula with no `|` outside brackets, since in a list that starts the tail.
inline constexpr Element element = wanted::term;
/// A term with no comparison or connective outside brackets.
inline constexpr Sum sum = wanted::term;
/// An atom or a compound.
inline constexpr Callable callable = wanted::name;

}  // namespace tropism::syntax::grammar

// What X3 calls these in a failed expectation. Its default is a mangled type name.
namespace boost::spirit::x3 {

template <>
struct get_info<tropism::syntax::grammar::SpeltParser> {
  std::string operator()(const tropism::syntax::grammar::SpeltParser& parser) const {
    return '`' + std::string(parser.spelling.text) + '`';
  }
};

template <class Test>
struct get_info<tropism::syntax::grammar::TokenParser<Test>> {
  std::string operator()(const tropism::syntax::grammar::TokenParser<Test>& parser) const { return parser.name; }
};

template <class Subject, class Action>
struct get_info<action<Subject, Action>> {
  std::string operator()(const action<Subject, Action>& parser) const { return what(parser.subject); }
};

template <class Left, class Right>
struct get_info<sequence<Left, Right>> {
  std::string operator()(const sequence<Left, Right>& parser) const { return what(parser.left); }
};

}  // namespace boost::spirit::x3

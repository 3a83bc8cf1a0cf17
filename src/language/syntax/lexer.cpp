// The grammar of tokens. It spells out its character ranges, because X3's classes are not safe on UTF-8.
#include "language/syntax/lexer.hpp"

#include <fmt/core.h>

#include <boost/spirit/home/x3.hpp>
#include <functional>
#include <utility>

#include "base/unicode.hpp"
#include "language/syntax/foreign.hpp"
#include "language/term/characters.hpp"

namespace tropism::syntax {
namespace {

namespace x3 = boost::spirit::x3;

/// A term must follow it, so a brace there opens no block. The sentinel at the start has no text.
bool wants_term(const Token& token) {
  return is_opening(token) || is_comparison(token) || token.text.empty() ||
         token.is(Kind::comma, Kind::colon, Kind::neck, Kind::bar, Kind::arrow, Kind::ampersand, Kind::plus,
                  Kind::minus, Kind::star, Kind::slash, Kind::div, Kind::mod, Kind::tilde, Kind::negation, Kind::each);
}

/// Gathers what the rules match. Each step is given the text since the step before.
class Collector {
 public:
  Collector(std::string_view text, std::uint32_t file, Diagnostics& diagnostics)
      : text_(text), file_(file), diagnostics_(diagnostics) {
    tokens_.all.reserve((text.size() / 3) + 2);
    tokens_.all.push_back({.text = {}, .file = file, .kind = Kind::stop});
  }

  std::string_view advance(const char* to) {
    begin_ = std::exchange(end_, static_cast<std::uint32_t>(to - text_.data()));
    return text_.substr(begin_, end_ - begin_);
  }

  void token(std::string_view text, Kind kind) {
    if (kind == Kind::colon || kind == Kind::neck || kind == Kind::close_brace) look_back_for_record(kind);
    if (kind == Kind::stop) open_records_ = 0;
    if (kind == Kind::close_brace && open_records_ > 0) {
      --open_records_;
      add(text, Kind::close_record);
    } else if (kind == Kind::neck && open_records_ > 0) {
      add(text.substr(0, 1), Kind::colon);
      ++begin_;
      add(text.substr(1), Kind::minus);
    } else {
      add(text, kind);
    }
  }

  void word(std::string_view text) {
    auto kind = Kind::name;
    for (const auto& reserved : reserved_words) {
      if (reserved.text == text) kind = reserved.kind;
    }
    token(text, kind);
  }

  void gap(std::string_view text) {
    const auto last_break = text.rfind('\n');
    if (last_break == std::string_view::npos) return;
    line_start_ = begin_ + static_cast<std::uint32_t>(last_break) + 1;
    starts_line_ = true;
    line_has_unusual_space_ = false;
  }

  void unusual_space(std::string_view text) {
    if (std::exchange(line_has_unusual_space_, true)) return;
    diagnostics_.error({file_, begin_, end_}, describe_space(first_character(text).code),
                       "retype the spaces on this line; such ones come with text copied from a web page or a PDF");
  }

  void foreign_comment(std::string_view text) {
    if (std::exchange(in_foreign_comments_, true)) return;
    diagnostics_.error({file_, begin_, begin_ + 1}, fmt::format("`{}` does not start a comment", text.front()),
                       "write `// comment` or `/* comment */`");
  }

  void unclosed_comment(std::string_view /*text*/) {
    diagnostics_.error({file_, begin_, begin_ + 2}, "unclosed comment", "end it with `*/`");
    tokens_.cut_short = true;
  }

  /// Tells a comment from the sign in `N % 2` or `colour(#fff)`.
  [[nodiscard]] bool could_be_comment(std::string_view text) const {
    const auto& last = tokens_.all.back();
    if (starts_line_ || last.is(Kind::stop, Kind::open_brace, Kind::close_brace)) return true;
    return text.starts_with("# ") || (text.starts_with("% ") && !ends_term(last));
  }

  Tokens finish() && {
    token(advance(text_.data() + text_.size()), Kind::end);
    return std::move(tokens_);
  }

 private:
  void add(std::string_view text, Kind kind) {
    tokens_.all.push_back({.text = text,
                           .file = file_,
                           .begin = begin_,
                           .indent = begin_ - line_start_,
                           .kind = kind,
                           .starts_line = std::exchange(starts_line_, false)});
    in_foreign_comments_ = false;
  }

  /// A record begins as `{}` or `{key:`. Telling its braces from a block's here lets a mistake in one spare the other.
  void look_back_for_record(Kind next) {
    const std::size_t distance = next == Kind::close_brace ? 1 : 2;
    if (tokens_.all.size() <= distance) return;
    Token& brace = tokens_.all[tokens_.all.size() - distance];
    if (!brace.is(Kind::open_brace)) return;
    const bool begins_test = next == Kind::colon && brace.previous().is_word("if");
    if (!wants_term(brace.previous()) && !begins_test) return;
    brace.kind = Kind::open_record;
    ++open_records_;
  }

  std::string_view text_;
  std::uint32_t file_;
  Diagnostics& diagnostics_;
  Tokens tokens_;
  std::uint32_t begin_ = 0;
  std::uint32_t end_ = 0;
  std::uint32_t line_start_ = 0;
  std::uint32_t open_records_ = 0;
  bool starts_line_ = true;
  bool line_has_unusual_space_ = false;
  bool in_foreign_comments_ = false;
};

template <auto step, auto... arguments>
constexpr auto collect = [](const auto& context) {
  auto& collector = x3::get<Collector>(context);
  std::invoke(step, collector, collector.advance(x3::_where(context).begin()), arguments...);
};

template <Kind kind>
constexpr auto as = collect<&Collector::token, kind>;

constexpr auto as_listed = [](const auto& context) {
  auto& collector = x3::get<Collector>(context);
  collector.token(collector.advance(x3::_where(context).begin()), x3::_attr(context));
};

constexpr auto if_comment = [](const auto& context) {
  const auto& rest = x3::_where(context);
  x3::_pass(context) = x3::get<Collector>(context).could_be_comment({rest.begin(), rest.end()});
};

/// One whole character that passes a test.
struct CharacterParser : x3::parser<CharacterParser> {
  using attribute_type = x3::unused_type;

  constexpr explicit CharacterParser(bool (*passes)(char32_t)) : test(passes) {}

  bool parse(const char*& first, const char* last, x3::unused_type, x3::unused_type, x3::unused_type) const {
    if (first == last) return false;
    const auto character = first_character({first, last});
    if (!test(character.code)) return false;
    first += character.length;
    return true;
  }

  bool (*test)(char32_t);
};

x3::symbols<Kind> sign_table() {
  x3::symbols<Kind> table;
  for (const auto& sign : signs) table.add(sign.text, sign.kind);
  for (const auto& sign : foreign_signs()) table.add(sign.text, Kind::foreign);
  return table;
}

const auto& token_grammar() {
  using x3::char_;
  using x3::lit;

  constexpr CharacterParser small(starts_atom);
  constexpr CharacterParser capital(starts_variable);
  constexpr CharacterParser name_part(continues_name);
  constexpr CharacterParser unusual_space(is_unusual_space);
  constexpr CharacterParser any([](char32_t) { return true; });
  constexpr auto digit = char_('0', '9');
  constexpr auto in_line = ~char_('\n');

  const auto space = lit(' ') | '\n' | '\t' | '\f' | '\v';
  const auto comment = ("//" >> *in_line) | ("/*" >> *(char_ - "*/") >> "*/");

  // A dot needs a digit after it, or it would take the full stop of `X = 3.` The unit is checked with the value.
  const auto number = +digit >> -('.' >> +digit) >> -((lit('e') | 'E') >> -(lit('+') | '-') >> +digit) >> *name_part;
  const auto quoted = [&](char quote) { return quote >> *(('\\' >> in_line) | (in_line - quote)) >> quote; };
  // In `X<-1` the arrow is two signs.
  const auto less_than_negative = '<' >> &('-' >> (digit | capital | '(' | '$'));

  // Text with no closing quote leaves the `}` of its line, or its block would seem unclosed too.
  const auto in_text = in_line - ('}' >> *lit(' ') >> (x3::eol | x3::eoi | "//"));
  const auto unclosed = (lit('"') | '\'') >> *in_text;
  const auto closing_quote = lit("”") | "“" | "’" | '"';
  const auto curly = (lit("“") | "”" | "„" | "‘") >> *(in_text - closing_quote) >> -closing_quote;

  // clang-format off
  static const auto grammar = *(
      (+(space | comment))                            [collect<&Collector::gap>]
    | (small >> *name_part)                           [collect<&Collector::word>]
    | (capital >> *name_part)                         [as<Kind::variable>]
    | number                                          [as<Kind::number>]
    | quoted('"')                                     [as<Kind::string>]
    | quoted('\'')                                    [as<Kind::quoted>]
    | ('$' >> (small | capital) >> *name_part)        [as<Kind::parameter>]
    | ('?' >> (small | capital) >> *name_part)        [as<Kind::blank>]
    | less_than_negative                              [as<Kind::less>]
    | ("/*" >> *char_)                                [collect<&Collector::unclosed_comment>]
    | (&(lit('#') | '%') >> x3::eps[if_comment] >> *in_line) [collect<&Collector::foreign_comment>]
    | sign_table()                                    [as_listed]
    | unusual_space                                   [collect<&Collector::unusual_space>]
    | unclosed                                        [as<Kind::unclosed>]
    | (curly | any)                                   [as<Kind::foreign>]);
  // clang-format on
  return grammar;
}

/// Tells `[Agent, Act] e` from a list in one pass. Backtracking to do so would take exponential time.
void mark_heads(std::vector<Token>& tokens) {
  struct Bracket {
    Token* token;
    std::size_t commas = 0;
    bool has_tail = false;
  };
  std::vector<Bracket> open;
  for (auto& token : tokens) {
    if (is_opening(token)) open.push_back({.token = &token});
    if (open.empty()) continue;
    auto& inner = open.back();
    if (token.is(Kind::comma)) ++inner.commas;
    if (token.is(Kind::bar)) inner.has_tail = true;
    if (is_closing(token)) {
      inner.token->opens_head =
          inner.token->is(Kind::open_square) && inner.commas == 1 && !inner.has_tail && starts_term(token.next());
      open.pop_back();
    }
  }
}

}  // namespace

Tokens tokenise(std::string_view text, std::uint32_t file, Diagnostics& diagnostics) {
  Collector collector(text, file, diagnostics);
  const char* first = text.data();
  x3::parse(first, first + text.size(), x3::with<Collector>(collector)[token_grammar()]);
  auto tokens = std::move(collector).finish();
  mark_heads(tokens.all);
  return tokens;
}

}  // namespace tropism::syntax

#include "language/term/print.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <utility>

#include "language/term/characters.hpp"
#include "language/term/records.hpp"

namespace tropism {
namespace {

/// How tightly an operator binds, loosest first.
enum class Level : std::uint8_t { disjunction, implication, conjunction, prefix, comparison, sum, product, operand };

Level tighter(Level level) { return static_cast<Level>(static_cast<int>(level) + 1); }

template <class Number>
void print_number(std::string& out, Number value) {
  std::array<char, 32> digits;  // NOLINT(*-member-init): written before it is read
  out.append(digits.data(),
             static_cast<std::size_t>(std::to_chars(digits.begin(), digits.end(), value).ptr - digits.data()));
}

void print_real(std::string& out, double value) {
  // Written out in full, a whole real would read back as an integer that is too large.
  if (value <= -0x1p63 || value >= 0x1p63) {
    std::array<char, 32> digits{};
    out.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), value, std::chars_format::scientific).ptr);
  } else {
    print_number(out, value);
  }
}

void print_quoted(std::string& out, std::string_view text, char quote) {
  out += quote;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char character = text[at];
    const auto code = static_cast<unsigned char>(character);
    if (character == quote || character == '\\') {
      (out += '\\') += character;
    } else if (character == '\n') {
      out += "\\n";
    } else if (character == '\t') {
      out += "\\t";
    } else if (character == '\r') {
      out += "\\r";
    } else if (code < 0x20 || code == 0x7F) {
      out += fmt::format("\\u{{{:x}}}", code);
    } else if (code == 0xC2 && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) < 0xA0) {
      out +=
          fmt::format("\\u{{{:x}}}", static_cast<unsigned char>(text[++at]));  // the second range of control characters
    } else {
      out += character;
    }
  }
  out += quote;
}

void print_name(std::string& out, const Symbol& symbol) {
  if (symbol.needs_quotes) {
    print_quoted(out, symbol.name(), '\'');
  } else {
    out += symbol.name();
  }
}

class Printer {
 public:
  explicit Printer(std::string& out) : out_(out) {}

  void term(Term term, Level context) {
    switch (term.tag()) {
      case Term::Tag::small:
        return print_number(out_, term.small_value());
      case Term::Tag::node:
      case Term::Tag::open:
        return node(term, context);
      case Term::Tag::computed:
        return arithmetic(term, context);
      case Term::Tag::slot:
        out_ += term.slot_name()->name();
        return;
      default:
        out_ += term == Term::self() ? "self" : "_";
    }
  }

 private:
  void node(Term term, Level context) {
    switch (term.kind()) {
      case Kind::integer:
        return print_number(out_, term.integer());
      case Kind::real:
        return print_real(out_, term.real());
      case Kind::string:
        return print_quoted(out_, term.text(), '"');
      case Kind::atom:
        return print_name(out_, *term.functor());
      case Kind::compound:
        return compound(term, context);
    }
  }

  void compound(Term term, Level context) {
    switch (term.sense()) {
      case Sense::cons:
        return list(term);
      case Sense::open_record:
        return is_record(term.arg(0)) ? record(term.arg(0), term.arg(1)) : call(term);
      case Sense::complement:
        out_ += '~';
        return this->term(term.arg(0), Level::operand);
      case Sense::disjunction:
        return infix(term, Level::disjunction, context);
      case Sense::implication:
        return infix(term, Level::implication, context);
      case Sense::conjunction:
        return infix(term, Level::conjunction, context);
      case Sense::negation:
      case Sense::each:
      case Sense::after:
        return prefix(term, context);
      case Sense::equal:
      case Sense::unequal:
      case Sense::less:
      case Sense::at_most:
      case Sense::greater:
      case Sense::at_least:
      case Sense::in_conversation:
        return infix(term, Level::comparison, context);
      case Sense::blank:
        if (term.arg(0).is_ground() && term.arg(0).kind() == Kind::atom && is_plain_name(term.arg(0).text())) {
          (out_ += '?') += term.arg(0).text();
          return;
        }
        [[fallthrough]];
      default:
        return term.functor()->names_record && is_record(term) ? record(term, {}) : call(term);
    }
  }

  void call(Term term) {
    print_name(out_, *term.node()->functor);
    arguments(term);
  }

  void arguments(Term term) {
    const char* before = "(";
    for (const Term arg : term.args()) {
      out_ += std::exchange(before, ", ");
      term.tag() == Term::Tag::computed ? operand(arg, Level::disjunction) : this->term(arg, Level::disjunction);
    }
    out_ += ')';
  }

  /// Here a function would be evaluated, so data of the same name is quoted.
  void operand(Term term, Level context) {
    if (term.functor()->function == 0) return this->term(term, context);
    print_quoted(out_, term.functor()->name(), '\'');
    arguments(term);
  }

  void record(Term fields, Term rest) {
    const char* before = "";
    out_ += '{';
    for (const Term field : fields_of(fields)) {
      out_ += std::exchange(before, ", ");
      const Symbol& key = *field.arg(0).functor();
      key.sense == Sense::nil || key.names_record ? print_quoted(out_, key.name(), '\'') : print_name(out_, key);
      out_ += ": ";
      term(field.arg(1), Level::implication);
    }
    if (rest) {
      out_ += " | ";
      term(rest, Level::implication);
    }
    out_ += '}';
  }

  void list(Term term) {
    for (const char* before = "["; term.sense() == Sense::cons; term = term.arg(1), before = ", ") {
      out_ += before;
      this->term(term.arg(0), Level::implication);
    }
    if (term.sense() != Sense::nil) {
      out_ += " | ";
      this->term(term, Level::implication);
    }
    out_ += ']';
  }

  void infix(Term term, Level level, Level context) {
    if (level < context) out_ += '(';
    const bool evaluates = level >= Level::comparison && term.sense() != Sense::in_conversation;
    const auto side = [&](Term arg, Level least) { evaluates ? operand(arg, least) : this->term(arg, least); };
    side(term.arg(0), level >= Level::sum ? level : tighter(level));
    ((out_ += ' ') += term.node()->functor->name()) += ' ';
    side(term.arg(1), level < Level::prefix ? level : tighter(level));
    if (level < context) out_ += ')';
  }

  void prefix(Term term, Level context) {
    if (Level::prefix < context) out_ += '(';
    if (term.sense() == Sense::after) {
      out_ += '[';
      this->term(term.arg(0), Level::implication);
      out_ += ", ";
      this->term(term.arg(1), Level::implication);
      out_ += "] (";
      this->term(term.arg(2), Level::disjunction);
      out_ += ')';
    } else {
      (out_ += term.functor()->name()) += ' ';
      this->term(term.arg(0), Level::prefix);
    }
    if (Level::prefix < context) out_ += ')';
  }

  void arithmetic(Term term, Level context) {
    const Sense operation = term.node()->functor->sense;
    if (operation == Sense::plain) {
      call(term);
    } else if (operation == Sense::minus) {
      out_ += '-';
      operand(term.arg(0), Level::operand);
    } else {
      infix(term, operation <= Sense::subtract ? Level::sum : Level::product, context);
    }
  }

  std::string& out_;
};

}  // namespace

void print(std::string& out, Term term) { Printer(out).term(term, Level::disjunction); }

void print_integer(std::string& out, std::int64_t value) { print_number(out, value); }

std::string to_string(Term term) {
  std::string out;
  print(out, term);
  return out;
}

std::string brief(Term term) {
  constexpr std::size_t longest = 120;
  std::string out = to_string(term);
  if (out.size() <= longest) return out;
  std::size_t cut = longest;
  while ((static_cast<unsigned char>(out[cut]) & 0xC0U) == 0x80U) --cut;
  return out.substr(0, cut) + "…";
}

}  // namespace tropism

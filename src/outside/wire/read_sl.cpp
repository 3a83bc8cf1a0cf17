#include <algorithm>
#include <charconv>
#include <ranges>
#include <set>

#include "base/errors.hpp"
#include "base/unicode.hpp"
#include "language/term/records.hpp"
#include "outside/wire/frames.hpp"
#include "outside/wire/sl.hpp"
#include "outside/wire/tokens.hpp"

namespace tropism::wire {
namespace {

using Type = Token::Type;

/// An action's wrapping may double a term's depth.
constexpr std::uint32_t max_depth = (2 * max_term_depth) + 10;

template <class Number>
std::from_chars_result parse(std::string_view word, Number& number) {
  return std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), word.data() + word.size(), number);
}

bool is_text(Term term) { return term.kind() == Kind::atom || term.kind() == Kind::string; }

bool can_be_fields(const std::vector<Term>& args) {
  std::set<std::string_view> keys;
  return std::ranges::all_of(args, [&](Term arg) {
    return arg.sense() == Sense::equal && arg.arg(0).kind() == Kind::atom && keys.insert(key_of_field(arg)).second;
  });
}

class SlReader {
 public:
  SlReader(Terms& terms, std::string_view text, const SlSetting& setting)
      : terms_(terms), tokens_(text, setting.syntax), actor_(setting.actor) {}

  Term read() {
    const Term term = expression(next(), 0);
    return tokens_.at_end() ? term : Term{};
  }

 private:
  Token next() {
    const Token token = tokens_.next();
    if (token.type == Type::counted && !is_utf8(token.text)) tokens_.fail(token, "the count splits a character");
    return token;
  }

  Term expression(const Token& first, std::uint32_t depth) {
    if (first.type == Type::close || depth > max_depth) tokens_.fail(first, "no expression");
    if (first.is_string()) return terms_.string(tokens_.value(first));
    if (first.type == Type::word) return word(first);
    Token token = next();
    const Token head = token;
    const bool has_functor = head.is_string() || (head.type == Type::word && !looks_like_number(head.text) &&
                                                  !head.text.starts_with(':') && !head.text.starts_with('?'));
    std::vector<Term> args;
    for (token = has_functor ? next() : token; token.type != Type::close; token = next())
      args.push_back(argument(token, depth + 1));
    return has_functor ? call(head, args) : terms_.list(args);
  }

  Term argument(const Token& first, std::uint32_t depth) {
    if (first.type != Type::word || !first.text.starts_with(':') || tokens_.peek().type == Type::close)
      return expression(first, depth);
    return terms_.compound(Sense::equal, {atom(first.text.substr(1)), expression(next(), depth)});
  }

  Term atom(std::string_view name) {
    const std::optional<std::string> normal = syntax::normalised(name);
    if (!normal) throw Malformed("no atom has such a name", 0, false);
    return terms_.atom(*normal);
  }

  Term word(const Token& token) {
    if (token.text.size() > 1 && token.text.starts_with('?'))
      return terms_.compound(Sense::blank, {atom(token.text.substr(1))});
    if (!looks_like_number(token.text)) return atom(token.text);
    std::int64_t integer = 0;
    double real = 0;
    const bool is_whole = token.text.find_first_of(".eE") == std::string_view::npos;
    if ((is_whole ? parse(token.text, integer) : parse(token.text, real)).ec != std::errc{})
      tokens_.fail(token, "out of range");
    return is_whole ? terms_.integer(integer) : terms_.real(real);
  }

  Term call(const Token& head, std::vector<Term>& args) {
    if (head.type == Type::word) {
      if (const Term term = operation(lower_case(head.text), args)) return term;
    }
    if (args.empty()) return head.is_string() ? terms_.string(tokens_.value(head)) : atom(head.text);
    if (args.size() > max_arity) tokens_.fail(head, "too many arguments");
    const std::string_view name = atom(tokens_.value(head)).text();
    // SL's slots have no order.
    if (name == record_name && can_be_fields(args)) return record_of(terms_, args);
    if (name == "~" && args.size() == 1) return terms_.complement(args[0]);
    return terms_.compound(terms_.symbol(name, static_cast<std::uint32_t>(args.size())), args.data());
  }

  Term operation(std::string_view name, const std::vector<Term>& args) {
    if (name == "sequence") return terms_.list(args);
    if (name == "set") return terms_.compound(Sense::set, {terms_.list(args)});
    if (args.size() == 1) return unary(name, args[0]);
    if (args.empty()) return {};
    if (name == "and") return chain(Sense::conjunction, args);
    if (name == "or") return chain(Sense::disjunction, args);
    if (name == cons_functor) return chain(Sense::cons, args);
    if (args.size() > 2) return {};
    if (name == "implies") return chain(Sense::implication, args);
    if (name == "action") return terms_.compound(terms_.symbol(name, 2), args.data());
    if (name == "result") return terms_.compound(terms_.symbol(name, 2), {without_actor(args[0], actor_), args[1]});
    return {};
  }

  Term unary(std::string_view name, Term arg) {
    if (name == "not") return terms_.complement(arg);
    if (name == "done") return terms_.compound(Sense::done, {without_actor(arg, actor_)});
    if (name == value_functor) return arg;
    return name == atom_functor && is_text(arg) ? atom(arg.text()) : Term{};
  }

  Term chain(Sense sense, const std::vector<Term>& args) {
    Term result;
    for (const Term arg : std::views::reverse(args)) result = result ? terms_.compound(sense, {arg, result}) : arg;
    return result;
  }

  Terms& terms_;
  Tokens tokens_;
  const AgentId& actor_;
};

}  // namespace

bool looks_like_number(std::string_view word) {
  const std::size_t first = word.find_first_not_of("+-.");
  if (first == std::string_view::npos || word[first] < '0' || word[first] > '9') return false;
  double real = 0;
  return parse(word, real).ptr == word.data() + word.size();
}

bool is_action_by(Term term, const AgentId& actor) {
  if (actor.name.empty() || term.arity() != 2 || term.functor()->name() != "action") return false;
  const Term name = name_of_agent(term.arg(0));
  return is_text(name) && same_but_for_case(local_name(name.text()), local_name(actor.name));
}

Term read_sl(Terms& terms, std::string_view text, const SlSetting& setting) try {
  return SlReader(terms, text, setting).read();
} catch (const Malformed&) {
  return {};
} catch (const RuleError&) {
  return {};
}

}  // namespace tropism::wire

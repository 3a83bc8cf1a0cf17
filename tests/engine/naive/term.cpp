#include "term.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>
#include <utility>

namespace naive {

Term::Term(Kind kind, std::string name, std::vector<Term> args, double number) {
  const bool ground = kind <= Kind::compound && std::ranges::all_of(args, &Term::ground);
  node_ = std::make_shared<const Node>(Node{kind, ground, number, std::move(name), std::move(args)});
}

std::partial_ordering Term::operator<=>(const Term& other) const {
  if (kind() != other.kind()) return kind() <=> other.kind();
  if (number() != other.number()) return number() <=> other.number();
  if (args().size() != other.args().size()) return args().size() <=> other.args().size();
  if (name() != other.name()) return name() <=> other.name();
  return args() <=> other.args();
}

Term number(double value) { return {Kind::number, "", {}, value}; }
Term atom(std::string name) { return {Kind::atom, std::move(name)}; }
Term compound(std::string name, Terms args) { return {Kind::compound, std::move(name), std::move(args)}; }
Term list(Terms items) { return compound("[]", std::move(items)); }
Term record(Terms fields) {
  std::ranges::sort(fields);
  return fields.empty() ? atom("{}") : compound("{}", std::move(fields));
}
Term complement(const Term& term) { return term.is("~", 1) ? term[0] : compound("~", {term}); }

Terms operands(std::string_view op, const Term& term) {
  if (!term.is(op, 2)) return {term};
  Terms all = operands(op, term[0]);
  for (const Term& part : operands(op, term[1])) all.push_back(part);
  return all;
}

Term chain(const std::string& op, const Terms& parts) {
  Term whole = parts.back();
  for (auto part = parts.rbegin() + 1; part != parts.rend(); ++part) whole = compound(op, {*part, whole});
  return whole;
}

namespace {

int tightness(const Term& term) {
  if (term.is("|", 2)) return 1;
  if (term.is("->", 2)) return 2;
  if (term.is("&", 2)) return 3;
  return term.is("not", 1) ? 4 : 5;
}

std::string show_operand(const Term& term, int least) {
  return tightness(term) < least ? "(" + show(term) + ")" : show(term);
}

std::string show_all(const Terms& terms, int least) {
  std::string text;
  for (const Term& term : terms) (text += text.empty() ? "" : ", ") += show_operand(term, least);
  return text;
}

bool is_word(const std::string& name) {
  return std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '?'; });
}

}  // namespace

std::string show(const Term& term) {
  if (term.kind() == Kind::number) {
    std::ostringstream out;
    out.precision(15);
    out << term.number() + 0.0;  // the sum turns -0 into 0
    return out.str();
  }
  if (term.kind() == Kind::string) return '"' + term.name() + '"';
  if (term.is_list()) return "[" + show_all(term.args(), 2) + "]";  // a bare `|` would start the tail
  if (term.is_record()) return "{" + show_all(term.args(), 1) + "}";
  if (term.is(":", 2)) return show(term[0]) + ": " + show_operand(term[1], 2);
  if (term.is("~", 1)) return "~" + show_operand(term[0], tightness(term));
  if (term.is("not", 1)) return "not " + show_operand(term[0], tightness(term));
  if (term.is("&", 2) || term.is("|", 2) || term.is("->", 2)) {
    const int level = tightness(term);
    return show_operand(term[0], level + 1) + " " + term.name() + " " + show_operand(term[1], level);
  }
  const std::string name = is_word(term.name()) ? term.name() : "'" + term.name() + "'";
  return term.args().empty() ? name : name + "(" + show_all(term.args(), 1) + ")";
}

}  // namespace naive

#include "tools/show/prolog_terms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "language/term/print.hpp"

namespace tropism {
namespace {

std::string in_quotes(std::string_view text, char quote) {
  std::string out(1, quote);
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto code = static_cast<unsigned char>(text[at]);
    const bool is_second_control =
        code == 0xC2 && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) < 0xA0;
    if (is_second_control) code = static_cast<unsigned char>(text[++at]);
    if (is_second_control || code < 0x20 || code == 0x7F) {
      out += fmt::format("\\x{:x}\\", code);
      continue;
    }
    if (text[at] == quote || text[at] == '\\') out += '\\';
    out += text[at];
  }
  return out + quote;
}

std::string prolog_atom(std::string_view name) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  const bool is_plain =
      !name.empty() && name[0] >= 'a' && name[0] <= 'z' && name.find_first_not_of(letters) == std::string_view::npos;
  return is_plain ? std::string(name) : in_quotes(name, '\'');
}

/// The paper's words, where it has them.
std::string prolog_functor(Term compound) {
  static const std::map<Sense, std::string> names{{Sense::belief, "believes"},    {Sense::desire, "desires"},
                                                  {Sense::intention, "intends"},  {Sense::knowledge, "knows"},
                                                  {Sense::uncertainty, "doubts"}, {Sense::complement, "not"},
                                                  {Sense::negation, "\\+"},       {Sense::open_record, "with_rest"}};
  const auto name = names.find(compound.sense());
  return name != names.end() ? name->second : prolog_atom(compound.functor()->name());
}

}  // namespace

std::string PrologTerms::fresh(const std::string& stem) {
  std::string name = stem;
  for (std::size_t& count = namesakes_[stem]; !taken_.insert(name).second;)
    name = fmt::format("{}_{}", stem, ++count + 1);
  return name;
}

std::string PrologTerms::variable(std::uint32_t slot) {
  std::string& name = names_[slot];
  const Term written = outline_.slots[slot].name;
  if (name.empty()) name = fresh(written ? std::string(written.text()) : "T");
  return name;
}

std::string PrologTerms::special(Term pattern) {
  if (pattern == Term::self() && self_) return text(self_);
  if (pattern != Term::self() && !pattern.is_member()) return "_";
  if (self_name_.empty() && !self_) self_name_ = fresh("Self");
  if (pattern == Term::self()) return self_name_;
  std::uint32_t range = 0;
  while (pattern != Term::member() && pattern != Term::member_part(range)) ++range;
  std::string& name = members_[range];
  if (name.empty()) name = fresh("Member");
  return name;
}

std::vector<std::string> PrologTerms::identity() const {
  std::vector<std::string> goals;
  if (!self_name_.empty()) goals.push_back(fmt::format("self({})", self_name_));
  for (const auto& [range, name] : members_) goals.push_back(fmt::format("range({}, {})", range + 1, name));
  return goals;
}

std::string PrologTerms::text(Term pattern) {
  if (pattern.tag() == Term::Tag::slot) return variable(pattern.slot_index());
  if (pattern.tag() == Term::Tag::special) return special(pattern);
  if (pattern.tag() == Term::Tag::computed) {
    const std::string sum = expression(pattern);
    std::string result = fresh("T");
    sums_.push_back(fmt::format("{} is {}", result, sum));
    return result;
  }
  if (pattern.is_number() || pattern.sense() == Sense::nil) return to_string(pattern);
  if (pattern.kind() == Kind::string) return in_quotes(pattern.text(), '"');
  if (pattern.kind() == Kind::atom) return prolog_atom(pattern.text());
  return pattern.sense() == Sense::cons ? list(pattern) : compound(pattern);
}

std::string PrologTerms::operand(Term pattern) {
  static const std::set<std::string_view> operators{"as",
                                                    "discontiguous",
                                                    "div",
                                                    "divmod",
                                                    "dynamic",
                                                    "initialization",
                                                    "is",
                                                    "meta_predicate",
                                                    "mod",
                                                    "module_transparent",
                                                    "multifile",
                                                    "public",
                                                    "rdiv",
                                                    "rem",
                                                    "table",
                                                    "tdiv",
                                                    "thread_initialization",
                                                    "thread_local",
                                                    "tnot",
                                                    "volatile",
                                                    "xor"};
  const std::string written = text(pattern);
  const bool may_be_operator = operators.contains(written) || (written.starts_with('\'') && written.ends_with('\''));
  return may_be_operator ? "(" + written + ")" : written;
}

std::string PrologTerms::expression(Term pattern) {
  if (pattern.tag() != Term::Tag::computed) return operand(pattern);
  const Symbol& operation = *pattern.node()->functor;
  const bool is_infix = operation.sense >= Sense::add && operation.sense < Sense::minus;
  std::vector<std::string> args;
  for (const Term arg : pattern.args()) {
    const bool needs_brackets =
        is_infix && arg.tag() == Term::Tag::computed && arg.node()->functor->sense != Sense::plain;
    args.push_back(needs_brackets ? "(" + expression(arg) + ")" : expression(arg));
  }
  return is_infix ? fmt::format("{} {} {}", args[0], operation.name(), args[1])
                  : fmt::format("{}({})", operation.name(), fmt::join(args, ", "));
}

std::string PrologTerms::compound(Term pattern) {
  const Sense sense = pattern.sense();
  std::vector<std::string> args;
  if (sense != Sense::conjunction && sense != Sense::disjunction && sense != Sense::implication) {
    for (const Term arg : pattern.args()) args.push_back(text(arg));
    return fmt::format("{}({})", prolog_functor(pattern), fmt::join(args, ", "));
  }
  for (; pattern.sense() == sense; pattern = pattern.arg(1)) args.push_back(operand(pattern.arg(0)));
  args.push_back(operand(pattern));
  return fmt::format(
      "({})", fmt::join(args, sense == Sense::conjunction ? ", " : (sense == Sense::disjunction ? " ; " : " -> ")));
}

std::string PrologTerms::list(Term pattern) {
  std::vector<std::string> elements;
  for (; pattern.sense() == Sense::cons; pattern = pattern.arg(1)) elements.push_back(text(pattern.arg(0)));
  return fmt::format("[{}{}]", fmt::join(elements, ", "),
                     pattern.sense() == Sense::nil ? "" : " | " + operand(pattern));
}

}  // namespace tropism

#include "language/term/blanks.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

namespace tropism {
namespace {

struct TermHash {
  std::size_t operator()(Term term) const { return term.hash(); }
};
using Values = boost::unordered_flat_map<Term, Term, TermHash>;

bool has_parts(Term term) { return term.kind() == Kind::compound && term.sense() != Sense::blank; }

// Each of these walks loops on the last argument, so the length of a list costs no stack.

void collect(Term term, Values& seen, std::vector<Term>& blanks) {
  for (; has_parts(term); term = term.args().back()) {
    for (const Term arg : term.args().first(term.arity() - 1)) collect(arg, seen, blanks);
  }
  if (term.sense() == Sense::blank && seen.emplace(term, term).second) blanks.push_back(term);
}

bool match(Term question, Term answer, Values& values) {
  for (; has_parts(question); question = question.args().back(), answer = answer.args().back()) {
    if (answer.kind() != Kind::compound || answer.functor() != question.functor()) return false;
    for (std::uint32_t index = 0; index + 1 < question.arity(); ++index) {
      if (!match(question.arg(index), answer.arg(index), values)) return false;
    }
  }
  return (question.sense() == Sense::blank ? values.emplace(question, answer).first->second : question) == answer;
}

Term replace(Terms& terms, Term term, const Values& values) {
  std::vector<Term> parts;
  for (; term.sense() == Sense::cons; term = term.arg(1)) parts.push_back(replace(terms, term.arg(0), values));
  if (has_parts(term)) {
    std::vector<Term> args;
    for (const Term arg : term.args()) args.push_back(replace(terms, arg, values));
    term = term.sense() == Sense::complement ? terms.complement(args[0]) : terms.compound(term.functor(), args.data());
  } else if (const auto found = values.find(term); found != values.end()) {
    term = found->second;
  }
  for (; !parts.empty(); parts.pop_back()) term = terms.compound(Sense::cons, {parts.back(), term});
  return term;
}

}  // namespace

std::vector<Term> blanks_of(Term question) {
  Values seen;
  std::vector<Term> blanks;
  collect(question, seen, blanks);
  return blanks;
}

Term filled(Terms& terms, Term form, Term question, Term answer) {
  Values values;
  return match(question, answer, values) ? replace(terms, form, values) : Term{};
}

}  // namespace tropism

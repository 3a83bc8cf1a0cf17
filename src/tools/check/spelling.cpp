#include "tools/check/spelling.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "language/syntax/diagnostics.hpp"
#include "language/term/print.hpp"

namespace tropism::check {

bool is_misspelling(std::string_view written, std::string_view meant) {
  constexpr std::size_t shortest = 4;
  const auto letters = [](std::string_view word) {
    std::string kept(word);
    std::erase_if(kept, [](char letter) { return letter >= '0' && letter <= '9'; });
    return kept;
  };
  constexpr std::size_t long_word = 6;
  // `sold` and `hold`, or `locked` and `unlocked`.
  const bool is_rhyme = !written.starts_with(meant.substr(0, 1)) &&
                        (written.size() < long_word || written.starts_with("un") || meant.starts_with("un"));
  return std::max(written.size(), meant.size()) >= shortest && !is_rhyme && nearest(written, {std::string(meant)}) &&
         letters(written) != letters(meant);
}

bool is_misspelling(Term written, Term meant, Term anything) {
  if (written == anything || meant == anything) return true;
  const std::string_view name = written.functor()->name();
  if (written.arity() != meant.arity()) return name == meant.functor()->name();
  return (written.functor() == meant.functor() || is_misspelling(name, meant.functor()->name())) &&
         std::ranges::equal(written.args(), meant.args(),
                            [&](Term a, Term b) { return is_misspelling(a, b, anything); });
}

std::string sketch_text(Term sketch, Term anything) {
  return boost::replace_all_copy(brief(sketch), to_string(anything), "_");
}

}  // namespace tropism::check

#include "language/compile/names.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "language/syntax/lexer.hpp"

namespace tropism {

bool Compilation::has_error_at(Span span) const {
  return std::ranges::any_of(diagnostics->all(), [&](const Diagnostic& error) {
    return error.span.file == span.file && error.span.begin == span.begin && error.span.end == span.end;
  });
}

void Compilation::declared_twice(std::string_view kind, const ast::Name& second, Span first) const {
  error(second.span, fmt::format("{} `{}` is declared twice", kind, second.text),
        fmt::format("the first is at {}; rename or remove one", program.sources.place(first)));
}

std::string suggest(std::string_view word, const std::vector<std::string>& known, std::string otherwise) {
  const auto meant = nearest(word, known);
  return meant ? fmt::format("did you mean `{}`?", *meant) : std::move(otherwise);
}

std::string other_meaning(const Parsed& parsed, const std::string& name) {
  const auto is_named = [&](const auto& declaration) { return declaration.name.text == name; };
  for (const ast::File& file : parsed.files) {
    if (std::ranges::any_of(file.acls, is_named)) return fmt::format("it is an ACL, so an agent `speaks {}`", name);
    if (std::ranges::any_of(file.plans, is_named)) return fmt::format("it is a plan, so an agent `extends {}`", name);
  }
  return {};
}

std::string listing(const std::vector<std::string>& names) {
  constexpr std::size_t most = 24;
  if (names.empty()) return "none";
  std::string text = names.front();
  for (std::size_t index = 1; index < std::min(names.size(), most); ++index) {
    text += (index + 1 == names.size() ? " and " : ", ") + names[index];
  }
  return names.size() > most ? text + " and more" : text;
}

std::string on_one_line(std::string_view text) {
  if (text.find('\n') == std::string_view::npos) return std::string(text);
  Diagnostics unread;
  const std::vector<syntax::Token> tokens = syntax::tokenise(text, 0, unread).all;
  std::string line;
  // A comment at the end of a line goes too, or it would seem to cover the rest.
  for (const syntax::Token& token : std::span(tokens).subspan(1, tokens.size() - 2)) {
    if (!line.empty()) {
      const std::string_view gap = text.substr(token.previous().end(), token.begin - token.previous().end());
      line += gap.find('\n') == std::string_view::npos ? gap : " ";
    }
    line += token.text;
  }
  return line;
}

bool Ancestry::may_enter(const ast::Name& declared, Span reference) {
  if (path_.size() >= max_chain) {
    if (!std::exchange(too_long_, true))
      compilation_.error(reference, fmt::format("this chain of declarations is more than {} long", max_chain),
                         "shorten it");
    return false;
  }
  const auto again = std::ranges::find(path_, &declared);
  if (again == path_.end()) return true;
  std::string cycle;
  std::for_each(again, path_.end(),
                [&](const ast::Name* name) { cycle += fmt::format("{} {} ", name->text, relation_); });
  compilation_.error(reference, fmt::format("a cycle: {}{}", cycle, declared.text), "remove one of these links");
  return false;
}

}  // namespace tropism

#include "language/syntax/term_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "language/syntax/excerpt.hpp"
#include "language/syntax/literals.hpp"
#include "language/syntax/mistake.hpp"
#include "language/syntax/parse.hpp"
#include "language/term/maths.hpp"

namespace tropism::syntax {
namespace {

constexpr std::size_t most_arguments = 1000;

}  // namespace

void TermBuilder::text(const Token& last, ast::Form form) {
  ast::Expr& expr = push(last.span(), form);
  expr.text = text_value(last);
  expr.is_quoted = last.is(Kind::quoted);
}

void TermBuilder::word(const Token& last, ast::Form form) { push(last.span(), form); }

void TermBuilder::number(const Token& last, bool negative) {
  auto span = last.span();
  if (negative) span.begin = last.previous().begin;
  const auto value = number_value(last, negative);
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    push(span, ast::Form::integer).integer = *integer;
  } else {
    push(span, ast::Form::real).real = std::get<double>(value);
  }
}

void TermBuilder::open(const Token& last) {
  if (++nesting_ > max_nesting) {
    throw Mistake(last.span(), fmt::format("brackets and prefixes are nested more than {} deep", max_nesting),
                  "use a list, or move the inner part into a rule of its own");
  }
  marks_.push_back({.first_operand = operands_.size(), .begin = last.begin});
}

void TermBuilder::close(const Token& last, ast::Form form) {
  --nesting_;
  reduce(pop_mark(), last, form);
}

void TermBuilder::close_minus(const Token& last) {
  evaluated(operands_.back().expr);
  close(last, ast::Form::minus);
}

void TermBuilder::close_record(const Token& last, ast::Form form) {
  close(last, form);
  const ast::Expr& record = operands_.back().expr;
  if (record.args.size() / 2 > most_arguments) {
    throw Mistake(record.span, fmt::format("this record has more than {} keys", most_arguments),
                  "use a list, which may be of any length");
  }
  std::set<std::string_view> keys;
  for (std::size_t index = 0; index + 1 < record.args.size(); index += 2) {
    if (const ast::Expr& key = record.args[index]; !keys.insert(key.text).second)
      throw Mistake(key.span, fmt::format("the key {} is repeated", cited(key.text)), "a record has each key once");
  }
}

void TermBuilder::close_group(const Token& last) {
  --nesting_;
  operands_.back().extent = {.file = last.file, .begin = pop_mark().begin, .end = last.end()};
}

void TermBuilder::close_arguments(const Token& last) {
  --nesting_;
  const auto first_argument = pop_mark().first_operand;
  auto& functor = operands_[first_argument - 1];
  if (operands_.size() - first_argument > most_arguments) {
    throw Mistake(functor.extent, fmt::format("this term has more than {} arguments", most_arguments),
                  "put them in a list, which may be of any length");
  }
  auto name = std::move(functor.expr.text);
  const Mark from{.first_operand = first_argument, .begin = functor.extent.begin};
  const bool is_quoted = functor.expr.is_quoted;
  ast::Expr& compound = reduce(from, last, ast::Form::compound);
  compound.text = std::move(name);
  compound.is_quoted = is_quoted;
  operands_.erase(operands_.end() - 2);
}

void TermBuilder::begin_chain(const Token& /*last*/) {
  marks_.push_back({.first_operand = operands_.size() - 1, .begin = operands_.back().extent.begin});
}

void TermBuilder::end_chain(const Token& last, ast::Form form) { reduce(pop_mark(), last, form); }

void TermBuilder::end_implications(const Token& last) {
  const auto first = pop_mark().first_operand;
  while (operands_.size() > first + 1) binary(last, ast::Form::implication);
}

void TermBuilder::binary(const Token& last, ast::Form form) {
  const auto left = operands_.size() - 2;
  reduce({.first_operand = left, .begin = operands_[left].extent.begin}, last, form);
}

void TermBuilder::operation(const Token& last, ast::Form form) {
  binary(last, form);
  for (ast::Expr& operand : operands_.back().expr.args) evaluated(operand);
}

void TermBuilder::evaluated(ast::Expr& operand) const {
  if (!knows_functions || operand.form != ast::Form::compound || operand.is_quoted ||
      find_value_function(operand.text, operand.args.size()) == nullptr)
    return;
  operand.form = ast::Form::function;
  for (ast::Expr& arg : operand.args) evaluated(arg);
}

void TermBuilder::close_phrase(const Token& last, ast::Phrase phrase) {
  --nesting_;
  end_phrase(last, phrase);
}

void TermBuilder::end_phrase(const Token& last, ast::Phrase phrase) {
  reduce(pop_mark(), last, ast::Form::phrase).phrase = phrase;
}

ast::Expr TermBuilder::take() {
  auto expr = std::move(operands_.back().expr);
  operands_.pop_back();
  return expr;
}

std::vector<ast::Expr> TermBuilder::take_all() {
  std::vector<ast::Expr> all;
  all.reserve(operands_.size());
  for (auto& operand : operands_) all.push_back(std::move(operand.expr));
  operands_.clear();
  return all;
}

void TermBuilder::clear() {
  operands_.clear();
  marks_.clear();
  nesting_ = 0;
}

ast::Expr& TermBuilder::push(Span span, ast::Form form) {
  auto& operand = operands_.emplace_back();
  operand.extent = operand.expr.span = span;
  operand.expr.form = form;
  return operand.expr;
}

TermBuilder::Mark TermBuilder::pop_mark() {
  const auto mark = marks_.back();
  marks_.pop_back();
  return mark;
}

ast::Expr& TermBuilder::reduce(Mark from, const Token& last, ast::Form form) {
  const Span span{.file = last.file, .begin = from.begin, .end = last.end()};
  const auto children = std::span(operands_).subspan(from.first_operand);
  std::vector<ast::Expr> args;
  args.reserve(children.size());
  int height = 1;
  for (auto& child : children) {
    height = std::max(height, child.height + 1);
    args.push_back(std::move(child.expr));
  }
  if (height > max_tree_height) {
    throw Mistake(span, fmt::format("this term is more than {} levels deep", max_tree_height),
                  "each operator of a chain adds a level: bracket it in groups, or use `sum` of a list");
  }
  operands_.resize(from.first_operand);
  auto& expr = push(span, form);
  expr.args = std::move(args);
  operands_.back().height = height;
  return expr;
}

}  // namespace tropism::syntax

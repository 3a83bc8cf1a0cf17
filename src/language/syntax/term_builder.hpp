// Builds terms on a stack as the grammar recognises them, and enforces the limits on their size.
//
// The rules carry no attributes, which keeps them quick to compile and to run. In return a rule never backtracks over
// a step. Each step is given the last token read.
#pragma once

#include <cstddef>
#include <vector>

#include "language/syntax/ast.hpp"
#include "language/syntax/token.hpp"

namespace tropism::syntax {

class TermBuilder {
 public:
  void text(const Token& last, ast::Form form);
  void word(const Token& last, ast::Form form);
  void number(const Token& last, bool negative);

  /// A bracket or a prefix, which one of the next five closes.
  void open(const Token& last);
  void close(const Token& last, ast::Form form);
  void close_minus(const Token& last);
  void close_record(const Token& last, ast::Form form);
  void close_group(const Token& last);
  void close_arguments(const Token& last);

  /// The term just read is the first of a chain, which one of the next two ends.
  void begin_chain(const Token& last);
  void end_chain(const Token& last, ast::Form form);
  void end_implications(const Token& last);

  void binary(const Token& last, ast::Form form);
  /// As `binary`, for an operator that evaluates its operands.
  void operation(const Token& last, ast::Form form);
  /// The operand will be evaluated, so it calls the function that it names, if any.
  void evaluated(ast::Expr& operand) const;

  /// As `close` and `end_chain`.
  void close_phrase(const Token& last, ast::Phrase phrase);
  void end_phrase(const Token& last, ast::Phrase phrase);

  ast::Expr take();
  std::vector<ast::Expr> take_all();
  /// Forgets what an abandoned item left.
  void clear();

  bool knows_functions = false;

 private:
  struct Operand {
    ast::Expr expr;
    /// Its span with the brackets around it, which belong to its parent's.
    Span extent;
    int height = 1;
  };

  struct Mark {
    std::size_t first_operand;
    std::uint32_t begin;
  };

  ast::Expr& push(Span span, ast::Form form);
  Mark pop_mark();
  ast::Expr& reduce(Mark from, const Token& last, ast::Form form);

  std::vector<Operand> operands_;
  std::vector<Mark> marks_;
  int nesting_ = 0;
};

}  // namespace tropism::syntax

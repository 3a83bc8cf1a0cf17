// Builds declarations as the grammar recognises them, from the terms on a TermBuilder's stack.
// Each step is given the last token read.
#pragma once

#include <utility>
#include <vector>

#include "language/syntax/ast.hpp"
#include "language/syntax/term_builder.hpp"

namespace tropism::syntax {

class FileBuilder {
 public:
  explicit FileBuilder(TermBuilder& terms) : terms_(terms) {}

  /// An item or a declaration starts here. Whatever an abandoned one left is forgotten.
  void start(const Token& first);
  /// Keeps a name for the step that ends its list or its item.
  void name(const Token& last);

  void import(const Token& last);
  void use_commitments(const Token& /*last*/) { file_.uses_commitments = true; }
  void parameter(const Token& last);
  void expectation(const Token& last);
  void begin_property(const Token& last, bool is_fairness);
  void property_name(const Token& last);
  void end_property(const Token& last);

  void agent_class(const Token& last);

  void begin_acl(const Token& last);
  void acl_heading(const Token& last);
  void performatives(const Token& last);
  void reply(const Token& last);
  void precondition(const Token& last);
  void penalty(const Token& last);
  void treatments(const Token& last);

  void begin_protocol(const Token& last);
  void protocol_heading(const Token& last);
  void exclusive(const Token& last);
  void end_states(const Token& last, bool success);
  void arc_states(const Token& last);
  void arc_acts(const Token& last, ast::Mover mover);
  void end_arc(const Token& last);

  void begin_plan(const Token& last);
  void plan_name(const Token& last);
  void begin_agent(const Token& last);
  void begin_external(const Token& last);
  void begin_environment(const Token& last);
  void agent_name(const Token& last);
  void range(const Token& last);
  void parents(const Token& last);
  void speaks(const Token& last);
  void inhabits(const Token& last);
  void item(const Token& last, ast::ItemKind kind);
  void common_rule(const Token& last);

  ast::File finish() && { return std::move(file_); }

 private:
  [[nodiscard]] Span span_to(const Token& last) const;
  ast::Name take_first_name();
  std::vector<ast::Name> take_names() { return std::exchange(names_, {}); }
  ast::Acl& acl() { return file_.acls.back(); }
  ast::Protocol& protocol() { return acl().protocols.back(); }

  TermBuilder& terms_;
  ast::File file_;
  const Token* first_ = nullptr;
  std::vector<ast::Name> names_;
  ast::Arc arc_;
  ast::Property property_;
  ast::Body* body_ = nullptr;
  std::vector<ast::Range>* ranges_ = nullptr;
};

}  // namespace tropism::syntax

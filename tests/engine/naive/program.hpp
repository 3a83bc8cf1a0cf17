// From the syntax tree to terms. Every agent gets its own copy of its rules, with `self` filled in.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "language/syntax/ast.hpp"
#include "term.hpp"

namespace naive {

namespace ast = tropism::ast;

struct Rule {
  std::string name;
  Term head;  // a trigger's condition; for a tropism, `[Agent, Act]` as a list
  Term body;
};

struct Rules {
  Terms initial;
  std::vector<Rule> knowledge;
  std::vector<Rule> triggers;
  std::vector<Rule> tropisms;
  std::vector<Rule> actions;  // a clause each
  std::string habitat;
};

struct Arc {
  Term source;
  Term target;
  ast::Mover mover;
  Term act;  // for a timeout, the delay
  Term test;
};

struct Protocol {
  std::vector<Arc> arcs;
  std::set<std::string> successes;
  std::set<std::string> failures;
};

struct Acl {
  std::set<std::string> performatives;
  std::map<std::string, std::set<std::string>> replies;  // without `null`
  std::map<std::string, Protocol> protocols;
};

/// Values for `self` and for the variable of an agent's range.
using Constants = std::map<std::string, Term>;

Term read_term(const ast::Expr& expr, const Constants& constants = {});
Rules read_rules(const ast::File& file, const ast::Body& body, const Constants& constants);
/// The union of the file's ACLs, which every agent is taken to speak.
Acl read_acl(const ast::File& file);

}  // namespace naive

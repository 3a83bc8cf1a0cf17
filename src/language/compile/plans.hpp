// Specialisation and instantiation: a plan's rules, with those it inherits, become a rule set.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "language/compile/acls.hpp"

namespace tropism {

class Plans {
 public:
  Plans(const Compilation& compilation, const Parsed& parsed, Parameters& parameters, Acls& acls);

  RuleSet& of_agent(const ast::Agent& agent);
  /// Compiles the plans that `spawn` may name in the rule sets so far, and in those plans in turn.
  void compile_spawnable();
  /// Checks the user's plans that nothing has used.
  void check_unused();

  struct Flat {
    std::set<const ast::Plan*> included;
    bool lacks_parent = false;
    std::vector<const ast::Name*> speaks;
    std::vector<const ast::Name*> inhabits;
    std::vector<const ast::Item*> items;
    std::map<std::tuple<ast::ItemKind, std::string, std::size_t>, std::size_t> places;
    /// By place in `items`, the rules that stood there before, oldest first.
    std::multimap<std::size_t, const ast::Item*> replaced;
    /// Likewise, an action's clauses after its first.
    std::multimap<std::size_t, const ast::Item*> later_clauses;

    [[nodiscard]] std::vector<const ast::Item*> with_clauses() const;
  };

  void flatten(const ast::Body& body, Flat& flat);
  RuleSet& of_plan(const ast::Plan& plan, bool is_abstract);

 private:
  void include(const ast::Plan& plan, Span reference, Flat& flat);
  void add_preconditions(RuleSet& rules, bool is_abstract);
  RuleSet& build(const Flat& flat, Span span, const ast::Agent* agent, bool is_abstract);
  Term plain_fact(const ast::Item& item);
  void offer_all();

  // environments.cpp
  RuleSet& of_environment(const ast::Agent& environment);
  const RuleSet* habitat_of(const Flat& flat);
  void add_percepts(const Flat& flat, RuleSet& environment);

  const Compilation& compilation_;
  Parameters& parameters_;
  const Parsed& parsed_;
  Acls& acls_;
  Names<ast::Plan> names_;
  Ancestry ancestry_;
  std::set<const ast::Plan*> used_;
  std::set<const ast::Plan*> spawned_;
  std::map<const ast::Agent*, RuleSet*> environments_;
  std::map<std::pair<const ast::Item*, const Language*>, const Rule*> rules_;
};

}  // namespace tropism

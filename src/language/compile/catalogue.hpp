// What a program declares, with extension worked out by the compiler's own passes, and the origin of each part.
// A compiled program keeps no syntax trees, so this reads its sources again.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "language/compile/plans.hpp"

namespace tropism {

/// A rule or an item of the initial state, as one plan or agent has it.
struct RuleEntry {
  struct Origin {
    Span span;
    /// The plan or agent that declares it.
    std::string owner;
  };

  RuleKind kind = RuleKind::statement;
  Origin origin;
  /// The latest first.
  std::vector<Origin> replaced;
};

struct PlanEntry {
  bool is_agent = false;
  std::string name;
  Span span;
  std::vector<std::string> parents;
  std::vector<std::string> speaks;
  /// In the order in which they apply.
  std::vector<RuleEntry> rules;
  const RuleSet* compiled = nullptr;
  /// The name of the one agent that was asked for. None for a plan or a family.
  Term self;
};

/// All that one name means: different kinds of declaration may share it.
struct Meanings {
  std::vector<const ast::Acl*> acls;
  std::vector<const Acls::Definition*> protocols;
  std::vector<PlanEntry> plans;

  [[nodiscard]] bool empty() const { return acls.empty() && protocols.empty() && plans.empty(); }
};

/// A word that looks like a path is one, so that a missing file is reported as that.
bool names_a_file(const std::filesystem::path& word);

class Catalogue {
 public:
  explicit Catalogue(std::unique_ptr<Program> program);
  /// Of the shipped library alone.
  static std::unique_ptr<Program> shipped_program(const std::vector<std::string>& settings);

  [[nodiscard]] const Sources& sources() const { return program_->sources; }
  /// The user's files or the shipped ones, imports first.
  [[nodiscard]] std::vector<const ast::File*> files(bool shipped) const;
  /// As written, with its range: `cell(N) for N in 1..3`.
  [[nodiscard]] std::string title(const ast::Agent& agent) const;

  /// The user's declarations hide the shipped ones. `ACL.PROTOCOL` is that ACL's version of a protocol.
  Meanings find(const std::string& name);
  /// Every name that `find` knows, but for the members of families. For suggestions.
  std::vector<std::string> names();

  Program& program() { return *program_; }
  /// The union of the ACLs; or, if they clash, each that no other extends.
  std::vector<const Language*> languages(const std::vector<const ast::Acl*>& acls);

  const Acls::Definitions& definitions(const ast::Acl& acl) { return resolved(acl).definitions; }
  /// What the ACL's parents say of a name. Null if nothing.
  const Acls::Definition* inherited(const ast::Acl& acl, const Acls::Key& key);
  static const ast::Protocol& declaration(const Acls::Definition& protocol);

 private:
  /// Throws CompileError if a setting does not suit it. The program has compiled only the shipped ACLs that it uses.
  const Acls::Resolved& resolved(const ast::Acl& acl);
  Meanings find_among(const std::string& name, bool shipped);
  void find_agents(const std::string& name, Meanings& meanings);
  std::vector<const Acls::Definition*> protocols_named(const std::string& name, bool shipped);
  PlanEntry describe(std::string name, Span span, const ast::Body& body, const RuleSet& rules);

  std::unique_ptr<Program> program_;
  Diagnostics diagnostics_;
  Parsed parsed_;
  Compilation compilation_;
  Parameters parameters_;
  Acls acls_;
  Plans plans_;
  Names<ast::Acl> acl_names_;
};

}  // namespace tropism

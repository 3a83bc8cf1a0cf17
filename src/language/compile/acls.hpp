// Generalisation: an ACL inherits performatives, replies, preconditions and protocols, and adds its own.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "language/compile/patterns.hpp"
#include "language/compile/protocols.hpp"

namespace tropism {

class Acls {
 public:
  Acls(const Compilation& compilation, const Parsed& parsed, Parameters& parameters);

  /// Checks those that the user wrote, spoken or not.
  void check_all();
  /// The union of the named ACLs. A clash between them is reported at `place`.
  const Language& language(const std::vector<const ast::Name*>& names, Span place);
  /// Whether each is known, and has no error.
  bool are_sound(const std::vector<const ast::Name*>& names);
  /// Of a language that `language` has given.
  [[nodiscard]] std::span<const Precondition> preconditions(const Language& spoken) const {
    return preconditions_.at(&spoken);
  }

  /// One ACL's word on a name. Only the member for its kind is set.
  struct Definition {
    const ast::Acl* owner = nullptr;
    std::string meaning;  // equal for definitions that agree
    std::vector<std::string> answers;
    const ProtocolDraft* draft = nullptr;
    const Protocol* protocol = nullptr;
    /// In the order they are tried: its own, then those that it inherits.
    std::vector<std::pair<const ast::Acl*, const ast::Precondition*>> clauses{};
    double amount = 0;
  };
  enum Part : std::uint8_t { performative, reply, protocol, precondition, penalty, treatment };
  using Key = std::pair<Part, std::string>;
  /// For each name, the definitions that no other one supersedes.
  using Definitions = std::map<Key, std::vector<Definition>>;

  struct Resolved {
    std::set<const ast::Acl*> ancestors;  // with itself
    Definitions definitions;
    /// It or an ancestor has an error, so it may lack words that it was meant to have.
    bool is_faulty = false;
  };

  const Resolved* resolve(const ast::Acl& acl, Span reference);

 private:
  void merge(Definitions& into, const Definitions& from) const;
  void report_clashes(Definitions& definitions, Span place) const;
  void declare_performatives(const ast::Acl& acl, Definitions& definitions) const;
  void declare_replies(const ast::Acl& acl, Definitions& definitions) const;
  void declare_penalties(const ast::Acl& acl, Definitions& definitions) const;
  void declare_treatments(const ast::Acl& acl, Definitions& definitions) const;
  static void set_conduct(Language& language, const Definitions& definitions);
  void declare_preconditions(const ast::Acl& acl, Definitions& definitions) const;
  void compile_preconditions(const Language& spoken, const Definitions& definitions);
  void declare_protocol(const ast::Acl& acl, const ast::Protocol& declared, Span reference, Definitions& definitions);
  static std::vector<std::string> names_of(Part part, const Definitions& definitions);

  const Compilation& compilation_;
  Parameters& parameters_;
  Names<ast::Acl> names_;
  Ancestry ancestry_;
  std::map<const ast::Acl*, Resolved> resolved_;
  std::map<const ast::Protocol*, ProtocolDraft> drafts_;
  std::map<std::set<const ast::Acl*>, const Language*> languages_;
  std::map<const Language*, std::span<const Precondition>> preconditions_;
};

}  // namespace tropism

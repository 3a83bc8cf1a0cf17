#include "tools/verify/naming.hpp"

#include "language/compile/walk.hpp"
#include "language/term/print.hpp"

namespace tropism::verify {

std::optional<ConversationId> conversation_named(Term term) {
  return term.has_node() && term.kind() == Kind::atom ? ConversationId::read(term.text()) : std::nullopt;
}

Naming::Naming(const Program& program) : program_(program) {
  for (const Family& family : program.families) {
    for (const Term name : family.names) labels_.insert(to_string(name));
  }
}

bool Naming::is_name(Term term) const {
  const auto name = conversation_named(term);
  return name && (!program_.spawnable.empty() || labels_.contains(name->initiator));
}

bool Naming::has_name(Term term) {
  if (!term.is_ground()) return false;
  std::vector<Term> compounds;
  for (std::vector pending{term}; !pending.empty();) {
    const Term part = pending.back();
    pending.pop_back();
    if (is_name(part)) return true;
    if (part.kind() != Kind::compound || nameless_.contains(part)) continue;
    compounds.push_back(part);
    pending.insert(pending.end(), part.args().begin(), part.args().end());
  }
  nameless_.insert(compounds.begin(), compounds.end());
  return false;
}

bool Naming::is_name_written() const {
  bool found = false;
  const auto search = [&](const std::vector<Term>& patterns) {
    for (const Term pattern : patterns) for_each_part(pattern, [&](Term part) { found = found || is_name(part); });
  };
  for (const RuleSet& rules : program_.rule_sets) search(patterns_of(rules));
  for (const Rule& rule : program_.store.rules) {
    if (rule.kind == RuleKind::query) search(patterns_of(rule));
  }
  return found;
}

}  // namespace tropism::verify

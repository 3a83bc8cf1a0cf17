// ACLs, protocols and plans as text for people.
#pragma once

#include <string>

#include "language/compile/catalogue.hpp"

namespace tropism {

/// A line for each declaration of the user's files, or of the shipped ones.
std::string contents_text(const Catalogue& catalogue, bool shipped);
/// Perf, Prot and reply, then what the ACL adds to its parents and changes in them.
std::string acl_text(Catalogue& catalogue, const ast::Acl& acl);
std::string protocol_text(const Sources& sources, const Acls::Definition& protocol);
std::string plan_text(const Sources& sources, const PlanEntry& plan);

}  // namespace tropism

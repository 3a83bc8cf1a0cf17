// A class runs as a plan: one trigger and one intention for each statement.
//
// An instance keeps its state among its beliefs, so the store, `mind`, `why` and `verify` need know nothing of classes:
//   field(x, Value)   local(u, Value)   local(method(u), Value)   control(at, Statement)
//   pending(Method, Conversation, Caller, Request)                the calls that it has yet to answer
#pragma once

#include "language/classes/model.hpp"
#include "language/syntax/ast.hpp"
#include "language/syntax/diagnostics.hpp"

namespace tropism::classes {

/// A plan for each class, and the agent `main`. A stored run keeps these lines, so new runs may be given others. Runs
/// in format 3 lack them, and rely on getting the same ones again.
std::vector<DerivedLine> write_rules(const Model& model, const Sources& sources);
ast::File read_rules(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics);

}  // namespace tropism::classes

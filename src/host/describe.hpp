// Short phrases on the runtime's records, for traces and explanations.
#pragma once

#include <string>

#include "runtime/agent.hpp"

namespace tropism {

/// As `message 3, request job(1) from client in client:1`.
std::string describe(const Mail& mail);

/// As `S = buyer, A = deliver(book)`: the named variables that have values.
std::string bindings_text(const Rule& rule, const Term* frame);

}  // namespace tropism

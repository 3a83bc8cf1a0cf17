// Protocols as written become tables of states and arcs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "language/compile/patterns.hpp"

namespace tropism {

/// A protocol with its amendments applied, one source and one act to an arc.
struct ProtocolDraft {
  struct Line {
    const ast::Arc* arc;
    const ast::Expr* source;
    const ast::Expr* act;
    bool inherited = false;
  };

  void amend(const ast::Protocol& amendment);

  bool exclusive = false;
  std::vector<Line> lines;
  std::vector<const ast::Name*> successes;
  std::vector<const ast::Name*> failures;
};

const Protocol& build_protocol(const Compilation& compilation, Parameters& parameters, const ast::Name& name,
                               const ProtocolDraft& draft, const std::vector<std::string>& performatives);

/// The `reply` lines, by performative.
using Answers = std::map<std::string, std::vector<std::string>, std::less<>>;

const Protocol& build_no_protocol(Program& program, const std::vector<Performative>& performatives,
                                  const Answers& answers);

/// Equal for protocols that were written alike.
std::string canonical_text(const Protocol& protocol);

std::vector<std::string> performative_names(const Language& language);
/// Reports a performative that is not among `known`.
bool check_performative(const Compilation& compilation, const ast::Name& name, const std::vector<std::string>& known);
/// Reports a performative with the wrong number of arguments.
void misshapen_act(const Compilation& compilation, const ast::Name& name);
void unknown_protocol(const Compilation& compilation, const ast::Name& name, const std::vector<std::string>& known);

}  // namespace tropism

#include "language/compile/classes.hpp"

#include <fmt/core.h>

#include <map>

#include "language/classes/check.hpp"
#include "language/classes/rules.hpp"
#include "language/term/class_values.hpp"

namespace tropism {
namespace {

std::vector<const ast::Agent*> agents_of(const Parsed& parsed) {
  std::vector<const ast::Agent*> agents;
  for (const ast::File& file : parsed.files) {
    for (const ast::Agent& agent : file.agents) agents.push_back(&agent);
  }
  return agents;
}

/// Rules of its own could change an instance's state behind the back of its proof.
void require_plain_instance(const Compilation& compilation, const ast::Body& body, bool is_agent) {
  for (const ast::Name& parent : body.parents) {
    if (compilation.program.classes.find_ordinary(parent.text) == nullptr) continue;
    if (is_agent && body.parents.size() == 1 && body.speaks.empty() && body.items.empty()) continue;
    compilation.error(parent.span, fmt::format("nothing can be added to class `{}`", parent.text),
                      fmt::format("an instance is declared as `agent name extends {} {{}}`", parent.text));
  }
}

/// Names that the rules of the classes rely on.
void require_free_names(const Compilation& compilation, const Parsed& parsed) {
  for (const ast::File& file : parsed.files) {
    for (const ast::Acl& acl : file.acls) {
      if (acl.name.text == "rendezvous" && !compilation.is_shipped(acl.name.span))
        compilation.error(acl.name.span, "this hides the ACL that classes speak", "choose another name");
    }
  }
  auto family = compilation.program.families.begin();
  for (const ast::Agent* agent : agents_of(parsed)) {
    if (std::ranges::any_of((family++)->names, is_class_null))
      compilation.error(agent->name.span, "in a class, `null` means no agent", "choose another name");
  }
}

}  // namespace

bool compile_classes(const Compilation& compilation, Parsed& parsed, Parameters& parameters) {
  Program& program = compilation.program;
  std::vector<const ast::Expr*> declarations;
  for (const ast::File& file : parsed.files) {
    for (const ast::Expr& declaration : file.classes) declarations.push_back(&declaration);
  }
  if (declarations.empty()) return true;
  const std::vector<const ast::Agent*> agents = agents_of(parsed);
  const auto constant = [&](const ast::Expr& expr) { return parameters.constant(expr, "a belief in a class"); };
  const auto agent_named = [&](Term name) -> const ast::Agent* {
    for (std::size_t index = 0; index < agents.size(); ++index) {
      if (std::ranges::count(program.families[index].names, name) > 0) return agents[index];
    }
    return nullptr;
  };
  classes::check(declarations, {*compilation.diagnostics, constant, agent_named, !program.is_first_edition},
                 program.classes);
  require_free_names(compilation, parsed);
  for (const ast::Agent* agent : agents) require_plain_instance(compilation, agent->body, true);
  for (const ast::File& file : parsed.files) {
    for (const ast::Plan& plan : file.plans) require_plain_instance(compilation, plan.body, false);
  }
  if (compilation.diagnostics->failed()) return false;
  const std::vector<DerivedLine>& stored = program.text.class_rules;
  program.class_lines = stored.empty() ? classes::write_rules(program.classes, program.sources) : stored;
  program.sources.derive(program.class_rules(), program.class_lines);
  parsed.files.push_back(classes::read_rules(program.sources, program.class_rules(), *compilation.diagnostics));
  return !compilation.diagnostics->failed();
}

void mark_instances(Program& program, const Parsed& parsed) {
  if (program.classes.classes.empty()) return;
  // By where the name of the class or of the instance stands.
  std::map<std::pair<std::uint32_t, std::uint32_t>, const classes::Class*> named;
  for (const classes::Class& each : program.classes.classes) named[{each.span.file, each.span.begin}] = &each;
  for (const ast::Agent* agent : agents_of(parsed)) {
    if (agent->body.parents.empty()) continue;
    if (const classes::Class* parent = program.classes.find_ordinary(agent->body.parents[0].text))
      named[{agent->name.span.file, agent->name.span.begin}] = parent;
  }
  for (RuleSet& rules : program.rule_sets) {
    if (const auto found = named.find({rules.span.file, rules.span.begin}); found != named.end())
      rules.of_class = found->second;
  }
}

}  // namespace tropism

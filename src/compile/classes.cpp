#include "compile/classes.hpp"

#include <fmt/core.h>

#include "classes/check.hpp"
#include "classes/rules.hpp"
#include "term/class_values.hpp"

namespace tropism {
namespace {

const classes::Class* class_named(const Program& program, std::string_view name) {
  const auto found = std::ranges::find(program.classes.classes, name, &classes::Class::name);
  return found == program.classes.classes.end() ? nullptr : &*found;
}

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
    const classes::Class* found = class_named(compilation.program, parent.text);
    if (found == nullptr || found->kind != classes::Class::Kind::ordinary) continue;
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
  const auto constant = [&](const ast::Expr& expr) {
    std::vector<Slot> slots;
    Patterns patterns(compilation, parameters, slots);
    patterns.selfless = "a belief in a class";
    return patterns.constant(expr);
  };
  const auto agent_named = [&](Term name) -> const ast::Agent* {
    for (std::size_t index = 0; index < agents.size(); ++index) {
      if (std::ranges::count(program.families[index].names, name) > 0) return agents[index];
    }
    return nullptr;
  };
  classes::check(declarations, {*compilation.diagnostics, constant, agent_named}, program.classes);
  require_free_names(compilation, parsed);
  for (const ast::Agent* agent : agents) require_plain_instance(compilation, agent->body, true);
  for (const ast::File& file : parsed.files) {
    for (const ast::Plan& plan : file.plans) require_plain_instance(compilation, plan.body, false);
  }
  if (compilation.diagnostics->failed()) return false;
  classes::write_rules(program.classes, program.sources, program.class_rules());
  parsed.files.push_back(classes::read_rules(program.sources, program.class_rules(), *compilation.diagnostics));
  return !compilation.diagnostics->failed();
}

void mark_instances(Program& program, const Parsed& parsed) {
  if (program.classes.classes.empty()) return;
  for (RuleSet& rules : program.rule_sets) {
    for (const classes::Class& each : program.classes.classes) {
      if (rules.span.file == each.span.file && rules.span.begin == each.span.begin) rules.of_class = &each;
    }
  }
  for (const ast::Agent* agent : agents_of(parsed)) {
    const classes::Class* parent =
        agent->body.parents.empty() ? nullptr : class_named(program, agent->body.parents[0].text);
    if (parent == nullptr || parent->kind != classes::Class::Kind::ordinary) continue;
    for (RuleSet& rules : program.rule_sets) {
      if (rules.span.file == agent->name.span.file && rules.span.begin == agent->name.span.begin)
        rules.of_class = parent;
    }
  }
}

}  // namespace tropism

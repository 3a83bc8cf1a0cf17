#include "language/compile/compile.hpp"

#include <algorithm>

#include "language/compile/census.hpp"
#include "language/compile/classes.hpp"
#include "language/compile/environments.hpp"
#include "language/compile/plans.hpp"
#include "language/compile/properties.hpp"
#include "language/compile/rule_compiler.hpp"

namespace tropism {
namespace {

/// An `expect` may be asked of any agent, so it may use the words of all.
Language common_vocabulary(const Program& program) {
  Language common;
  for (const Language& language : program.languages) {
    for (const Performative& performative : language.performatives) {
      if (!common.has_performative(performative.name.text())) common.performatives.push_back(performative);
    }
    for (const Protocol* protocol : language.protocols) {
      if (common.protocol(protocol->name) == nullptr) common.protocols.push_back(protocol);
    }
  }
  return common;
}

auto redefined_in(const Parsed& parsed) {
  decltype(Compilation::redefined) redefined;
  const auto scan = [&](const ast::Body& body) {
    for (const ast::Item& item : body.items) {
      if (RuleCompiler::defines_builtin(item))
        redefined.try_emplace({item.parts[0].text, item.parts[0].args.size()}, item.span);
    }
  };
  for (const ast::File& file : parsed.files) {
    for (const ast::Agent& agent : file.agents) scan(agent.body);
    for (const ast::Plan& plan : file.plans) scan(plan.body);
  }
  return redefined;
}

void compile_queries(const Compilation& compilation, const Parsed& parsed, Parameters& parameters) {
  Program& program = compilation.program;
  const Language common = common_vocabulary(program);
  for (const ast::File& file : parsed.files) {
    for (const auto& [span, agent, condition] : file.expectations) {
      RuleCompiler compiler(compilation, parameters, common, nullptr);
      compiler.language_unknown = compilation.lacks_words;
      program.expectations.push_back(&compiler.query("an expect", span, &agent, condition));
    }
  }
  RuleList queries = program.expectations;
  compile_properties(compilation, parsed, parameters, common);
  for (const StateFormula& formula : program.state_formulas)
    std::ranges::transform(formula.tests, std::back_inserter(queries), &MindTest::query);
  if (parsed.query) {
    program.query = &RuleCompiler(compilation, parameters, common, nullptr)
                         .query("the query", parsed.query->span, nullptr, *parsed.query);
    queries.push_back(program.query);
  }
  // The other spaces can be filled in when they are asked about. Messages have to be noted as they pass.
  if (std::ranges::any_of(queries, [](const Rule* query) { return query->outline->reads.has(Space::done); })) {
    for (RuleSet& rules : program.rule_sets) rules.reads.add(Space::done);
  }
}

}  // namespace

void compile(Parsed& parsed, Program& program, Diagnostics& diagnostics) {
  program.embedding = read_embedding(program.text.settings, program.terms);
  program.reads_commitments = std::ranges::any_of(parsed.files, &ast::File::uses_commitments);
  program.is_first_edition = std::ranges::count(program.text.settings, edition_setting) == 0;
  if (program.is_first_edition) program.terms.keep_first_edition();
  const Compilation compilation{program, &diagnostics, hidden_in(parsed, program), redefined_in(parsed)};
  Parameters parameters(compilation, parsed);
  Acls acls(compilation, parsed, parameters);
  acls.check_all();

  Census census(compilation, parameters);
  const auto name_agents = [&](std::size_t first_file) {
    for (const ast::File& file : std::span(parsed.files).subspan(first_file)) {
      for (const ast::Agent& agent : file.agents) program.families.push_back(census.family(agent));
    }
  };
  name_agents(0);
  const std::size_t written_files = parsed.files.size();
  if (!compile_classes(compilation, parsed, parameters)) return;
  name_agents(written_files);

  Plans plans(compilation, parsed, parameters, acls);
  auto family = program.families.begin();
  for (const ast::File& file : parsed.files) {
    for (const ast::Agent& agent : file.agents) (family++)->rules = &plans.of_agent(agent);
  }
  plans.compile_spawnable();
  plans.check_unused();
  mark_instances(program, parsed);

  compile_queries(compilation, parsed, parameters);
  compile_placement(compilation, parsed, parameters);
  // A rule with an error may be malformed.
  if (diagnostics.failed()) return;
  for (RuleSet& rules : program.rule_sets) {
    rules.find_recursion();
    rules.is_classical = !program.is_first_edition;
    rules.may_doubt = program.may_doubt;
  }
  let_perceive(program);
  program.terms.pin_all();
}

}  // namespace tropism

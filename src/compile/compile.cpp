#include "compile/compile.hpp"

#include <algorithm>

#include "compile/classes.hpp"
#include "compile/plans.hpp"
#include "compile/properties.hpp"
#include "compile/rule_compiler.hpp"
#include "term/print.hpp"
#include "term/rule_error.hpp"

namespace tropism {
namespace {

/// Gives each declaration's agents their names.
class Census {
 public:
  Census(const Compilation& compilation, Parameters& parameters)
      : compilation_(compilation), parameters_(parameters), bindings_(compilation.program.terms) {}

  Family family(const ast::Agent& agent) {
    Family family;
    std::vector<Slot> slots;
    Patterns patterns(compilation_, parameters_, slots);
    patterns.selfless = "the name of an agent";
    const std::size_t errors = compilation_.diagnostics->all().size();
    std::int64_t last = 0;
    if (agent.range) {
      family.first_number = limit(patterns, agent.range->low);
      last = limit(patterns, agent.range->high);
      patterns.scope[agent.range->variable.text] = {Term::member_number(), Bound::yes};
    }
    const Term pattern = patterns.value(agent.name);
    if (errors != compilation_.diagnostics->all().size() || last < family.first_number) return family;
    const std::uint64_t span = static_cast<std::uint64_t>(last) - static_cast<std::uint64_t>(family.first_number);
    if (span >= max_agents - taken_.size()) {
      compilation_.error(agent.name.span, fmt::format("a run can have at most {} agents", max_agents),
                         "narrow the range");
      return family;
    }
    try {
      for (std::uint64_t offset = 0; offset <= span; ++offset) {
        bindings_.become({},
                         compilation_.program.terms.integer(family.first_number + static_cast<std::int64_t>(offset)));
        bindings_.reset_work();
        family.names.push_back(bindings_.build(pattern, nullptr));
        if (!claim(family.names.back(), agent)) break;
      }
    } catch (const RuleError& error) {
      compilation_.error(agent.name.span, error.what(), "an agent's name is worked out before the run starts");
    }
    return family;
  }

 private:
  std::int64_t limit(Patterns& patterns, const ast::Expr& expr) const {
    const Term value = patterns.constant(expr);
    if (value.kind() == Kind::integer) return value.integer();
    compilation_.error(expr.span, fmt::format("the limit of a range must be an integer, not {}", brief(value)),
                       "write it as `for N in 1..10`");
    return 0;
  }

  bool claim(Term name, const ast::Agent& agent) {
    if (name.sense() == Sense::cons || name.sense() == Sense::nil) {
      compilation_.error(agent.name.span, "a list cannot name an agent",
                         "a list of names addresses several agents at once");
      return false;
    }
    if (name.kind() == Kind::atom && name.text() == "allother") {
      compilation_.error(agent.name.span, "`allother` cannot name an agent",
                         "as a receiver, it means every other agent");
      return false;
    }
    const auto* rival = taken_.find(key_of(name), [&](const Claim& claim) { return claim.name == name; });
    if (rival == nullptr) {
      taken_.insert(key_of(name), {name, &agent});
    } else if (rival->agent == &agent) {
      compilation_.error(agent.name.span, fmt::format("agent `{}` is declared twice", brief(name)),
                         "let the name depend on the range's variable, as in `worker(N)`");
    } else {
      compilation_.declared_twice("agent", {brief(name), agent.name.span}, rival->agent->name.span);
    }
    return rival == nullptr;
  }

  struct Claim {
    Term name;
    const ast::Agent* agent;
  };

  const Compilation& compilation_;
  Parameters& parameters_;
  Bindings bindings_;
  KeyMap<Claim> taken_;
};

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

void compile_queries(const Compilation& compilation, const Parsed& parsed, Parameters& parameters) {
  Program& program = compilation.program;
  const Language common = common_vocabulary(program);
  for (const ast::File& file : parsed.files) {
    for (const auto& [span, agent, condition] : file.expectations) {
      program.expectations.push_back(
          &RuleCompiler(compilation, parameters, common, nullptr).query("an expect", span, &agent, condition));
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
  const Compilation compilation{program, &diagnostics, hidden_in(parsed, program)};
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
  for (RuleSet& rules : program.rule_sets) rules.find_recursion();
  program.terms.pin_all();
}

}  // namespace tropism

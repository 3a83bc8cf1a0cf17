#include "tools/sweep/measures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <ranges>

#include "language/compile/walk.hpp"
#include "tools/sweep/spread.hpp"

namespace tropism::sweep {
namespace {

namespace json = boost::json;

std::string declaration_of(const Measure& measure) { return fmt::format("expect {}.", measure.text); }

[[noreturn]] void refuse_measure(const std::string& text) {
  throw InputError(fmt::format("--measure {}: write it as 'AGENT: condition'", text));
}

/// Nothing for a variable that is not bound to a ground term.
std::optional<Cell> cell_in(WorldView world, Term slot) {
  const Term value = world.bindings().settled(slot);
  return value && value.is_ground() ? std::optional(Cell::of(value)) : std::nullopt;
}

}  // namespace

/// A line of JSON, and then the rows.
std::string Findings::pack() const {
  json::array all;
  all.emplace_back(has_lapses);
  for (const Reading& reading : readings) {
    json::array numbers{reading.agents, reading.solutions};
    // As bits, since reading a decimal may round it.
    for (const std::optional<double> mean : reading.means)
      numbers.push_back(mean ? json::value(std::bit_cast<std::uint64_t>(*mean)) : json::value());
    all.emplace_back(std::move(numbers));
  }
  return json::serialize(all) + '\n' + rows;
}

Findings Findings::unpack(std::string_view packed) {
  const std::size_t end = packed.find('\n');
  const json::value all = json::parse(packed.substr(0, end));
  Findings findings{{}, std::string(packed.substr(end + 1))};
  findings.has_lapses = all.at(0).as_bool();
  for (const json::value& each : all.as_array() | std::views::drop(1)) {
    const json::array& numbers = each.as_array();
    const auto number = [&](std::size_t index) { return numbers.at(index).to_number<std::uint64_t>(); };
    Reading reading{number(0), number(1), {}};
    for (std::size_t index = 2; index < numbers.size(); ++index)
      reading.means.push_back(numbers[index].is_null() ? std::nullopt
                                                       : std::optional(std::bit_cast<double>(number(index))));
    findings.readings.push_back(std::move(reading));
  }
  return findings;
}

Measures::Measures(ProgramText program, const std::vector<std::string>& texts) : program_(std::move(program)) {
  // They depend on the parameters.
  program_.class_rules.clear();
  for (const std::string& typed : texts) {
    std::string text = boost::trim_copy(typed);
    if (text.ends_with('.')) text.pop_back();
    if (text.find(':') == std::string::npos) refuse_measure(text);
    measures_.push_back({std::move(text), {}});
    program_.order.push_back(static_cast<std::uint32_t>(program_.files.size()));
    program_.files.push_back({"--measure", declaration_of(measures_.back()), false});
  }
  if (measures_.size() > 1) columns_.emplace_back("measure");
  const Instrumented first = compile(program_.settings);
  for (std::size_t index = 0; index < measures_.size(); ++index) {
    const Rule& query = *first.queries[index];
    if (first.program->sources.text(query.span) != declaration_of(measures_[index]))
      refuse_measure(measures_[index].text);
    describe(measures_[index], query);
  }
}

void Measures::describe(Measure& measure, const Rule& query) {
  for (const std::uint32_t slot : query.named) {
    Measure::Variable variable{std::string(query.outline->slots[slot].name.text())};
    variable.column = static_cast<std::size_t>(std::ranges::find(columns_, variable.name) - columns_.begin());
    if (variable.column == columns_.size()) columns_.push_back(variable.name);
    for_each_part(query.head.agent, [&](Term part) {
      if (part.tag() == Term::Tag::slot && part.slot_index() == slot) variable.names_agent = true;
    });
    measure.variables.push_back(std::move(variable));
  }
}

Measures::Instrumented Measures::compile(std::vector<std::string> settings) const {
  ProgramText text = program_;
  text.settings = std::move(settings);
  std::unique_ptr<Program> program = compile_program(text);
  RuleList& expectations = program->expectations;
  const auto own = static_cast<std::ptrdiff_t>(expectations.size() - measures_.size());
  RuleList queries(expectations.begin() + own, expectations.end());
  expectations.erase(expectations.begin() + own, expectations.end());
  return {std::move(program), std::move(queries)};
}

Findings Measures::take(WorldView world, const RuleList& queries, const Table& table, const Row& start) const {
  Findings findings;
  for (std::size_t index = 0; index < measures_.size(); ++index) {
    const std::vector<Measure::Variable>& variables = measures_[index].variables;
    const Rule& query = *queries[index];
    Row row = start;
    row.resize(start.size() + columns_.size());
    if (measures_.size() > 1) row[start.size()] = Cell{std::to_string(index + 1), static_cast<double>(index + 1)};
    Reading& reading = findings.readings.emplace_back();
    std::vector<Spread> numbers(variables.size());
    const auto note = [&](const Term* frame) {
      for (std::size_t each = 0; each < variables.size(); ++each) {
        const std::optional<Cell>& cell = row[start.size() + variables[each].column] =
            cell_in(world, frame[query.named[each]]);
        if (cell && cell->number) numbers[each].add(*cell->number);
      }
      table.append(findings.rows, row);
      ++reading.solutions;
      return true;
    };
    for (const Agent* agent : world.agents()) {
      if (!may_unify(query.head.agent, agent->name)) continue;
      ++reading.agents;
      world.ask(*agent, query, note);
    }
    for (const Spread& spread : numbers)
      reading.means.push_back(spread.count == 0 ? std::nullopt : std::optional(static_cast<double>(spread.mean)));
  }
  return findings;
}

}  // namespace tropism::sweep

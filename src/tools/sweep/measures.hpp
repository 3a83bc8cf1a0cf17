// What a sweep asks of each run. A measure is written as an `expect` is, and is compiled as one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/world_view.hpp"
#include "tools/sweep/table.hpp"

namespace tropism::sweep {

struct Measure {
  struct Variable {
    std::string name;
    /// Among the measures' own columns.
    std::size_t column = 0;
    /// It is part of the agent's name, so even a number is no quantity.
    bool names_agent = false;
  };

  std::string text;
  std::vector<Variable> variables;
};

/// What one measure found in one run.
struct Reading {
  std::uint64_t agents = 0;
  std::uint64_t solutions = 0;
  /// For each variable, the mean of its values that are numbers.
  std::vector<std::optional<double>> means;
};

/// What one run gave.
struct Findings {
  std::vector<Reading> readings;
  std::string rows;
  /// Some failure went unhandled.
  bool has_lapses = false;

  /// To pass from one process to another.
  [[nodiscard]] std::string pack() const;
  static Findings unpack(std::string_view packed);
};

class Measures {
 public:
  /// A program, and the measures that were compiled with it.
  struct Instrumented {
    std::unique_ptr<Program> program;
    RuleList queries;
  };

  /// Each text is `AGENT: condition`. Throws InputError or CompileError.
  Measures(ProgramText program, const std::vector<std::string>& texts);

  [[nodiscard]] const std::vector<Measure>& all() const { return measures_; }
  /// If there are several measures, the first column says which one a row is of.
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }

  /// The program again, with other settings. It reads no file, so all runs are of the same text.
  [[nodiscard]] Instrumented compile(std::vector<std::string> settings) const;
  /// Each row begins with `start`. Throws RuleError.
  [[nodiscard]] Findings take(WorldView world, const RuleList& queries, const Table& table, const Row& start) const;

 private:
  void describe(Measure& measure, const Rule& query);

  ProgramText program_;
  std::vector<Measure> measures_;
  std::vector<std::string> columns_;
};

}  // namespace tropism::sweep

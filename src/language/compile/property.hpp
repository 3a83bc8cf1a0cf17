// What `verify` is to check of a system besides its `expect`s: formulas of CTL, with knowledge, over the agents' minds.
#pragma once

#include <string>
#include <vector>

#include "language/compile/rule.hpp"

namespace tropism {

/// A `holds(Agent, Condition)`. Its answers in all minds become facts `functor(Agent, Variables…)`.
struct MindTest {
  const Rule* query = nullptr;
  const Symbol* functor = nullptr;
};

/// A formula about one state: a query over the facts of its tests.
struct StateFormula {
  const Rule* query = nullptr;
  std::vector<MindTest> tests;
};

struct Temporal {
  enum class Op : std::uint8_t {
    state,
    end,
    negation,
    conjunction,
    disjunction,
    knows,
    common,
    ex,
    ax,
    ef,
    af,
    eg,
    ag,
    eu,
    au
  };

  Op op = Op::state;
  std::vector<Temporal> parts{};
  /// Its place among the program's state formulas.
  std::uint32_t state = 0;
  /// Who knows: its `head.agent` is a name, or for common knowledge a pattern or a list of them.
  const Rule* knowers = nullptr;
};

constexpr std::int64_t most_property_instances = 1000;

struct Property {
  /// With its number, if it is one of a range.
  std::string name;
  Span span;
  Temporal formula;
  /// It stands for the instances that there are not, and its formula means nothing.
  bool has_empty_range = false;

  /// It can be checked one state at a time.
  [[nodiscard]] bool is_invariant() const {
    return formula.op == Temporal::Op::ag && formula.parts.front().op == Temporal::Op::state;
  }
};

}  // namespace tropism

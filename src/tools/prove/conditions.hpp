// The verification conditions of a proof outline (de Boer et al., section 4).
#pragma once

#include <array>
#include <map>
#include <set>

#include "language/compile/program.hpp"
#include "tools/prove/overflow.hpp"

namespace tropism::prove {

enum class Test : std::uint8_t { local, cooperation, interference };

constexpr std::string_view name_of(Test test) {
  return std::array{"local", "cooperation", "interference"}.at(static_cast<std::size_t>(test));
}

/// That `given` implies `goal`, in every state.
struct Condition {
  Test test = Test::local;
  /// Of the assertion that must hold.
  Span span;
  /// When it must, in words.
  std::string occasion;
  classes::Expr given;
  classes::Expr goal;
  /// The classes that each `caller` in it may be of. If it is not listed, it may be any agent.
  std::map<const classes::Variable*, std::set<const classes::Class*>> callers{};
};

struct Conditions {
  std::vector<Condition> all;
  /// The renamed variables that they mention.
  std::deque<classes::Variable> variables;
};

/// Those whose goal is `true`, or that a statement cannot affect, are left out. Throws InputError.
Conditions conditions_of(const Program& program, Overflow overflow);

}  // namespace tropism::prove

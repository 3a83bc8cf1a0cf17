// Agent classes, checked and resolved (de Boer et al., Definitions 2 to 5). The rules that run them and the conditions
// that prove them are both made from this.
#pragma once

#include <algorithm>
#include <deque>

#include "language/classes/expression.hpp"

namespace tropism::classes {

struct Routine;

/// The `[a, A]` of a call or an answer: the method's logical variable A stands for the variable a.
struct Binding {
  Expr value;
  std::string logical;
};

/// One point of control. A routine's statements are in the order of the text, so only a loop leads backwards.
struct Statement {
  enum class Kind : std::uint8_t {
    skip,
    assign,     // target := args[0]
    set_field,  // self.target := args[0]
    choice,     // on args[0]
    loop,       // likewise
    create,     // target := new(created's class)
    call,       // target := args[0].methods[0](args[1]…)
    answer,     // methods
    assert_belief,
    retract_belief,
    print,
    give_back,  // return args[0]
    end,        // of an activity
    claim,      // an assertion with no statement after it; nothing is executed
  };

  Kind kind = Kind::skip;
  Span span{};
  /// Null if the value is not kept.
  const Variable* target = nullptr;
  const Variable* created = nullptr;
  std::vector<Expr> args{};
  std::vector<const Routine*> methods{};
  std::size_t next = 0;
  /// Where a false test leads.
  std::size_t otherwise = 0;

  /// The assertion written before it, if any.
  Expr precondition{};
  Span precondition_span{};
  std::vector<Binding> bindings{};
};

/// A method, an activity or the initial statement. It starts at its first statement.
struct Routine {
  std::string name;
  const Class* owner = nullptr;
  Span span{};
  std::vector<const Variable*> parameters{};
  std::vector<const Variable*> locals{};
  std::vector<const Variable*> logicals{};
  /// Only a method has these.
  const Variable* caller = nullptr;
  const Variable* result = nullptr;
  /// Without a declared result, it returns `true`.
  bool has_result = false;
  std::vector<Statement> statements{};
  Expr postcondition{};
  Span postcondition_span{};

  [[nodiscard]] bool is_method() const { return result != nullptr; }
};

struct Class {
  /// An interface is a type for agents that are not instances. The initial statement is an agent too.
  enum class Kind : std::uint8_t { ordinary, interface, initial };

  std::string name;
  Kind kind = Kind::ordinary;
  Span span{};
  /// Counts from 1.
  int number = 0;
  const Variable* self = nullptr;
  std::vector<const Variable*> fields{};
  Expr invariant = truth(true);
  Span invariant_span{};
  std::deque<Routine> methods{};
  Routine activity{};

  [[nodiscard]] const Routine* method(std::string_view wanted) const {
    const auto found = std::ranges::find(methods, wanted, &Routine::name);
    return found == methods.end() ? nullptr : &*found;
  }
  [[nodiscard]] bool has(const Variable* field) const { return std::ranges::find(fields, field) != fields.end(); }
};

inline const Variable* find_variable(const std::vector<const Variable*>& variables, std::string_view name) {
  const auto found = std::ranges::find(variables, name, &Variable::name);
  return found == variables.end() ? nullptr : *found;
}

struct Model {
  std::deque<Class> classes;
  /// Classes that declare an instance variable alike share it, so that `caller.x` means the same for each.
  std::deque<Variable> variables;

  [[nodiscard]] const Class* find(std::string_view name) const {
    const auto found = std::ranges::find(classes, name, &Class::name);
    return found == classes.end() ? nullptr : &*found;
  }
  /// As `find`, for a class that can have instances.
  [[nodiscard]] const Class* find_ordinary(std::string_view name) const {
    const Class* found = find(name);
    return found != nullptr && found->kind == Class::Kind::ordinary ? found : nullptr;
  }

  /// The activity, then the methods, of each class that is no interface.
  [[nodiscard]] std::vector<const Routine*> routines() const {
    std::vector<const Routine*> all;
    for (const Class& each : classes) {
      if (each.kind == Class::Kind::interface) continue;
      all.push_back(&each.activity);
      for (const Routine& method : each.methods) all.push_back(&method);
    }
    return all;
  }
};

}  // namespace tropism::classes

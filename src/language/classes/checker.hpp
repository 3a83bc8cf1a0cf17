// The three parts of `check`: check.cpp has declarations, statements.cpp bodies, and typing.cpp expressions.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "language/classes/check.hpp"

namespace tropism::classes {

class Checker {
 public:
  Checker(const Surroundings& surroundings, Model& model) : surroundings_(surroundings), model_(model) {}

  void run(const std::vector<const ast::Expr*>& declarations);

 private:
  using Role = Variable::Role;
  /// Where an expression stands. Each place sees other names.
  enum class Place : std::uint8_t { program, assertion, postcondition, invariant };
  /// The `next` and `otherwise` that will lead to whatever statement comes next.
  using Exits = std::vector<std::pair<std::size_t, std::size_t Statement::*>>;

  /// Assertions are typed last, when all local variables and beliefs are known.
  struct Annotation {
    Routine* routine;
    std::size_t statement;
    const ast::Expr* assertion;
  };
  static constexpr std::size_t after_return = ~std::size_t{0};

  void error(Span span, std::string message, std::string hint) const;
  void unknown(std::string_view what, const ast::Expr& name, const std::vector<std::string>& known,
               std::string otherwise) const;
  const Variable* add(Variable variable) { return &model_.variables.emplace_back(std::move(variable)); }

  void declare(const ast::Expr& declaration);
  void declare_member(Class& owner, const ast::Expr& member);
  void declare_method(Class& owner, const ast::Expr& method);
  void declare_field(Class& owner, const ast::Expr& typed);
  [[nodiscard]] Variable variable(const ast::Expr& typed, Role role) const;
  [[nodiscard]] Type type(const ast::Expr& written) const;
  [[nodiscard]] const Class* known_class(const ast::Expr& name) const;
  void require_unused(const ast::Expr& name, bool is_taken) const;

  void body(Routine& routine, const ast::Expr& written);
  void block(std::span<const ast::Expr> items);
  void statement(const ast::Expr& written);
  void declare_locals(const ast::Expr& list);
  void choice(const ast::Expr& written);
  void loop(const ast::Expr& written);
  void assignment(const ast::Expr& written);
  void command(const ast::Expr& written);
  Statement call(const ast::Expr& written);
  Statement creation(const ast::Expr& written);
  Statement answer(const ast::Expr& written);
  const Variable* assignable(const ast::Expr& target, Type value);
  [[nodiscard]] const Routine* known_method(const Class& owner, const ast::Expr& name) const;
  [[nodiscard]] bool require_agent(const ast::Expr& written) const;
  std::size_t emit(Statement made);
  void flush_assertion();
  void annotate(const Annotation& annotation);

  Expr expression(const ast::Expr& written, Type wanted);
  Expr infer(const ast::Expr& written, Type hint = {});
  Expr phrase(const ast::Expr& written);
  Expr name(const ast::Expr& written, Type hint);
  Expr constant(const ast::Expr& written, Type hint);
  Expr member(const ast::Expr& written);
  Expr quantifier(const ast::Expr& written);
  Expr operation(const ast::Expr& written);
  std::pair<Expr, Expr> alike(const ast::Expr& left, const ast::Expr& right);
  const Variable* in_sight(std::string_view wanted);
  [[nodiscard]] const Variable* field_in(Type agent, const ast::Expr& selector) const;
  [[nodiscard]] bool fits(Type given, Type wanted, Span span) const;
  [[nodiscard]] Expr mistake(Span span, std::string message, std::string hint) const;

  const Surroundings& surroundings_;
  Model& model_;
  std::vector<std::pair<Routine*, const ast::Expr*>> bodies_;
  std::vector<std::pair<Class*, const ast::Expr*>> invariants_;
  std::vector<Annotation> annotations_;
  /// By class or by routine. Each routine that mentions one gets a copy of its own.
  std::map<std::pair<const void*, std::string>, Variable> logicals_;
  std::set<std::string, std::less<>> belief_names_;

  Routine* routine_ = nullptr;
  Place place_ = Place::program;
  std::vector<const Variable*> bound_;
  Exits exits_;
  const ast::Expr* assertion_ = nullptr;
};

inline bool is(const ast::Expr& expr, ast::Phrase phrase) { return expr.phrase == phrase; }
inline bool is_applied(const ast::Expr& expr, std::string_view name) {
  return expr.form == ast::Form::compound && expr.text == name;
}

template <class Named>
std::vector<std::string> names_of(const Named& all) {
  std::vector<std::string> names;
  for (const auto& each : all) {
    if constexpr (std::is_pointer_v<std::remove_cvref_t<decltype(each)>>) {
      names.push_back(each->name);
    } else {
      names.push_back(each.name);
    }
  }
  return names;
}

}  // namespace tropism::classes

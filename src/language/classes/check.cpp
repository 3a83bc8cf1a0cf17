// Declarations: classes, their variables, and the signatures of their methods.
#include <fmt/core.h>

#include <array>

#include "language/classes/checker.hpp"

namespace tropism::classes {

using ast::Phrase;

namespace {

constexpr auto reserved = std::to_array<std::string_view>(
    {"null", "true", "false", "caller", "result", "new", "skip", "bool", "int", "Belief", "belief", "agent", "length"});
/// With its arguments, such a name would not be plain data, as the content of a call must be.
constexpr auto no_methods = std::to_array<std::string_view>({"true", "~", "[]", "[|]", "B", "D", "I", "K"});

}  // namespace

void check(const std::vector<const ast::Expr*>& declarations, const Surroundings& surroundings, Model& model) {
  Checker(surroundings, model).run(declarations);
}

void Checker::run(const std::vector<const ast::Expr*>& declarations) {
  for (const ast::Expr* declaration : declarations) declare(*declaration);
  for (std::size_t index = 0; index < declarations.size(); ++index) {
    Class& owner = model_.classes[index];
    const std::span members(declarations[index]->args);
    if (owner.kind == Class::Kind::initial) bodies_.emplace_back(&owner.activity, &members.front());
    for (const ast::Expr& each : members.subspan(1)) declare_member(owner, each);
  }
  for (const auto& [routine, written] : bodies_) body(*routine, *written);
  for (Class& owner : model_.classes) {
    if (owner.activity.statements.empty()) owner.activity.statements = {{Statement::Kind::end, owner.span}};
  }
  for (const Annotation& annotation : annotations_) annotate(annotation);
  place_ = Place::invariant;
  for (const auto& [owner, written] : invariants_) {
    routine_ = &owner->activity;
    owner->invariant = all_of({owner->invariant, expression(*written, bool_type)});
    owner->invariant_span = written->span;
  }
}

void Checker::error(Span span, std::string message, std::string hint) const {
  surroundings_.diagnostics.error(span, std::move(message), std::move(hint));
}

void Checker::unknown(std::string_view what, const ast::Expr& name, const std::vector<std::string>& known,
                      std::string otherwise) const {
  const std::optional<std::string> close = nearest(name.text, known);
  error(name.span, fmt::format("unknown {} `{}`", what, name.text),
        close ? fmt::format("did you mean `{}`?", *close) : std::move(otherwise));
}

void Checker::require_unused(const ast::Expr& name, bool is_taken) const {
  if (is_taken) error(name.span, fmt::format("`{}` is declared twice", name.text), "rename one of them");
  if (std::ranges::find(reserved, name.text) != reserved.end())
    error(name.span, fmt::format("`{}` has a meaning of its own in a class", name.text), "choose another name");
}

void Checker::declare(const ast::Expr& declaration) {
  Class made;
  ast::Expr name = {
      .span = {declaration.span.file, declaration.span.begin, declaration.span.begin + 4}, .text = "main", .args = {}};
  if (is(declaration, Phrase::initial)) {
    made.kind = Class::Kind::initial;
  } else {
    name = declaration.args.front();
    if (is(declaration, Phrase::interface)) made.kind = Class::Kind::interface;
  }
  require_unused(name, model_.find(name.text) != nullptr);
  Class& owner = model_.classes.emplace_back(std::move(made));
  owner.name = name.text;
  owner.span = name.span;
  owner.number = static_cast<int>(model_.classes.size());
  owner.self = add({"self", agent_type(&owner), Role::self, name.span});
  owner.activity = {.name = "activity", .owner = &owner, .span = name.span};
}

void Checker::declare_member(Class& owner, const ast::Expr& member) {
  if (is(member, Phrase::method)) return declare_method(owner, member);
  if (owner.kind == Class::Kind::interface)
    return error(member.span, "an interface has only methods", "write `method name(x: int): bool;`");
  if (is(member, Phrase::invariant)) {
    invariants_.emplace_back(&owner, &member.args.front());
  } else if (is(member, Phrase::activity)) {
    if (std::ranges::any_of(bodies_, [&](const auto& other) { return other.first == &owner.activity; }))
      return error(member.span, fmt::format("class `{}` has two activities", owner.name), "join them into one");
    bodies_.emplace_back(&owner.activity, &member.args.front());
  } else if (is(member, Phrase::variables)) {
    for (const ast::Expr& typed : member.args) declare_field(owner, typed);
  } else {
    for (const ast::Expr& typed : member.args) {
      const bool is_new = logicals_.try_emplace({&owner, typed.args[0].text}, variable(typed, Role::logical)).second;
      require_unused(typed.args[0], !is_new);
    }
  }
}

void Checker::declare_field(Class& owner, const ast::Expr& typed) {
  Variable field = variable(typed, Role::field);
  require_unused(typed.args[0], find_variable(owner.fields, field.name) != nullptr);
  for (const Class& other : model_.classes) {
    const Variable* twin = find_variable(other.fields, field.name);
    if (twin != nullptr && twin->type == field.type) return owner.fields.push_back(twin);
  }
  owner.fields.push_back(add(std::move(field)));
}

void Checker::declare_method(Class& owner, const ast::Expr& method) {
  const ast::Expr& name = method.args[0];
  if (owner.method(name.text) != nullptr) require_unused(name, true);
  if (std::ranges::find(no_methods, name.text) != no_methods.end() ||
      (name.text == "U" && surroundings_.has_uncertainty))
    error(name.span, fmt::format("`{}` has a meaning of its own in a message", name.text), "choose another name");
  Routine& routine = owner.methods.emplace_back(Routine{.name = name.text, .owner = &owner, .span = name.span});
  for (const ast::Expr& typed : method.args[1].args) {
    require_unused(typed.args[0], find_variable(routine.parameters, typed.args[0].text) != nullptr);
    routine.parameters.push_back(add(variable(typed, Role::parameter)));
  }
  const bool has_body = is(method.args.back(), Phrase::block);
  routine.has_result = method.args.size() == (has_body ? 4 : 3);
  const Type result = routine.has_result ? type(method.args[2]) : bool_type;
  if (result.is_sequence || result == belief_type)
    error(method.args[2].span, fmt::format("a method cannot return a {}", to_string(result)),
          "a result is a bool, an int or an agent");
  routine.result = add({"result", result, Role::result, name.span});
  routine.caller = add({"caller", agent_type(nullptr), Role::caller, name.span});
  if (has_body == (owner.kind == Class::Kind::interface)) {
    return error(name.span, fmt::format("method `{}` {}", name.text, has_body ? "cannot have a body" : "has no body"),
                 "the methods of a class have statements in braces, and those of an interface have none");
  }
  if (has_body) bodies_.emplace_back(&routine, &method.args.back());
}

Variable Checker::variable(const ast::Expr& typed, Role role) const {
  Variable made{typed.args[0].text, type(typed.args[1]), role, typed.args[0].span};
  if (role == Role::logical) return made;
  if (made.type.is_sequence)
    error(typed.args[1].span, "only a logical variable can be a sequence", "link agents through their variables");
  if (made.type == belief_type && role != Role::parameter)
    error(typed.args[1].span, "only a parameter can be a Belief", "an agent keeps beliefs with `assert`");
  return made;
}

Type Checker::type(const ast::Expr& written) const {
  if (is(written, Phrase::sequence)) {
    Type sequence = type(written.args[0]);
    sequence.is_sequence = sequence.kind != Type::Kind::mistaken;
    return sequence;
  }
  if (written.text == "bool") return bool_type;
  if (written.text == "int") return int_type;
  if (written.text == "Belief" || written.text == "belief") return belief_type;
  if (const Class* found = model_.find(written.text); found != nullptr && found->kind != Class::Kind::initial)
    return agent_type(found);
  std::vector<std::string> known = names_of(model_.classes);
  known.insert(known.end(), {"bool", "int", "Belief"});
  unknown("type", written, known, "the types are bool, int, Belief, and the names of classes and interfaces");
  return {};
}

const Class* Checker::known_class(const ast::Expr& name) const {
  const Class* found = model_.find(name.text);
  if (found != nullptr && found->kind == Class::Kind::ordinary && name.form == ast::Form::atom) return found;
  if (found == nullptr) {
    unknown("class", name, names_of(model_.classes), "declare it, or import the file that does");
  } else {
    error(name.span, fmt::format("`{}` is not a class", name.text), "write `new(Name)`, with the name of a class");
  }
  return nullptr;
}

}  // namespace tropism::classes

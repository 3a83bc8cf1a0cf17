#include "program.hpp"

#include <algorithm>
#include <stdexcept>

namespace naive {
namespace {

using ast::Form;

Term read_operator(Form form, const Terms& args) {
  static const std::map<Form, std::string> formulas = {
      {Form::implication, "->"}, {Form::negation, "not"}, {Form::each, "(each)"}, {Form::set, "(set)"},
      {Form::after, "(after)"},  {Form::equal, "="},      {Form::unequal, "!="},  {Form::less, "<"},
      {Form::at_most, "<="},     {Form::greater, ">"},    {Form::at_least, ">="}, {Form::in_conversation, "@"},
      {Form::opening, "@ new"},  {Form::attempt, "(try)"}};
  static const std::map<Form, std::string> sums = {{Form::add, "+"},        {Form::subtract, "-"},
                                                   {Form::multiply, "*"},   {Form::divide, "/"},
                                                   {Form::quotient, "div"}, {Form::remainder, "mod"}};
  if (formulas.contains(form)) return compound(formulas.at(form), args);
  if (sums.contains(form)) return {Kind::arithmetic, sums.at(form), args};
  throw std::invalid_argument("the naive evaluator does not cover this form of term");
}

Term read_record(const Terms& args) {
  Terms fields;
  for (std::size_t at = 0; at + 1 < args.size(); at += 2) fields.push_back(compound(":", {args[at], args[at + 1]}));
  return record(fields);
}

bool has_variables(const Term& term) { return term.is_variable() || std::ranges::any_of(term.args(), has_variables); }

void specialise(std::vector<Rule>& rules, const Rule& rule) {
  const auto inherited = std::ranges::find(rules, rule.name, &Rule::name);
  if (inherited == rules.end()) {
    rules.push_back(rule);
  } else {
    *inherited = rule;
  }
}

std::string action_name(const ast::Item& item) {
  return item.name.text + "/" + std::to_string(item.parts[0].args.size());
}

void add_item(Rules& rules, const ast::Item& item, const Constants& constants) {
  Terms parts;
  for (const ast::Expr& part : item.parts) parts.push_back(read_term(part, constants));
  const std::string& name = item.name.text;
  switch (item.kind) {
    case ast::ItemKind::statement:
      if (has_variables(parts[0])) {
        rules.knowledge.push_back({"", parts[0], atom("true")});
      } else {
        rules.initial.push_back(parts[0]);
      }
      break;
    case ast::ItemKind::import:
      throw std::invalid_argument("an import should have been replaced by its facts");
    case ast::ItemKind::knowledge:
      rules.knowledge.push_back({"", parts[0], parts[1]});
      break;
    case ast::ItemKind::trigger:
      specialise(rules.triggers, {name, parts[0][0], parts[0][1]});
      break;
    case ast::ItemKind::tropism:
      specialise(rules.tropisms, {name, list({parts[0], parts[1]}), parts[2]});
      break;
    case ast::ItemKind::action:
      rules.actions.push_back({action_name(item), parts[0], parts[1]});
      break;
  }
}

void gather(const ast::File& file, const ast::Body& body, std::vector<const ast::Body*>& bodies) {
  if (std::ranges::find(bodies, &body) != bodies.end()) return;
  for (const ast::Name& parent : body.parents) {
    for (const ast::Plan& plan : file.plans) {
      if (plan.name.text == parent.text) gather(file, plan.body, bodies);
    }
  }
  bodies.push_back(&body);
}

void add_protocol(Protocol& protocol, const ast::Protocol& written) {
  for (const ast::Arc& arc : written.arcs) {
    const Term test = arc.test ? read_term(*arc.test) : atom("true");
    for (const ast::Expr& source : arc.sources) {
      for (const ast::Expr& act : arc.acts) {
        protocol.arcs.push_back({read_term(source), read_term(arc.target), arc.mover, read_term(act), test});
      }
    }
  }
  std::ranges::stable_partition(protocol.arcs, [](const Arc& arc) { return !arc.source.is("any", 0); });
  for (const ast::Name& state : written.successes) protocol.successes.insert(state.text);
  for (const ast::Name& state : written.failures) protocol.failures.insert(state.text);
}

}  // namespace

Term read_term(const ast::Expr& expr, const Constants& constants) {
  Terms args;
  for (const ast::Expr& arg : expr.args) args.push_back(read_term(arg, constants));
  switch (expr.form) {
    case Form::atom:
      return atom(expr.text);
    case Form::otherwise:
      return atom("true");
    case Form::variable:
      if (constants.contains(expr.text)) return constants.at(expr.text);
      return {Kind::variable, expr.text == "_" ? "_" + std::to_string(expr.span.begin) : expr.text};
    case Form::integer:
      return number(static_cast<double>(expr.integer));
    case Form::real:
      return number(expr.real);
    case Form::string:
      return {Kind::string, expr.text};
    case Form::self:
      return constants.at("self");
    case Form::compound:
      if (args.size() == 1 && std::set<std::string>{"B", "D", "I", "K"}.contains(expr.text)) {
        args.insert(args.begin(), constants.at("self"));
      }
      return compound(expr.text, args);
    case Form::list:
      return list(args);
    case Form::record:
      return read_record(args);
    case Form::open_record:
      return compound("{|}", {read_record(args), args.back()});
    case Form::function:
      return {Kind::arithmetic, expr.text, args};
    case Form::conjunction:
      return chain("&", args);
    case Form::disjunction:
      return chain("|", args);
    case Form::complement:
      return complement(args[0]);
    default:
      return read_operator(expr.form, args);
  }
}

Rules read_rules(const ast::File& file, const ast::Body& body, const Constants& constants) {
  std::vector<const ast::Body*> bodies;
  gather(file, body, bodies);
  Rules rules;
  for (const ast::Body* part : bodies) {
    if (part->inhabits) rules.habitat = part->inhabits->text;
    for (const ast::Item& item : part->items) {
      if (item.kind == ast::ItemKind::action)
        std::erase_if(rules.actions, [&](const Rule& clause) { return clause.name == action_name(item); });
    }
    for (const ast::Item& item : part->items) add_item(rules, item, constants);
  }
  return rules;
}

Acl read_acl(const ast::File& file) {
  Acl acl;
  for (const ast::Acl& written : file.acls) {
    for (const ast::Performative& performative : written.performatives)
      acl.performatives.insert(performative.name.text);
    for (const ast::Reply& reply : written.replies) {
      std::set<std::string>& answers = acl.replies[reply.performative.text];
      for (const ast::Name& answer : reply.answers) answers.insert(answer.text);
      answers.erase("null");
    }
    for (const ast::Protocol& protocol : written.protocols) add_protocol(acl.protocols[protocol.name.text], protocol);
  }
  return acl;
}

}  // namespace naive

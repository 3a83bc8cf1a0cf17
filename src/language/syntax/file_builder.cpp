#include "language/syntax/file_builder.hpp"

#include "language/syntax/literals.hpp"

namespace tropism::syntax {
namespace {

ast::Name name_of(const Token& token) { return {.text = text_value(token), .span = token.span()}; }

}  // namespace

void FileBuilder::start(const Token& first) {
  first_ = &first;
  names_.clear();
  terms_.clear();
}

void FileBuilder::name(const Token& last) { names_.push_back(name_of(last)); }

void FileBuilder::import(const Token& /*last*/) { file_.imports.push_back(take_first_name()); }

void FileBuilder::parameter(const Token& /*last*/) {
  file_.parameters.push_back({.name = take_first_name(), .value = terms_.take()});
}

void FileBuilder::expectation(const Token& last) {
  auto parts = terms_.take_all();
  file_.expectations.push_back({.span = span_to(last), .agent = std::move(parts[0]), .condition = std::move(parts[1])});
}

void FileBuilder::begin_property(const Token& /*last*/, bool is_fairness) {
  property_ = {};
  property_.is_fairness = is_fairness;
  ranges_ = &property_.ranges;
}

void FileBuilder::property_name(const Token& last) { property_.name = name_of(last); }

void FileBuilder::end_property(const Token& /*last*/) {
  property_.formula = terms_.take();
  file_.properties.push_back(std::move(property_));
}

void FileBuilder::agent_class(const Token& /*last*/) { file_.classes.push_back(terms_.take()); }

void FileBuilder::begin_acl(const Token& /*last*/) { file_.acls.emplace_back(); }

void FileBuilder::acl_heading(const Token& /*last*/) {
  acl().name = take_first_name();
  acl().parents = take_names();
}

void FileBuilder::performatives(const Token& /*last*/) {
  const auto category = std::move(names_.back());
  names_.pop_back();
  for (auto& each : take_names()) acl().performatives.push_back({.name = std::move(each), .category = category});
}

void FileBuilder::reply(const Token& /*last*/) {
  acl().replies.push_back({.performative = take_first_name(), .answers = take_names()});
}

void FileBuilder::penalty(const Token& /*last*/) {
  acl().penalties.push_back({.category = take_first_name(), .amount = terms_.take()});
}

void FileBuilder::treatments(const Token& /*last*/) {
  const auto reading = std::move(names_.back());
  names_.pop_back();
  for (auto& each : take_names()) acl().treatments.push_back({.performative = std::move(each), .reading = reading});
}

void FileBuilder::precondition(const Token& last) {
  auto parts = terms_.take_all();
  acl().preconditions.push_back({.span = span_to(last), .head = std::move(parts[0]), .condition = std::move(parts[1])});
}

void FileBuilder::begin_protocol(const Token& /*last*/) { acl().protocols.emplace_back(); }

void FileBuilder::protocol_heading(const Token& /*last*/) {
  protocol().name = take_first_name();
  if (!names_.empty()) protocol().parent = take_first_name();
}

void FileBuilder::exclusive(const Token& /*last*/) { protocol().exclusive = true; }

void FileBuilder::end_states(const Token& /*last*/, bool success) {
  auto& states = success ? protocol().successes : protocol().failures;
  for (auto& state : take_names()) states.push_back(std::move(state));
}

void FileBuilder::arc_states(const Token& /*last*/) {
  arc_ = {};
  arc_.target = terms_.take();
  arc_.sources = terms_.take_all();
}

void FileBuilder::arc_acts(const Token& /*last*/, ast::Mover mover) {
  arc_.mover = mover;
  arc_.acts = terms_.take_all();
}

void FileBuilder::end_arc(const Token& last) {
  if (auto test = terms_.take_all(); !test.empty()) arc_.test = std::move(test.front());
  arc_.span = span_to(last);
  protocol().arcs.push_back(std::move(arc_));
}

void FileBuilder::begin_plan(const Token& /*last*/) { body_ = &file_.plans.emplace_back().body; }

void FileBuilder::plan_name(const Token& last) { file_.plans.back().name = name_of(last); }

void FileBuilder::begin_agent(const Token& /*last*/) {
  body_ = &file_.agents.emplace_back().body;
  ranges_ = &file_.agents.back().ranges;
}

void FileBuilder::begin_external(const Token& last) {
  begin_agent(last);
  file_.agents.back().is_external = true;
}

void FileBuilder::begin_environment(const Token& last) {
  begin_agent(last);
  file_.agents.back().is_environment = true;
}

void FileBuilder::agent_name(const Token& /*last*/) { file_.agents.back().name = terms_.take(); }

void FileBuilder::range(const Token& last) {
  auto parts = terms_.take_all();
  for (ast::Expr& part : parts) terms_.evaluated(part);
  ast::Name variable = take_first_name();
  const Span span{last.file, variable.span.begin, last.end()};
  ranges_->push_back({.span = span,
                      .variable = std::move(variable),
                      .low = std::move(parts[0]),
                      .high = parts.size() > 1 ? std::optional(std::move(parts[1])) : std::nullopt});
}

void FileBuilder::parents(const Token& /*last*/) { body_->parents = take_names(); }

void FileBuilder::speaks(const Token& /*last*/) { body_->speaks = take_names(); }

void FileBuilder::inhabits(const Token& last) { body_->inhabits = name_of(last); }

void FileBuilder::item(const Token& last, ast::ItemKind kind) {
  const bool named = kind != ast::ItemKind::statement && kind != ast::ItemKind::knowledge;
  const Token& name = kind == ast::ItemKind::import ? last.previous() : first_->next();
  body_->items.push_back(
      {.kind = kind, .span = span_to(last), .name = named ? name_of(name) : ast::Name{}, .parts = terms_.take_all()});
}

void FileBuilder::common_rule(const Token& last) {
  item(last, ast::ItemKind::knowledge);
  ast::Item& rule = body_->items.back();
  rule.common = true;
  if (rule.parts.size() == 1) rule.parts.push_back({.span = rule.parts[0].span, .text = "true", .args = {}});
}

Span FileBuilder::span_to(const Token& last) const {
  return {.file = last.file, .begin = first_->begin, .end = last.end()};
}

ast::Name FileBuilder::take_first_name() {
  auto first = std::move(names_.front());
  names_.erase(names_.begin());
  return first;
}

}  // namespace tropism::syntax

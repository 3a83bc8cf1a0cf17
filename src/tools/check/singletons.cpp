// Variables that stand only once in their rule, arc or `expect`.
#include <algorithm>
#include <map>

#include "language/compile/patterns.hpp"
#include "tools/check/checks.hpp"

namespace tropism::check {
namespace {

class Uses {
 public:
  Uses& in(const ast::Expr& expr) {
    for_each_variable(expr, [&](const ast::Expr& variable) { places_[variable.text].push_back(variable.span); });
    return *this;
  }
  Uses& in(const std::vector<ast::Expr>& exprs) {
    for (const ast::Expr& expr : exprs) in(expr);
    return *this;
  }

  /// The variables of the ranges are bound from outside.
  void report(Review& review, const std::vector<ast::Range>& ranges = {}) const {
    std::vector<std::string> names;
    for (const auto& [name, spans] : places_) {
      if (name.size() > 2) names.push_back(name);
    }
    for (const auto& [name, spans] : places_) {
      const auto variable_of = [](const ast::Range& range) { return std::string_view(range.variable.text); };
      const bool is_given = std::ranges::count(ranges, name, variable_of) > 0;
      if (spans.size() > 1 || name.starts_with('_') || is_given || review.warnings.full()) continue;
      // Not `_`: a trigger fires once for each value of a named variable.
      const std::string rename =
          fmt::format("write `_{0}` if its value is not needed, or `'{0}'` if it is a name", name);
      review.warnings.warning("single-use-variable", spans.front(),
                              fmt::format("the variable {} is used only once", name),
                              name.size() > 2 ? suggest(name, names, rename) : rename);
    }
  }

 private:
  std::map<std::string, std::vector<Span>> places_;
};

void check_body(Review& review, const ast::Body& body, const std::vector<ast::Range>& ranges) {
  for (const ast::Item& item : body.items) Uses().in(item.parts).report(review, ranges);
}

void check_protocol(Review& review, const ast::Protocol& protocol) {
  for (const ast::Arc& arc : protocol.arcs) {
    Uses uses;
    uses.in(arc.sources).in(arc.target).in(arc.acts);
    if (arc.test) uses.in(*arc.test);
    uses.report(review);
  }
}

}  // namespace

void check_singletons(Review& review) {
  for (const ast::File& file : review.files) {
    for (const ast::Acl& acl : file.acls) {
      for (const ast::Protocol& protocol : acl.protocols) check_protocol(review, protocol);
      for (const ast::Precondition& clause : acl.preconditions)
        Uses().in(clause.head).in(clause.condition).report(review);
    }
    for (const ast::Plan& plan : file.plans) check_body(review, plan.body, {});
    for (const ast::Agent& agent : file.agents) check_body(review, agent.body, agent.ranges);
    for (const ast::Expectation& expect : file.expectations)
      Uses().in(expect.agent).in(expect.condition).report(review);
  }
}

}  // namespace tropism::check

// Conditions that join `DONE`s without saying of which conversations. Meant for one conversation, such a join mixes
// up those that run at once. Meant for two, it holds only while both happen to be live.
#include "tools/check/checks.hpp"

namespace tropism::check {
namespace {

using ast::Expr;
using ast::Form;

/// The `DONE(Agent, Act)`s that a solution of a formula may rest on: one that has an `@`, and one that has none.
struct Messages {
  const Expr* placed = nullptr;
  const Expr* loose = nullptr;

  [[nodiscard]] const Expr* either() const { return loose != nullptr ? loose : placed; }
};

Messages scan(Review& review, const Expr& expr) {
  if (expr.form == Form::compound && expr.text == "DONE" && expr.args.size() == 2)
    return expr.args[1].form == Form::in_conversation ? Messages{.placed = &expr} : Messages{.loose = &expr};
  // In any other compound, a formula is data.
  if (expr.form == Form::compound && expr.text != "findall" && expr.text != "count" && expr.text != "forall") return {};
  Messages all;
  bool may_warn = expr.form == Form::conjunction;
  for (const Expr& part : expr.args) {
    const Messages found = scan(review, part);
    if (may_warn && all.either() != nullptr && found.either() != nullptr &&
        (all.loose != nullptr || found.loose != nullptr)) {
      may_warn = false;
      review.warnings.warning(
          "joined-conversations", (found.loose != nullptr ? found.loose : all.loose)->span,
          "this condition joins `DONE`s that may belong to different conversations",
          "for one conversation, write `DONE(Agent, Act @ C)` in each; for several, let tropisms record beliefs, as a "
          "`DONE` lasts only while its conversation is live");
    }
    if (all.placed == nullptr) all.placed = found.placed;
    if (all.loose == nullptr) all.loose = found.loose;
  }
  return expr.form == Form::conjunction || expr.form == Form::disjunction ? all : Messages{};
}

void check_body(Review& review, const ast::Body& body) {
  for (const ast::Item& item : body.items) {
    for (const Expr& part : item.parts) scan(review, part);
  }
}

}  // namespace

void check_joins(Review& review) {
  for (const ast::File& file : review.files) {
    for (const ast::Plan& plan : file.plans) check_body(review, plan.body);
    for (const ast::Agent& agent : file.agents) check_body(review, agent.body);
  }
}

}  // namespace tropism::check

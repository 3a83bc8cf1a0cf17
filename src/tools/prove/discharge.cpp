#include "tools/prove/discharge.hpp"

#include <climits>

#include "tools/prove/witness.hpp"

namespace tropism::prove {

using namespace classes;  // NOLINT(google-build-using-namespace)

struct Prover::Context {
  Context(const Model& its_model, std::chrono::milliseconds its_patience) : model(its_model), patience(its_patience) {}

  const Model& model;
  std::chrono::milliseconds patience;
  z3::context z3;
};

Prover::Prover(const Model& model, std::chrono::milliseconds patience)
    : context_(std::make_unique<Context>(model, patience)) {}

Prover::~Prover() = default;

Judgement Prover::judge(const Condition& condition) {
  z3::context& z3 = context_->z3;
  z3::solver solver(z3, z3::solver::simple());
  z3::params settings(z3);
  settings.set("timeout", static_cast<unsigned>(std::min<std::int64_t>(context_->patience.count(), UINT_MAX)));
  // Otherwise Z3 takes over SIGINT while it works.
  settings.set("ctrl_c", false);
  solver.set(settings);

  Encoding encoding(z3, context_->model, condition);
  solver.add(encoding.assumed(condition.given));
  const std::vector<Expr> goals = conjuncts(condition.goal);
  std::vector<z3::expr> encoded;
  encoded.reserve(goals.size());
  for (const Expr& goal : goals) encoded.push_back(encoding.holds(goal));
  solver.add(encoding.assumptions());

  // One conjunct at a time is easier, and shows which of them fails.
  Judgement judgement{.verdict = Verdict::proved};
  for (std::size_t index = 0; index < goals.size(); ++index) {
    solver.push();
    solver.add(!encoded[index]);
    const z3::check_result answer = solver.check();
    if (answer == z3::sat) {
      const z3::model found = solver.get_model();
      std::vector<Expr> failing{goals[index]};
      for (std::size_t later = index + 1; later < goals.size(); ++later) {
        if (found.eval(encoded[later], true).is_false()) failing.push_back(goals[later]);
      }
      return {Verdict::refuted, describe_state(found, encoding, context_->model, condition),
              to_string(all_of(failing))};
    }
    if (answer == z3::unknown && judgement.verdict == Verdict::proved)
      judgement = {Verdict::unknown, {}, to_string(goals[index])};
    solver.pop();
  }
  return judgement;
}

}  // namespace tropism::prove

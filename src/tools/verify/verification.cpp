#include "tools/verify/verification.hpp"

#include <fmt/core.h>

#include <numeric>

#include "language/compile/walk.hpp"
#include "tools/verify/ctl.hpp"
#include "tools/verify/endless.hpp"

namespace tropism::verify {
namespace {

class Verifier {
 public:
  Verifier(Program& program, const Question& question, ExtraState extra_state)
      : program_(program),
        question_(question),
        model_(program, question.timeouts_race, question.liberties, extra_state),
        valuation_(model_) {
    for (const Property& property : program.properties) {
      const bool is_vacuous = question.vacuous.contains(&property);
      result_.properties.push_back(is_vacuous ? Verdict::vacuous : Verdict::inconclusive);
      if (!is_vacuous) (property.is_invariant() ? invariants_ : temporal_).push_back(&property);
    }
  }

  Verification run() && {
    result_.was_reduced = question_.reduces && temporal_.empty() && Reduction::suits(model_);
    result_.was_reduced ? search_reduced() : search(nullptr);
    if (!refutation_ || is_complete()) judge_endless_runs();
    if (!is_complete() || !shortfall().empty()) find_witnesses();
    if (is_complete()) judge_properties();
    if (result_.doubt.empty()) result_.doubt = search_->bound;
    if (refutation_)
      result_.counterexample = {refutation_->kind, refutation_->reason, schedule_of(model_, refutation_->path),
                                is_shortest_};
    model_.sandbox.bench.check_extra_state();

    result_.verdict = std::accumulate(result_.properties.begin(), result_.properties.end(), result_.conduct,
                                      [](Verdict left, Verdict right) { return std::max(left, right); });
    if (!question_.vacuous.empty() || !result_.unborn.empty())
      result_.verdict = std::max(result_.verdict, Verdict::vacuous);
    if (model_.outsiders) result_.contents = model_.outsiders->contents();
    result_.states = search_->size();
    result_.transitions = search_->transitions;
    result_.ends = search_->ends;
    result_.bytes = search_->bytes();
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_complete() const { return search_->bound.empty() && !search_->is_cut_short; }
  Verdict& verdict_on(const Property& property) {
    return result_.properties[static_cast<std::size_t>(&property - program_.properties.data())];
  }

  void search(Reduction* reduction) {
    fairness_.reset();
    search_.reset();
    const std::size_t properties = reduction != nullptr ? 0 : invariants_.size() + temporal_.size();
    search_ = std::make_unique<Search>(
        model_, valuation_, Search::Options{question_.bounds, invariants_, reduction, properties, question_.progress});
    if (search_->refutation) refutation_ = search_->refutation;
    if (search_->has_bad_conduct) result_.conduct = Verdict::refuted;
    for (const Property* property : search_->broken) verdict_on(*property) = Verdict::refuted;
  }

  void search_reduced() {
    Reduction reduction(model_, valuation_);
    do {
      search(&reduction);
    } while (reduction.was_misled() && !refutation_ && search_->bound.empty());
    if (!refutation_) return;
    // It may have taken steps that have nothing to do with the fault.
    search(nullptr);
    is_shortest_ = search_->refutation.has_value();
    result_.was_reduced = !is_shortest_;
  }

  /// Why the graph may lack states, though the search went through all of it.
  [[nodiscard]] std::string shortfall() const {
    if (model_.has_free_time() && !model_.has_zones())
      return "a rule reads `now`, and of the times at which an agent can move only the deadlines were tried";
    return model_.sandbox.dice.shortfall;
  }

  void judge_endless_runs() {
    const auto has_debts = [](const Local& local) { return !local.debts.empty(); };
    const bool can_go_wrong =
        !program_.expectations.empty() || std::ranges::any_of(model_.sandbox.bench.locals(), has_debts);
    fairness_.emplace(*search_, model_, question_.is_weakly_fair);
    const bool is_endless = fairness_->cyclic().any();
    result_.rests_on_fairness = !temporal_.empty() || (is_endless && can_go_wrong);
    if (!result_.rests_on_fairness) return;
    if (result_.was_reduced && search_->bound.empty()) {
      // A reduced graph has a cycle if the whole one has, but it need not keep the fair ones.
      result_.was_reduced = false;
      search(nullptr);
      if (!refutation_ || is_complete()) judge_endless_runs();
      return;
    }
    for (const Property& constraint : program_.fairness) {
      if (!question_.vacuous.contains(&constraint))
        fairness_->recurring.push_back(states_where(*search_, valuation_, constraint.formula.state));
    }
    if (std::optional<Refutation> loop = find_bad_loop(*search_, model_, valuation_, *fairness_)) {
      result_.conduct = Verdict::refuted;
      if (!refutation_) refutation_ = std::move(loop);
    }
    has_fair_loop_ = fairness_->cycling_within({fairness_->cyclic()}).any();
  }

  Verdict doubting(std::string why) {
    if (result_.doubt.empty()) result_.doubt = std::move(why);
    return Verdict::inconclusive;
  }

  Verdict proof() { return shortfall().empty() ? Verdict::proved : doubting(shortfall()); }

  Verdict judge(const Property& property, Ctl& ctl) {
    if (model_.has_split_zone() && mixes_quantifiers(property.formula)) {
      return doubting(
          fmt::format("property {} nests A and E, which cannot be decided where timers that were set at different "
                      "times may run out in either order",
                      property.name));
    }
    std::optional<Refutation> refutation = ctl.refute(property);
    if (!refutation || (!shortfall().empty() && !is_universal(property.formula))) return proof();
    if (!refutation_) refutation_ = std::move(refutation);
    return Verdict::refuted;
  }

  void judge_properties() {
    const bool is_unfair = result_.rests_on_fairness && !has_fair_loop_ && search_->ends == 0;
    const std::string no_run = "no run meets the fairness constraints";
    std::optional<Ctl> ctl;
    if (!temporal_.empty()) ctl.emplace(*search_, model_, valuation_, *fairness_);
    for (const Property& property : program_.properties) {
      Verdict& verdict = verdict_on(property);
      if (verdict != Verdict::inconclusive) continue;
      if (shortfall().empty() && is_about_unborn(property)) {
        verdict = Verdict::vacuous;
      } else if (property.is_invariant()) {
        verdict = proof();
      } else {
        verdict = is_unfair ? doubting(no_run) : judge(property, *ctl);
      }
    }
    for (const Property& constraint : program_.fairness) {
      if (!question_.vacuous.contains(&constraint) && shortfall().empty()) is_about_unborn(constraint);
    }
    if (result_.conduct == Verdict::refuted) return;
    if (is_unfair) {
      result_.conduct = doubting(no_run);
    } else if (has_fair_loop_ && !program_.expectations.empty()) {
      result_.conduct =
          doubting("a run can go on for ever, and then no expect is tested; say it as a property, such as AF(…)");
    } else {
      result_.conduct = proof();
    }
  }

  bool is_about_unborn(const Property& property) {
    for (const Rule* query : agent_queries_of(program_, property.formula)) {
      bool exists = false;
      for (Id scene = 0; scene < model_.sandbox.bench.scenes() && !exists; ++scene)
        exists = !valuation_.agents_meant(*query, scene).empty();
      if (exists) continue;
      result_.unborn.emplace_back(&property, query);
      return true;
    }
    return false;
  }

  /// `EF(p)` needs only one state, if any run can go on fairly.
  void find_witnesses() {
    for (const Property* property : temporal_) {
      const Temporal& formula = property->formula;
      if (!program_.fairness.empty() || formula.op != Temporal::Op::ef ||
          formula.parts.front().op != Temporal::Op::state)
        continue;
      Id id = 0;
      while (id < search_->size() && !valuation_.holds(formula.parts.front().state, search_->state(id))) ++id;
      if (id < search_->size()) verdict_on(*property) = Verdict::proved;
    }
  }

  Program& program_;
  const Question& question_;
  Model model_;
  Valuation valuation_;
  std::vector<const Property*> invariants_;
  std::vector<const Property*> temporal_;
  std::unique_ptr<Search> search_;
  std::optional<Fairness> fairness_;
  std::optional<Refutation> refutation_;
  bool is_shortest_ = true;
  bool has_fair_loop_ = false;
  Verification result_;
};

}  // namespace

void require_checkable(const Program& program) {
  const std::size_t agents =
      std::accumulate(program.families.begin(), program.families.end(), std::size_t{0},
                      [](std::size_t sum, const Family& family) { return sum + family.names.size(); });
  if (agents == 0) throw InputError("there is no agent, so there is nothing to verify");
  if (agents > Model::most_agents)
    throw InputError(fmt::format("there are {} agents, and `verify` takes at most {}; make it smaller with --set",
                                 agents, Model::most_agents));
  if (program.overlong_range)
    throw InputError(fmt::format("{}: `verify` takes a range of at most {}",
                                 program.sources.place(*program.overlong_range), most_property_instances));
}

Verification verify(Program& program, const Question& question) {
  for (ExtraState extra_state;;) {
    try {
      return Verifier(program, question, extra_state).run();
    } catch (const Misled& misled) {
      extra_state = misled.extra_state;
    }
  }
}

}  // namespace tropism::verify

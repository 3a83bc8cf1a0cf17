#include "explore/verification.hpp"

#include <fmt/core.h>

#include <numeric>

#include "explore/ctl.hpp"

namespace tropism::explore {
namespace {

void require_checkable(const Program& program) {
  if (program.has_externals())
    throw InputError(
        "an external agent could say anything, so its schedules cannot be listed; declare an agent that stands in for "
        "it");
  if (program.reads_commitments)
    throw InputError("commitment stores keep the whole dialogue, so `verify` cannot take a system that reads them");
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

class Verifier {
 public:
  Verifier(Program& program, const Question& question)
      : program_(program), question_(question), model_(program, question.timeouts_race), valuation_(model_.sandbox) {
    result_.properties.assign(program.properties.size(), Verdict::inconclusive);
  }

  Verification run() && {
    const bool needs_graph = !std::ranges::all_of(program_.properties, &Property::is_invariant);
    result_.was_reduced = question_.reduces && Reduction::suits(model_);
    Reduction reduction(model_, valuation_);
    do {
      search(result_.was_reduced ? &reduction : nullptr, needs_graph);
    } while (reduction.was_misled() && !search_->refutation && search_->bound.empty());

    result_.refutation = search_->refutation;
    if (result_.refutation && result_.was_reduced) shorten();
    result_.states = search_->size();
    result_.transitions = search_->transitions;
    result_.ends = search_->ends;
    result_.bytes = search_->bytes();
    if (result_.refutation) {
      note_refuted(*result_.refutation);
    } else if (result_.bound = search_->bound; result_.bound.empty()) {
      result_.conduct = Verdict::proved;
      check_properties(needs_graph);
    }
    if (!result_.bound.empty()) result_.verdict = Verdict::inconclusive;
    if (result_.refutation) result_.verdict = Verdict::refuted;
    return std::move(result_);
  }

 private:
  void search(Reduction* reduction, bool keeps_edges) {
    search_.reset();
    search_ = std::make_unique<Search>(model_, valuation_,
                                       Search::Options{question_.bounds, reduction, keeps_edges, question_.progress});
  }

  /// A reduced search may have taken steps that have nothing to do with the fault.
  void shorten() {
    search(nullptr, false);
    result_.is_shortest = search_->refutation.has_value();
    result_.was_reduced = !result_.is_shortest;
    if (result_.is_shortest) result_.refutation = search_->refutation;
  }

  void note_refuted(const Refutation& refutation) {
    if (refutation.kind != Refutation::Kind::property) result_.conduct = Verdict::refuted;
    for (std::size_t index = 0; index < program_.properties.size(); ++index) {
      if (refutation.kind == Refutation::Kind::property && program_.properties[index].name == refutation.reason)
        result_.properties[index] = Verdict::refuted;
    }
  }

  void check_properties(bool has_graph) {
    std::optional<Ctl> ctl;
    if (has_graph) ctl.emplace(*search_, model_.sandbox, valuation_, question_.is_weakly_fair);
    if (ctl && !ctl->has_fair_run()) result_.bound = "no run meets the fairness constraints";
    for (std::size_t index = 0; index < program_.properties.size(); ++index) {
      const Property& property = program_.properties[index];
      if (property.is_invariant()) {
        result_.properties[index] = Verdict::proved;
      } else if (ctl && result_.bound.empty()) {
        std::optional<Refutation> refutation = ctl->refute(property);
        result_.properties[index] = refutation ? Verdict::refuted : Verdict::proved;
        if (!result_.refutation) result_.refutation = std::move(refutation);
      }
    }
  }

  Program& program_;
  const Question& question_;
  Model model_;
  Valuation valuation_;
  std::unique_ptr<Search> search_;
  Verification result_;
};

}  // namespace

Verification verify(Program& program, const Question& question) {
  require_checkable(program);
  return Verifier(program, question).run();
}

}  // namespace tropism::explore

#include "tools/history/why_failed.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "language/term/print.hpp"
#include "tools/history/dead_ends.hpp"

namespace tropism {
namespace {

struct Mishap {
  Stamp stamp;
  Cause link;
};

/// A failure, and the innermost one that it came from.
struct Fall {
  Mishap outer;
  Mishap inner;
  std::uint64_t levels = 0;
};

/// The branches that lead to a `no_branch`, first to last.
std::vector<const Effect*> branches_before(const Rule& rule, std::uint32_t no_branch) {
  std::vector<const Effect*> branches;
  for (std::uint32_t next = no_branch, place = no_branch; place-- > 0;) {
    const Effect& effect = rule.effects[place];
    if (effect.op != Effect::Op::branch || effect.target != next || rule.effects[next - 1].target != no_branch + 1)
      continue;
    branches.insert(branches.begin(), &effect);
    for (next = place; next > 0 && rule.effects[next - 1].op == Effect::Op::copy;) --next;
  }
  return branches;
}

/// Runs the run again until the failure that `is_wanted` picks.
class Inquest final : Observer {  // NOLINT(*-virtual-class-destructor): it is final
 public:
  using Wanted = std::function<bool(Stamp stamp, bool is_outermost)>;

  /// Only the branches of `probed` are looked into, as that is costly.
  Inquest(Archive& archive, Wanted is_wanted, std::optional<Stamp> probed = {})
      : is_wanted_(std::move(is_wanted)), probed_(std::move(probed)), rerun_(archive, std::nullopt, this) {
    while (!found && rerun_.round()) {
    }
  }

  std::optional<Fall> found;
  std::vector<std::string> dead_end_lines;

 private:
  void asked(const Agent& environment, const Agent& actor, const Intention* action) override {
    if (action != nullptr) askers_[{environment.index, environment.clock}] = {actor.index, action->id};
  }

  void running(const Agent& agent, const Rule& rule, const Term* /*frame*/, const Intention* action) override {
    if (action == nullptr) return;
    // If a step had failed, the action has recovered.
    failed_steps_.erase({agent.index, action->id});
    last_run_ = {{agent.index, action->id}, &rule};
  }

  void stuck(const Agent& agent, const Rule& rule, std::uint32_t place, const Term* frame,
             const Intention& action) override {
    if (probed_ != Stamp{agent.index, action.id}) return;
    const WorldView world = rerun_.system().view();
    const Sources& sources = world.program().sources;
    const Bindings::Scope scope(world.bindings());
    const std::int64_t work = world.bindings().work_left();
    Term* copy = world.bindings().frame(rule.frame_size);
    std::copy_n(frame, rule.frame_size, copy);
    // What a `try` has caught earlier is over, but the clauses that were passed over still matter.
    dead_end_lines.resize(passed_over_);
    for (const Effect* branch : branches_before(rule, place)) {
      for (const DeadEnd& end : dead_ends(world, rule, branch->condition, copy))
        dead_end_lines.push_back(fmt::format("{} ({})", dead_end_text(sources, end), sources.place(end.span)));
    }
    if (rule.is_guarded && place + 1 == rule.effects.size()) passed_over_ = dead_end_lines.size();
    world.bindings().exchange_work(work);
  }

  Mishap mishap_of(const Agent& agent, const Intention& intention) {
    const WorldView world = rerun_.system().view();
    Mishap mishap{{agent.index, intention.id}, {}};
    Cause& link = mishap.link;
    link.kind = Cause::Kind::failed;
    link.agent = agent.label;
    link.term = brief(world.act_of(intention));
    link.date = {world.round(), world.now()};
    link.reason = to_string(intention.reason);
    const Rule* rule = intention.pause ? intention.pause->rule : nullptr;
    if (last_run_.first == mishap.stamp) rule = last_run_.second;
    if (rule != nullptr) {
      link.rule = rule->title();
      link.place = world.program().sources.place(rule->span);
    } else if (intention.kind != ActKind::speech && agent.rules.action(intention.act.functor()) != nullptr) {
      link.notes.emplace_back("no head of that action matches it");
    }
    return mishap;
  }

  void concluded(const Agent& agent, const Intention& intention, bool succeeded) override {
    const Stamp stamp{agent.index, intention.id};
    const auto step = failed_steps_.extract(stamp);
    const auto asker = askers_.extract(stamp);
    if (succeeded || found) return;
    const Mishap own = mishap_of(agent, intention);
    const Fall fall = step ? Fall{own, step.mapped().inner, step.mapped().levels + 1} : Fall{own, own, 0};
    const bool is_outermost = intention.parent == nullptr && intention.ticket == 0 && intention.kind != ActKind::speech;
    if (is_wanted_(stamp, is_outermost)) found = fall;
    if (asker) failed_steps_[asker.mapped()] = fall;
    // A `fail` step is its action's own doing.
    if (intention.parent != nullptr && intention.kind != ActKind::fail)
      failed_steps_[{agent.index, intention.parent->id}] = fall;
  }

  Wanted is_wanted_;
  std::optional<Stamp> probed_;
  std::size_t passed_over_ = 0;
  std::pair<Stamp, const Rule*> last_run_{};
  /// By the action whose step it was.
  std::map<Stamp, Fall> failed_steps_;
  /// For each action of an environment, the inhabitant's that waits for it.
  std::map<Stamp, Stamp> askers_;
  Rerun rerun_;
};

Chain explain(Archive& archive, Fall fall, std::uint64_t depth) {
  const Stamp origin = fall.inner.stamp;
  const Inquest closer(archive, [&](Stamp stamp, bool /*is_outermost*/) { return stamp == origin; }, origin);
  std::ranges::copy(closer.dead_end_lines, std::back_inserter(fall.inner.link.notes));
  Chain chain = causes_of(archive, origin, depth);
  chain.links.insert(chain.links.begin(), fall.inner.link);
  if (fall.levels == 0) return chain;
  fall.outer.link.notes.push_back(fmt::format("as a step failed, {} down", counted(fall.levels, "level")));
  chain.links.insert(chain.links.begin(), fall.outer.link);
  return chain;
}

}  // namespace

Chain why_failed(Archive& archive, Stamp action, std::uint64_t depth) {
  const auto is_it = [&](Stamp stamp, bool /*is_outermost*/) { return stamp == action; };
  return explain(archive, Inquest(archive, is_it).found.value(), depth);
}

Chain why_nth_failed(Archive& archive, std::uint64_t nth, std::uint64_t depth) {
  std::uint64_t count = 0;
  const auto is_nth = [&](Stamp /*stamp*/, bool is_outermost) { return is_outermost && ++count == nth; };
  if (const auto fall = Inquest(archive, is_nth).found) return explain(archive, *fall, depth);
  throw InputError(
      fmt::format("there is no failure:{}: {} has {}; for a step that a `try` caught, ask about AGENT ACTION", nth,
                  archive.path().string(), count));
}

}  // namespace tropism

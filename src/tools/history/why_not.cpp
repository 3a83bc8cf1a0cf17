#include "tools/history/why_not.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/mind/agenda.hpp"
#include "language/term/print.hpp"
#include "tools/history/dead_ends.hpp"
#include "tools/history/moment.hpp"
#include "tools/history/near_misses.hpp"
#include "tools/report/describe.hpp"

namespace tropism {
namespace {

using Found = Finding::Kind;

constexpr std::size_t most_findings = 20;

std::string with(const std::string& bindings) { return bindings.empty() ? "" : " with " + bindings; }

void add_dead_ends(const Sources& sources, const std::vector<DeadEnd>& ends, std::vector<Finding>& findings) {
  for (const DeadEnd& end : ends)
    findings.push_back({Found::goal_failed, dead_end_text(sources, end), sources.place(end.span)});
}

std::string holders_of(WorldView world, const Agent& agent, const Desire& desire) {
  constexpr std::size_t most = 5;
  std::vector<std::string> holders;
  for (const Conversation* conversation : agent.live_conversations()) {
    if (holders.size() >= most || !serves(conversation->pursuit.get(), desire)) continue;
    const std::string hold = hold_text(world.arbiter(), *conversation);
    holders.push_back("the conversation " + conversation_label(*conversation) +
                      (hold.empty() ? "" : " (" + hold + ")"));
  }
  for (const Intention* intention : agent.intentions()) {
    if (holders.size() < most && serves(intention->context.pursuit.get(), desire))
      holders.push_back("the intention " + brief(world.act_of(*intention)));
  }
  return fmt::to_string(fmt::join(holders, ", "));
}

Finding judge_instance(WorldView world, const Agent& agent, const Rule& trigger, const Instance& instance) {
  std::vector<Term> frame(trigger.frame_size);
  for (std::size_t index = 0; index < trigger.named.size(); ++index)
    frame[trigger.named[index]] = instance.values[index];
  const std::string bindings = with(bindings_text(trigger, frame.data()));
  if (instance.is_spent())
    return {Found::already_fired,
            fmt::format("it has already fired{}, and fires again only after it has not held", bindings),
            {}};
  if (!instance.desire || instance.desire->pursued == 0 || is_in_pursuit(agent, instance))
    return {Found::due, fmt::format("it holds{}, and is due in the agent's next cycle", bindings), {}};
  return {Found::held_back,
          fmt::format("it holds{}, but is held back by the pursuit of the desire {}, which has {}", bindings,
                      brief(instance.desire->formula), holders_of(world, agent, *instance.desire)),
          {}};
}

std::vector<Finding> judge_trigger(WorldView world, const Agent& agent, const Rule& trigger) {
  struct Ignored final : Faults {
    void rule_error(Mind& /*mind*/, const Rule& /*rule*/, const RuleError& /*error*/) override {}
  } faults;
  const auto position =
      static_cast<std::uint32_t>(std::ranges::find(agent.rules.triggers, &trigger) - agent.rules.triggers.begin());
  world.enter(agent);
  // A join does not keep the instances that have yet to fire.
  if (agent.agenda->derivation(position).join) agent.agenda->restart(position);
  agent.agenda->derivation(position).mend(world.solver(), faults);
  std::vector<const Instance*> holding;
  agent.agenda->for_each_instance([&](const Instance& instance) {
    if (instance.trigger == position && instance.holds()) holding.push_back(&instance);
  });
  std::ranges::sort(holding, [](const Instance* left, const Instance* right) {
    return precedes(left->solutions.front(), right->solutions.front());
  });
  std::ranges::stable_partition(holding, [](const Instance* instance) { return !instance->is_spent(); });

  std::vector<Finding> findings;
  for (const Instance* instance : std::span(holding).first(std::min(holding.size(), most_findings)))
    findings.push_back(judge_instance(world, agent, trigger, *instance));
  if (holding.size() > most_findings)
    findings.back().text += fmt::format(" ({} more instances hold)", holding.size() - most_findings);
  if (!holding.empty()) return findings;
  const Bindings::Scope scope(world.bindings());
  add_dead_ends(world.program().sources,
                dead_ends(world, trigger, trigger.condition, world.bindings().frame(trigger.frame_size)), findings);
  return findings;
}

/// The dead ends of the branches that a rule begins with, down to the first effect that it carries out.
std::vector<DeadEnd> branches_passed_over(WorldView world, const Rule& rule, const Term* frame) {
  std::vector<DeadEnd> all;
  const Bindings::Scope scope(world.bindings());
  Term* copy = world.bindings().frame(rule.frame_size);
  std::copy_n(frame, rule.frame_size, copy);
  for (std::size_t next = 0; next < rule.effects.size();) {
    const Effect& branch = rule.effects[next];
    if (branch.op == Effect::Op::copy && branch.term.tag() == Term::Tag::slot) {
      copy[branch.first] = copy[branch.term.slot_index()];
      ++next;
      continue;
    }
    if (branch.op != Effect::Op::branch) break;
    std::fill(copy + branch.first, copy + branch.last, Term{});
    const std::vector<DeadEnd> ends = dead_ends(world, rule, branch.condition, copy);
    all.insert(all.end(), ends.begin(), ends.end());
    // A rule error ends the whole rule.
    if (std::ranges::any_of(ends, [](const DeadEnd& end) { return !end.error.empty(); })) break;
    next = ends.empty() ? next + 1 : branch.target;
    if (ends.empty() && !take_first_solution(world, branch.condition, copy)) break;
  }
  return all;
}

/// The first unread message or queued intention that may yet set the rule off.
std::optional<Finding> still_to_come(WorldView world, const Agent& agent, const Rule& rule) {
  if (rule.kind == RuleKind::action) {
    for (const Intention& intention : agent.queue) {
      if (intention.kind != ActKind::speech && intention.act.functor() == rule.head.act.functor())
        return Finding{Found::due, fmt::format("the intention {} is still queued", brief(intention.act)), {}};
    }
  }
  if (!rule.head.is_message) return std::nullopt;
  for (const Mail* mail : unread_mail(world, agent)) {
    if (mail->kind == Mail::Kind::message && mail->performative == rule.head.act)
      return Finding{Found::due, describe(world, *mail) + ", is still unread", {}};
  }
  for (const Claim* claim : world.arbiter().claims()) {
    const Conversation& conversation = *claim->conversation;
    if (conversation.initiator != &agent && conversation.thread_with(agent.name) == Conversation::no_thread) continue;
    if (const std::string hold = hold_text(world.arbiter(), conversation); !hold.empty())
      return Finding{
          Found::held_back, fmt::format("its conversation {} is {}", conversation_label(conversation), hold), {}};
  }
  return std::nullopt;
}

/// Tropisms and actions leave no trace in a mind, so this watches for their last run, and for what missed them.
class Inquiry final : public Moment {
 public:
  Inquiry(Archive& archive, When when, const std::string& agent, const std::string& rule)
      : Moment(archive, when), agent_(agent), rule_(rule), horizon_(archive.horizon()) {}

  std::vector<Verdict> verdicts() {
    // First find which run of each was the last, then look into that one alone.
    bool from_start = false;
    pass(from_start);
    if (has_unseen_) pass(from_start = true);
    if (sightings_.empty()) return verdicts_;
    for (auto& [offset, sighting] : sightings_) sighting.last_run = std::exchange(sighting.runs, 0);
    pass(from_start);
    return verdicts_;
  }

 private:
  using Place = std::pair<std::uint32_t, std::uint32_t>;
  struct Sighting {
    std::uint64_t runs = 0;
    std::uint64_t last_run = 0;
    std::vector<Finding> findings;
  };

  void pass(bool from_start) {
    for (auto& [offset, sighting] : sightings_) sighting.runs = 0;
    misses_.clear();
    watched_.reset();
    reach([&](System& there) { judge(there.view()); }, nullptr, from_start);
  }

  void judge(WorldView world) {
    const Agent& agent = find_agent(world, agent_);
    std::vector<std::string> names;
    verdicts_.clear();
    for (const Rule* rule : agent.rules.all) {
      if (!rule->name.empty()) names.push_back(rule->name);
      if (rule->name != rule_ || rule_.empty()) continue;
      Verdict& verdict = verdicts_.emplace_back(Verdict{rule->title(), world.program().sources.place(rule->span), {}});
      if (agent.stopped) verdict.findings.push_back({Found::stopped, "the agent has stopped", {}});
      const std::vector<Finding> findings =
          rule->kind == RuleKind::trigger ? judge_trigger(world, agent, *rule) : judge_sighting(*rule);
      verdict.findings.insert(verdict.findings.end(), findings.begin(), findings.end());
      if (const auto coming = still_to_come(world, agent, *rule)) verdict.findings.push_back(*coming);
    }
    if (!verdicts_.empty()) return;
    std::string hint = names.empty() ? "it has none" : fmt::format("it has {}", fmt::join(names, ", "));
    if (const auto meant = nearest(rule_, names)) hint = fmt::format("did you mean `{}`?", *meant);
    throw InputError(fmt::format("{} has no trigger, tropism or action `{}`; {}", agent_, rule_, hint));
  }

  std::vector<Finding> judge_sighting(const Rule& rule) {
    const auto sighting = sightings_.find(place_of(rule));
    if (sighting != sightings_.end()) return sighting->second.findings;
    has_unseen_ = true;
    std::string text = rule.kind == RuleKind::action ? "it has not run" : "nothing has matched its head";
    if (horizon_.events > 0)
      text += fmt::format(" since message {}, up to which the run was pruned", horizon_.messages);
    for (const std::string& clause : misses_[place_of(rule)].clauses()) text += "; " + clause;
    return {{Found::never_matched, text, {}}};
  }

  static Place place_of(const Rule& rule) { return {rule.span.file, rule.span.begin}; }

  /// The rules whose misses are noted, in the pass from the start.
  std::span<const Rule* const> watched(const Agent& agent) {
    if (!has_unseen_ || agent.label != agent_) return {};
    if (!watched_) {
      std::ranges::copy_if(agent.rules.all, std::back_inserter(watched_.emplace()),
                           [&](const Rule* rule) { return rule->name == rule_ && rule->kind != RuleKind::trigger; });
    }
    return *watched_;
  }

  void reading(const Agent& agent, const Mail& mail) override {
    if (mail.kind != Mail::Kind::message) return;
    for (const Rule* rule : watched(agent)) misses_[place_of(*rule)].note_message(system->view(), agent, *rule, mail);
  }

  void sent(const Agent& agent, const Intention& /*intention*/, const Mail& message) override {
    reading(agent, message);
  }

  void concluded(const Agent& agent, const Intention& intention, bool succeeded) override {
    for (const Rule* rule : watched(agent))
      misses_[place_of(*rule)].note_action(system->view(), *rule, intention, succeeded);
  }

  void running(const Agent& agent, const Rule& rule, const Term* frame, const Intention* action) override {
    if (rule.kind == RuleKind::trigger || rule.name != rule_ || agent.label != agent_ ||
        (action != nullptr && action->pause))
      return;
    Sighting& sighting = sightings_[place_of(rule)];
    if (++sighting.runs != sighting.last_run) return;
    WorldView world = system->view();
    sighting.findings = {
        {Found::ran,
         fmt::format("it did run, last in round {}{}", world.round(), with(bindings_text(rule, frame))),
         {}}};
    add_dead_ends(world.program().sources, branches_passed_over(world, rule, frame), sighting.findings);
  }

  const std::string& agent_;
  const std::string& rule_;
  Horizon horizon_;
  std::vector<Verdict> verdicts_;
  std::map<Place, Sighting> sightings_;
  std::map<Place, NearMisses> misses_;
  std::optional<RuleList> watched_;
  bool has_unseen_ = false;
};

}  // namespace

std::vector<Verdict> why_not(Archive& archive, const std::string& agent, const std::string& rule, When when) {
  return Inquiry(archive, when, agent, rule).verdicts();
}

}  // namespace tropism

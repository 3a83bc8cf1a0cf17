// Heads that the agent's own rules and ACL rule out: on an action that it only intends with other arguments, on an end,
// a timeout or a content that no protocol has, and the heads of an action that a step cannot match.
#include <map>

#include "language/compile/walk.hpp"
#include "language/term/print.hpp"
#include "tools/check/checks.hpp"
#include "tools/check/flow.hpp"

namespace tropism::check {
namespace {

using Forms = std::map<const Symbol*, std::vector<Term>>;

/// What is wrong, and a hint.
using Misfit = std::optional<std::pair<std::string, std::string>>;

/// The forms that there are, if there are a few and none can match.
std::optional<std::string> other_forms(const Forms& forms, Term act) {
  constexpr std::size_t most = 64;
  const auto found = forms.find(act.functor());
  if (found == forms.end() || found->second.size() > most) return std::nullopt;
  if (std::ranges::any_of(found->second, [&](Term form) { return may_unify(form, act); })) return std::nullopt;
  std::set<std::string> texts;
  for (const Term form : found->second) texts.insert(fmt::format("`{}`", brief(form)));
  return listing({texts.begin(), texts.end()});
}

/// `[_, timeout(self, State)]` or `[_, ended(self, success(State))]`.
Misfit judge_event(const Language& language, const Head& head) {
  const bool is_end = head.act.text() == "ended";
  Term state = head.content;
  Outcome outcome = Outcome::none;
  if (is_end && state.has_node()) {
    const std::string_view name = state.functor()->name();
    if (state.arity() != 1 || (name != "success" && name != "failure"))
      return {{fmt::format("no thread ends as `{}`", brief(state)), "write `success(State)` or `failure(State)`"}};
    outcome = name == "success" ? Outcome::success : Outcome::failure;
    state = state.arg(0);
  }
  if (!state.has_node() || state.sense() == Sense::complement) return std::nullopt;
  std::vector<std::string> known;
  for (const Protocol* protocol : language.protocols) {
    if (!may_unify(head.protocol, protocol->name)) continue;
    for (const State& each : protocol->states) {
      if (is_end ? each.outcome != outcome : each.timeouts.empty()) continue;
      if (each.name.text() == state.functor()->name()) return std::nullopt;
      if (!protocol->is_no_protocol) known.emplace_back(each.name.text());
    }
  }
  const std::string_view verb = !is_end ? "times out" : (outcome == Outcome::success ? "succeeds" : "fails");
  return {{fmt::format("no thread {} in the state `{}`", verb, brief(state)),
           suggest(state.functor()->name(), known, "such states are " + listing(known))}};
}

Misfit judge_content(const Language& language, const Head& head) {
  const Protocol* protocol = head.protocol.is_ground() ? language.protocol(head.protocol) : nullptr;
  if (protocol == nullptr) return std::nullopt;
  std::set<std::string> allowed;
  for (const State& state : protocol->states) {
    for (const Arc& arc : state.arcs) {
      if (arc.performative != head.act) continue;
      if (may_unify(arc.content, head.content)) return std::nullopt;
      allowed.insert(arc.text);
    }
  }
  return {
      {fmt::format("{} has no `{}` with the content `{}`", protocol->name.text(), head.act.text(), brief(head.content)),
       allowed.empty() ? "it has no such act at all" : "it has " + listing({allowed.begin(), allowed.end()})}};
}

class OwnHeads {
 public:
  explicit OwnHeads(Review& review) : review_(review) {}

  void judge(const RuleSet& set) {
    const RuleList rules = with_nested(set);
    Forms intended;
    Forms declared;
    // Its inhabitants give an environment its intentions.
    bool intends_anything = static_cast<bool>(set.environment);
    for (const Rule* rule : rules) {
      if (rule->kind == RuleKind::action) declared[rule->head.act.functor()].push_back(rule->head.act);
      for (const Effect& effect : rule->effects) {
        if (effect.intent == nullptr) continue;
        const ActKind kind = effect.intent->kind;
        intends_anything = intends_anything || kind == ActKind::variable;
        // A `spawn` fills in a blank, and an `await` shows one for each variable.
        if (kind != ActKind::speech && kind != ActKind::spawn && kind != ActKind::await)
          intended[effect.intent->act.functor()].push_back(effect.intent->act);
      }
    }
    if (intends_anything) intended.clear();
    for (const Rule* rule : rules) {
      if (!review_.systems.contains(rule->span.file)) continue;
      if (rule->kind == RuleKind::tropism || rule->kind == RuleKind::nested)
        note(rule->span, judge_head(*set.language, intended, rule->head));
      for (const Effect& effect : rule->effects) {
        if (effect.intent != nullptr && effect.intent->kind == ActKind::declared)
          note(effect.span, judge_step(declared, effect.intent->act));
      }
    }
  }

  void report() {
    for (const auto& [place, verdict] : verdicts_) {
      const auto& [span, misfit] = verdict;
      if (misfit) review_.warnings.warning("never-matches", span, misfit->first, misfit->second);
    }
  }

 private:
  static Misfit judge_head(const Language& language, const Forms& intended, const Head& head) {
    if (head.is_message)
      return language.performative(head.act) == nullptr ? judge_event(language, head) : judge_content(language, head);
    const auto forms = head.act.has_node() ? other_forms(intended, head.act) : std::nullopt;
    if (!forms) return std::nullopt;
    return {{fmt::format("`{}` matches no action that its agent intends", brief(head.act)), "there is only " + *forms}};
  }

  static Misfit judge_step(const Forms& declared, Term act) {
    const auto forms = other_forms(declared, act);
    if (!forms) return std::nullopt;
    return {{fmt::format("`{}` matches no head of that action, so it fails", brief(act)), "there is only " + *forms}};
  }

  /// A plan's rule is in order if it is so in any one agent that extends the plan.
  void note(Span span, const Misfit& misfit) {
    const auto verdict = verdicts_.try_emplace({span.file, span.begin}, span, misfit).first;
    if (!misfit) verdict->second.second.reset();
  }

  Review& review_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<Span, Misfit>> verdicts_;
};

}  // namespace

void check_own_heads(Review& review, Flow& flow) {
  OwnHeads heads(review);
  for (const Cast& cast : flow.casts()) heads.judge(*cast.rules);
  heads.report();
}

}  // namespace tropism::check

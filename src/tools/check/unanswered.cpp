// Messages that demand a reply, and that no rule of their receiver reacts to; and any message to a misspelt name.
#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <map>

#include "language/compile/walk.hpp"
#include "language/term/print.hpp"
#include "tools/check/arcs.hpp"
#include "tools/check/checks.hpp"
#include "tools/check/flow.hpp"

namespace tropism::check {
namespace {

/// An arc that a speech act may take.
struct Way {
  const Protocol* protocol;
  const State* from;
  const Arc* arc;

  [[nodiscard]] bool opens() const { return from == protocol->start().state; }
};

/// The arcs of one language, by performative.
class Ways {
 public:
  explicit Ways(const Language& language) {
    for (const Protocol* protocol : language.protocols) {
      for (const State& state : protocol->states) {
        for (const Arc& arc : state.arcs) ways_[arc.performative.text()].push_back({protocol, &state, &arc});
      }
    }
  }

  const std::vector<Way>& of(Term performative) { return ways_[performative.text()]; }

 private:
  std::map<std::string_view, std::vector<Way>> ways_;
};

std::vector<Way> ways_of(const Language& language, Ways& all, const Rule& rule, const Intent& intent) {
  const bool opens = intent.target == Intent::Target::fresh ||
                     (intent.target == Intent::Target::implied && rule.kind == RuleKind::statement);
  const Protocol* named = opens && !intent.protocol ? &language.no_protocol() : intent.named;
  std::vector<Way> ways = all.of(intent.act);
  std::erase_if(ways, [&](const Way& way) {
    return (named != nullptr && way.protocol != named) || (opens && !way.opens()) ||
           !may_match(way.arc->content, intent.content);
  });
  if (opens || !rule.head.is_message || intent.receivers != rule.head.agent) return ways;
  boost::unordered_flat_set<const State*> heard;
  for (const Way& before : all.of(rule.head.act)) heard.insert(before.arc->next);
  std::vector<Way> replies = ways;
  std::erase_if(replies, [&](const Way& way) {
    return !may_match(rule.head.protocol, way.protocol->name) || !heard.contains(way.from);
  });
  return replies.empty() ? ways : replies;
}

/// All by which one kind of agent may notice a message, by the content that each asks for.
struct Listeners {
  SketchIndex<const Head*> heads;
  SketchIndex<const Goal*> goals;
};

class Unanswered {
 public:
  Unanswered(Review& review, Flow& flow) : review_(review), flow_(flow) {}

  void check(const Cast& sender, const Rule& rule, const Effect& effect, const Rows& sends) {
    const Language& language = *sender.rules->language;
    const Intent& intent = *effect.intent;
    Ways& all = ways_.try_emplace(&language, language).first->second;
    flow_.sketches.spend(all.of(intent.act).size() / 8);
    const std::vector<Way> ways = ways_of(language, all, rule, intent);
    if (ways.empty() || !std::ranges::all_of(ways, [&](const Way& way) { return demands_reply(language, way); }))
      return check_receivers(effect, sends);
    // A shipped plan is blamed on the agent that extends it, and only for what that agent sets going.
    const bool is_inherited = review_.is_shipped(effect.span);
    if (is_inherited && (review_.is_shipped(sender.rules->span) || std::ranges::none_of(ways, &Way::opens))) return;

    std::vector<Term> deaf;
    for (const Row& send : sends.all()) {
      const auto hears = [&](const Cast& cast) { return is_other(sender, cast) && reacts(cast, ways, send[0]); };
      if (!flow_.any_named(send[1], hears)) deaf.push_back(send[1]);
    }
    // Tests that were not followed may rule out any one value of a variable.
    if (deaf.empty() || (!intent.receivers.is_ground() && deaf.size() < sends.all().size())) return;
    const std::string act = is_inherited ? fmt::format("the `{}` that {} sends", intent.act.text(), rule.title())
                                         : fmt::format("this `{}`", intent.act.text());
    report(is_inherited ? sender.rules->span : effect.span, act, sender, deaf.front(), ways.front());
  }

 private:
  void check_receivers(const Effect& effect, const Rows& sends) {
    if (!effect.intent->receivers.is_ground() || review_.is_shipped(effect.span)) return;
    for (const Row& send : sends.all()) {
      if (send[1].arity() > 0 || flow_.has_agent(send[1])) continue;
      return warn_of_unknown_agent(review_, flow_, effect.span, send[1]);
    }
  }

  static bool demands_reply(const Language& language, const Way& way) {
    const State& next = *way.arc->next;
    // A request wants an answer even where its sender may go on to cancel it.
    const bool asks =
        way.opens() &&
        std::ranges::find(language.performatives, way.arc->performative, &Performative::name)->category == "directive";
    return next.gives_turn(other(way.arc->role)) && (asks || !next.gives_turn(way.arc->role));
  }

  static bool is_other(const Cast& sender, const Cast& cast) { return &cast != &sender || !sender.is_one; }

  bool fits(Term pattern, Term sketch) {
    return static_cast<bool>(flow_.sketches.meet(flow_.sketches.of(pattern), sketch));
  }

  bool notices(const Goal& goal, const Way& way, Term content) {
    flow_.sketches.spend();
    if (goal.space == Space::state) return may_match(goal.a.arg(2), way.arc->target);
    if (goal.space == Space::conversation) return way.opens() && may_match(goal.a.arg(2), way.protocol->name);
    if (goal.space != Space::done || goal.a.arg(0) == Term::self()) return false;
    const Term act = goal.a.arg(1);
    return act.arity() != 3 || (act.functor()->name() == way.arc->performative.text() && fits(act.arg(1), content) &&
                                may_match(act.arg(2), way.protocol->name));
  }

  const Listeners& listeners_of(const RuleSet& rules) {
    const auto [known, is_new] = listeners_.try_emplace(&rules);
    Listeners& listeners = known->second;
    if (!is_new) return listeners;
    Sketches& sketches = flow_.sketches;
    for (const Rule* rule : with_nested(rules)) {
      const Head& head = rule->head;
      if (head.is_message && rule->kind != RuleKind::trigger && head.agent != Term::self())
        listeners.heads.add(sketches.of(head.content), &head);
      for (const Goal* goal : goals_of(*rule)) {
        if (goal->op != Goal::Op::mirror) continue;
        const bool has_content = goal->space == Space::done && goal->a.arg(1).arity() == 3;
        listeners.goals.add(has_content ? sketches.of(goal->a.arg(1).arg(1)) : sketches.anything(), goal);
      }
    }
    return listeners;
  }

  bool reacts(const Cast& cast, const std::vector<Way>& ways, Term content) {
    if (cast.rules->is_external) return true;
    const Listeners& listeners = listeners_of(*cast.rules);
    return std::ranges::any_of(ways, [&](const Way& way) {
      const auto by_head = [&](const Head* head) {
        flow_.sketches.spend();
        return head->act == way.arc->performative && may_match(head->protocol, way.protocol->name) &&
               fits(head->content, content);
      };
      const auto by_goal = [&](const Goal* goal) { return notices(*goal, way, content); };
      return listeners.heads.any_near(flow_.sketches, content, by_head) ||
             listeners.goals.any_near(flow_.sketches, content, by_goal);
    });
  }

  void report(Span span, const std::string& act, const Cast& sender, Term receiver, const Way& way) {
    std::vector<std::string> everyone;
    std::vector<std::string> receivers;
    for (const Cast& cast : flow_.casts()) {
      everyone.emplace_back(review_.program.sources.text(cast.rules->span));
      if (is_other(sender, cast) && flow_.sketches.meet(cast.name, receiver))
        receivers.push_back(fmt::format("`{}`", everyone.back()));
    }
    if (receivers.empty()) {
      review_.warnings.warning("unanswered-message", span,
                               fmt::format("{} demands a reply, but its receiver is no other agent", act),
                               suggest(brief(receiver), everyone, "declare the agent that is to answer it"));
      return;
    }
    review_.warnings.warning(
        "unanswered-message", span,
        fmt::format("{} demands a reply, but no rule of {} reacts to it", act,
                    receivers.size() == 1 ? receivers.front() : "any agent that may receive it"),
        fmt::format("give the receiver a tropism on `[Sender, {}(self, Content, {})]` that matches it, or a plan that "
                    "has one",
                    way.arc->performative.text(), way.protocol->name.text()));
  }

  Review& review_;
  Flow& flow_;
  std::map<const Language*, Ways> ways_;
  std::map<const RuleSet*, Listeners> listeners_;
};

}  // namespace

void check_unanswered(Review& review, Flow& flow) {
  Unanswered unanswered(review, flow);
  for (const Cast& cast : flow.casts()) {
    for (const Rule* rule : with_nested(*cast.rules)) {
      if (review.warnings.full()) return;
      for (const Effect& effect : rule->effects) {
        if (const auto sends = cast.sends.find(effect.intent); sends != cast.sends.end())
          unanswered.check(cast, *rule, effect, sends->second);
      }
    }
  }
}

}  // namespace tropism::check

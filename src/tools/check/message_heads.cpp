// Heads that wait for a message that never comes, where another comes in its place. A head that only guards against
// what this system happens not to do is no slip.
#include <map>

#include "language/compile/walk.hpp"
#include "language/term/print.hpp"
#include "tools/check/checks.hpp"
#include "tools/check/flow.hpp"
#include "tools/check/spelling.hpp"

namespace tropism::check {
namespace {

/// An agent with more kinds of message, or more heads, for one performative gets the benefit of the doubt.
constexpr std::size_t most_compared = 128;

/// Content, sender, receiver and protocol, as in the flow.
struct Message {
  Term performative;
  Row parts;
  /// False if its rule never runs.
  bool is_sent = true;
};

struct Ear {
  Message wanted;
  Span span;
  bool hears_own = true;
  bool hears_others = true;
};

void add_ear(Sketches& sketches, Term performative, Row parts, Span span, std::vector<Ear>& ears) {
  const bool hears_own = parts[2] != Term::self();
  const bool hears_others = parts[1] != Term::self();
  for (Term& part : parts) part = sketches.of(part);
  ears.push_back({{performative, std::move(parts)}, span, hears_own, hears_others});
}

class Hearing {
 public:
  Hearing(Review& review, Flow& flow) : review_(review), sketches_(flow.sketches) {
    std::map<std::uint64_t, Term> performatives;
    for (const Language& language : review.program.languages) {
      for (const Performative& each : language.performatives) performatives[each.name.hash()] = each.name;
    }
    for (const auto& [hash, table] : flow.messages()) {
      for (Row& row : table.near(sketches_, sketches_.anything())) file({performatives.at(hash), std::move(row)});
    }
    for (const Cast& cast : flow.casts()) note_unsent(cast);
  }

  void judge(const Cast& cast) {
    sketches_.self = cast.name;
    const std::vector<Ear> ears = ears_of(*cast.rules);
    std::map<std::uint64_t, std::vector<const Ear*>> by_performative;
    for (const Ear& ear : ears) by_performative[ear.wanted.performative.hash()].push_back(&ear);
    for (const Ear& ear : ears) {
      if (!review_.systems.contains(ear.span.file)) continue;
      // A plan's head is in order if any one agent that extends the plan can match it.
      Verdict& verdict = verdicts_.try_emplace({ear.span.file, ear.span.begin}, Verdict{ear, {}}).first->second;
      if (verdict.may_match) continue;
      const auto had = messages_of(cast, ear.wanted.performative);
      verdict.may_match = !had || std::ranges::any_of(*had, [&](const Message* one) { return hears(ear, cast, *one); });
      if (verdict.may_match || verdict.instead != nullptr) continue;
      verdict.instead = same_act_instead(ear, cast, *had, by_performative.at(ear.wanted.performative.hash()));
      if (verdict.instead == nullptr && ears.size() <= most_compared)
        verdict.instead = other_act_instead(ear, cast, ears);
    }
    sketches_.self = sketches_.anything();
  }

  void report() {
    for (const auto& [place, verdict] : verdicts_) {
      if (!verdict.may_match && verdict.instead != nullptr) report(verdict.ear, *verdict.instead);
    }
  }

 private:
  using Messages = std::vector<const Message*>;
  struct Verdict {
    Ear ear;
    const Message* instead = nullptr;
    bool may_match = false;
  };

  void file(Message message) {
    const Message& kept = messages_.emplace_back(std::move(message));
    const std::set<std::uint64_t> parties{group_of(kept.parts[1]), group_of(kept.parts[2]), all_parties};
    for (const std::uint64_t party : parties) {
      index_[{kept.performative.hash(), party}].push_back(&kept);
      index_[{all_acts, party}].push_back(&kept);
    }
  }

  /// A rule that never runs still counts, so that one mistake does not set off a chain of warnings.
  void note_unsent(const Cast& cast) {
    const Term allother = review_.program.terms.atom("allother");
    for (const Rule* rule : with_nested(*cast.rules)) {
      for (const Effect& effect : rule->effects) {
        const Intent* intent = effect.intent;
        if (intent == nullptr || intent->kind != ActKind::speech || cast.sends.contains(intent)) continue;
        if (review_.is_shipped(effect.span)) continue;
        const bool is_to_many = intent->receivers.sense() == Sense::cons || intent->receivers == allother;
        const Term receiver = is_to_many ? sketches_.anything() : sketches_.of(intent->receivers);
        file(
            {intent->act, {sketches_.of(intent->content), cast.name, receiver, sketches_.of(intent->protocol)}, false});
      }
    }
  }

  std::vector<Ear> ears_of(const RuleSet& rules) {
    std::vector<Ear> ears;
    for (const Rule* rule : with_nested(rules)) {
      const Head& head = rule->head;
      if (head.is_message && rule->kind != RuleKind::trigger && rules.language->performative(head.act) != nullptr)
        add_ear(sketches_, head.act, {head.content, head.agent, head.receiver, head.protocol}, rule->span, ears);
      if (!rule->outline->reads.has(Space::done)) continue;
      for (const Goal* goal : goals_of(*rule)) {
        if (goal->op != Goal::Op::mirror || goal->space != Space::done || goal->a.arg(1).arity() != 3) continue;
        const Term act = goal->a.arg(1);
        add_ear(sketches_, review_.program.terms.atom(act.functor()->name()),
                {act.arg(1), goal->a.arg(0), act.arg(0), act.arg(2)}, goal->span, ears);
      }
    }
    return ears;
  }

  /// Those that it may send or receive, with any performative if none is given. Nothing if there are too many.
  std::optional<Messages> messages_of(const Cast& cast, Term performative) {
    const std::uint64_t unknown = group_of(sketches_.anything());
    const std::vector parties =
        cast.name == sketches_.anything() ? std::vector{all_parties} : std::vector{group_of(cast.name), unknown};
    Messages found;
    for (const std::uint64_t party : parties) {
      const Messages& some = index_[{performative ? performative.hash() : all_acts, party}];
      if (some.size() > most_compared) return std::nullopt;
      found.insert(found.end(), some.begin(), some.end());
    }
    return found;
  }

  bool meet(Term left, Term right) { return static_cast<bool>(sketches_.meet(left, right)); }

  bool passes(const Ear& ear, const Cast& cast, const Message& message) {
    return (ear.hears_own && meet(message.parts[1], cast.name)) ||
           (ear.hears_others && meet(message.parts[2], cast.name));
  }

  bool hears(const Ear& ear, const Cast& cast, const Message& message) {
    return ear.wanted.performative == message.performative && passes(ear, cast, message) &&
           std::ranges::equal(ear.wanted.parts, message.parts, [&](Term a, Term b) { return meet(a, b); });
  }

  /// One that is nearly spelt as the head has it, or else one that no rule hears.
  const Message* same_act_instead(const Ear& ear, const Cast& cast, const Messages& had,
                                  const std::vector<const Ear*>& rivals) {
    const auto is_alike = [&](Term wanted, Term found) { return is_misspelling(wanted, found, sketches_.anything()); };
    const Message* unheard = nullptr;
    for (const Message* message : had) {
      if (!message->is_sent || !passes(ear, cast, *message)) continue;
      if (std::ranges::equal(ear.wanted.parts, message->parts, is_alike)) return message;
      // An agent has no need to hear what it sends.
      const bool is_for_it = !ear.hears_others || meet(message->parts[2], cast.name);
      if (unheard == nullptr && is_for_it && rivals.size() <= most_compared &&
          std::ranges::none_of(rivals, [&](const Ear* rival) { return hears(*rival, cast, *message); }))
        unheard = message;
    }
    return unheard;
  }

  /// One that would match but for its performative, if the agent hears nothing at all and sends nothing to be answered.
  const Message* other_act_instead(const Ear& ear, const Cast& cast, const std::vector<Ear>& ears) {
    const auto had = messages_of(cast, {});
    if (!had || !cast.sends.empty() || !ear.hears_others) return nullptr;
    const Message* found = nullptr;
    for (const Message* message : *had) {
      if (std::ranges::any_of(ears, [&](const Ear& any) { return hears(any, cast, *message); })) return nullptr;
      if (message->is_sent && hears(ear, cast, {ear.wanted.performative, message->parts})) found = message;
    }
    return found;
  }

  void report(const Ear& ear, const Message& instead) {
    const auto text = [&](Term sketch) { return sketch_text(sketch, sketches_.anything()); };
    const auto& [performative, wanted, is_sent] = ear.wanted;
    std::string hint = fmt::format("it is sent `{}`, not `{}`", instead.performative.text(), performative.text());
    constexpr std::array parts{"content", "sender", "receiver", "protocol"};
    for (std::size_t part = parts.size(); part-- > 0;) {
      if (meet(wanted[part], instead.parts[part])) continue;
      hint = fmt::format("there is one whose {} is `{}`, not `{}`", parts.at(part), text(instead.parts[part]),
                         text(wanted[part]));
    }
    review_.warnings.warning(
        "never-matches", ear.span,
        fmt::format("this matches no `{}` that its agent can send or receive", performative.text()), hint);
  }

  static constexpr std::uint64_t all_acts = 0;
  static constexpr std::uint64_t all_parties = 0;

  Review& review_;
  Sketches& sketches_;
  std::deque<Message> messages_;
  /// By performative, and by the group of the sender and of the receiver.
  std::map<std::pair<std::uint64_t, std::uint64_t>, Messages> index_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Verdict> verdicts_;
};

}  // namespace

void check_message_heads(Review& review, Flow& flow) {
  Hearing hearing(review, flow);
  for (const Cast& cast : flow.casts()) hearing.judge(cast);
  hearing.report();
}

}  // namespace tropism::check

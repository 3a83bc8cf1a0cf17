#include <algorithm>
#include <set>

#include "language/compile/checks.hpp"
#include "language/compile/walk.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

/// `misfits` are the arcs with the act's performative.
void report_content(const Compilation& compilation, Span span, const Intent& intent, const Protocol& protocol,
                    const std::set<std::string>& misfits) {
  compilation.error(span,
                    fmt::format("the content `{}` fits no `{}` that {} allows here", brief(intent.content),
                                intent.act.text(), protocol.name.text()),
                    "it allows " + listing({misfits.begin(), misfits.end()}));
}

enum class Judged : std::uint8_t { performative, content };

/// One reply, against every arc that its rule's message could have taken.
class ReplyCheck {
 public:
  ReplyCheck(const Language& language, const Head& head, const Intent& intent, bool delayed, Judged judged)
      : head_(head),
        intent_(intent),
        delayed_(delayed),
        judged_(judged),
        received_(intent.receivers == head.agent),
        named_(intent.named) {
    for (const Protocol* protocol : language.protocols) {
      if (head.protocol.is_ground() && head.protocol != protocol->name) continue;
      for (const State& state : protocol->states) {
        for (const Arc& arc : state.arcs) {
          if (arc.performative == head.act && fits(arc, head.content)) consider(*protocol, arc);
        }
        if (possible_) return;
      }
    }
  }

  void report(const Compilation& compilation, Span span) const {
    if (possible_ || protocol_ == nullptr) return;
    if (judged_ == Judged::content) {
      if (!misfits_.empty()) report_content(compilation, span, intent_, *protocol_, misfits_);
      return;
    }
    const std::vector<std::string> allowed(allowed_.begin(), allowed_.end());
    compilation.error(
        span,
        fmt::format("after `{}`, {} allows this side to send `{}`", head_.act.text(),
                    head_.protocol.is_ground() || named_ != nullptr ? std::string(protocol_->name.text()) + " never"
                                                                    : "no protocol",
                    intent_.act.text()),
        fmt::format("it allows {}; write `@ new` to open another conversation",
                    allowed.empty() ? "nothing more" : listing(allowed)));
  }

 private:
  [[nodiscard]] bool fits(const Arc& arc, Term content) const {
    return judged_ == Judged::performative || may_unify(arc.content, content);
  }

  void consider(const Protocol& protocol, const Arc& arc) {
    const bool may_open = intent_.target == Intent::Target::implied;
    if (may_open && named_ != nullptr && named_ != &protocol) {
      possible_ = possible_ || head_.protocol.is_ground() || named_->opens_with(intent_.act);
      return;
    }
    if (may_open && named_ != nullptr && protocol.only_opens_with(intent_.act)) possible_ = true;
    if (protocol_ == nullptr || protocol_->is_no_protocol) protocol_ = &protocol;
    const bool may_open_at_end = may_open && protocol.is_no_protocol;
    if (may_open_at_end && arc.next->ended) possible_ = true;
    search(*arc.next, received_ ? other(arc.role) : arc.role, may_open_at_end && delayed_);
  }

  /// Looks for the reply in all that can be reached, unless an earlier search has been there.
  void search(const State& from, Role role, bool any_end_will_do) {
    for (std::vector pending{&from}; !pending.empty() && !possible_;) {
      const State* state = pending.back();
      pending.pop_back();
      if (!seen_.emplace(state, role).second) continue;
      if (any_end_will_do && state->ended) possible_ = true;
      for (const Arc& timeout : state->timeouts) pending.push_back(timeout.next);
      for (const Arc& next : state->arcs) {
        pending.push_back(next.next);
        if (next.role != role) continue;
        allowed_.emplace(next.performative.text());
        if (next.performative != intent_.act) continue;
        possible_ = possible_ || fits(next, intent_.content);
        misfits_.insert(next.text);
      }
    }
  }

  const Head& head_;
  const Intent& intent_;
  bool delayed_;
  Judged judged_;
  bool received_;
  const Protocol* named_;
  const Protocol* protocol_ = nullptr;
  bool possible_ = false;
  std::set<std::string> allowed_;
  std::set<std::string> misfits_;
  std::set<std::pair<const State*, Role>> seen_;
};

bool is_reply(const Head& head, const Intent& intent) {
  if (intent.protocol && !intent.protocol.is_ground()) return false;
  if (intent.target == Intent::Target::fresh || intent.receivers == Term::self()) return false;
  if (intent.target == Intent::Target::named && intent.conversation != head.conversation) return false;
  return intent.receivers == head.agent || (head.agent == Term::self() && intent.receivers == head.receiver);
}

/// `head` is the message that `rule` reacts to, if there is one.
void check(const Compilation& compilation, const Language& language, const Rule& rule, const Head* head) {
  // A nested rule may also answer in the conversations around it, so its own message does not decide.
  if (rule.head.is_message) head = rule.kind == RuleKind::nested ? nullptr : &rule.head;
  for (const Effect& effect : rule.effects) {
    if (effect.op != Effect::Op::intend) continue;
    const Intent& intent = *effect.intent;
    if (head != nullptr && intent.kind == ActKind::speech && is_reply(*head, intent)) {
      ReplyCheck(language, *head, intent, rule.kind != RuleKind::tropism, Judged::performative)
          .report(compilation, effect.span);
    }
    if (intent.target != Intent::Target::implied) continue;
    for (const Rule* nested : intent.nested) check(compilation, language, *nested, head);
  }
}

/// An act that names its protocol takes one of that protocol's arcs, whatever its rule reacts to.
bool fits_named(const Compilation& compilation, const Rule& rule, const Effect& effect) {
  const Intent& intent = *effect.intent;
  const bool opens = intent.target == Intent::Target::fresh ||
                     (intent.target == Intent::Target::implied && rule.kind == RuleKind::statement);
  std::set<std::string> misfits;
  for (const State& state : intent.named->states) {
    for (const Arc& arc : state.arcs) {
      if (arc.performative != intent.act) continue;
      if (may_unify(arc.content, intent.content)) return true;
      misfits.insert(arc.text);
    }
    if (opens) break;
  }
  if (!misfits.empty()) report_content(compilation, effect.span, intent, *intent.named, misfits);
  return misfits.empty();
}

/// `protocol` is that of the conversation on which a nested rule waits, if it is known.
void check_content(const Compilation& compilation, const Language& language, const Rule& rule, Head head,
                   Term protocol) {
  if (rule.head.is_message) {
    head = rule.head;
    if (protocol) head.protocol = protocol;
    head.is_message = rule.kind != RuleKind::nested || head.protocol.is_ground();
  }
  for (const Effect& effect : rule.effects) {
    if (effect.intent == nullptr) continue;
    const Intent& intent = *effect.intent;
    const bool replies = head.is_message && intent.kind == ActKind::speech && is_reply(head, intent);
    if ((intent.named == nullptr || fits_named(compilation, rule, effect)) && replies) {
      ReplyCheck(language, head, intent, rule.kind != RuleKind::tropism, Judged::content)
          .report(compilation, effect.span);
    }
    Term joined = replies && head.protocol.is_ground() ? head.protocol : Term{};
    if (intent.named != nullptr) joined = intent.named->name;
    for (const Rule* nested : intent.nested)
      check_content(compilation, language, *nested, intent.target == Intent::Target::implied ? head : Head{}, joined);
  }
}

}  // namespace

void check_contents(const Compilation& compilation, const Language& language, const Rule& rule) {
  check_content(compilation, language, rule, {}, {});
}

void check_replies(const Compilation& compilation, const Language& language, const Rule& rule) {
  check(compilation, language, rule, nullptr);
}

}  // namespace tropism

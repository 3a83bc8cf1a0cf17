#include <algorithm>
#include <set>

#include "language/compile/checks.hpp"

namespace tropism {
namespace {

/// One reply, against every arc that its rule's message could have taken.
class ReplyCheck {
 public:
  ReplyCheck(const Language& language, const Head& head, const Intent& intent, bool delayed)
      : head_(head),
        intent_(intent),
        delayed_(delayed),
        received_(intent.receivers == head.agent),
        named_(intent.named) {
    for (const Protocol* protocol : language.protocols) {
      if (head.protocol.is_ground() && head.protocol != protocol->name) continue;
      for (const State& state : protocol->states) {
        for (const Arc& arc : state.arcs) {
          if (arc.performative == head.act) consider(*protocol, arc);
        }
        if (possible_) return;
      }
    }
  }

  void report(const Compilation& compilation, Span span) const {
    if (possible_ || protocol_ == nullptr) return;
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
        possible_ = possible_ || next.performative == intent_.act;
        allowed_.emplace(next.performative.text());
      }
    }
  }

  const Head& head_;
  const Intent& intent_;
  bool delayed_;
  bool received_;
  const Protocol* named_;
  const Protocol* protocol_ = nullptr;
  bool possible_ = false;
  std::set<std::string> allowed_;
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
      ReplyCheck(language, *head, intent, rule.kind != RuleKind::tropism).report(compilation, effect.span);
    }
    if (intent.target != Intent::Target::implied) continue;
    for (const Rule* nested : intent.nested) check(compilation, language, *nested, head);
  }
}

}  // namespace

void check_replies(const Compilation& compilation, const Language& language, const Rule& rule) {
  check(compilation, language, rule, nullptr);
}

}  // namespace tropism

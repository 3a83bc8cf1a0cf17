#include <algorithm>
#include <set>

#include "compile/checks.hpp"

namespace tropism {
namespace {

std::set<const State*> reachable(const State& from) {
  std::set seen{&from};
  for (std::vector pending{&from}; !pending.empty();) {
    const State* state = pending.back();
    pending.pop_back();
    for (const auto* arcs : {&state->arcs, &state->timeouts}) {
      for (const Arc& arc : *arcs) {
        if (seen.insert(arc.next).second) pending.push_back(arc.next);
      }
    }
  }
  return seen;
}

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
    const Role role = received_ ? other(arc.role) : arc.role;
    for (const State* state : reachable(*arc.next)) {
      if (may_open && protocol.is_no_protocol && state->ended && (delayed_ || state == arc.next)) possible_ = true;
      for (const Arc& next : state->arcs) {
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

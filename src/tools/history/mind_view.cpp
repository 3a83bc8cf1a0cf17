#include "tools/history/mind_view.hpp"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <unordered_set>

#include "base/text.hpp"
#include "language/compile/names.hpp"
#include "language/protocol/reply.hpp"
#include "language/term/print.hpp"
#include "tools/history/moment.hpp"
#include "tools/report/describe.hpp"

namespace tropism {
namespace {

namespace json = boost::json;

/// One part of a mind, in whichever form is wanted.
class View {
 public:
  explicit View(Format format) : format_(format) {}

  void section(std::string_view key, std::string_view title) {
    entries_ = &object_[key].emplace_array();
    title_ = title;
  }
  void add(std::string_view line) { add(line, json::value(line)); }
  void add(std::string_view line, json::value value) {
    if (format_ == Format::jsonl) {
      entries_->push_back(std::move(value));
      return;
    }
    if (!title_.empty()) (text_ += std::exchange(title_, {})) += '\n';
    append_safe(text_ += "  ", line);
    text_ += '\n';
  }
  void end_section() {
    if (!title_.empty()) (text_ += title_) += ": none\n";
  }

  json::object& object() { return object_; }
  std::string finish(const std::string& heading) {
    return format_ == Format::jsonl ? json::serialize(object_) + '\n' : safe(heading) + '\n' + text_;
  }

 private:
  Format format_;
  json::object object_;
  json::array* entries_ = nullptr;
  std::string_view title_;
  std::string text_;
};

std::string status_of(WorldView world, const Intention& intention) {
  if (intention.phase == Intention::Phase::queued) return "queued";
  if (intention.phase == Intention::Phase::held) return hold_text(world.arbiter(), *intention.conversation);
  if (intention.timer) return "waits until " + duration_text(intention.timer->deadline);
  return intention.step != nullptr ? "waits for its step " + brief(world.act_of(*intention.step))
                                   : "waits for its conversation to end";
}

void add_intention(WorldView world, const Intention& intention, View& view) {
  const std::string act = to_string(world.act_of(intention));
  const std::string status = status_of(world, intention);
  const std::string home = intention.home() == nullptr ? "" : conversation_label(*intention.home());
  view.add(fmt::format("{}{}  ({})", act, home.empty() ? "" : " @ " + home, status),
           {{"act", act}, {"status", status}, {"conversation", home.empty() ? json::value() : json::value(home)}});
}

json::array replies(const State& state, Role role) {
  json::array acts;
  for (const Arc& arc : state.arcs) {
    if (arc.role == role && std::ranges::find(acts, json::value(arc.text)) == acts.end()) acts.emplace_back(arc.text);
  }
  return acts;
}

void add_thread(const Conversation& conversation, const Thread& thread, const std::string& hold, View& view) {
  const State& state = *thread.standing.state;
  const std::string name = conversation_label(conversation);
  const std::string peer = to_string(thread.peer);
  const std::string standing = to_string(thread.standing.term);
  std::string line = fmt::format("{} with {}, as {}, in {}: {}", name, peer, name_of(conversation.role),
                                 conversation.protocol->name.text(), standing);
  if (!hold.empty()) line += "; " + hold;
  if (state.ended) line += "; ended";
  if (const std::string own = allowed_replies(state, conversation.role); !own.empty()) line += "; may send " + own;
  if (const std::string theirs = allowed_replies(state, other(conversation.role)); !theirs.empty())
    line += "; may receive " + theirs;
  if (thread.timer) line += "; times out at " + duration_text(thread.timer->deadline);
  view.add(line, {{"conversation", name},
                  {"local_id", conversation.local_id},
                  {"peer", peer},
                  {"role", name_of(conversation.role)},
                  {"protocol", conversation.protocol->name.text()},
                  {"state", standing},
                  {"held", !hold.empty()},
                  {"ended", state.ended},
                  {"may_send", replies(state, conversation.role)},
                  {"may_receive", replies(state, other(conversation.role))},
                  {"deadline", thread.timer ? json::value(thread.timer->deadline) : json::value()}});
}

}  // namespace

std::string mind_view(WorldView world, const Agent& agent, std::string_view moment, Format format) {
  View view(format);
  view.object() = {{"agent", agent.label},
                   {"seq", world.tally().messages()},
                   {"round", world.round()},
                   {"time", world.now()},
                   {"stopped", agent.stopped}};

  view.section("beliefs", "Beliefs");
  for (const Link* link = agent.facts.all(Space::belief); link != nullptr; link = link->next)
    view.add(to_string(link->fact->term));
  view.end_section();

  view.section("rules", "Knowledge rules");
  for (const Rule* rule : agent.rules.all) {
    if (rule->kind == RuleKind::knowledge) view.add(on_one_line(world.program().sources.text(rule->span)));
  }

  view.section("desires", "Desires");
  agent.for_each_desire([&](const Desire& desire) {
    const std::string formula = to_string(desire.formula);
    view.add(desire.pursued > 0 ? formula + "  (being pursued)" : formula, json::value(formula));
  });
  view.end_section();

  view.section("intentions", "Intentions");
  for (const Intention* intention : agent.intentions()) add_intention(world, *intention, view);
  view.end_section();

  view.section("conversations", "Conversations");
  for (const Conversation* conversation : agent.live_conversations()) {
    for (const Thread& thread : conversation->threads) {
      if (!thread.absent) add_thread(*conversation, thread, hold_text(world.arbiter(), *conversation), view);
    }
  }
  view.end_section();

  view.section("mail", "Unread");
  for (const Mail* mail : unread_mail(world, agent)) view.add(describe(world, *mail));
  return view.finish(fmt::format("{} {} (round {}, at {}){}", agent.label, moment, world.round(),
                                 duration_text(world.now()), agent.stopped ? ", stopped" : ""));
}

std::string answers(System& system, const Agent& agent, const Rule& query, Format format) {
  std::string out;
  std::unordered_set<std::string> seen;
  system.view().ask(agent, query, [&](const Term* frame) {
    json::object object;
    std::string line;
    for (const std::uint32_t slot : query.named) {
      const std::string_view name = query.outline->slots[slot].name.text();
      const Term value = system.view().bindings().settled(frame[slot]);
      if (!value) continue;
      const std::string text = value.is_ground() ? to_string(value) : "(a term with variables)";
      object[name] = text;
      line += fmt::format("{}{} = {}", line.empty() ? "" : ", ", name, text);
    }
    if (seen.insert(line).second)
      out += (format == Format::jsonl ? json::serialize(object) : safe(line.empty() ? "yes" : line)) + '\n';
    return !query.named.empty();
  });
  return out.empty() && format == Format::text ? "no\n" : out;
}

}  // namespace tropism

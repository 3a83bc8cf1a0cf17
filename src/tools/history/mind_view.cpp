#include "tools/history/mind_view.hpp"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <map>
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
  if (intention.step != nullptr) return "waits for its step " + brief(world.act_of(*intention.step));
  if (intention.kind == ActKind::speech) return "waits for its conversation to end";
  return intention.kind == ActKind::await ? "waits for its condition" : "waits for its outcome";
}

void add_intention(WorldView world, const Intention& intention, View& view) {
  const std::string act = to_string(world.act_of(intention));
  const std::string status = status_of(world, intention);
  const std::string home = intention.home() == nullptr ? "" : conversation_label(*intention.home());
  view.add(fmt::format("{}{}  ({})", act, home.empty() ? "" : " @ " + home, status),
           {{"act", act}, {"status", status}, {"conversation", home.empty() ? json::value() : json::value(home)}});
}

/// So many of a kind are shown as they are.
constexpr std::size_t few = 3;

std::string form_of(Term act) { return fmt::format("{}{}", act.functor()->name(), act.arity() > 0 ? "(…)" : ""); }

void add_beliefs(const Agent& agent, bool in_full, View& view) {
  std::vector<Term> beliefs;
  for (const Link* link = agent.facts.all(Space::belief); link != nullptr; link = link->next)
    beliefs.push_back(link->fact->term);
  const auto done = static_cast<std::size_t>(std::ranges::count(beliefs, Sense::done, &Term::sense));
  std::set<std::string> folded;
  for (const Term belief : beliefs) {
    if (!in_full && done > few && belief.sense() == Sense::done) {
      folded.insert(form_of(belief.arg(0)));
    } else {
      view.add(to_string(belief));
    }
  }
  if (folded.empty()) return;
  view.add(
      fmt::format("… and {} of {}; --all lists them", counted(done, "DONE"), listing({folded.begin(), folded.end()})));
}

/// Of each action that is many times a step of one intention and waits for another, the first and the last are shown.
void add_intentions(WorldView world, const Agent& agent, bool in_full, View& view) {
  const auto is_frame = [&](const Intention* one) {
    return !in_full && one->parent != nullptr && one->step != nullptr;
  };
  std::map<const Symbol*, std::size_t> frames;
  for (const Intention* intention : agent.intentions()) {
    if (is_frame(intention)) ++frames[intention->act.functor()];
  }
  std::map<const Symbol*, std::size_t> seen;
  for (const Intention* intention : agent.intentions()) {
    const std::size_t all = is_frame(intention) ? frames[intention->act.functor()] : 0;
    const std::size_t place = all > few ? ++seen[intention->act.functor()] : 1;
    if (place == 1 || place == all) {
      add_intention(world, *intention, view);
    } else if (place == 2) {
      view.add(fmt::format("… {} of {}; --all lists them", counted(all - 2, "more frame"), form_of(intention->act)));
    }
  }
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

std::string solutions(System& system, const Agent& agent, const Rule& query, Format format, bool with_name) {
  const std::string name_text = with_name ? agent.label + ": " : "";
  std::string out;
  std::unordered_set<std::string> seen;
  system.view().ask(agent, query, [&](const Term* frame) {
    json::object object;
    if (with_name) object["agent"] = agent.label;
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
      out +=
          (format == Format::jsonl ? json::serialize(object) : safe(name_text + (line.empty() ? "yes" : line))) + '\n';
    return !query.named.empty();
  });
  return out;
}

std::string or_no(const std::string& lines, Format format) {
  return lines.empty() && format == Format::text ? "no\n" : lines;
}

}  // namespace

std::string mind_view(WorldView world, const Agent& agent, std::string_view moment, Format format, bool in_full) {
  in_full = in_full || format == Format::jsonl;
  View view(format);
  view.object() = {{"agent", agent.label},
                   {"seq", world.tally().messages()},
                   {"round", world.round()},
                   {"time", world.now()},
                   {"stopped", agent.stopped}};

  view.section("beliefs", "Beliefs");
  add_beliefs(agent, in_full, view);
  view.end_section();

  if (agent.rules.habitat != nullptr) {
    view.section("percepts", "Percepts");
    for (const Fact* percept : agent.percepts()) view.add(to_string(percept->term));
    view.end_section();
  }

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
  add_intentions(world, agent, in_full, view);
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
  return or_no(solutions(system, agent, query, format, false), format);
}

std::string answers(System& system, const std::vector<const Agent*>& family, const Rule& query, Format format) {
  std::string lines;
  for (const Agent* agent : family) lines += solutions(system, *agent, query, format, true);
  return or_no(lines, format);
}

}  // namespace tropism

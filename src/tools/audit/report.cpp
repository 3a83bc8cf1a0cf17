#include "tools/audit/report.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "language/term/arithmetic.hpp"
#include "language/term/print.hpp"
#include "record/json_lines.hpp"

namespace tropism {
namespace {

constexpr auto change_names =
    std::to_array<std::string_view>({"added", "revived", "discharged", "retracted", "released", "replaced",
                                     "contradicted", "cleared", "due", "deferred", "repeated"});
constexpr std::array<std::string_view, 3> part_names{"A", "O", "R"};

std::string_view name_of(const CommitmentChange& change) {
  return change_names.at(static_cast<std::size_t>(change.kind));
}
std::size_t part_number(const Commitment& commitment) {
  return commitment.kind == Commitment::Kind::claim ? 0 : static_cast<std::size_t>(commitment.kind) - 1;
}
std::string_view part_of(const Commitment& commitment) { return part_names.at(part_number(commitment)); }

std::string amount(double penalty) {
  return std::isinf(penalty) ? std::string(infinite_name) : fmt::format("{:.15g}", penalty);
}
/// JSON has no number for an infinite one.
std::string json_amount(double penalty) { return std::isinf(penalty) ? '"' + amount(penalty) + '"' : amount(penalty); }

std::string_view status_of(const Commitment& commitment) {
  constexpr std::array<std::string_view, 4> faults{"contradicted", "unfulfilled", "unanswered", "repeated"};
  if (commitment.is_charged) return faults.at(static_cast<std::size_t>(commitment.kind));
  return commitment.is_debt() ? "pending" : "held";
}

std::string charge_text(const Commitment& commitment) {
  if (!commitment.is_charged) return commitment.is_debt() ? "  pending" : "";
  const std::string times = commitment.times > 1 ? fmt::format(" {} times", commitment.times) : "";
  return fmt::format("  {}{}, costs {}", status_of(commitment), times, amount(commitment.penalty()));
}

std::string text_of(const DialogueMove& move) {
  return fmt::format("#{} {} -> {} {}({})", move.turn, move.sender.text(), move.receiver.text(),
                     move.performative.text(), brief(move.content));
}

std::string text_of(const CommitmentStore& store) {
  const auto [honesty, cooperation] = store.penalties();
  return fmt::format("{}: honesty {}, cooperation {}", store.agent.text(), amount(honesty), amount(cooperation));
}

JsonObject& add_move(JsonObject& object, const DialogueMove& move) {
  return object.number("seq", move.turn)
      .text("sender", move.sender.text())
      .text("receiver", move.receiver.text())
      .text("performative", move.performative.text())
      .text("content", to_string(move.content));
}

JsonObject& add_penalties(JsonObject& object, const CommitmentStore& store) {
  const auto [honesty, cooperation] = store.penalties();
  return object.text("agent", store.agent.text())
      .json("honesty", json_amount(honesty))
      .json("cooperation", json_amount(cooperation));
}

template <class Range, class Fill>
std::string json_list(const Range& range, Fill fill) {
  std::string text = "[";
  for (const auto& element : range) {
    if (text.size() > 1) text += ',';
    JsonObject object(text);
    fill(object, element);
    object.end("}");
  }
  return text + ']';
}

void add_line(std::string& out, std::string_view text) {
  append_safe(out, text);
  out += '\n';
}

using Fates = decltype(audit::LinkTally::counts);

constexpr std::array<std::string_view, audit::LinkTally::fates> fate_names{
    "taken", "under_way", "unchecked", "lost", "doubled", "out_of_order", "altered"};

/// It always says how many were taken, lost, doubled and out of order.
std::string text_of(const Fates& counts) {
  using Link = audit::LinkTally;
  std::string text = counted(counts[Link::taken], "message") + " taken";
  for (std::size_t fate = Link::under_way; fate < counts.size(); ++fate) {
    if (counts.at(fate) > 0 || (fate >= Link::lost && fate != Link::altered))
      text += fmt::format(", {} {}", counts.at(fate), fate_names.at(fate));
  }
  std::ranges::replace(text, '_', ' ');
  return text;
}

JsonObject& add_fates(JsonObject& object, const Fates& counts) {
  for (std::size_t fate = 0; fate < counts.size(); ++fate) object.number(fate_names.at(fate), counts.at(fate));
  return object;
}

}  // namespace

std::string change_text(const CommitmentChange& change) {
  return fmt::format("{}({}) {}: {}", part_of(change.commitment), change.commitment.holder().text(), name_of(change),
                     text_of(change.commitment.move));
}

void AuditReport::finding(const audit::Finding& found, std::string_view place, std::string_view node,
                          std::uint64_t node_seq) {
  const wire::LogEntry& entry = *found.entry;
  const Event event = event_of(entry);
  const bool was_sent = entry.kind == EventKind::sent;
  if (!is_json_) {
    constexpr std::size_t longest = 200;
    const std::string content = event.content.size() > longest ? "..." : std::string(event.content);
    const std::string there =
        node.empty() ? "" : fmt::format(" (node {}, {}#{})", node, was_sent ? "" : "after ", node_seq);
    return add_line(out_, fmt::format("{}: {}: {}{} {} -> {} {}({}) in {}: {}", place, name_of(found.kind),
                                      was_sent ? fmt::format("#{}", entry.seq) : "stopped", there, found.sender,
                                      found.receiver, event.performative, content, found.conversation, found.reason));
  }
  JsonObject object(out_);
  object.text("event", name_of(found.kind)).text("place", place).number("line", entry.line).number("seq", entry.seq);
  if (!node.empty()) object.text("node", node).number("node_seq", node_seq);
  entry.time ? object.number("time", *entry.time) : object.json("time", "null");
  object.text("conversation", found.conversation)
      .text("protocol", found.protocol)
      .text("sender", found.sender)
      .text("receiver", found.receiver)
      .text("performative", event.performative)
      .text("content", event.content)
      .text("state", found.state)
      .texts("allowed", found.allowed)
      .json("stopped", was_sent ? "false" : "true")
      .text("reason", found.reason)
      .end();
}

void AuditReport::links(const NodeRuns& runs, std::span<const audit::LinkTally> tallies) {
  Fates total{};
  for (const auto& [from, to, counts, first_fault] : tallies) {
    std::ranges::transform(total, counts, total.begin(), std::plus{});
    const std::string& sender = runs.nodes()[from].name;
    const std::string& receiver = runs.nodes()[to].name;
    if (is_json_) {
      JsonObject object(out_);
      add_fates(object.text("event", "link").text("from", sender).text("to", receiver), counts)
          .number("first_fault", first_fault)
          .end();
    } else if (first_fault != 0) {
      add_line(out_, fmt::format("from node {0} to node {1}: {2}; the first fault is at #{3} of node {0}", sender,
                                 receiver, text_of(counts), first_fault));
    }
  }
  std::array<std::vector<std::string>, 2> names;
  for (const NodeRun& node : runs.nodes()) names.at(node.archive == nullptr ? 1 : 0).push_back(node.name);
  const auto& [given, missing] = names;
  if (is_json_) {
    JsonObject object(out_);
    add_fates(object.text("event", "links").texts("nodes", given).texts("missing", missing), total).end();
  } else if (given.size() > 1) {
    add_line(out_, fmt::format("between {}: {}", counted(given.size(), "node"), text_of(total)));
  }
}

void AuditReport::debt(const audit::Debt& owed) {
  const State& state = *owed.standing.state;
  if (!is_json_) {
    return add_line(
        out_, fmt::format("{} owes {} a reply in {} ({}: {}): {}", owed.agent, owed.peer, owed.conversation,
                          owed.protocol->name.text(), brief(owed.standing.term), allowed_replies(state, owed.role)));
  }
  JsonObject(out_)
      .text("event", "owed")
      .text("agent", owed.agent)
      .text("peer", owed.peer)
      .text("conversation", owed.conversation)
      .text("protocol", owed.protocol->name.text())
      .text("state", to_string(owed.standing.term))
      .texts("allowed", acts_of(state, owed.role))
      .end();
}

void AuditReport::turn(const DialogueMove* move, std::span<const CommitmentChange> changes, Commitments& commitments) {
  const DialogueMove& about = move != nullptr ? *move : changes.front().commitment.move;
  const std::array parties{&commitments.store_of(about.sender), &commitments.store_of(about.receiver)};
  if (!is_json_) {
    add_line(out_, move != nullptr
                       ? text_of(*move)
                       : fmt::format("a thread of {} and {} breaks", about.sender.text(), about.receiver.text()));
    for (const CommitmentChange& change : changes) add_line(out_, "  " + change_text(change));
    return add_line(out_, fmt::format("  {}; {}", text_of(*parties[0]), text_of(*parties[1])));
  }
  const auto add_change = [](JsonObject& object, const CommitmentChange& change) {
    object.text("change", name_of(change))
        .text("agent", change.commitment.holder().text())
        .text("part", part_of(change.commitment));
    add_move(object, change.commitment.move);
  };
  const auto add_party = [](JsonObject& object, const CommitmentStore* party) { add_penalties(object, *party); };
  JsonObject object(out_);
  (move != nullptr ? add_move(object.text("event", "turn"), *move) : object.text("event", "break"))
      .json("changes", json_list(changes, add_change))
      .json("penalties", json_list(parties, add_party))
      .end();
}

void AuditReport::store(const CommitmentStore& store) {
  std::array<std::vector<const Commitment*>, part_names.size()> parts;
  for (const auto& [id, commitment] : store.commitments()) parts.at(part_number(commitment)).push_back(&commitment);
  if (is_json_) {
    const auto add_one = [](JsonObject& object, const Commitment* commitment) {
      add_move(object, commitment->move).text("status", status_of(*commitment));
      if (commitment->kind == Commitment::Kind::repetition) object.number("times", commitment->times);
      object.json("penalty", json_amount(commitment->penalty()));
    };
    JsonObject object(out_);
    add_penalties(object.text("event", "store"), store);
    for (std::size_t part = 0; part < parts.size(); ++part)
      object.json(part_names.at(part), json_list(parts.at(part), add_one));
    return object.end();
  }
  add_line(out_, text_of(store));
  for (const auto& part : parts) {
    for (const Commitment* commitment : part)
      add_line(out_,
               fmt::format("  {}  {}{}", part_of(*commitment), text_of(commitment->move), charge_text(*commitment)));
  }
}

void AuditReport::summary(const audit::Auditor& auditor, std::size_t debts, std::uint64_t lines_passed_over) {
  const Tally& tally = auditor.tally;
  const std::uint64_t unjudged = auditor.unjudged.count;
  if (!is_json_) {
    return add_line(out_, fmt::format("{} in {}: {}, {} late, {} owed{}", counted(tally.messages(), "message"),
                                      counted(auditor.threads_begun, "thread"),
                                      counted(tally[EventKind::violation], "violation"), tally[EventKind::late], debts,
                                      unjudged == 0 ? "" : fmt::format(", {} not judged", unjudged)));
  }
  JsonObject(out_)
      .text("event", "summary")
      .number("messages", tally.messages())
      .number("threads", auditor.threads_begun)
      .number("violations", tally[EventKind::violation])
      .number("late", tally[EventKind::late])
      .number("owed", debts)
      .number("unjudged", unjudged)
      .number("lines_passed_over", lines_passed_over)
      .end();
}

}  // namespace tropism

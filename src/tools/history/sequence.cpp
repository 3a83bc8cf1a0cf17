#include "tools/history/sequence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "record/conversation_id.hpp"
#include "tools/show/diagram.hpp"

namespace tropism {
namespace {

constexpr std::size_t longest_label = 120;

std::string words_for(const Event& event) {
  const std::string_view kind = name_of(event.kind);
  if (event.kind == EventKind::sent) return fmt::format("{}({})", event.performative, event.content);
  if (is_refusal(event.kind))
    return fmt::format("{} at {}, {}({})", kind, event.agent, event.performative, event.content);
  if (event.kind == EventKind::timeout) return fmt::format("timeout with {}, now {}", event.sender, event.state);
  if (event.kind == EventKind::broken) return fmt::format("broken with {}", event.sender);
  return fmt::format("{} {}", event.kind == EventKind::print ? "prints" : fmt::format("{}:", kind), event.text);
}

/// The agent's own name, wherever Mermaid can take that for nothing else.
std::string mermaid_id(const std::string& name, std::size_t index) {
  constexpr auto keywords = std::to_array<std::string_view>({"activate",
                                                             "actor",
                                                             "alt",
                                                             "and",
                                                             "as",
                                                             "autonumber",
                                                             "box",
                                                             "break",
                                                             "create",
                                                             "critical",
                                                             "deactivate",
                                                             "destroy",
                                                             "details",
                                                             "else",
                                                             "end",
                                                             "left",
                                                             "link",
                                                             "links",
                                                             "loop",
                                                             "note",
                                                             "off",
                                                             "opt",
                                                             "option",
                                                             "over",
                                                             "par",
                                                             "par_over",
                                                             "participant",
                                                             "properties",
                                                             "rect",
                                                             "right",
                                                             "sequencediagram",
                                                             "title",
                                                             "acctitle",
                                                             "accdescr"});
  const bool is_plain = !name.empty() && name[0] >= 'a' &&
                        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos &&
                        mermaid_label(name) == name && std::ranges::find(keywords, name) == keywords.end();
  return is_plain ? name : fmt::format("A{}", index + 1);
}

/// The colon before the number may stay as it is.
std::string mermaid_conversation(std::string_view name) {
  const std::optional<ConversationId> id = ConversationId::read(name);
  return id ? ConversationId{mermaid_label(id->initiator), id->number}.text() : mermaid_label(name);
}

}  // namespace

void Sequence::add(const Event& event) {
  Step step{event.kind, event.seq, event.time, 0, 0, {}, safe(clipped(words_for(event), longest_label))};
  const std::string_view from = step.is_arrow() ? event.sender : event.agent;
  step.from = agents.number(from.empty() ? "(system)" : safe(from));
  step.to = step.is_arrow() ? agents.number(safe(event.receiver)) : step.from;
  if (!event.conversation.empty()) step.conversation = conversations.number(safe(event.conversation));
  steps.push_back(std::move(step));
}

std::string mermaid_text(const Sequence& sequence) {
  std::string out = "sequenceDiagram\n";
  std::vector<std::string> ids;
  for (const std::string& name : sequence.agents.names()) {
    const std::string& id = ids.emplace_back(mermaid_id(name, ids.size()));
    out += fmt::format("  participant {}{}\n", id, id == name ? "" : " as " + mermaid_label(name));
  }
  for (const Sequence::Step& step : sequence.steps) {
    std::string text = mermaid_label(step.text);
    if (step.conversation && sequence.conversations.names().size() > 1)
      text += fmt::format(" [{}]", mermaid_conversation(sequence.conversations.names()[*step.conversation]));
    if (step.kind == EventKind::sent) {
      out += fmt::format("  {}->>{}: {}. {}\n", ids[step.from], ids[step.to], step.seq, text);
    } else if (step.is_arrow()) {
      out += fmt::format("  {}--x{}: {}\n", ids[step.from], ids[step.to], text);
    } else {
      out += fmt::format("  Note over {}: {}\n", ids[step.from], text);
    }
  }
  return out;
}

}  // namespace tropism

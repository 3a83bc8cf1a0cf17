#include "record/json_lines.hpp"

namespace tropism {

void add_fields(JsonObject& object, const Event& event) {
  object.text("event", name_of(event.kind)).number("time", event.time);
  const auto message = [&]() -> JsonObject& {
    return object.text("sender", event.sender)
        .text("receiver", event.receiver)
        .text("performative", event.performative)
        .text("content", event.content);
  };
  if (event.kind != EventKind::sent) object.text("agent", event.agent);
  switch (event.kind) {
    case EventKind::sent:
      object.number("seq", event.seq).text("conversation", event.conversation).text("protocol", event.protocol);
      message().text("state", event.state);
      break;
    case EventKind::late:
    case EventKind::violation:
    case EventKind::insincere:
      object.text("conversation", event.conversation);
      message().text("reason", event.text);
      break;
    case EventKind::timeout:
    case EventKind::broken:
      object.text("conversation", event.conversation).text("peer", event.sender).text("state", event.state);
      break;
    case EventKind::print:
      object.text("text", event.text);
      break;
    case EventKind::error:
    case EventKind::unmet:
    case EventKind::deadlock:
      object.text("reason", event.text);
      break;
  }
}

void append_json_line(std::string& out, const Event& event) {
  JsonObject object(out);
  add_fields(object, event);
  object.end();
}

void append_json_line(std::string& out, const Side& side) {
  JsonObject(out)
      .text("conversation", side.conversation)
      .text("agent", side.agent)
      .number("local_id", side.local_id)
      .text("peer", side.peer)
      .text("role", name_of(side.role))
      .text("protocol", side.protocol)
      .text("state", side.state)
      .text("status", name_of(side.status))
      .end();
}

}  // namespace tropism

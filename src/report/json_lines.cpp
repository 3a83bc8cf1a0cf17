#include <utility>

#include "report/transcript.hpp"
#include "store/json_text.hpp"

namespace tropism {
namespace {

/// One object on one line.
class Object {
 public:
  explicit Object(std::string& out) : out_(out) {}

  [[gnu::always_inline]] Object& text(std::string_view name, std::string_view value) {
    append_json_string(key(name), value);
    return *this;
  }
  Object& number(std::string_view name, std::integral auto value) {
    key(name).number(value);
    return *this;
  }
  void end() { out_ << "}\n"; }

 private:
  [[gnu::always_inline]] Appender& key(std::string_view name) {
    return out_ << std::exchange(before_, ',') << '"' << name << "\":";
  }

  Appender out_;
  char before_ = '{';
};

}  // namespace

void append_json_line(std::string& out, const Event& event) {
  Object object(out);
  object.text("event", name_of(event.kind)).number("time", event.time);
  const auto message = [&]() -> Object& {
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
      object.text("reason", event.text);
      break;
  }
  object.end();
}

void append_json_line(std::string& out, const Side& side) {
  Object(out)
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

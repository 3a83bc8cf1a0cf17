#include "store/parcel_messages.hpp"

#include "engine/runtime/records.hpp"
#include "language/term/print.hpp"
#include "record/conversation_id.hpp"

namespace tropism {
namespace {

Carried carried(const MailRecord& mail) {
  return {.seq = mail.serial,
          .conversation = ConversationId{to_string(mail.initiator), mail.number}.text(),
          .sender = to_string(mail.sender),
          .receiver = to_string(mail.receiver),
          .protocol = std::string(mail.protocol.text()),
          .performative = std::string(mail.performative.text()),
          .content = to_string(mail.content),
          .opens = mail.opens};
}

}  // namespace

Event Carried::event() const {
  Event event;
  event.seq = seq;
  event.conversation = conversation;
  event.protocol = protocol;
  event.sender = sender;
  event.receiver = receiver;
  event.performative = performative;
  event.content = content;
  return event;
}

std::vector<Carried> ParcelReader::messages_in(std::string_view bytes, const Database& database) try {
  if (terms_.wants_sweep()) terms_.sweep();
  std::vector<Carried> messages;
  for (Unpacker in(bytes, terms_); !in.at_end();) {
    const Record record = read_record(in);
    const auto* mail = std::get_if<MailRecord>(&record);
    if (mail != nullptr && mail->kind == Header::Kind::message) messages.push_back(carried(*mail));
  }
  return messages;
} catch (const SnapshotError&) {
  database.damaged("one of its parcels cannot be read");
}

}  // namespace tropism

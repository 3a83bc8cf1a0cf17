// This follows the records as runtime/cluster.cpp and runtime/cluster_claims.cpp write them.
#include "wire/parcel_messages.hpp"

#include "runtime/dispatch.hpp"
#include "term/print.hpp"

namespace tropism::wire {
namespace {

void read_mail(Unpacker& in, std::vector<Carried>& messages) {
  const bool is_message = in.number() == static_cast<std::uint64_t>(Mail::Kind::message);
  const Term receiver = in.ground();
  const Term initiator = in.ground();
  const std::uint64_t number = in.number();
  in.number();  // the thread
  if (!is_message) return;
  Carried& message = messages.emplace_back();
  print(message.receiver, receiver);
  print(message.conversation, initiator);
  print_integer(message.conversation += ':', static_cast<std::int64_t>(number));
  message.seq = in.number();
  print(message.sender, in.ground());
  for (std::string* word : {&message.protocol, &message.performative}) {
    const Term name = in.ground();
    Unpacker::require(name.kind() == Kind::atom);
    *word = name.text();
  }
  print(message.content, in.ground());
  in.number();  // how many its sender had read
  message.opens = in.flag();
  in.flag();  // whether it was overtaken
}

void skip(Unpacker& in, int terms, int numbers) {
  for (; terms > 0; --terms) in.term();
  for (; numbers > 0; --numbers) in.number();
}

void read_record(Unpacker& in, std::vector<Carried>& messages) {
  switch (static_cast<Record>(in.below(static_cast<std::uint64_t>(Record::released) + 1))) {
    case Record::mail:
      return read_mail(in, messages);
    case Record::news:
      return skip(in, 2, 1);
    case Record::spawn:
      return skip(in, 3, 0);
    case Record::spawned:
      return skip(in, 2, 0);
    case Record::claim:
      skip(in, 1, 1);
      while (in.term()) continue;
      return;
    case Record::closed:
    case Record::released:
      return skip(in, 0, 2);
  }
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
  for (Unpacker in(bytes, terms_); !in.at_end();) read_record(in, messages);
  return messages;
} catch (const SnapshotError&) {
  database.damaged("one of its parcels cannot be read");
}

}  // namespace tropism::wire

#include "engine/runtime/records.hpp"

#include <array>

namespace tropism {
namespace {

void write_fields(Packer& out, const MailRecord& mail) {
  out.number(static_cast<std::uint64_t>(mail.kind));
  out.term(mail.receiver);
  out.term(mail.initiator);
  out.number(mail.number);
  out.number(mail.thread);
  if (mail.kind != Header::Kind::message) return;
  out.number(mail.serial);
  for (const Term part : {mail.sender, mail.protocol, mail.performative, mail.content}) out.term(part);
  out.number(mail.read);
  out.flag(mail.opens);
  write_postscript(out, mail.overtaken, mail.postscript);
}

Record read_mail(Unpacker& in) {
  MailRecord mail{{static_cast<Header::Kind>(in.below(5))}, in.ground(), in.ground()};
  mail.number = in.number();
  mail.thread = in.below(UINT32_MAX);
  Unpacker::require(mail.kind != Header::Kind::timeout && mail.kind != Header::Kind::waited);
  if (mail.kind != Header::Kind::message) return mail;
  mail.serial = in.number();
  for (Term* part : {&mail.sender, &mail.protocol, &mail.performative, &mail.content}) *part = in.ground();
  Unpacker::require(mail.protocol.kind() == Kind::atom && mail.performative.kind() == Kind::atom);
  mail.read = in.below(std::uint64_t{1} << 32U);
  mail.opens = in.flag();
  mail.postscript = read_postscript(in, mail.overtaken);
  return mail;
}

void write_fields(Packer& out, const NewsRecord& news) {
  out.term(news.agent);
  out.term(news.plan);
  out.number(news.comings_and_goings);
}

void write_fields(Packer& out, const SpawnRecord& spawn) {
  for (const Term part : {spawn.asker, spawn.name, spawn.plan}) out.term(part);
}

void write_fields(Packer& out, const SpawnedRecord& spawned) {
  out.term(spawned.asker);
  out.term(spawned.made);
}

void write_fields(Packer& out, const ClosedRecord& closed) {
  out.number(closed.conversation);
  out.number(closed.nodes);
}

/// In the order of `Record`. Braces read their fields from left to right.
constexpr std::array<Record (*)(Unpacker&), std::variant_size_v<Record>> readers{
    read_mail,
    [](Unpacker& in) -> Record { return NewsRecord{in.ground(), in.term(), in.below(UINT32_MAX)}; },
    [](Unpacker& in) -> Record { return SpawnRecord{in.ground(), in.ground(), in.ground()}; },
    [](Unpacker& in) -> Record { return SpawnedRecord{in.ground(), in.term()}; },
    [](Unpacker& in) -> Record { return read_claim(in); },
    [](Unpacker& in) -> Record { return ClosedRecord{in.number(), in.number()}; },
    [](Unpacker& in) -> Record { return ReleasedRecord{{in.number(), in.number()}}; }};

}  // namespace

void write_fields(Packer& out, const ClaimRecord& claim) {
  out.term(claim.initiator);
  out.number(claim.number);
  for (const Term party : claim.parties) out.term(party);
  out.term({});
}

ClaimRecord read_claim(Unpacker& in) {
  ClaimRecord claim{in.ground(), in.number()};
  while (const Term party = in.term()) {
    Unpacker::require(party.is_ground());
    claim.parties.push_back(party);
  }
  return claim;
}

void write_record(Packer& out, const Record& record) {
  out.number(record.index());
  std::visit([&](const auto& fields) { write_fields(out, fields); }, record);
}

Record read_record(Unpacker& in) { return readers.at(in.below(readers.size()))(in); }

}  // namespace tropism

// What nodes tell each other. A parcel is a run of records, and stored runs hold parcels, so this is a stored format.
#pragma once

#include <variant>
#include <vector>

#include "engine/runtime/header.hpp"
#include "language/term/packing.hpp"

namespace tropism {

/// Its deadline is the time that is left, as each node has a clock of its own.
struct MailRecord : Header {
  Term receiver;
  Term initiator;
  // Only a message has these.
  Term sender{};
  Term protocol{};
};

/// An agent has been spawned, has stopped, or is back.
struct NewsRecord {
  Term agent;
  /// None for an agent that is declared.
  Term plan;
  std::uint32_t comings_and_goings = 0;
};

struct SpawnRecord {
  Term asker;
  Term name;
  Term plan;
};

struct SpawnedRecord {
  Term asker;
  /// None if the spawn failed.
  Term made;
};

/// An exclusive conversation waits for its parties.
struct ClaimRecord {
  Term initiator;
  std::uint64_t number = 0;
  std::vector<Term> parties{};
};

/// It has ended. Each of so many nodes is told, and passes that on to the arbiter.
struct ClosedRecord {
  std::uint64_t conversation = 0;
  std::uint64_t nodes = 0;
};
struct ReleasedRecord : ClosedRecord {};

/// A record begins with its place in this list.
using Record =
    std::variant<MailRecord, NewsRecord, SpawnRecord, SpawnedRecord, ClaimRecord, ClosedRecord, ReleasedRecord>;

void write_record(Packer& out, const Record& record);
/// Throws SnapshotError.
Record read_record(Unpacker& in);

/// A snapshot has claims with no kind before them.
void write_fields(Packer& out, const ClaimRecord& claim);
ClaimRecord read_claim(Unpacker& in);

}  // namespace tropism

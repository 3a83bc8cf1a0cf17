// The messages in a stored parcel, read without running anything.
#pragma once

#include <string>
#include <vector>

#include "language/term/terms.hpp"
#include "record/event.hpp"
#include "store/sqlite.hpp"

namespace tropism {

struct Carried {
  /// On its sender's node.
  std::uint64_t seq = 0;
  std::string conversation;
  std::string sender;
  std::string receiver;
  std::string protocol;
  std::string performative;
  std::string content;
  bool opens = false;

  /// As its sender's transcript has it, but for the time and the state.
  [[nodiscard]] Event event() const;
};

class ParcelReader {
 public:
  /// Bytes that are no parcel are damage to the database that they came from.
  std::vector<Carried> messages_in(std::string_view bytes, const Database& database);

 private:
  Terms terms_;
};

}  // namespace tropism

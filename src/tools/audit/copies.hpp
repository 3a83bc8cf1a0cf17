// JADE's Sniffer logs a message once for each of its receivers, and every copy names them all.
#pragma once

#include "outside/wire/log_entry.hpp"
#include "tools/audit/names.hpp"

namespace tropism::audit {

class Copies {
 public:
  /// Takes each message of the log, for each receiver in turn. The names are those of `Identities`.
  bool is_copy(const wire::LogEntry& entry, std::string_view sender, std::string_view receiver);

 private:
  struct Addressee {
    std::size_t copies = 0;
    bool has_answered = false;
  };
  /// An agent's last message, if it had several receivers. The copies come before its next, and before the last
  /// receiver's answer.
  struct Last {
    std::uint64_t digest = 0;
    std::uint64_t seq = 0;
    std::optional<std::int64_t> time;
    std::size_t answers = 0;
    boost::unordered_flat_map<const char*, Addressee> receivers;
  };

  void note_answer(std::string_view sender, std::string_view receiver);

  boost::unordered_flat_map<const char*, Last> lasts_;
  /// Of the call before. JSON Lines gives each receiver an entry of its own, under one seq.
  std::uint64_t seq_ = 0;
  const char* sender_ = nullptr;
  const char* receiver_ = nullptr;
};

}  // namespace tropism::audit

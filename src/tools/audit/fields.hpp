// A message whose protocol or conversation stands under a name that we do not read would pass without being judged.
#pragma once

#include "outside/wire/log_entry.hpp"
#include "tools/audit/rules.hpp"

namespace tropism::audit {

class FieldCheck {
 public:
  /// `has_protocol` says that the user has given one for the messages that name none.
  FieldCheck(const Rulebook& rules, bool has_protocol) : rules_(rules), has_protocol_(has_protocol) {}

  /// Throws InputError if an unknown field seems to be one that the message lacks.
  void check(const wire::LogEntry& entry);

 private:
  [[nodiscard]] bool lacks(const wire::LogEntry& entry, std::string_view field) const;

  const Rulebook& rules_;
  bool has_protocol_;
  /// For each unknown name, the field that it resembles, or nothing.
  ByName<std::string> meanings_;
};

}  // namespace tropism::audit

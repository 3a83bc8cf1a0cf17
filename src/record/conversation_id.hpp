// A conversation's public name, such as `buyer:1`: its initiator, and the initiator's number for it.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/hash.hpp"
#include "language/term/print.hpp"

namespace tropism {

/// The 64 bits by which the runtime knows a conversation. Parcels hold them.
inline std::uint64_t conversation_key(std::uint64_t initiator_hash, std::uint64_t number) {
  return combine(initiator_hash, number) | (std::uint64_t{1} << 63U);
}

struct ConversationId {
  /// As a transcript prints it, so it may have colons of its own.
  std::string_view initiator;
  std::uint64_t number = 0;

  /// Nothing if the text is no such name. The result points into it.
  static std::optional<ConversationId> read(std::string_view text) {
    const auto [initiator, digits] = split(text);
    ConversationId id{initiator};
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), id.number);
    return error == std::errc{} && end == digits.end() ? std::optional(id) : std::nullopt;
  }
  /// The initiator and the number, unchecked. Both are empty if there is no colon.
  static std::pair<std::string_view, std::string_view> split(std::string_view text) {
    const std::size_t colon = text.rfind(':');
    if (colon == std::string_view::npos) return {};
    return {text.substr(0, colon), text.substr(colon + 1)};
  }

  void print(std::string& out) const {
    (out += initiator) += ':';
    print_integer(out, static_cast<std::int64_t>(number));
  }
  [[nodiscard]] std::string text() const {
    std::string out;
    print(out);
    return out;
  }
  [[nodiscard]] std::uint64_t key() const { return conversation_key(hash_text(initiator), number); }
};

/// Empty if the text is no conversation's name.
inline std::string_view initiator_of(std::string_view name) {
  return ConversationId::read(name).value_or(ConversationId{}).initiator;
}

/// Nothing if the text is no conversation's name.
inline std::optional<std::uint64_t> conversation_key(std::string_view name) {
  const std::optional<ConversationId> id = ConversationId::read(name);
  return id ? std::optional(id->key()) : std::nullopt;
}

}  // namespace tropism

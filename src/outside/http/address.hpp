// The `HOST:PORT` of a URL.
#pragma once

#include <optional>
#include <string>

namespace tropism {

struct Address {
  /// Nothing unless it is well formed, and names no user.
  static std::optional<Address> read(std::string_view text);

  /// Without the brackets of IPv6.
  std::string host;
  /// Digits, or empty.
  std::string port;
};

}  // namespace tropism

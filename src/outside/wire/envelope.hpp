// The body of a post in FIPA's HTTP transport: an XML envelope and a message, as two MIME parts.
#pragma once

#include "outside/wire/message.hpp"

namespace tropism::wire {

struct Packed {
  std::string content_type;
  std::string body;
};

/// Laid out as JADE needs it. `now` is in milliseconds since 1970.
Packed pack(const Message& message, std::int64_t now);

struct Unpacked {
  Message message;
  /// Those of its receivers that this copy is for.
  std::vector<AgentId> intended;
};

/// Throws Malformed, with an offset into the body.
Unpacked unpack(std::string_view content_type, std::string_view body);

/// Of a Content-Type header, or of all the headers. Empty if there is none.
std::string_view boundary_of(std::string_view content_type);

}  // namespace tropism::wire

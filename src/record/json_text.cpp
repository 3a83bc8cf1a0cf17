#include "record/json_text.hpp"

#include <array>
#include <boost/json/serialize.hpp>

namespace tropism {
namespace {

constexpr auto needs_escape = [] {
  std::array<std::uint8_t, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte)
    table.at(byte) = byte < 0x20 || byte == '"' || byte == '\\' ? 1 : 0;
  return table;
}();

[[gnu::noinline]] void append_escaped(Appender& out, std::string_view text) { out << json_string(text); }

}  // namespace

std::string json_string(std::string_view text) {
  return boost::json::serialize(boost::json::string_view(text.data(), text.size()));
}

void append_json_string(Appender& out, std::string_view text) {
  char* next = out.take(text.size() + 2);
  unsigned escapes = 0;
  *next++ = '"';
  for (const char character : text) escapes |= needs_escape[static_cast<unsigned char>(*next++ = character)];
  *next = '"';
  if (escapes == 0) return;
  out.give_back(text.size() + 2);
  append_escaped(out, text);
}

}  // namespace tropism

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
  for (const char character : text) {
    if (needs_escape[static_cast<unsigned char>(character)] != 0) return append_escaped(out, text);
  }
  out << '"' << text << '"';
}

}  // namespace tropism

#include "store/json_text.hpp"

#include <algorithm>
#include <boost/json/serialize.hpp>

namespace tropism {

void append_json_string(std::string& out, std::string_view text) {
  const auto needs_escape = [](char character) {
    return static_cast<unsigned char>(character) < 0x20 || character == '"' || character == '\\';
  };
  if (std::ranges::any_of(text, needs_escape)) {
    out += boost::json::serialize(boost::json::string_view(text.data(), text.size()));
  } else {
    ((out += '"') += text) += '"';
  }
}

}  // namespace tropism

#include "outside/http/message.hpp"

#include <algorithm>
#include <charconv>

#include "outside/wire/message.hpp"
#include "record/json_lines.hpp"

namespace tropism {
namespace {

/// Cuts off and returns what comes before the first `separator`.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

bool decode(std::string_view text, char plus, std::string& decoded) {
  decoded.clear();
  for (; !text.empty(); text.remove_prefix(1)) {
    auto byte = static_cast<unsigned char>(text[0] == '+' ? plus : text[0]);
    if (byte == '%') {
      if (text.size() < 3 || std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr != text.data() + 3)
        return false;
      text.remove_prefix(2);
    }
    decoded += static_cast<char>(byte);
  }
  return wire::is_utf8(decoded);
}

}  // namespace

std::string_view HttpRequest::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view() : found->second;
}

bool HttpRequest::read_target(std::string_view target) {
  if (constexpr std::string_view scheme = "http://"; target.starts_with(scheme))
    target.remove_prefix(std::min(target.size(), target.find_first_of("/?", scheme.size())));
  if (!decode(take_until(target, '?'), '+', path)) return false;
  if (path.ends_with('/')) path.pop_back();
  if (path.empty()) path = "/";
  for (std::string name; !target.empty();) {
    std::string_view field = take_until(target, '&');
    if (field.empty()) continue;
    if (!decode(take_until(field, '='), ' ', name) || !decode(field, ' ', query[name])) return false;
  }
  return true;
}

HttpResponse http_refusal(unsigned status, std::string_view cause, std::string_view reason) {
  HttpResponse response{.status = status};
  {
    JsonObject object(response.body);
    object.text("event", "rejected").text("cause", cause).text("reason", reason);
    object.json("allowed", "[]").end("}\n");
  }
  return response;
}

}  // namespace tropism

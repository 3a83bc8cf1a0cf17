#include "outside/http/message.hpp"

#include <algorithm>
#include <boost/url/pct_string_view.hpp>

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

bool decode(std::string_view text, bool plus_is_space, std::string& decoded) {
  const auto encoded = boost::urls::make_pct_string_view(text);
  if (encoded) decoded = encoded->decode({plus_is_space});
  return encoded && wire::is_utf8(decoded);
}

}  // namespace

std::string_view HttpRequest::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view() : found->second;
}

bool HttpRequest::read_target(std::string_view target) {
  if (constexpr std::string_view scheme = "http://"; target.starts_with(scheme))
    target.remove_prefix(std::min(target.size(), target.find_first_of("/?", scheme.size())));
  if (!decode(take_until(target, '?'), false, path)) return false;
  if (path.ends_with('/')) path.pop_back();
  if (path.empty()) path = "/";
  for (std::string name; !target.empty();) {
    std::string_view field = take_until(target, '&');
    if (field.empty()) continue;
    if (!decode(take_until(field, '='), true, name) || !decode(field, true, query[name])) return false;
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

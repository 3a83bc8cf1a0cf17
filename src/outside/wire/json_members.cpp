#include "outside/wire/json_members.hpp"

#include <boost/json/parser.hpp>

#include "outside/wire/scanning.hpp"

namespace tropism::wire {

boost::json::parse_options json_options() {
  boost::json::parse_options result;
  result.max_depth = 200;
  result.allow_trailing_commas = true;
  return result;
}

std::string_view JsonMembers::written(std::string_view key) {
  if (const auto found = members_.find(key); found != members_.end()) return found->second;
  if (members_.empty() && outer_ != nullptr) object_ = outer_->written(key_);
  boost::json::parser parser({}, json_options());
  // Past the sign before it, whichever that is. Empty if no value follows.
  const auto take_value = [&]() -> std::string_view {
    object_.remove_prefix(std::min(object_.find_first_not_of(white_space, 1), object_.size()));
    parser.reset();
    boost::json::error_code error;
    const std::string_view text = object_.substr(0, parser.write_some(object_.data(), object_.size(), error));
    object_.remove_prefix(text.size());
    return error ? "" : text.substr(0, text.find_last_not_of(white_space) + 1);
  };
  while ((object_.starts_with('{') || object_.starts_with(',')) && !take_value().empty()) {
    const std::string name(parser.release().as_string());
    members_[name] = take_value();
  }
  return members_.find(key)->second;
}

}  // namespace tropism::wire

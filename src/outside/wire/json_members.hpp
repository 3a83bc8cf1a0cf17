// The members of a JSON object as they were written. The parser's values have lost that: it rounds a long number, and
// gives 12.5 back as 1.25E1.
#pragma once

#include <boost/json/parse_options.hpp>
#include <map>
#include <string>
#include <string_view>

namespace tropism::wire {

/// Of a log's entries.
boost::json::parse_options json_options();

class JsonMembers {
 public:
  /// The text begins with an object that has been parsed. Nothing is done with it until a member is asked for.
  explicit JsonMembers(std::string_view object) : object_(object) {}
  /// Of an object that is a member of another.
  JsonMembers(JsonMembers& outer, std::string_view key) : outer_(&outer), key_(key) {}

  std::string_view written(std::string_view key);

 private:
  JsonMembers* outer_ = nullptr;
  std::string_view key_;
  std::string_view object_;
  std::map<std::string, std::string_view, std::less<>> members_;
};

}  // namespace tropism::wire

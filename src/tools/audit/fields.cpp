#include "tools/audit/fields.hpp"

#include <fmt/core.h>

#include "language/syntax/diagnostics.hpp"

namespace tropism::audit {
namespace {

constexpr std::size_t most_names = 10'000;

std::string meaning_of(std::string_view name) {
  constexpr std::size_t shortest = 4;
  static const std::vector<std::string> fields{"conversation", "protocol", "reply_with", "in_reply_to",
                                               "reply_by",     "reply_to", "timestamp",  "thread"};
  std::string word = wire::underscored(wire::lower_case(name));
  for (const std::string_view ending : {"id", "name", "_"}) {
    if (word.ends_with(ending)) word.resize(word.size() - ending.size());
  }
  for (const std::string& field : std::span(fields).first(2)) {
    if (word.size() >= shortest && field.starts_with(word)) return field;
  }
  // A slip changes the length little, and keeps `timeout` and `reply` apart from these.
  const std::string field = nearest(word, fields).value_or("");
  const bool is_slip = std::max(field.size(), word.size()) - std::min(field.size(), word.size()) <= 1;
  if (!is_slip) return {};
  return field == "thread" ? fields.front() : field;
}

}  // namespace

bool FieldCheck::lacks(const wire::LogEntry& entry, std::string_view field) const {
  if (field == "timestamp") return !entry.time;
  if (field == "reply_to") return entry.message.reply_to.empty();
  if (field == "protocol" && has_protocol_) return false;
  const auto* known = std::ranges::find(wire::text_fields, field, &wire::TextField::json_name);
  return known != wire::text_fields.end() && (entry.message.*known->member).empty();
}

void FieldCheck::check(const wire::LogEntry& entry) {
  for (const auto& [name, value] : entry.message.parameters) {
    if (meanings_.size() == most_names) meanings_.clear();
    auto known = meanings_.find(name);
    if (known == meanings_.end()) known = meanings_.emplace(name, meaning_of(name)).first;
    const bool names_protocol =
        lacks(entry, "protocol") && value.find_first_of("-_") != std::string::npos && rules_.protocol(value);
    const std::string_view field = names_protocol ? "protocol" : std::string_view(known->second);
    if (lacks(entry, field)) {
      throw InputError(
          fmt::format("the field `{}` is unknown, so this message cannot be judged; did you mean `{}`?", name, field));
    }
  }
}

}  // namespace tropism::audit

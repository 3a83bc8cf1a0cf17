#include "record/input_json.hpp"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <stdexcept>

#include "record/json_lines.hpp"

namespace tropism {
namespace {

using ChangeKind = input::Change::Kind;

/// Each kind's name, and an empty one of that kind.
const auto input_kinds = std::to_array<std::pair<std::string_view, Input>>({
    {"say", input::Say{}},
    {"leave", input::Leave{}},
    {"join", input::Join{}},
    {"undelivered", input::Undelivered{}},
    {"finish", input::Finish{}},
    {"believe", input::Change{ChangeKind::believe}},
    {"set", input::Change{ChangeKind::set}},
    {"forget", input::Change{ChangeKind::forget}},
    {"desire", input::Change{ChangeKind::desire}},
    {"drop", input::Change{ChangeKind::drop}},
    {"succeed", input::Result{.succeeded = true}},
    {"fail", input::Result{.succeeded = false}},
    {"answer", input::Answer{}},
    {"choice", input::Choice{}},
    {"unprompted", input::Unprompted{}},
    {"step", input::Step{}},
});

std::pair<std::size_t, int> kind_of(const Input& input) {
  if (const auto* change = std::get_if<input::Change>(&input)) return {input.index(), static_cast<int>(change->kind)};
  const auto* result = std::get_if<input::Result>(&input);
  return {input.index(), result != nullptr && result->succeeded ? 1 : 0};
}

/// The stored name of each field, for writing and for reading. Stored runs fix the names and their order.
template <class Json, class Fields>
void map_fields(Json& json, Fields& input) {
  using Kind = std::remove_const_t<Fields>;
  if constexpr (requires { input.agent; }) json.text("agent", input.agent);
  if constexpr (std::same_as<Kind, input::Say>) {
    json.text("performative", input.performative);
    json.text("receiver", input.receiver);
    json.text("content", input.content);
    json.text("conversation", input.conversation);
    json.text("protocol", input.protocol);
    json.text("id", input.id);
    json.quoted("envelope", input.envelope);
    json.flag("is_text", input.is_text);
    json.flag("known", input.knows_conversation);
    json.flag("crossed", input.crossed);
    json.flag("at_once", input.at_once);
    json.number("reply_by", input.reply_by);
  } else if constexpr (std::same_as<Kind, input::Undelivered>) {
    json.text("receiver", input.peer);
    json.text("conversation", input.conversation);
    json.flag("known", input.knows_conversation);
  } else if constexpr (std::same_as<Kind, input::Change>) {
    json.text("content", input.formula);
  } else if constexpr (std::same_as<Kind, input::Result>) {
    json.outcome(input.beliefs, input.thrown);
    json.text("id", input.intention);
    json.text("envelope", input.act);
    json.text("outcome", input.outcome);
  } else if constexpr (std::same_as<Kind, input::Answer>) {
    json.outcome(input.answers, input.thrown);
    json.text("id", input.question);
  } else if constexpr (std::same_as<Kind, input::Choice>) {
    json.outcome(input.place, input.thrown);
  } else if constexpr (std::same_as<Kind, input::Step>) {
    json.text("content", input.mail);
    json.flag("at_once", input.at_once);
  }
}

/// It leaves out what is empty or false.
struct InputWriter {
  JsonObject object;
  bool threw = false;

  void text(std::string_view name, const std::string& value) {
    if (!value.empty()) object.text(name, value);
  }
  void text(std::string_view name, std::optional<std::uint64_t> value) {
    if (value) object.text(name, std::to_string(*value));
  }
  void quoted(std::string_view name, const std::string& value) {
    if (!value.empty()) object.text(name, json_string(value));
  }
  void flag(std::string_view name, bool value) {
    if (value) object.json(name, "true");
  }
  void number(std::string_view name, std::optional<std::int64_t> value) {
    if (value) object.number(name, *value);
  }
  void outcome(const auto& value, const std::string& thrown) {
    threw = !thrown.empty();
    threw ? text("content", thrown) : text("content", value);
  }
};

struct InputReader {
  const boost::json::object& object;

  void text(std::string_view name, std::string& value) const {
    if (const auto* found = object.if_contains(name)) value = std::string_view(found->as_string());
  }
  void text(std::string_view name, auto& number) const {
    if (const auto* found = object.if_contains(name)) number = std::stoull(found->as_string().c_str());
  }
  void quoted(std::string_view name, std::string& value) const {
    text(name, value);
    if (!value.empty()) value = std::string_view(boost::json::parse(value).as_string());
  }
  void flag(std::string_view name, bool& value) const { value = object.contains(name); }
  void number(std::string_view name, std::optional<std::int64_t>& value) const {
    if (const auto* found = object.if_contains(name)) value = found->as_int64();
  }
  void outcome(auto& value, std::string& thrown) const {
    object.contains("is_text") ? text("content", thrown) : text("content", value);
  }
};

}  // namespace

std::string inputs_json(const std::vector<Input>& inputs) {
  std::string json = "[";
  for (const Input& input : inputs) {
    const auto* const kind =
        std::ranges::find(input_kinds, kind_of(input), [](const auto& each) { return kind_of(each.second); });
    InputWriter writer{JsonObject(json)};
    writer.object.text("kind", kind->first);
    std::visit([&](const auto& fields) { map_fields(writer, fields); }, input);
    writer.flag("is_text", writer.threw);
    writer.object.end(&input == &inputs.back() ? "}" : "},");
  }
  json += ']';
  return json;
}

std::vector<Input> read_inputs(std::string_view json) {
  std::vector<Input> inputs;
  const boost::json::value array = boost::json::parse(json);
  for (const boost::json::value& each : array.as_array()) {
    const InputReader reader{each.as_object()};
    const auto* const kind = std::ranges::find(input_kinds, std::string_view(each.at("kind").as_string()),
                                               &std::pair<std::string_view, Input>::first);
    if (kind == input_kinds.end()) throw std::invalid_argument("an unknown kind of input");
    std::visit([&](auto& fields) { map_fields(reader, fields); }, inputs.emplace_back(kind->second));
  }
  return inputs;
}

}  // namespace tropism

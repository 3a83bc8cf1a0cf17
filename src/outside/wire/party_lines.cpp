#include "outside/wire/party_lines.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/json/parse.hpp>
#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>
#include <charconv>

#include "language/syntax/diagnostics.hpp"
#include "language/syntax/text_file.hpp"
#include "outside/wire/json_mistake.hpp"
#include "record/json_lines.hpp"

namespace tropism {
namespace {

namespace json = boost::json;

constexpr std::size_t longest_name = 1000;

/// The parser rounds numbers, but gives strings as they are. The text is valid JSON.
std::string with_numbers_quoted(std::string_view text) {
  std::string quoted;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    end = at + 1;
    const bool is_number = text[at] == '-' || (text[at] >= '0' && text[at] <= '9');
    if (is_number) end = text.find_first_not_of("0123456789+-.eE", at);
    if (text[at] == '"') {
      while (text[end] != '"') end += text[end] == '\\' ? 2U : 1U;
      ++end;
    }
    fmt::format_to(std::back_inserter(quoted), "{0}{1}{0}", is_number ? "\"" : "", text.substr(at, end - at));
  }
  return quoted;
}

/// In the language's syntax. An integer that is too large stays one, and is refused as that.
std::string exact_number(const std::string& written) {
  double real = 0;
  const bool is_real = written.find_first_of(".eE") != std::string::npos &&
                       std::from_chars(written.data(), written.data() + written.size(), real).ec == std::errc{};
  return is_real ? fmt::to_string(real) : written;
}

class MessageReader {
 public:
  MessageReader(const json::object& object, std::string_view text) : object_(object), text_(text) {}

  input::Say read() && {
    if (const json::value* id = find("id")) {
      input_.id = id->is_double() ? as_written("id") : json::serialize(*id);
      if (id->is_string() ? id->get_string().size() > longest_name
                          : !id->is_number() || input_.id.size() > longest_name) {
        input_.id.clear();
        fail(fmt::format("\"id\" must be a number, or a string of at most {} bytes", longest_name));
      }
    }
    input_.agent = name("sender");
    input_.conversation = name("conversation");
    input_.protocol = name("protocol");
    input_.performative = name("performative");
    if (input_.performative.empty()) fail("\"performative\" is missing");
    if (const json::value* receiver = find("receiver")) read_receiver(*receiver);
    read_content();
    for (const auto& field : object_) refuse_misspelling(field.key());
    return std::move(input_);
  }

 private:
  /// A null is as good as nothing.
  [[nodiscard]] const json::value* find(std::string_view key) const {
    const json::value* value = object_.if_contains(key);
    return value == nullptr || value->is_null() ? nullptr : value;
  }
  [[nodiscard]] std::string as_written(std::string_view number) const {
    return std::string(json::parse(with_numbers_quoted(text_)).at(number).as_string());
  }
  void fail(std::string why) {
    if (input_.fault.empty()) input_.fault = std::move(why);
  }

  /// Other fields are passed over, but without one of these three the message would mean something else.
  void refuse_misspelling(std::string_view given) {
    constexpr auto known = std::to_array<std::string_view>(
        {"conversation", "protocol", "receiver", "sender", "performative", "content", "text", "id"});
    if (given.size() > longest_name || std::ranges::find(known, given) != known.end()) return;
    for (const std::string_view key : {"conversation", "protocol", "receiver"}) {
      if (!object_.contains(key) && (given.starts_with(key) || nearest(given, {std::string(key)})))
        fail(fmt::format(R"(there is no field "{}"; did you mean "{}"?)", given, key));
    }
  }

  std::string name(std::string_view key) {
    const json::value* value = find(key);
    if (value == nullptr) return {};
    if (value->is_string() && value->get_string().size() <= longest_name) return std::string(value->get_string());
    fail(fmt::format("\"{}\" must be a string of at most {} bytes", key, longest_name));
    return {};
  }

  void read_receiver(const json::value& receiver) {
    if (!receiver.is_array()) {
      if (!receiver.is_string()) return fail("\"receiver\" must be a name, or an array of names");
      input_.receiver = std::string_view(receiver.get_string());
      return;
    }
    for (const json::value& each : receiver.get_array()) {
      if (!each.is_string()) return fail("\"receiver\" must be a name, or an array of names");
      (input_.receiver += input_.receiver.empty() ? "" : ", ") += std::string_view(each.get_string());
    }
    input_.receiver = '[' + input_.receiver + ']';
  }

  void read_content() {
    const json::value* content = find("content");
    const json::value* text = find("text");
    if ((content == nullptr) == (text == nullptr))
      return fail(R"x(give either "content", a term such as "price(book, 12)", or "text", a plain string)x");
    input_.is_text = text != nullptr;
    if (const json::value& given = input_.is_text ? *text : *content; given.is_string()) {
      input_.content = std::string_view(given.get_string());
    } else if (given.is_number() && !input_.is_text) {
      input_.content = given.is_double() ? exact_number(as_written("content")) : json::serialize(given);
    } else {
      fail(input_.is_text ? "\"text\" must be a string"
                          : R"x("content" must be a string that holds a term, such as "price(book, 12)")x");
    }
  }

  const json::object& object_;
  std::string_view text_;
  input::Say input_;
};

}  // namespace

input::Say read_message(std::string_view json) {
  if (json.size() > max_message_bytes)
    return {.fault = fmt::format("a message may have at most {} bytes", max_message_bytes)};
  json = without_byte_order_mark(json);
  json::error_code error;
  std::array<unsigned char, 1024> stack;  // NOLINT(*-member-init): written before it is read
  json::parser parser({}, {}, stack.data(), stack.size());
  const std::size_t taken = parser.write(json.data(), json.size(), error);
  if (error) return {.fault = "this is not JSON: " + wire::explain_json(json, taken, error.message())};
  const json::value value = parser.release();
  if (!value.is_object()) return {.fault = "a message is one JSON object"};
  return MessageReader(value.get_object(), json).read();
}

input::Say read_message_of(const std::string& party, std::string_view json) {
  input::Say input = read_message(json);
  if (!input.agent.empty() && input.agent != party) input.fault = fmt::format("this process speaks only as {}", party);
  input.agent = party;
  return input;
}

std::string rounded_id(std::string_view id) {
  if (id.starts_with('"')) return {};
  json::error_code error;
  const json::value number = json::parse(id, error);
  return number.is_double() ? json::serialize(number) : std::string();
}

std::string receipt_json(const Receipt& receipt, std::string_view id) {
  std::string line;
  {
    JsonObject object(line);
    const std::string_view status = Receipt::status_names.at(static_cast<std::size_t>(receipt.status));
    const bool is_rejected = receipt.status > Receipt::Status::duplicate;
    object.text("event", is_rejected ? "rejected" : status);
    if (is_rejected) object.text("cause", status);
    if (receipt.seq != 0) object.number("seq", receipt.seq);
    if (!receipt.conversation.empty()) object.text("conversation", receipt.conversation);
    if (!receipt.reason.empty()) object.text("reason", receipt.reason);
    if (receipt.status != Receipt::Status::duplicate) object.texts("allowed", receipt.allowed);
    if (!id.empty()) object.json("id", id);
    object.end("}");
  }
  return line;
}

}  // namespace tropism

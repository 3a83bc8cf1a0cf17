// Events and sides as JSON Lines.
#pragma once

#include <string>
#include <utility>

#include "record/event.hpp"
#include "record/json_text.hpp"

namespace tropism {

/// Text for people, or JSON Lines for programs.
enum class Format : std::uint8_t { text, jsonl };

/// One object, written straight into a buffer.
class JsonObject {
 public:
  explicit JsonObject(std::string& out) : out_(out) {}

  [[gnu::always_inline]] JsonObject& text(std::string_view name, std::string_view value) {
    append_json_string(key(name), value);
    return *this;
  }
  JsonObject& number(std::string_view name, std::integral auto value) {
    key(name).number(value);
    return *this;
  }
  template <class Texts>
  JsonObject& texts(std::string_view name, const Texts& values) {
    key(name) << '[';
    for (const auto& value : values) append_json_string(&value == &*values.begin() ? out_ : out_ << ',', value);
    out_ << ']';
    return *this;
  }
  /// The value is JSON already.
  JsonObject& json(std::string_view name, std::string_view value) {
    key(name) << value;
    return *this;
  }
  void end(std::string_view ending = "}\n") { out_ << ending; }

 private:
  [[gnu::always_inline]] Appender& key(std::string_view name) {
    return out_ << std::exchange(before_, ',') << '"' << name << "\":";
  }

  Appender out_;
  char before_ = '{';
};

void add_fields(JsonObject& object, const Event& event);
void append_json_line(std::string& out, const Event& event);
void append_json_line(std::string& out, const Side& side);

}  // namespace tropism

#include "store/decoder.hpp"

#include <algorithm>
#include <boost/json/parser.hpp>
#include <optional>

#include "record/conversation_id.hpp"
#include "record/json_arena.hpp"

namespace tropism {

namespace json = boost::json;

namespace {

std::string_view text(const json::array& row, std::size_t index) { return row.at(index).as_string().subview(); }
std::uint64_t count(const json::array& row, std::size_t index) {
  return static_cast<std::uint64_t>(row.at(index).as_int64());
}

}  // namespace

struct Decoder::Parsed {
  explicit Parsed(const Words& its_words) : words(its_words) {}

  std::string_view conversation_of(std::int64_t number, std::string_view first, std::string_view second) {
    conversation.clear();
    ConversationId{number > 0 ? first : second, static_cast<std::uint64_t>(std::abs(number))}.print(conversation);
    return conversation;
  }

  const Side& side_of(const json::array& row) {
    side.agent = text(row, 4);
    side.peer = text(row, 5);
    side.state = text(row, 6);
    side.conversation = conversation_of(row.at(0).as_int64(), side.agent, side.peer);
    side.role = row.at(0).as_int64() > 0 ? Role::initiator : Role::participant;
    side.local_id = count(row, 1);
    side.protocol = words.at(count(row, 2));
    side.status = std::array{Status::open, Status::succeeded, Status::failed}.at(count(row, 3));
    return side;
  }

  const Words& words;
  // Enough for a usual block.
  JsonArena<std::size_t{2} << 20U> memory;
  json::parser parser;
  std::optional<json::value> rows;
  std::string conversation;
  Event event;
  Side side;
};

Decoder::Decoder(const Words& words) : parsed_(std::make_unique<Parsed>(words)) {}
Decoder::~Decoder() = default;

std::size_t Decoder::open(std::string_view json) {
  parsed_->rows.reset();
  parsed_->parser.reset(parsed_->memory.renew());
  parsed_->parser.write(json.data(), json.size());
  return parsed_->rows.emplace(parsed_->parser.release()).as_array().size();
}

const Event& Decoder::event(std::size_t index, std::uint64_t first_seq) {
  const json::array& row = parsed_->rows.value().as_array().at(index).as_array();
  Event& event = parsed_->event = {};
  const std::size_t start = row.at(0).is_string() ? 1 : 0;
  event.seq = first_seq + count(row, start);
  event.time = row.at(start + 1).as_int64();
  if (start == 0) {
    event.protocol = parsed_->words.at(count(row, 3));
    event.performative = parsed_->words.at(count(row, 4));
    event.sender = text(row, 5);
    event.receiver = text(row, 6);
    event.content = text(row, 7);
    event.state = text(row, 8);
    event.conversation = parsed_->conversation_of(row.at(2).as_int64(), event.sender, event.receiver);
    return event;
  }
  const auto* const kind = std::ranges::find(event_names, text(row, 0));
  if (kind == event_names.end()) throw std::invalid_argument("an unknown kind of event");
  event.kind = static_cast<EventKind>(kind - event_names.begin());
  std::size_t column = 3;
  for (std::string_view* field : {&event.agent, &event.conversation, &event.sender, &event.receiver,
                                  &event.performative, &event.content, &event.state, &event.text}) {
    *field = text(row, column++);
  }
  return event;
}

const Side& Decoder::side(std::size_t index) {
  return parsed_->side_of(parsed_->rows.value().as_array().at(index).as_array());
}
const Side& Decoder::only_side() { return parsed_->side_of(parsed_->rows.value().as_array()); }

}  // namespace tropism

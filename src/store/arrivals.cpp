#include "store/arrivals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>

#include "record/json_text.hpp"

namespace tropism {
namespace {

template <class Value>
using Member = std::pair<std::string_view, Value Input::*>;

constexpr auto text_fields = std::to_array<Member<std::string>>({{"agent", &Input::agent},
                                                                 {"performative", &Input::performative},
                                                                 {"receiver", &Input::receiver},
                                                                 {"content", &Input::content},
                                                                 {"conversation", &Input::conversation},
                                                                 {"protocol", &Input::protocol},
                                                                 {"id", &Input::id},
                                                                 {"envelope", &Input::envelope}});
constexpr auto flags = std::to_array<Member<bool>>({{"is_text", &Input::is_text},
                                                    {"known", &Input::knows_conversation},
                                                    {"crossed", &Input::crossed},
                                                    {"at_once", &Input::at_once}});

Input decode(const boost::json::object& object) {
  Input input;
  const auto* const kind = std::ranges::find(Input::kind_names, std::string_view(object.at("kind").as_string()));
  if (kind == Input::kind_names.end()) throw std::invalid_argument("an unknown kind of input");
  input.kind = static_cast<Input::Kind>(kind - Input::kind_names.begin());
  for (const auto& [name, member] : text_fields) {
    if (const auto* value = object.if_contains(name)) input.*member = std::string_view(value->as_string());
  }
  for (const auto& [name, member] : flags) input.*member = object.contains(name);
  if (const auto* value = object.if_contains("reply_by")) input.reply_by = value->as_int64();
  return input;
}

}  // namespace

InputRow encode(const Arrivals& arrivals) {
  InputRow row{arrivals.round, arrivals.time, arrivals.settled, {}};
  {
    Appender out(row.inputs);
    out << '[';
    for (const Input& input : arrivals.inputs) {
      out << (&input == arrivals.inputs.data() ? "" : ",") << R"({"kind":")"
          << Input::kind_names.at(static_cast<std::size_t>(input.kind)) << '"';
      for (const auto& [name, member] : text_fields) {
        if (!(input.*member).empty()) append_json_string(out << ",\"" << name << "\":", input.*member);
      }
      for (const auto& [name, member] : flags) {
        if (input.*member) out << ",\"" << name << "\":true";
      }
      if (input.reply_by) (out << R"(,"reply_by":)").number(*input.reply_by);
      out << '}';
    }
    out << ']';
  }
  return row;
}

ArrivalCursor::ArrivalCursor(Archive& archive, std::uint64_t after_round) : archive_(archive) {
  if (!archive.takes_inputs()) return;
  rows_
      .emplace(archive.database(),
               "SELECT round, time, settled, checksum, inputs FROM inputs WHERE round > ? ORDER BY round")
      .with(after_round);
  if (archive.is_node()) {
    parcels_.emplace(
        archive.database(),
        "SELECT node, number, events, sender_events, bytes FROM inbox WHERE round = ? ORDER BY node, number");
  }
  advance();
}

void ArrivalCursor::advance() {
  next_.reset();
  if (!rows_ || !rows_->step()) return;
  InputRow row{rows_->count(0), rows_->integer(1), rows_->integer(2) != 0, std::string(rows_->bytes(4))};
  if (parcels_) {
    for (Statement& each = parcels_->with(row.round); each.step(); row.events = each.count(2)) {
      row.parcels.push_back({.node = static_cast<std::uint32_t>(each.count(0)),
                             .number = each.count(1),
                             .events = each.count(3),
                             .bytes = std::string(each.bytes(4))});
    }
  }
  if (row.checksum() != rows_->count(3))
    archive_.database().damaged(fmt::format("the inputs of round {} fail their checksum", row.round));
  Arrivals arrivals{row.round, row.time, row.settled, {}, std::move(row.parcels)};
  archive_.decoding([&] {
    const boost::json::value inputs = boost::json::parse(row.inputs);
    for (const auto& input : inputs.as_array()) arrivals.inputs.push_back(decode(input.as_object()));
  });
  next_ = std::move(arrivals);
}

}  // namespace tropism

#include "tools/audit/names.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "base/unicode.hpp"

namespace tropism::audit {
namespace {

/// XMPP's `ann@host/phone` is `ann@host`. A platform's name, as `host:1099/JADE`, has a port.
std::string_view without_resource(std::string_view name) {
  const std::size_t end = name.find_first_of(":/", wire::local_name(name).size());
  return end != std::string_view::npos && name[end] == '/' ? name.substr(0, end) : name;
}

std::string_view folded(const std::string& text, std::string& room) {
  if (std::ranges::none_of(text, [](char each) { return each >= 'A' && each <= 'Z'; })) return text;
  return room = wire::lower_case(text);
}

}  // namespace

std::string_view Identities::of(std::string_view name) {
  if (const auto known = spellings_.find(name); known != spellings_.end()) return known->second;
  const std::string trimmed = boost::trim_copy(std::string(name));
  const std::string_view whole = without_resource(trimmed);
  const std::string_view local = wire::local_name(whole).empty() ? whole : wire::local_name(whole);
  const std::string platform = syntax::caseless(whole.substr(local.size()));
  Agent* agent = &agents_.try_emplace(syntax::caseless(local), Agent{std::string(local), platform}).first->second;
  if (agent->platform.empty()) agent->platform = platform;
  if (!platform.empty() && platform != agent->platform)
    agent = &agents_.try_emplace(syntax::caseless(whole), Agent{std::string(whole), platform}).first->second;
  return spellings_.emplace(name, agent->name).first->second;
}

void Tags::read(const wire::Message& message, bool is_kqml) {
  const bool is_own = message.syntax == wire::Syntax::tropism;
  conversation = is_own ? message.conversation : folded(message.conversation, room_[0]);
  reply_with = is_own ? message.reply_with : folded(message.reply_with, room_[1]);
  in_reply_to = is_own ? message.in_reply_to : folded(message.in_reply_to, room_[2]);
  wants_reply = !is_kqml || !conversation.empty() || (!reply_with.empty() && reply_with != "nil");
  if (!is_kqml) return;
  for (std::string_view* label : {&reply_with, &in_reply_to}) {
    if (*label == "nil" || *label == "t") *label = {};
  }
}

}  // namespace tropism::audit

#include "outside/wire/envelope.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "base/unicode.hpp"
#include "outside/wire/dates.hpp"
#include "outside/wire/scanning.hpp"
#include "outside/wire/string_encoding.hpp"

namespace tropism::wire {
namespace {

constexpr const char* string_representation = "fipa.acl.rep.string.std";

void add_agent(pugi::xml_node parent, const AgentId& agent) {
  pugi::xml_node node = parent.append_child("agent-identifier");
  node.append_child("name").text() = agent.name.c_str();
  if (agent.addresses.empty()) return;
  node = node.append_child("addresses");
  for (const std::string& address : agent.addresses) node.append_child("url").text() = address.c_str();
}

std::string envelope_for(const Message& message, std::size_t length, std::int64_t now) {
  pugi::xml_document document;
  pugi::xml_node params = document.append_child("envelope").append_child("params");
  params.append_attribute("index") = 1;
  for (const AgentId& receiver : message.receivers) add_agent(params.append_child("to"), receiver);
  add_agent(params.append_child("from"), message.sender);
  params.append_child("acl-representation").text() = string_representation;
  params.append_child("payload-length").text() = length;
  params.append_child("payload-encoding").text() = "UTF-8";
  params.append_child("date").text() = fipa_date({now}).c_str();
  // Given its own address under a name that is not its own, JADE posts to itself and drops the message without a word.
  for (const AgentId& receiver : message.receivers)
    add_agent(params.append_child("intended-receiver"), {receiver.name});
  std::ostringstream out;
  document.save(out, "", pugi::format_raw);
  return out.str();
}

class Envelope {
 public:
  /// JADE does not escape what it writes, so XML that does not parse is passed over: the message says enough.
  explicit Envelope(std::string_view xml) {
    if (!document_.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_trim_pcdata))
      document_.reset();
  }

  [[nodiscard]] std::string text(const char* name) const { return latest(name).child_value(name); }

  [[nodiscard]] std::vector<AgentId> agents(const char* name) const {
    std::vector<AgentId> result;
    for (const pugi::xml_node field : latest(name).children(name)) {
      for (const pugi::xml_node node : field.children("agent-identifier")) {
        AgentId agent{node.child_value("name")};
        for (const pugi::xml_node url : node.child("addresses").children("url"))
          agent.addresses.emplace_back(url.child_value());
        if (is_utf8(agent.name) && std::ranges::all_of(agent.addresses, is_utf8)) result.push_back(std::move(agent));
      }
    }
    return result;
  }

 private:
  /// Each relay adds parameters, and the highest index wins.
  [[nodiscard]] pugi::xml_node latest(const char* name) const {
    pugi::xml_node best;
    for (const pugi::xml_node params : document_.child("envelope").children("params")) {
      if (!params.child(name).empty() && params.attribute("index").as_int() >= best.attribute("index").as_int())
        best = params;
    }
    return best;
  }

  pugi::xml_document document_;
};

/// The first two parts, without their headers.
std::array<std::string_view, 2> parts_of(std::string_view body, std::string_view boundary) {
  const std::string delimiter = "\n--" + std::string(boundary);
  std::size_t at = body.starts_with(delimiter.substr(1)) ? 0 : body.find(delimiter);
  std::array<std::string_view, 2> parts;
  for (std::string_view& part : parts) {
    const std::size_t end = at == none ? none : body.find(delimiter, at + 1);
    if (end == none) throw Malformed("the body must have two parts: the envelope, then the message", 0, false);
    part = body.substr(at + 1, end - at - 1);
    const std::size_t blank_line = std::min(part.find("\n\r\n"), part.find("\n\n"));
    if (blank_line == none) throw Malformed("this part has no empty line after its headers", at + 1, false);
    part.remove_prefix(part.find('\n', blank_line + 1) + 1);
    at = end;
  }
  return parts;
}

std::string from_latin1(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) syntax::append_character(text, static_cast<unsigned char>(byte));
  return text;
}

}  // namespace

std::string_view boundary_of(std::string_view content_type) {
  constexpr std::string_view key = "boundary=";
  constexpr std::size_t longest = 200;
  const std::size_t at = lower_case(content_type).find(key);
  if (at == none) return {};
  const std::string_view value = content_type.substr(at + key.size(), longest);
  return value.starts_with('"') ? value.substr(1, value.find('"', 1) - 1)
                                : value.substr(0, value.find_first_of("; \t\r\n"));
}

Packed pack(const Message& message, std::int64_t now) {
  std::string payload;
  append_fipa(payload, message);
  payload.pop_back();
  const std::string envelope = envelope_for(message, payload.size(), now);
  // No text can be made to hold its own hash.
  const std::string boundary = fmt::format("tropism{:016x}", hash_text(envelope + payload));
  return {fmt::format("multipart/mixed ; boundary=\"{}\"", boundary),
          fmt::format("This is not part of the MIME multipart encoded message.\r\n"
                      "--{0}\r\nContent-Type: application/xml\r\n\r\n{1}\r\n"
                      "--{0}\r\nContent-Type: application/text\r\n\r\n{2}\r\n--{0}--\r\n",
                      boundary, envelope, payload)};
}

Unpacked unpack(std::string_view content_type, std::string_view body) {
  const std::string_view boundary = boundary_of(content_type);
  if (boundary.empty()) throw Malformed("the Content-Type must be multipart/mixed, with a boundary", 0, false);
  const auto [xml, payload] = parts_of(body, boundary);
  const auto offset = static_cast<std::size_t>(payload.data() - body.data());
  const Envelope envelope(xml);
  if (const std::string form = envelope.text("acl-representation");
      !form.empty() && !same_but_for_case(form, string_representation)) {
    throw Malformed(fmt::format("the acl-representation must be {}", string_representation), offset, false);
  }
  Unpacked result;
  try {
    const bool is_latin1 = same_but_for_case(envelope.text("payload-encoding"), "ISO-8859-1");
    result.message = read_message(is_latin1 ? from_latin1(payload) : payload, Syntax::fipa).message;
  } catch (const Malformed& mistake) {
    throw Malformed(mistake.what(), std::min(offset + mistake.offset, body.size()), false);
  }
  if (const auto from = envelope.agents("from"); result.message.sender.name.empty() && !from.empty())
    result.message.sender = from.front();
  result.intended = envelope.agents("intended-receiver");
  if (result.intended.empty()) result.intended = envelope.agents("to");
  if (result.intended.empty()) result.intended = result.message.receivers;
  return result;
}

}  // namespace tropism::wire

#include "outside/wire/xml_encoding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <pugixml.hpp>

#include "outside/wire/scanning.hpp"
#include "outside/wire/string_encoding.hpp"

namespace tropism::wire {
namespace {

std::string_view tag_of(std::string_view text) { return text.substr(1, text.find_first_of(" \t\r\n/>") - 1); }

bool is_element(pugi::xml_node node) { return node.type() == pugi::node_element; }

/// Parses the element that begins the text, and gives its length.
std::size_t parse(std::string_view text, pugi::xml_document& document) {
  // Content may hold messages too, so the first closing tag need not be this one's.
  constexpr int most_inner_messages = 16;
  const std::string closing = fmt::format("</{}", tag_of(text));
  std::size_t end = text.find('>');
  if (end != none && text[end - 1] != '/') end = text.find('>', text.find(closing, end));
  for (int inner = 0; end != none && inner <= most_inner_messages; ++inner) {
    const pugi::xml_parse_result result =
        document.load_buffer(text.data(), end + 1, pugi::parse_default | pugi::parse_ws_pcdata, pugi::encoding_utf8);
    if (result) return end + 1;
    const auto offset = static_cast<std::size_t>(result.offset);
    if (offset < end && result.status != pugi::status_bad_cdata && result.status != pugi::status_bad_comment)
      throw Malformed("this is not XML: " + lower_case(result.description()), offset, false);
    end = text.find('>', text.find(closing, end));
  }
  throw Malformed(fmt::format("this <{}> is never closed", tag_of(text)), 0, end == none);
}

std::string text_in(pugi::xml_node node) {
  std::string text;
  for (const pugi::xml_node child : node.children()) text += child.value();
  return text;
}

/// The standard puts some values in attributes, and many write them as text.
std::string value_of(pugi::xml_node node) {
  std::string value = boost::trim_copy(text_in(node));
  for (const char* name : {"id", "refid", "time", "href"}) {
    if (value.empty()) value = node.attribute(name).value();
  }
  return value;
}

Parameter parameter_of(pugi::xml_node node) {
  std::string name = node.attribute("href").as_string(node.name());
  if (lower_case(name).starts_with("x-")) name.erase(0, 2);
  return {name, boost::trim_copy(text_in(node))};
}

class XmlReader {
 public:
  XmlReader(std::string_view text, LogEntry& entry) : text_(text), entry_(entry), message_(entry.message) {}

  void read(pugi::xml_node root) {
    message_.syntax = Syntax::fipa;
    for (const pugi::xml_attribute attribute : root.attributes()) {
      if (!std::string_view(attribute.name()).starts_with("xml")) set(attribute.name(), attribute.value());
    }
    for (const pugi::xml_node child : root.children()) {
      if (is_element(child)) element(child);
    }
    if (message_.performative.empty()) fail(root, "this message has no act");
    restore_from_jade(message_);
  }

 private:
  /// The place of its `<`.
  static std::size_t offset_of(pugi::xml_node node) { return static_cast<std::size_t>(node.offset_debug()) - 1; }

  [[noreturn]] static void fail(pugi::xml_node node, const std::string& why) {
    throw Malformed(why, offset_of(node), false);
  }

  void set(std::string_view name, std::string value) {
    if (value.empty()) return;
    if (name == "act" || name == "communicative-act" || name == "performative") {
      message_.performative = lower_case(value);
    } else if (name == "sender") {
      message_.sender = {std::move(value)};
    } else if (name == "receiver") {
      message_.receivers.push_back({std::move(value)});
    } else if (const TextField* field = text_field(name)) {
      message_.*field->member = std::move(value);
    } else {
      message_.parameters.push_back({std::string(name), std::move(value)});
    }
  }

  void element(pugi::xml_node node) {
    const std::string_view name = node.name();
    if (name == "sender") {
      std::vector<AgentId> senders;
      add_agents(senders, node, 0);
      if (senders.size() > 1) fail(node, "a message has one sender");
      if (!senders.empty()) message_.sender = senders.front();
    } else if (name == "receiver" || name == "receivers") {
      add_agents(message_.receivers, node, 0);
    } else if (name == "reply-to") {
      add_agents(message_.reply_to, node, 0);
    } else if (name == "content") {
      content(node);
    } else if (name == "user-defined") {
      message_.parameters.push_back(parameter_of(node));
    } else if (name == "datetime" && !node.child("year").empty()) {
      time(node);
    } else {
      set(name, value_of(node));
    }
  }

  static void add_agents(std::vector<AgentId>& agents, pugi::xml_node parent, int depth) {
    if (depth > max_resolver_depth)
      fail(parent, fmt::format("resolvers are nested more than {} deep", max_resolver_depth));
    if (std::string name = value_of(parent); !name.empty()) agents.push_back({std::move(name)});
    for (const pugi::xml_node node : parent.children()) {
      if (!is_element(node)) continue;
      AgentId agent{value_of(node.child("name").empty() ? node : node.child("name"))};
      if (agent.name.empty()) fail(node, "this agent has no name");
      for (const pugi::xml_node url : node.child("addresses").children("url")) agent.addresses.push_back(value_of(url));
      for (const pugi::xml_node resolvers : node.children("resolvers"))
        add_agents(agent.resolvers, resolvers, depth + 1);
      for (const pugi::xml_node each : node.children("user-defined")) agent.parameters.push_back(parameter_of(each));
      agents.push_back(std::move(agent));
    }
  }

  /// Content that has elements of its own is kept with its markup.
  void content(pugi::xml_node node) {
    set("content-href", node.attribute("href").value());
    if (node.first_child().empty()) return;
    if (node.find_child(is_element).empty()) {
      message_.content = text_in(node);
      return;
    }
    pugi::xml_node next = node.next_sibling();
    while (!next.empty() && !is_element(next)) next = next.next_sibling();
    const std::size_t begin = text_.find('>', offset_of(node)) + 1;
    const std::size_t end = text_.rfind("</content", next.empty() ? none : offset_of(next));
    message_.content = text_.substr(begin, end - begin);
  }

  void time(pugi::xml_node node) {
    const auto part = [&](const char* name) { return node.child(name).text().as_int(); };
    const std::optional<Date> date =
        read_date(fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}", part("year"), part("month"), part("day"),
                              part("hour"), part("minute"), part("second"), part("microsecond")));
    if (!date) fail(node, "this is no date");
    set_time(entry_, *date);
  }

  std::string_view text_;
  LogEntry& entry_;
  Message& message_;
};

}  // namespace

bool begins_xml_message(std::string_view text) {
  constexpr std::size_t longest_tag = 16;
  if (!text.starts_with('<')) return false;
  const std::string_view tag = tag_of(text.substr(0, longest_tag));
  return tag == "fipa-message" || tag == "ACLMessage";
}

std::size_t read_xml_message(std::string_view text, LogEntry& entry) {
  pugi::xml_document document;
  text = text.substr(0, parse(text, document));
  // A reference, such as &#xD800;, may be to no character.
  const auto is_broken = [](pugi::xml_node node) {
    return !is_utf8(node.value()) ||
           std::ranges::any_of(node.attributes(), [](pugi::xml_attribute each) { return !is_utf8(each.value()); });
  };
  if (!is_utf8(text) || !document.find_node(is_broken).empty())
    throw Malformed("this message is not UTF-8; it may be Latin-1, so save it as UTF-8", 0, false);
  XmlReader(text, entry).read(document.document_element());
  return text.size();
}

}  // namespace tropism::wire

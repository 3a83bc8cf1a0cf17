// A message as FIPA and KQML platforms know it, apart from any one encoding.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tropism::wire {

/// Whose spelling the names and the content are in. `fipa` covers the forms of 1997 and 2002.
enum class Syntax : std::uint8_t { tropism, fipa, kqml, unknown };

/// One that the standard does not define. The name has no `:` or `X-`.
struct Parameter {
  std::string name;
  std::string value;

  bool operator==(const Parameter&) const = default;
};

struct AgentId {
  std::string name;
  std::vector<std::string> addresses{};
  std::vector<AgentId> resolvers{};
  std::vector<Parameter> parameters{};

  bool operator==(const AgentId&) const = default;
};

enum class ContentForm : std::uint8_t { text, expression, bytes };

/// All is as it was written, but for the performative's case. An empty field is a missing one.
struct Message {
  Syntax syntax = Syntax::fipa;
  std::string performative;
  AgentId sender;
  std::vector<AgentId> receivers;
  std::vector<AgentId> reply_to;
  std::optional<std::string> content;
  ContentForm form = ContentForm::text;
  std::string conversation;
  std::string protocol;
  std::string language;
  std::string ontology;
  std::string encoding;
  std::string reply_with;
  std::string in_reply_to;
  std::string reply_by;
  std::vector<Parameter> parameters;

  bool operator==(const Message&) const = default;
};

struct TextField {
  std::string_view keyword;
  std::string_view json_name;
  std::string Message::* member;
};

constexpr std::array<TextField, 8> text_fields{{{"conversation-id", "conversation", &Message::conversation},
                                                {"protocol", "protocol", &Message::protocol},
                                                {"language", "language", &Message::language},
                                                {"ontology", "ontology", &Message::ontology},
                                                {"encoding", "encoding", &Message::encoding},
                                                {"reply-with", "reply_with", &Message::reply_with},
                                                {"in-reply-to", "in_reply_to", &Message::in_reply_to},
                                                {"reply-by", "reply_by", &Message::reply_by}}};

/// Removes the parameter, whatever its case, and gives its value.
std::optional<std::string> take_parameter(Message& message, std::string_view name);

std::string lower_case(std::string_view text);
bool same_but_for_case(std::string_view left, std::string_view right);
bool is_utf8(std::string_view text);

/// Of a performative or a protocol: `accept_proposal` is `accept-proposal` on the wire.
std::string hyphenated(std::string_view name);
/// The reverse. To find a name that another platform wrote, compare without regard to case.
std::string underscored(std::string_view name);
/// `buyer` of `buyer@host:1099/JADE`.
std::string_view local_name(std::string_view name);
/// The rest, with its `@`.
inline std::string_view platform_of(std::string_view name) { return name.substr(local_name(name).size()); }

/// Takes it in lower case, with hyphens.
bool is_fipa_act(std::string_view performative);

}  // namespace tropism::wire

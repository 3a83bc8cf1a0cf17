#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/beast/core/detail/base64.hpp>
#include <ranges>

#include "base/hash.hpp"
#include "outside/wire/string_encoding.hpp"

namespace tropism::wire {
namespace {

using Type = Token::Type;

std::string shown(const Token& token) {
  constexpr std::size_t longest = 40;
  if (token.is_string()) return "a string";
  return fmt::format("`{}{}`", token.text.substr(0, longest), token.text.size() > longest ? "…" : "");
}

std::string parameter_name(std::string_view keyword) {
  if (keyword.starts_with(':')) keyword.remove_prefix(1);
  return std::string(keyword.substr(keyword.size() > 2 && same_but_for_case(keyword.substr(0, 2), "x-") ? 2 : 0));
}

std::optional<std::string> from_base64(std::string text) {
  namespace base64 = boost::beast::detail::base64;
  std::erase_if(text, [](char each) { return each == '\r' || each == '\n' || each == '='; });
  std::string bytes(text.size(), '\0');
  const auto [written, read] = base64::decode(bytes.data(), text.data(), text.size());
  bytes.resize(written);
  return read == text.size() ? std::optional(std::move(bytes)) : std::nullopt;
}

class MessageReader {
 public:
  MessageReader(std::string_view text, Syntax syntax, bool trusts_layout) : tokens_(text, syntax) {
    tokens_.trusts_layout = trusts_layout;
  }

  ReadMessage read() {
    const Tokens start = tokens_;
    ReadMessage first = read_once();
    if (!has_kept_crlf_ || !tokens_.has_crlf) return first;
    // Only a later line has shown that those were the file's own line ends.
    tokens_ = start;
    tokens_.has_crlf = true;
    message_ = {};
    return read_once();
  }

 private:
  ReadMessage read_once() {
    if (const Token open = tokens_.next(); open.type != Type::open)
      tokens_.fail(open, fmt::format("expected a message, such as (inform :sender …), but found {}", shown(open)));
    performative(tokens_.next());
    for (Token key = tokens_.next(); key.type != Type::close; key = tokens_.next()) parameter(key);
    message_.syntax = tokens_.syntax;
    restore_from_jade(message_);
    return {std::move(message_), tokens_.offset(), is_surely_fipa_};
  }

  void performative(const Token& token) {
    if (token.type != Type::word || token.text.starts_with(':'))
      tokens_.fail(token, fmt::format("expected a performative, such as inform or tell, but found {}", shown(token)));
    message_.performative = lower_case(text(token));
  }

  void parameter(const Token& key) {
    if (key.type != Type::word || !key.text.starts_with(':') || key.text.size() == 1) {
      tokens_.fail(key, fmt::format("expected a parameter, such as :content, or `)`, but found {}; a value of "
                                    "several words needs quotes",
                                    shown(key)));
    }
    const Token first = value_after(key);
    const std::string name = lower_case(text(key)).substr(1);
    if (name == "sender") {
      message_.sender = agent(first, 0);
    } else if (name == "receiver" || name == "receivers") {
      message_.receivers = agents(first, 0);
    } else if (name == "reply-to") {
      message_.reply_to = agents(first, 0);
    } else if (name == "content") {
      message_.content = bytes(first);
      message_.form = first.is_string() ? ContentForm::text : ContentForm::expression;
    } else if (const TextField* field = text_field(name)) {
      // PADE's own spelling, which it writes before the content.
      if (key.text == ":conversationID") tokens_.is_unescaped = tokens_.trusts_layout;
      message_.*field->member = text(tokens_.with_rest_of_line(first));
      // PADE's name for it is `fipa-request protocol`.
      if (field->member == &Message::protocol) {
        if (tokens_.peek().is_word("protocol")) tokens_.next();
        if (tokens_.is_unescaped) boost::erase_last(message_.protocol, " protocol");
      }
    } else {
      is_surely_fipa_ = is_surely_fipa_ || name.starts_with("x-tropism-");
      message_.parameters.push_back({parameter_name(key.text), text(first)});
    }
  }

  Token value_after(const Token& key) {
    const Token first = tokens_.next();
    if (first.type == Type::close) tokens_.fail(key, fmt::format("{} has no value", shown(key)));
    return first;
  }

  /// As it would be in a file with Unix line ends.
  std::string bytes(const Token& first) {
    std::string value = first.is_string() ? tokens_.value(first) : std::string(tokens_.expression(first));
    has_kept_crlf_ = has_kept_crlf_ || (!tokens_.has_crlf && value.find("\r\n") != std::string::npos);
    if (!tokens_.has_crlf || first.type == Type::counted) return value;
    if (first.type != Type::open) return boost::replace_all_copy(value, "\r\n", "\n");
    Tokens parts(value, tokens_.syntax);
    parts.trusts_layout = tokens_.trusts_layout;
    std::string unix_lines;
    for (std::size_t end = 0; !parts.at_end(); end = parts.offset()) {
      const Token part = parts.next();
      std::string gap = boost::replace_all_copy(value.substr(end, part.offset - end), "\r\n", "\n");
      std::ranges::replace(gap, '\r', '\n');
      const std::string written = value.substr(part.offset, parts.offset() - part.offset);
      (unix_lines += gap) += part.type == Type::counted ? written : boost::replace_all_copy(written, "\r\n", "\n");
    }
    return unix_lines;
  }

  std::string text(const Token& first) {
    std::string value = bytes(first);
    if (!is_utf8(value)) tokens_.fail(first, "this is not UTF-8; it may be Latin-1, so save it as UTF-8");
    return value;
  }

  [[nodiscard]] bool begins_agent_id(const Token& first) const {
    return first.type == Type::open && tokens_.peek().is_word("agent-identifier");
  }

  AgentId agent(const Token& first, int depth) {
    if (!begins_agent_id(first)) return {text(first)};
    if (depth > max_resolver_depth)
      tokens_.fail(first, fmt::format("resolvers are nested more than {} deep", max_resolver_depth));
    is_surely_fipa_ = true;
    tokens_.next();
    AgentId result;
    for (Token key = tokens_.next(); key.type != Type::close; key = tokens_.next()) {
      if (key.type != Type::word)
        tokens_.fail(key, fmt::format("expected a slot, such as :name, but found {}", shown(key)));
      const Token value = value_after(key);
      if (key.is_word(":name")) {
        result.name = text(value);
      } else if (key.is_word(":addresses")) {
        for (AgentId& address : agents(value, depth + 1)) result.addresses.push_back(std::move(address.name));
      } else if (key.is_word(":resolvers")) {
        result.resolvers = agents(value, depth + 1);
      } else {
        result.parameters.push_back({parameter_name(text(key)), text(value)});
      }
    }
    if (result.name.empty()) tokens_.fail(first, "this agent-identifier has no :name");
    return result;
  }

  /// One, a set or sequence of them, or the plain list of 1997.
  std::vector<AgentId> agents(const Token& first, int depth) {
    if (first.type != Type::open || begins_agent_id(first)) return {agent(first, depth)};
    Token token = tokens_.next();
    if (token.is_word("set") || token.is_word("sequence")) token = tokens_.next();
    std::vector<AgentId> result;
    for (; token.type != Type::close; token = tokens_.next()) {
      if (token.type == Type::word && token.text.starts_with(':'))
        tokens_.fail(token, fmt::format("expected an agent or `)`, but found {}", shown(token)));
      result.push_back(agent(token, depth));
    }
    return result;
  }

  Tokens tokens_;
  bool is_surely_fipa_ = false;
  bool has_kept_crlf_ = false;
  Message message_;
};

ReadMessage read_fipa(std::string_view text, bool is_all) try {
  return MessageReader(text, Syntax::fipa, false).read();
} catch (const Malformed& mistake) {
  if (mistake.cut_short && !is_all) throw;
  try {
    return MessageReader(text, Syntax::fipa, true).read();
  } catch (const Malformed& second) {
    throw Malformed(mistake.what(), mistake.offset, second.cut_short);
  }
}

std::optional<ReadMessage> try_kqml(std::string_view text, bool is_all) try {
  return MessageReader(text, Syntax::kqml, false).read();
} catch (const Malformed& mistake) {
  if (mistake.cut_short && !is_all) throw;
  return std::nullopt;
}

/// FIPA-97 and KQML look alike, and KQML platforms use FIPA's acts too.
ReadMessage read_either(std::string_view text, bool is_all) {
  ReadMessage fipa;
  try {
    fipa = read_fipa(text, is_all);
  } catch (const Malformed& mistake) {
    if (mistake.cut_short && !is_all) throw;
    if (auto kqml = try_kqml(text, is_all); kqml && !kqml->is_surely_fipa) return std::move(*kqml);
    throw;
  }
  std::optional<ReadMessage> kqml = fipa.is_surely_fipa ? std::nullopt : try_kqml(text, is_all);
  if (!kqml) return fipa;
  if (!is_fipa_act(fipa.message.performative) ||
      std::ranges::count(fipa.message.parameters, "tropism-seq", &Parameter::name) > 0) {
    return std::move(*kqml);
  }
  kqml->message.syntax = Syntax::fipa;
  if (kqml->message == fipa.message) return fipa;
  throw Malformed("FIPA and KQML read this message differently; give --from fipa or --from kqml", 0, false);
}

}  // namespace

const TextField* text_field(std::string_view name) {
  const auto* found = std::ranges::find(text_fields, name, &TextField::keyword);
  if (found != text_fields.end()) return found;
  const auto is_letter = [](char each) { return each != '-' && each != '_'; };
  const std::string lower = lower_case(name);
  found = std::ranges::find_if(text_fields, [&](const TextField& field) {
    return std::ranges::equal(field.keyword | std::views::filter(is_letter), lower | std::views::filter(is_letter));
  });
  return found == text_fields.end() ? nullptr : found;
}

std::uint64_t digest_of(const Message& message) {
  std::uint64_t digest = mix(hash_text(message.performative), hash_text(message.sender.name));
  if (message.content) digest = mix(digest, hash_text(*message.content));
  for (const TextField& field : text_fields) digest = mix(digest, hash_text(message.*field.member));
  return digest;
}

void restore_from_jade(Message& message) {
  if (auto act = take_parameter(message, "tropism-act"); act && !act->empty()) message.performative = std::move(*act);
  if (auto protocol = take_parameter(message, "tropism-protocol")) message.protocol = std::move(*protocol);
  if (auto date = take_parameter(message, "tropism-reply-by")) message.reply_by = std::move(*date);
  if (!message.content) return;
  if (const auto encoding = take_parameter(message, "JADE-Encoding")) {
    message.content = same_but_for_case(*encoding, "Base64") ? from_base64(*message.content) : std::nullopt;
    if (!message.content) throw Malformed("with :X-JADE-Encoding, the content must be Base64", 0, false);
    message.form = ContentForm::bytes;
  }
  if (!is_utf8(*message.content)) message.form = ContentForm::bytes;
}

ReadMessage read_message(std::string_view text, Syntax syntax, bool is_all) {
  if (syntax == Syntax::kqml) return MessageReader(text, syntax, false).read();
  return syntax == Syntax::fipa ? read_fipa(text, is_all) : read_either(text, is_all);
}

}  // namespace tropism::wire

#include "cli/listening.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "cli/environment.hpp"
#include "language/compile/program.hpp"
#include "language/syntax/encoding.hpp"
#include "language/syntax/text_file.hpp"
#include "outside/console/names.hpp"

namespace tropism::cli {
namespace {

constexpr const char* token_variable = "TROPISM_TOKEN";
constexpr std::size_t most_file_bytes = std::size_t{1} << 20U;

std::string stray_in(std::string_view text) {
  const auto why = syntax::explain_not_plain(text);
  return why ? "; found " + *why : "";
}

// No message here quotes what it read, as any part of that may be a secret. A stray character cannot be.
void add_token(std::vector<HttpToken>& tokens, HttpToken token, std::string_view place) {
  if (!std::ranges::all_of(token.secret, [](char each) { return each > ' ' && each <= '~'; }))
    throw InputError(
        fmt::format("{}: a token is made of ASCII letters, digits and punctuation{}", place, stray_in(token.secret)));
  if (std::ranges::find(tokens, token.secret, &HttpToken::secret) != tokens.end())
    throw InputError(fmt::format("{}: this token is given twice", place));
  tokens.push_back(std::move(token));
}

/// Each line is `TOKEN` or `NAME TOKEN`.
std::vector<HttpToken> read_tokens(const std::string& path, const std::vector<std::string>& externals) {
  const std::optional<std::string> text = read_first_bytes(path, most_file_bytes + 1);
  if (!text || text->size() > most_file_bytes)
    throw InputError(fmt::format("--token-file {}: it cannot be read, or is over 1 MiB", path));
  if (const auto why = syntax::explain_wide(*text)) throw InputError(fmt::format("--token-file {}: {}", path, *why));
  std::istringstream lines(syntax::in_plain_form(*text));
  std::vector<HttpToken> tokens;
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::string place = fmt::format("{}:{}", path, ++number);
    boost::trim(line);
    if (line.empty() || line.starts_with("# ")) continue;
    const std::size_t gap = line.find_last_of(" \t");
    HttpToken token{line.substr(gap + 1)};
    if (gap != std::string::npos) {
      token.party = agent_label(boost::trim_copy(line.substr(0, gap)));
      if (std::ranges::find(externals, token.party) == externals.end())
        throw InputError(
            fmt::format("{}: write TOKEN, or NAME TOKEN with the name of an external agent{}", place, stray_in(line)));
    }
    add_token(tokens, std::move(token), place);
  }
  if (tokens.empty()) throw InputError(fmt::format("--token-file {}: it holds no token", path));
  return tokens;
}

HttpSettings settings_of(const std::string& typed) {
  HttpSettings settings;
  const std::size_t colon = typed.rfind(':');
  const auto port = whole_number(typed.substr(colon + 1));
  if (!port || *port > UINT16_MAX)
    throw InputError(fmt::format("--listen {}: write it as PORT or ADDRESS:PORT, with a port from 0 to 65535", typed));
  settings.port = static_cast<std::uint16_t>(*port);
  if (colon != std::string::npos && colon > 0)
    settings.address = boost::trim_copy_if(typed.substr(0, colon), boost::is_any_of("[]"));
  return settings;
}

}  // namespace

std::optional<HttpServer> listen(const ListenOptions& options, const std::vector<std::string>& externals) {
  const std::string secret = boost::trim_copy(take_variable(token_variable));
  if (!options.address) return std::nullopt;
  if (externals.empty())
    throw InputError("--listen: no external agent lives here; declare one with `external NAME speaks ACL.`");
  HttpSettings settings = settings_of(*options.address);
  settings.rate = options.max_rate.value_or(settings.rate);
  if (settings.rate == 0) throw InputError("--max-rate: give 1 or more");
  if (options.token_file) {
    settings.tokens = read_tokens(*options.token_file, externals);
  } else if (!secret.empty()) {
    add_token(settings.tokens, {secret}, token_variable);
  }
  return HttpServer(std::move(settings));
}

}  // namespace tropism::cli

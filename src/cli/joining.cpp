#include "cli/joining.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <fstream>

#include "cli/environment.hpp"
#include "outside/http/address.hpp"
#include "store/archive.hpp"
#include "store/journal.hpp"

namespace tropism::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_name = 64;
constexpr std::size_t longest_url = 4096;

/// The name becomes part of NATS's subjects and of its files' names.
std::string quoted_name(std::string_view option, const std::string& name) {
  const auto is_allowed = boost::is_from_range('a', 'z') || boost::is_from_range('A', 'Z') ||
                          boost::is_from_range('0', '9') || boost::is_any_of("_-");
  if (name.empty() || name.size() > longest_name || !std::ranges::all_of(name, is_allowed)) {
    throw InputError(
        fmt::format("{}: `{}` is no name; use up to {} ASCII letters, digits, _ and -", option, name, longest_name));
  }
  return fmt::format("'{}'", name);
}

/// Moves `USER:PASSWORD@` or `TOKEN@` from the URL to the secrets. Empty if it is none of NATS's.
std::string without_secret(std::string text, Secrets& secrets) {
  if (!text.starts_with("nats://") && !text.starts_with("tls://")) text.insert(0, "nats://");
  // A secret is taken as typed, so it may hold what a URL may not.
  const std::size_t start = text.find("://") + 3;
  const std::size_t at = text.rfind('@');
  const std::string given = at == std::string::npos ? "" : text.substr(start, at - start);
  if (at != std::string::npos) text.erase(start, at + 1 - start);
  if (const std::size_t colon = given.find(':'); colon != std::string::npos) {
    secrets = {given.substr(0, colon), given.substr(colon + 1), {}};
  } else if (!given.empty()) {
    secrets = {{}, {}, given};
  }
  if (text.size() > start && text.ends_with('/')) text.pop_back();
  const std::optional<Address> server = Address::read(text.substr(start));
  const bool is_plain =
      server && server->port.size() <= 5 && server->host.find_first_of("~%!$&'()*+,;=") == std::string::npos;
  return is_plain && given.find("://") == std::string::npos ? text : "";
}

/// No message quotes what was typed.
std::string without_secrets(const std::string& typed, Secrets& secrets) {
  std::vector<std::string> urls;
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = std::min(typed.find(",nats://", start), typed.find(",tls://", start));
    if (typed.size() > longest_url ||
        urls.emplace_back(without_secret(typed.substr(start, end - start), secrets)).empty())
      throw InputError("--nats: write it as nats://HOST:PORT or tls://HOST:PORT");
  }
  return boost::join(urls, ",");
}

/// The path is kept whole, so that `resume` works from any folder.
void set_file(std::string& path, std::string_view option, const std::string& given) {
  if (!given.empty()) path = fs::absolute(given).string();
  if (!path.empty() && !std::ifstream(path)) throw InputError(fmt::format("{} {}: it cannot be read", option, path));
}

NodeState new_state(const Placement& placement) {
  NodeState state{{}, Journal::wall_clock(), 0, std::vector<Channel>(placement.nodes.size())};
  state.channels[placement.self].identity = random_identity();
  return state;
}

/// `resume` needs none of these options, but a script may well repeat them.
void check_unchanged(const Program& program, const ClusterOptions& options) {
  const auto stored = [&](const std::string& each) { return std::ranges::count(program.text.settings, each) > 0; };
  for (const std::string& setting : cluster_settings(options)) {
    if (!stored(setting)) throw InputError(fmt::format("this run was not started with {}, and cannot change", setting));
  }
}

}  // namespace

std::vector<std::string> cluster_settings(const ClusterOptions& options) {
  std::vector<std::string> settings;
  for (const auto& [option, name] : {std::pair(cluster_setting, options.cluster), {node_setting, options.node}}) {
    if (name) settings.push_back(fmt::format("{}={}", option, quoted_name(option, *name)));
  }
  for (const std::string& place : options.places) {
    const std::size_t equals = place.rfind('=');
    if (equals == std::string::npos || equals == 0)
      throw InputError(fmt::format("--place {}: write it as 'PATTERN=NODE', such as 'client(_)=a'", place));
    settings.push_back(fmt::format("{}={} = {}", place_setting, boost::trim_copy(place.substr(0, equals)),
                                   quoted_name(place_setting, boost::trim_copy(place.substr(equals + 1)))));
  }
  return settings;
}

std::unique_ptr<Courier> courier_of(const Program& program, const ClusterOptions& options, const fs::path& stored,
                                    Console& console) {
  if (!program.placement) {
    if (options.nats || !cluster_settings(options).empty())
      throw InputError("this run was started on one machine, and cannot join a cluster");
    return nullptr;
  }
  Secrets secrets{take_variable("NATS_USER"), take_variable("NATS_PASSWORD"), take_variable("NATS_TOKEN")};
  NodeState state = new_state(*program.placement);
  std::vector<Parcel> outbox;
  if (!stored.empty()) {
    check_unchanged(program, options);
    Archive archive(stored);
    state = read_node_state(archive.database());
    if (state.channels.size() != program.placement->nodes.size())
      archive.database().damaged("it lacks some of its peers");
    outbox = read_outbox(archive.database());
  }
  Server& server = state.server;
  // Given no URL, the client would try one of its own.
  if (options.nats || server.url.empty()) server.url = without_secrets(options.nats.value_or(""), secrets);
  set_file(server.credentials, "--nats-creds", options.credentials);
  set_file(server.authority, "--nats-ca", options.authority);
  set_file(server.certificate, "--nats-cert", options.certificate);
  set_file(server.key, "--nats-key", options.key);
  return std::make_unique<Courier>(program, std::move(state), std::move(outbox), std::move(secrets),
                                   [&console](std::string_view line) { console.report(line); });
}

}  // namespace tropism::cli

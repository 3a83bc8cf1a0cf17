#include "outside/fipa/names.hpp"

#include <fmt/core.h>

#include <charconv>

#include "language/compile/program.hpp"
#include "language/compile/read_term.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

/// An atom goes without its quotes.
std::string unquoted(const std::string& label) {
  return label.starts_with('\'') && label.ends_with('\'') ? std::string(read_term(scratch_terms(), label).text())
                                                          : label;
}

}  // namespace

Terms& scratch_terms() {
  static thread_local Terms terms;
  if (terms.wants_sweep()) terms.sweep();
  return terms;
}

FipaNames::FipaNames(const Exchange& exchange, const FipaSettings& settings)
    : address_(settings.address),
      run_mark_(fmt::format(
          ".{:016x}", mix(hash_text(exchange.parties().at(0).name), static_cast<std::uint64_t>(exchange.epoch())))) {
  const std::optional<HttpUrl> url = HttpUrl::read(address_);
  platform_ = url ? fmt::format("@{}/tropism", url->authority) : "@tropism";
  std::map<std::string, std::shared_ptr<Platform>> by_address;
  for (const auto& [label, given] : settings.parties) {
    const std::string name = given.name.empty() ? unquoted(label) : given.name;
    Known known{label, given, std::string(wire::local_name(name)),
                std::make_shared<Platform>(Platform{std::string(wire::platform_of(name)), Platform::Source::given})};
    if (known.platform->name.empty() && given.url) {
      *known.platform = {fmt::format("@{}:1099/JADE", given.url->host), Platform::Source::guessed};
      known.platform = by_address.try_emplace(given.url->authority + given.url->target, known.platform).first->second;
    }
    const std::uint32_t party = exchange.party_named(label).value_or(0);
    parties_.emplace(party, std::move(known));
    called_.emplace(wire::lower_case(name), party);
  }
}

std::optional<std::uint32_t> FipaNames::party_called(std::string_view name) const {
  auto found = called_.find(wire::lower_case(name));
  if (found == called_.end()) found = called_.find(wire::lower_case(wire::local_name(name)));
  return found == called_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::uint32_t> FipaNames::parties() const {
  std::vector<std::uint32_t> all;
  for (const auto& [party, known] : parties_) all.push_back(party);
  return all;
}

wire::AgentId FipaNames::id_of(std::uint32_t party) const {
  const std::scoped_lock lock(mutex_);
  const Known& known = parties_.at(party);
  wire::AgentId id{known.local_name + known.platform->name};
  // A query may hold a secret.
  if (const auto& url = known.settings.url)
    id.addresses.push_back("http://" + url->authority + url->target.substr(0, url->target.find('?')));
  return id;
}

void FipaNames::learn_platform(std::uint32_t party, std::string_view name) {
  const std::scoped_lock lock(mutex_);
  Platform& platform = *parties_.at(party).platform;
  if (platform.source == Platform::Source::given) return;
  platform = {std::string(wire::platform_of(name)), Platform::Source::learnt};
  learnt_.notify_all();
}

void FipaNames::await_platform(std::uint32_t party) {
  constexpr auto trial = std::chrono::milliseconds(500);
  std::unique_lock lock(mutex_);
  Platform& platform = *parties_.at(party).platform;
  const auto is_known = [&] { return platform.source != Platform::Source::guessed; };
  if (const auto end = platform.trial_ends) {
    learnt_.wait_until(lock, *end, is_known);
  } else if (!is_known() && !address_.empty()) {
    platform.trial_ends = std::chrono::steady_clock::now() + trial;
  }
}

wire::AgentId FipaNames::own_id(const std::string& label) const {
  wire::AgentId id{unquoted(label) + platform_};
  if (!address_.empty()) id.addresses.push_back(address_);
  return id;
}

std::optional<wire::AgentId> FipaNames::id_of_label(const std::string& label) const {
  if (label.find('@') != std::string::npos || label.starts_with('"')) return std::nullopt;
  for (const auto& [party, known] : parties_) {
    if (known.label == label) return id_of(party);
  }
  return own_id(label);
}

std::string FipaNames::label_of(std::string_view name) {
  name = wire::local_name(name);
  Terms& terms = scratch_terms();
  try {
    // One name must not turn into a list of them.
    if (const Term term = read_term(terms, name); term.sense() != Sense::cons) return to_string(term);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is an atom that needs quotes
  }
  return to_string(terms.atom(name));
}

std::string FipaNames::conversation_id(std::string_view conversation) const {
  return std::string(conversation) + run_mark_;
}

std::string FipaNames::reply_with(std::string_view conversation, std::uint64_t seq) const {
  return fmt::format("{}{}.{}", conversation, run_mark_, seq);
}

std::optional<FipaNames::Reference> FipaNames::reference(std::string_view text) const {
  const std::size_t mark = text.rfind(run_mark_);
  if (mark == std::string_view::npos) return std::nullopt;
  Reference found{std::string(text.substr(0, mark))};
  const std::string_view rest = text.substr(mark + run_mark_.size());
  if (rest.empty()) return found;
  const bool has_seq =
      rest.front() == '.' && std::from_chars(rest.begin() + 1, rest.end(), found.seq).ptr == rest.end();
  return has_seq ? std::optional(found) : std::nullopt;
}

}  // namespace tropism

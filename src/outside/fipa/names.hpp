// What agents, conversations and messages are called on the wire.
#pragma once

#include <condition_variable>

#include "language/term/terms.hpp"
#include "outside/fipa/settings.hpp"
#include "outside/link/exchange.hpp"
#include "outside/wire/message.hpp"

namespace tropism {

/// This thread's table. A term lasts until the next call.
Terms& scratch_terms();

class FipaNames {
 public:
  FipaNames(const Exchange& exchange, const FipaSettings& settings);

  [[nodiscard]] const FipaParty& settings_of(std::uint32_t party) const { return parties_.at(party).settings; }
  [[nodiscard]] std::optional<std::uint32_t> party_called(std::string_view name) const;
  [[nodiscard]] std::vector<std::uint32_t> parties() const;
  [[nodiscard]] wire::AgentId id_of(std::uint32_t party) const;
  /// Takes the platform from the name of any agent there, unless the command line gave one. It holds for all the
  /// parties at that address.
  void learn_platform(std::uint32_t party, std::string_view name);
  /// While a platform's name is a guess, one message tries it, and the others wait a moment for what comes of that.
  void await_platform(std::uint32_t party);

  /// Of one of our agents, as a transcript prints it.
  [[nodiscard]] wire::AgentId own_id(const std::string& label) const;
  /// Of a party, or else of one of our agents. Nothing if the name has its platform already.
  [[nodiscard]] std::optional<wire::AgentId> id_of_label(const std::string& label) const;
  static std::string label_of(std::string_view name);

  /// These are unique to the run, and the same after a resume.
  [[nodiscard]] std::string conversation_id(std::string_view conversation) const;
  [[nodiscard]] std::string reply_with(std::string_view conversation, std::uint64_t seq) const;

  struct Reference {
    std::string conversation;
    std::uint64_t seq = 0;
  };
  /// Reads either of those.
  [[nodiscard]] std::optional<Reference> reference(std::string_view text) const;

 private:
  struct Platform {
    enum class Source : std::uint8_t { guessed, learnt, given };

    /// With its `@`.
    std::string name;
    Source source;
    std::optional<std::chrono::steady_clock::time_point> trial_ends{};
  };
  struct Known {
    std::string label;
    FipaParty settings;
    std::string local_name;
    /// Parties at one address share it, unless the command line names theirs.
    std::shared_ptr<Platform> platform;
  };

  std::map<std::uint32_t, Known> parties_;
  /// By the names that they go by, in lower case.
  std::map<std::string, std::uint32_t> called_;
  std::string address_;
  std::string platform_;
  std::string run_mark_;
  mutable std::mutex mutex_;
  std::condition_variable learnt_;
};

}  // namespace tropism

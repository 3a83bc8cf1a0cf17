// The options that make a run one node of a cluster.
#pragma once

#include "cli/parser.hpp"
#include "host/console.hpp"
#include "outside/cluster/courier.hpp"

namespace tropism::cli {

struct ClusterOptions {
  Parser& parser;
  /// A new run needs the first four together. A stored one has its own.
  bool is_new;
  std::optional<std::string>& nats = parser.optional_text("--nats", "The NATS server through which the nodes talk",
                                                          usage("URL", {"--cluster", "--node", "--place"}));
  std::optional<std::string>& cluster =
      parser.optional_text("--cluster", "The name that all the nodes share", usage("NAME"));
  std::optional<std::string>& node = parser.optional_text("--node", "Which of them this is", usage("NODE"));
  Texts& places = parser.texts("--place", "Where agents live; the first match counts", usage("PATTERN=NODE"));
  std::string& credentials = parser.text("--nats-creds", "A NATS user's .creds file", usage("PATH"));
  std::string& authority =
      parser.text("--nats-ca", "The authority that signed the server's certificate", usage("PATH"));
  std::string& certificate =
      parser.text("--nats-cert", "This node's certificate", usage("PATH", {"--nats"}, {"--nats-key"}));
  std::string& key = parser.text("--nats-key", "The key to that", usage("PATH", {}, {"--nats-cert"}));

  [[nodiscard]] Usage usage(const char* type, const Texts& new_run_needs = {"--nats"}, Texts needs = {}) const {
    if (is_new) needs.insert(needs.end(), new_run_needs.begin(), new_run_needs.end());
    return {.type = type, .needs = std::move(needs), .group = "Several machines"};
  }
};

/// The settings that `--cluster`, `--node` and `--place` come to.
std::vector<std::string> cluster_settings(const ClusterOptions& options);

/// Null unless the program is placed on nodes. It has not joined yet. A stored run is given by its path.
/// A node takes NATS's secrets out of the environment, which children would inherit.
std::unique_ptr<Courier> courier_of(const Program& program, const ClusterOptions& options,
                                    const std::filesystem::path& stored, Console& console);

}  // namespace tropism::cli

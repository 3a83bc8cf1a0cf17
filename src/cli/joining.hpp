// The options that make a run one node of a cluster.
#pragma once

#include "cli/commands.hpp"
#include "host/console.hpp"
#include "outside/cluster/courier.hpp"

namespace tropism::cli {

/// For a complaint about the command line, which may quote a URL that was given to a misspelt option.
std::string hiding_secrets(std::string complaint);

/// The settings that `--cluster`, `--node` and `--place` come to.
std::vector<std::string> cluster_settings(const Options& options);

/// Null unless the program is placed on nodes. It has not joined yet. A stored run is given by its path.
/// A node takes NATS's secrets out of the environment, which children would inherit.
std::unique_ptr<Courier> courier_of(const Program& program, const Options& options, const std::filesystem::path& stored,
                                    Console& console);

}  // namespace tropism::cli

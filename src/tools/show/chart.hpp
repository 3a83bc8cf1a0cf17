// A protocol's states and arcs in words, from which its table and its diagrams are all made.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "language/compile/acls.hpp"

namespace tropism {

/// Who may move. Where nobody may speak, a deadline does.
enum class Turn : std::uint8_t { initiator, participant, either, timeout, nobody };

std::string_view name_of(Turn turn);

/// Its text is safe to print.
struct Chart {
  /// All the acts by which one party takes one state to another.
  struct Link {
    std::size_t to = 0;
    Turn by = Turn::initiator;
    std::vector<std::string> acts;
  };
  struct Node {
    std::string name;
    /// With its variables: `proposed(Task, Price)`.
    std::string label;
    Turn turn = Turn::nobody;
    Outcome outcome = Outcome::none;
    /// It stands for every state but `start` and the ends. Drawing its arcs once keeps a diagram readable.
    bool is_any = false;
    std::vector<Link> links;
  };

  std::string name;
  /// `start` comes first.
  std::vector<Node> nodes;
  /// Those that its arcs depend on. An arc that they have switched off is left out, with an end that only it led to.
  std::set<std::string> parameters;
};

Chart chart_of(const Acls::Definition& protocol);

}  // namespace tropism

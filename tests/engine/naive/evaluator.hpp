// A second, naive implementation of the language, against which the engine is tested. It shares only the parser with
// the engine. It has no indexes and keeps nothing between cycles that it could work out again: when in doubt, make it
// slower and plainer.
//
// It takes one valid file, in which all agents speak the same ACL. It leaves out imported source, parameters, `expect`,
// protocols that amend others, `consistent`, `entails`, `lookup`, open lists, arithmetic in heads, overflow, the
// limits, tabling and the library of built-ins but for `field`, `put` and `format`.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace naive {

/// The fields of one line of a JSON Lines transcript, without `reason`.
using Event = std::map<std::string, std::string>;

struct Run {
  std::vector<Event> events;
  int firings = 0;
  int refirings = 0;  // of an instance that had fired before
  int deferrals = 0;  // times that the filter made an instance wait
  /// By itself. If the rounds ran out, or the program was too heavy to solve naively, the events so far still stand.
  bool ended = false;
};

/// CSV files by name. Each cell is a number or a plain atom.
using Sheets = std::map<std::string, std::string>;

constexpr std::size_t usual_effort = 15'000'000;

/// Throws std::invalid_argument if the source does not parse.
Run evaluate(const std::string& source, int max_rounds, std::size_t most_effort = usual_effort,
             const Sheets& sheets = {});

}  // namespace naive

// The parts of a page's JSON, one to a file.
#pragma once

#include <boost/json/value.hpp>

#include "engine/runtime/world_view.hpp"
#include "tools/page/excerpt.hpp"

namespace tropism::page {

namespace json = boost::json;

struct Draft {
  NodeRuns& runs;
  const Request& request;
  const Excerpt& excerpt;
  json::object data;
  std::vector<std::string> notes;
};

/// Runs the stretch again, and calls `then` with each node's world at its end.
void add_minds(Draft& draft, const std::function<void(WorldView)>& then);
/// The first world gives the protocols, and each adds the agents that it knows of.
void add_protocols(Draft& draft, WorldView world);
void add_penalties(Draft& draft, const Program& program);

template <class Texts>
json::array array_of(const Texts& texts) {
  json::array array;
  array.reserve(texts.size());
  for (const std::string& text : texts) array.emplace_back(text);
  return array;
}

}  // namespace tropism::page

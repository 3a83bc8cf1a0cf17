// The JSON API: post a message, wait for events, list conversations. docs/http.md describes it.
#pragma once

#include "outside/http/server.hpp"

namespace tropism {

/// Callers may speak and read as these parties, and as no others.
void add_json_api(const HttpServer& server, Exchange& exchange, const std::vector<std::uint32_t>& parties);

}  // namespace tropism

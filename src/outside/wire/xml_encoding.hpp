// One message as XML: FIPA's encoding (SC00071), or PADE's.
#pragma once

#include "outside/wire/log_entry.hpp"

namespace tropism::wire {

/// Whether the text begins with the root element of either.
bool begins_xml_message(std::string_view text);

/// Fills a cleared entry from that element, and gives its length. Throws Malformed.
std::size_t read_xml_message(std::string_view text, LogEntry& entry);

}  // namespace tropism::wire

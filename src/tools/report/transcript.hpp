// Events as lines: aligned text for people, JSON Lines for programs.
#pragma once

#include <string>

#include "language/compile/program.hpp"
#include "record/json_lines.hpp"
#include "store/format.hpp"

namespace tropism {

struct Style {
  Format format = Format::text;
  Layout layout;
  bool colour = false;
};

/// Columns wide enough for the program's agents and for the performatives that its rules send.
Layout layout_of(const Program& program);

void append_event(std::string& out, const Event& event, const Style& style);
void append_text_line(std::string& out, const Event& event, const Style& style);

}  // namespace tropism

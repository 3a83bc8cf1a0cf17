// A transcript as a sequence diagram, for papers and READMEs.
#pragma once

#include <string>
#include <vector>

#include "record/event.hpp"
#include "tools/history/name_table.hpp"

namespace tropism {

struct Sequence {
  /// An arrow, or a note on the lifeline `from`. Its text is safe to print.
  struct Step {
    EventKind kind = EventKind::sent;
    std::uint64_t seq = 0;
    std::int64_t time = 0;
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::optional<std::uint32_t> conversation;
    std::string text;

    [[nodiscard]] bool is_arrow() const { return kind == EventKind::sent || is_refusal(kind); }
  };

  void add(const Event& event);

  NameTable agents;
  NameTable conversations;
  std::vector<Step> steps;
};

/// Mermaid's default `maxTextSize`.
constexpr std::size_t mermaid_most_characters = 50'000;

std::string mermaid_text(const Sequence& sequence);
std::string svg_text(const Sequence& sequence);

}  // namespace tropism

#include "tools/show/diagram.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tropism {
namespace {

/// How a kind of state looks. The caption says in words all that the colours do.
struct Look {
  std::string_view name;
  std::string_view caption;
  std::string_view ink;
  std::string_view fill;
};

constexpr std::array<Look, 5> turn_looks{{{"initiator", "initiator's turn", "#1d5fb4", "#e3eefc"},
                                          {"participant", "participant's turn", "#a35a00", "#fdf0d9"},
                                          {"either", "either's turn", "#6d43b0", "#efe8fb"},
                                          {"timeout", "waits for a deadline", "#5f6b7a", "#f1f3f5"},
                                          {"nobody", "no way out", "#5f6b7a", "#f1f3f5"}}};
constexpr Look success_look{"succeeds", "succeeds", "#1a7f37", "#ddf5e3"};
constexpr Look failure_look{"fails", "fails", "#b42332", "#fde7e9"};
constexpr Look any_look{"any", "all but start and the ends", "#5f6b7a", "#ffffff"};

const Look& look_of(Turn turn) { return turn_looks.at(static_cast<std::size_t>(turn)); }

const Look& look_of(const Chart::Node& node) {
  if (node.is_any) return any_look;
  if (node.outcome == Outcome::none) return look_of(node.turn);
  return node.outcome == Outcome::success ? success_look : failure_look;
}

std::string caption_of(const Chart::Node& node) {
  const std::string_view caption = look_of(node).caption;
  if (node.outcome == Outcome::none || node.turn == Turn::nobody) return std::string(caption);
  if (node.turn == Turn::timeout) return fmt::format("{}; has a deadline", caption);
  return fmt::format("{}; {} may go on", caption, name_of(node.turn));
}

bool needs_speaker(const Chart::Node& from, const Chart::Link& link) {
  return link.by != Turn::timeout && (from.is_any || from.turn != link.by);
}

bool is_alphanumeric(char character) {
  return (character >= '0' && character <= '9') || (character >= 'a' && character <= 'z') ||
         (character >= 'A' && character <= 'Z');
}

/// For Graphviz's HTML-like labels, which also expand `\N` and its kin.
std::string html(std::string_view text) {
  std::string out;
  for (const char character : text) {
    if (character == '\\') {
      out += "\\\\";
    } else if (std::string_view("&<>\"[]").find(character) != std::string_view::npos) {
      out += fmt::format("&#{};", static_cast<int>(character));
    } else {
      out += character;
    }
  }
  return out;
}

/// It becomes a tooltip in SVG, so it is the name wherever that needs no escapes.
std::string dot_id(const std::string& name, std::size_t index, std::string_view suffix = {}) {
  const bool is_plain = !name.empty() && std::ranges::all_of(name, [](char character) {
    return is_alphanumeric(character) || character == '_';
  });
  return is_plain ? fmt::format("\"{}{}\"", name, suffix) : fmt::format("\"#{}{}\"", index, suffix);
}

std::string dot_node(const Chart::Node& node) {
  const Look& look = look_of(node);
  const std::string_view border = node.is_any                     ? R"(, style="rounded,filled,dashed")"
                                  : node.outcome != Outcome::none ? ", peripheries=2"
                                                                  : "";
  return fmt::format(
      R"(label=<<b>{0}</b><br/><font point-size="9" color="{2}">{1}</font>>, color="{2}", fillcolor="{3}"{4})",
      html(node.label), caption_of(node), look.ink, look.fill, border);
}

/// A long act takes several lines, so that it does not push the states apart.
std::string wrapped(std::string_view act) {
  constexpr std::size_t widest = 28;
  std::string text = html(act);
  if (act.size() <= widest) return text;
  if (const std::size_t at = text.find("): "); at != std::string::npos) text.replace(at + 2, 1, "<br/>");
  for (const std::string_view joint : {" if ", " → "}) {
    if (const std::size_t at = text.find(joint); at != std::string::npos) text.insert(at, "<br/>");
  }
  return text;
}

std::string dot_label(const Chart::Node& from, const Chart::Link& link) {
  std::vector<std::string> lines;
  if (needs_speaker(from, link))
    lines.push_back(fmt::format(R"(<font point-size="9"><i>{}</i></font>)", name_of(link.by)));
  std::ranges::transform(link.acts, std::back_inserter(lines), wrapped);
  // The table's padding keeps the words off the lines.
  return fmt::format(R"(label=<<table border="0" cellspacing="0" cellpadding="4"><tr><td balign="left">{}</td></tr>)"
                     R"(</table>>, fontcolor="{}")",
                     fmt::join(lines, "<br/>"), look_of(link.by).ink);
}

/// What `any` leads to is drawn below the rest, with its own copies of the ends. Otherwise the exceptions cross the
/// main line all over.
class DotWriter {
 public:
  explicit DotWriter(const Chart& chart) : nodes_(chart.nodes), is_below_(nodes_.size(), nodes_.back().is_any) {
    if (!nodes_.back().is_any) return;
    std::set<std::size_t> exceptions;
    for (const Chart::Link& link : nodes_.back().links) {
      if (!nodes_[link.to].links.empty()) exceptions.insert(link.to);
    }
    for (std::vector<std::size_t> open{0}; !open.empty();) {
      const std::size_t index = open.back();
      open.pop_back();
      if (!is_below_[index] || exceptions.contains(index)) continue;
      is_below_[index] = false;
      for (const Chart::Link& link : nodes_[index].links) open.push_back(link.to);
    }
  }

  std::string statements() {
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      for (const Chart::Link& link : nodes_[index].links) draw(index, link);
    }
    // A protocol whose arcs are all switched off still has its start.
    place(0, false);
    if (nodes_.back().is_any && !hang_below(Outcome::success)) hang_below(Outcome::failure);
    return states_ + arcs_;
  }

 private:
  /// Invisible arcs push `any` down. The fewer there are, the less they disturb the layout.
  bool hang_below(Outcome outcome) {
    const std::size_t before = arcs_.size();
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      if (!is_below_[index] && nodes_[index].links.empty() && nodes_[index].outcome == outcome)
        arcs_ += fmt::format("  {} -> \"any\" [style=invis];\n", place(index, false));
    }
    return arcs_.size() > before;
  }

  std::string place(std::size_t index, bool from_below) {
    const bool is_copy = from_below && !is_below_[index] && nodes_[index].links.empty();
    std::string id = dot_id(nodes_[index].name, index, is_copy ? " again" : "");
    if (placed_.insert(id).second) states_ += fmt::format("  {} [{}];\n", id, dot_node(nodes_[index]));
    return id;
  }

  void draw(std::size_t index, const Chart::Link& link) {
    const Chart::Node& node = nodes_[index];
    const std::string from = place(index, false);
    const std::string to = place(link.to, is_below_[index]);
    const std::string pen =
        fmt::format(R"(color="{}"{})", look_of(link.by).ink, link.by == Turn::timeout ? ", style=dashed" : "");
    // Graphviz runs a busy state's other arcs through the label of a loop, but keeps them clear of a node.
    if (link.to == index && node.links.size() > 3) {
      const std::string bend = dot_id(node.name, index, fmt::format(" loop {}", &link - node.links.data()));
      states_ += fmt::format("  {} [{}, shape=plain, style=\"\", fontsize=11];\n", bend, dot_label(node, link));
      arcs_ +=
          fmt::format("  {0} -> {1} [{2}, arrowhead=none];\n  {1} -> {0} [{2}, constraint=false];\n", from, bend, pen);
      return;
    }
    // Heavier arcs are straighter, so the way to success runs down the page.
    arcs_ += fmt::format("  {} -> {} [{}, {}, weight={}];\n", from, to, dot_label(node, link), pen,
                         nodes_[link.to].outcome == Outcome::failure ? 1 : 4);
  }

  const std::vector<Chart::Node>& nodes_;
  std::vector<bool> is_below_;
  std::set<std::string> placed_;
  std::string states_;
  std::string arcs_;
};

}  // namespace

/// Mermaid reads its own syntax, HTML and Markdown in a label, so only what is known to be harmless is left alone.
std::string mermaid_label(std::string_view text) {
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char character = text[at];
    const bool in_word =
        at > 0 && at + 1 < text.size() && is_alphanumeric(text[at - 1]) && is_alphanumeric(text[at + 1]);
    // `direction LR` is a statement anywhere in a line.
    const bool is_harmless = is_alphanumeric(character) || static_cast<unsigned char>(character) >= 0x80 ||
                             std::string_view("(),='?").find(character) != std::string_view::npos ||
                             (character == '_' && in_word) || (character == ' ' && !out.ends_with("direction"));
    out += is_harmless ? std::string(1, character) : fmt::format("#{};", static_cast<int>(character));
  }
  return out;
}

std::string dot_text(const Chart& chart) {
  // Graphviz takes minutes to straighten and curve the arcs of a few hundred states.
  constexpr std::size_t most_to_polish = 80;
  const std::string_view haste = chart.nodes.size() > most_to_polish ? ", nslimit=1, splines=line" : "";
  const std::string out = fmt::format(R"(digraph {} {{
  graph [label=<<b>{}</b><br/> >, labelloc=t, fontname=Helvetica, fontsize=16, fontcolor="#1f2328", bgcolor=white,
         pad=0.25, nodesep=0.35, ranksep=0.4{}];
  node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=12, fontcolor="#1f2328", margin="0.18,0.08"];
  edge [fontname=Helvetica, fontsize=11, arrowsize=0.7, penwidth=1.2];
)",
                                      dot_id(chart.name, 0), html(chart.name), haste);
  return out + DotWriter(chart).statements() + "}\n";
}

std::string mermaid_text(const Chart& chart) {
  std::string states;
  std::string arcs = "  [*] --> s0\n";
  std::map<std::string_view, std::pair<const Look*, std::vector<std::string>>> classes;
  for (std::size_t index = 0; index < chart.nodes.size(); ++index) {
    const Chart::Node& node = chart.nodes[index];
    states += fmt::format("  state \"{}<br/>{}\" as s{}\n", mermaid_label(node.label), caption_of(node), index);
    auto& [look, members] = classes[look_of(node).name];
    look = &look_of(node);
    members.push_back(fmt::format("s{}", index));
    for (const Chart::Link& link : node.links) {
      std::vector<std::string> lines;
      const std::string speaker = needs_speaker(node, link) ? fmt::format("{} ", name_of(link.by)) : "";
      lines.reserve(link.acts.size());
      for (const std::string& act : link.acts) lines.push_back(speaker + mermaid_label(act));
      arcs += fmt::format("  s{} --> s{}: {}\n", index, link.to, fmt::join(lines, "<br/>"));
    }
  }
  std::string out = "stateDiagram-v2\n" + states + arcs;
  for (const auto& [name, entry] : classes) {
    out += fmt::format("  classDef {0} fill:{1},stroke:{2},color:#1f2328\n  class {3} {0}\n", name, entry.first->fill,
                       entry.first->ink, fmt::join(entry.second, ","));
  }
  return out;
}

}  // namespace tropism

#include "tools/show/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "tools/show/chart.hpp"

namespace tropism {
namespace {

using Row = std::vector<std::string>;

std::string table(const std::vector<Row>& rows, std::size_t indent) {
  // One long cell should not push the rest of every row off the screen.
  constexpr std::size_t widest = 60;
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (const std::size_t width = display_width(row[at]); width <= widest) widths[at] = std::max(widths[at], width);
    }
  }
  std::string out;
  for (const Row& row : rows) {
    out.append(indent, ' ');
    for (std::size_t at = 0; at < row.size(); ++at) {
      append_padded(out, row[at], widths[at]);
      out += "  ";
    }
    out.erase(out.find_last_not_of(' ') + 1) += '\n';
  }
  return out;
}

std::string line_of(const Sources& sources, Span span) {
  span = sources.origin(span);
  return fmt::format("{}:{}", sources[span.file].name, sources.position(span).line);
}

std::string clause(std::string_view word, const std::vector<std::string>& names) {
  return names.empty() ? "" : fmt::format(" {} {}", word, fmt::join(names, ", "));
}

std::string clause(std::string_view word, const std::vector<ast::Name>& names) {
  std::vector<std::string> texts(names.size());
  std::ranges::transform(names, texts.begin(), &ast::Name::text);
  return clause(word, texts);
}

std::string parent_clause(const ast::Protocol& protocol) {
  return (protocol.parent ? " extends " + protocol.parent->text : "") + (protocol.exclusive ? " exclusive" : "");
}

std::string heading(const Sources& sources, const std::string& title, Span span) {
  return safe(fmt::format("{}  ({})", title, line_of(sources, span))) + '\n';
}

std::string section(std::string_view title, const std::string& body) {
  return fmt::format("\n{}\n{}", safe(title), body.empty() ? "  none\n" : body);
}

std::string_view ending_of(const Chart::Node& node) {
  if (node.outcome == Outcome::none) return "";
  return node.outcome == Outcome::success ? "succeeds" : "fails";
}

std::string arcs_table(const Chart& chart, std::size_t indent) {
  std::vector<Row> rows{{"STATE", "TURN", "MOVE", "NEXT", "END"}};
  for (const Chart::Node& node : chart.nodes) {
    std::string state = node.label;
    for (const Chart::Link& link : node.links) {
      const Chart::Node& next = chart.nodes[link.to];
      for (const std::string& act : link.acts) {
        rows.push_back(
            {std::exchange(state, ""), std::string(name_of(link.by)), act, next.label, std::string(ending_of(next))});
      }
    }
  }
  if (chart.parameters.empty()) return table(rows, indent);
  return table(rows, indent) + fmt::format("{:{}}Parameters: {}\n", "", indent, fmt::join(chart.parameters, ", "));
}

/// Each arc and each end as a line of its own, for comparing two versions.
std::vector<std::string> statements_of(const Chart& chart) {
  std::vector<std::string> lines;
  for (const Chart::Node& node : chart.nodes) {
    for (const Chart::Link& link : node.links) {
      const std::string mover = link.by == Turn::timeout ? "" : fmt::format("{} ", name_of(link.by));
      for (const std::string& act : link.acts)
        lines.push_back(fmt::format("{} -> {} : {}{}", node.name, chart.nodes[link.to].name, mover, act));
    }
  }
  for (const Chart::Node& node : chart.nodes) {
    if (node.outcome != Outcome::none) lines.push_back(fmt::format("{} at {}", ending_of(node), node.name));
  }
  return lines;
}

std::string amendments(const Acls::Definition& older, const Acls::Definition& newer) {
  const std::vector<std::string> before = statements_of(chart_of(older));
  const std::vector<std::string> after = statements_of(chart_of(newer));
  std::string out;
  const auto list = [&](char sign, const std::vector<std::string>& lines, const std::vector<std::string>& others) {
    for (const std::string& line : lines) {
      if (std::ranges::find(others, line) == others.end()) out += fmt::format("    {} {}\n", sign, line);
    }
  };
  list('-', before, after);
  list('+', after, before);
  return out;
}

std::string answers_text(const Acls::Definition& reply) { return fmt::to_string(fmt::join(reply.answers, " | ")); }

bool is_conduct(const Acls::Key& key) { return key.first == Acls::penalty || key.first == Acls::treatment; }

std::string conduct_line(const Acls::Key& key, const Acls::Definition& definition) {
  return key.first == Acls::penalty ? fmt::format("penalty {} = {}", key.second, definition.meaning)
                                    : fmt::format("treat {} as {}", key.second, definition.meaning);
}

std::string changes_text(Catalogue& catalogue, const ast::Acl& acl) {
  std::string added;
  std::string changed;
  for (const auto& [key, rivals] : catalogue.definitions(acl)) {
    const Acls::Definition& own = rivals.front();
    if (own.owner != &acl) continue;
    if (key.first == Acls::precondition) {
      (catalogue.inherited(acl, key) == nullptr ? added : changed) += fmt::format("  feasible {}\n", safe(key.second));
      continue;
    }
    const auto meaning = [&, part = key.first](const Acls::Definition& definition) {
      return part == Acls::reply ? answers_text(definition) : definition.meaning;
    };
    std::string line = is_conduct(key) ? conduct_line(key, own)
                       : key.first == Acls::protocol
                           ? "protocol " + key.second + parent_clause(Catalogue::declaration(own))
                       : key.first == Acls::reply ? fmt::format("reply {} -> {}", key.second, meaning(own))
                                                  : fmt::format("performative {}: {}", key.second, meaning(own));
    const Acls::Definition* older = catalogue.inherited(acl, key);
    if (older == nullptr) {
      added += fmt::format("  {}\n", safe(line));
    } else if (older->meaning != own.meaning) {
      const bool is_protocol = key.first == Acls::protocol;
      line += is_protocol ? fmt::format("  (against {}'s)", older->owner->name.text)
                          : fmt::format("  (in {}: {})", older->owner->name.text, meaning(*older));
      changed += fmt::format("  {}\n{}", safe(line), is_protocol ? amendments(*older, own) : "");
    }
  }
  return section("Adds" + clause("to", acl.parents), added) + section("Changes" + clause("in", acl.parents), changed);
}

/// As written, moved to the given margin.
std::string source_text(const Sources& sources, Span span, std::string_view margin) {
  const std::size_t column = sources.position(span).column - 1;
  std::string out;
  for (std::string_view text = sources.text(span); !text.empty();) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    out += fmt::format("{}{}\n", margin,
                       safe(line.substr(std::min({column, line.find_first_not_of(" \t"), line.size()}))));
  }
  return out;
}

/// Nothing, for an ACL that has none.
std::string preconditions_text(Catalogue& catalogue, const ast::Acl& acl) {
  std::string out;
  const ast::Acl* origin = &acl;
  for (const auto& [key, rivals] : catalogue.definitions(acl)) {
    for (const auto& [owner, clause] : rivals.front().clauses) {
      if (std::exchange(origin, owner) != owner) out += fmt::format("  // from {}\n", safe(owner->name.text));
      out += source_text(catalogue.sources(), clause->span, "  ");
    }
  }
  return out.empty() ? out : section("Preconditions", out);
}

std::string rules_text(const Sources& sources, const PlanEntry& plan, RuleKind kind) {
  // Facts and knowledge rules are short and replace nothing, so their origins fit beside them.
  const bool is_named = kind != RuleKind::statement && kind != RuleKind::knowledge;
  std::string out;
  std::vector<Row> rows;
  for (const RuleEntry& rule : plan.rules) {
    if (rule.kind != kind) continue;
    const auto origin = [&](const RuleEntry::Origin& each) {
      return fmt::format("{} ({})", each.owner, line_of(sources, each.span));
    };
    const std::string_view text = sources.text(rule.origin.span);
    if (!is_named && text.find('\n') == std::string_view::npos) {
      rows.push_back({std::string(text), "// from " + origin(rule.origin)});
      continue;
    }
    out += table(std::exchange(rows, {}), 2);
    out += fmt::format("  // from {}\n", safe(origin(rule.origin)));
    for (const RuleEntry::Origin& older : rule.replaced)
      out += fmt::format("  // replaces that of {}\n", safe(origin(older)));
    out += source_text(sources, rule.origin.span, "  ");
  }
  return out + table(rows, 2);
}

}  // namespace

std::string contents_text(const Catalogue& catalogue, bool shipped) {
  std::vector<Row> rows;
  const auto add = [&](std::string title, Span span) {
    rows.push_back({std::move(title), line_of(catalogue.sources(), span)});
  };
  const auto links = [](const ast::Body& body) {
    return clause("extends", body.parents) + clause("speaks", body.speaks) +
           (body.inhabits ? " inhabits " + body.inhabits->text : "");
  };
  for (const ast::File* file : catalogue.files(shipped)) {
    for (const auto& [name, value] : file->parameters)
      add(fmt::format("param {} = {}", name.text, catalogue.sources().text(value.span)), name.span);
    for (const ast::Acl& acl : file->acls) {
      add("acl " + acl.name.text + clause("extends", acl.parents), acl.name.span);
      for (const ast::Protocol& protocol : acl.protocols)
        add("  protocol " + protocol.name.text + parent_clause(protocol), protocol.name.span);
    }
    for (const ast::Plan& plan : file->plans) add("plan " + plan.name.text + links(plan.body), plan.name.span);
    for (const ast::Agent& agent : file->agents)
      add((agent.is_environment ? "environment " : "agent ") + catalogue.title(agent) + links(agent.body),
          agent.name.span);
  }
  return table(rows, 0);
}

std::string acl_text(Catalogue& catalogue, const ast::Acl& acl) {
  const Acls::Definitions& definitions = catalogue.definitions(acl);
  std::vector<Row> performatives;
  std::vector<Row> protocols;
  std::vector<Row> conduct;
  std::vector<Row> replies{{"AFTER", "THE OTHER MAY SEND"}};
  std::string tables;
  for (const auto& [key, rivals] : definitions) {
    const Acls::Definition& definition = rivals.front();
    const std::string origin = definition.owner == &acl ? "" : "from " + definition.owner->name.text;
    if (key.first == Acls::performative) {
      performatives.push_back({key.second, definition.meaning, origin});
      const auto reply = definitions.find({Acls::reply, key.second});
      replies.push_back({key.second, reply == definitions.end() ? "null" : answers_text(reply->second.front())});
    } else if (is_conduct(key)) {
      conduct.push_back({conduct_line(key, definition), origin});
    } else if (key.first == Acls::protocol) {
      protocols.push_back({key.second + parent_clause(Catalogue::declaration(definition)), origin});
      tables += fmt::format("\n  {}\n{}", safe(key.second), arcs_table(chart_of(definition), 4));
    }
  }
  return heading(catalogue.sources(), "acl " + acl.name.text + clause("extends", acl.parents), acl.name.span) +
         section("Performatives", table(performatives, 2)) + section("Protocols", table(protocols, 2)) +
         (conduct.empty() ? "" : section("Commitments", table(conduct, 2))) +
         section("Replies", performatives.empty() ? tables : "  no_protocol\n" + table(replies, 4) + tables) +
         preconditions_text(catalogue, acl) + (acl.parents.empty() ? "" : changes_text(catalogue, acl));
}

std::string protocol_text(const Sources& sources, const Acls::Definition& protocol) {
  const ast::Protocol& declared = Catalogue::declaration(protocol);
  const std::string title =
      fmt::format("protocol {}.{}{}", protocol.owner->name.text, declared.name.text, parent_clause(declared));
  return heading(sources, title, declared.name.span) + '\n' + arcs_table(chart_of(protocol), 2);
}

std::string plan_text(const Sources& sources, const PlanEntry& plan) {
  constexpr std::array<std::pair<RuleKind, std::string_view>, 5> sets{{{RuleKind::trigger, "Triggers"},
                                                                       {RuleKind::tropism, "Tropisms"},
                                                                       {RuleKind::action, "Actions"},
                                                                       {RuleKind::knowledge, "Knowledge"},
                                                                       {RuleKind::statement, "Initial state"}}};
  const RuleSet* habitat = plan.compiled->habitat;
  std::string out = heading(sources,
                            (plan.compiled->environment ? "environment " : (plan.is_agent ? "agent " : "plan ")) +
                                plan.name + clause("extends", plan.parents) + clause("speaks", plan.speaks) +
                                (habitat != nullptr ? " inhabits " + std::string(habitat->environment.text()) : ""),
                            plan.span);
  for (const auto& [kind, title] : sets) out += section(title, rules_text(sources, plan, kind));
  return out;
}

}  // namespace tropism

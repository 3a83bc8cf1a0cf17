#include "tools/show/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "language/term/arithmetic.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

using Arcs = std::vector<const Arc*>;

Turn mover_of(const Arc& arc) {
  if (!arc.performative) return Turn::timeout;
  return arc.role == Role::initiator ? Turn::initiator : Turn::participant;
}

Turn turn_of(const Arcs& arcs) {
  const auto moves = [&](Turn turn) {
    return std::ranges::any_of(arcs, [&](const Arc* arc) { return mover_of(*arc) == turn; });
  };
  if (moves(Turn::initiator)) return moves(Turn::participant) ? Turn::either : Turn::initiator;
  if (moves(Turn::participant)) return Turn::participant;
  return arcs.empty() ? Turn::nobody : Turn::timeout;
}

std::span<const Term> arguments_of(Term state) { return state.has_node() ? state.args() : std::span<const Term>{}; }

/// A test such as `$deadline > 0` is settled before the run, which is how a parameter switches an arc off.
std::optional<bool> settled_test(const Arc& arc) {
  const Term test = arc.test;
  if (!test || !test.is_ground() || test.sense() < Sense::less || test.sense() > Sense::at_least) return std::nullopt;
  if (!test.arg(0).is_number() || !test.arg(1).is_number()) return std::nullopt;
  return in_order(test.sense(), test.arg(0), test.arg(1));
}

bool is_off(const Arc& arc) { return !settled_test(arc).value_or(true); }

std::string deadline_of(const Arc& arc) {
  const std::string plain = "after " + to_string(arc.content);
  const std::string test = settled_test(arc).has_value() ? "" : arc.text.substr(plain.size());
  const std::string delay = arc.content.is_small() ? duration_text(arc.content.integer()) : "";
  // The language has no `1.5s`.
  return (delay.empty() || delay.find('.') != std::string::npos ? plain : "after " + delay) + test;
}

void add_parameters(const ast::Expr& expr, std::set<std::string>& names) {
  if (expr.form == ast::Form::parameter) names.insert(safe(expr.text));
  for (const ast::Expr& arg : expr.args) add_parameters(arg, names);
}

class Charter {
 public:
  explicit Charter(const Acls::Definition& definition) : protocol_(*definition.protocol) {
    std::size_t any_messages = 0;
    std::size_t any_timeouts = 0;
    for (const ProtocolDraft::Line& line : definition.draft->lines) {
      if (line.source->text == "any") ++(line.arc->mover == ast::Mover::timeout ? any_timeouts : any_messages);
    }
    for (const State& state : protocol_.states) {
      if (state.ended && !is_entered(state)) continue;
      places_.emplace(&state, states_.size());
      states_.push_back({&state, {}, {}});
    }
    for (std::size_t index = 0; index < states_.size(); ++index) {
      // The compiler has put a copy of the `any` arcs last in each state that they cover.
      const State& state = *states_[index].state;
      const bool covered = index > 0 && state.outcome == Outcome::none;
      if (covered) any_.clear();
      split(state.arcs, covered ? any_messages : 0, index);
      split(state.timeouts, covered ? any_timeouts : 0, index);
    }
  }

  Chart chart() {
    name_variables(any_, nullptr, true);
    for (const bool targets : {true, false}) {
      for (const Entry& entry : states_) name_variables(entry.arcs, entry.state, targets);
    }
    Chart chart{safe(protocol_.name.text()), {}, {}};
    for (const Entry& entry : states_) {
      const Outcome outcome = entry.state->outcome;
      const Turn turn = turn_of(entry.arcs.empty() && outcome == Outcome::none ? any_ : entry.arcs);
      chart.nodes.push_back({safe(entry.state->name.text()), safe(entry.label()), turn, outcome, false,
                             links(entry.arcs, entry.variables)});
    }
    if (!any_.empty()) chart.nodes.push_back({"any", "any", turn_of(any_), Outcome::none, true, links(any_, {})});
    return chart;
  }

 private:
  struct Entry {
    const State* state;
    Arcs arcs;
    std::vector<std::string> variables;

    [[nodiscard]] std::string label() const {
      const std::string name = to_string(state->name);
      return variables.empty() ? name : fmt::format("{}({})", name, fmt::join(variables, ", "));
    }
  };

  [[nodiscard]] bool is_entered(const State& end) const {
    const auto enters = [&](const Arc& arc) { return arc.next == &end && !is_off(arc); };
    return std::ranges::any_of(protocol_.states, [&](const State& state) {
      return std::ranges::any_of(state.arcs, enters) || std::ranges::any_of(state.timeouts, enters);
    });
  }

  void split(const std::vector<Arc>& arcs, std::size_t shared, std::size_t index) {
    for (std::size_t at = 0; at < arcs.size(); ++at) {
      if (is_off(arcs[at])) continue;
      (at + shared < arcs.size() ? states_[index].arcs : any_).push_back(&arcs[at]);
    }
  }

  /// Each argument of a state is called by the first name that an arc gives it.
  void name_variables(const Arcs& arcs, const State* source, bool targets) {
    for (const Arc* arc : arcs) {
      std::vector<std::string>& names = states_[places_.at(targets ? arc->next : source)].variables;
      const std::span<const Term> arguments = arguments_of(targets ? arc->target : arc->source);
      if (names.empty()) names.assign(arguments.size(), "_");
      for (std::size_t at = 0; at < std::min(names.size(), arguments.size()); ++at) {
        if (names[at] == "_" && arguments[at].tag() == Term::Tag::slot) names[at] = to_string(arguments[at]);
      }
    }
  }

  /// The source and the target are spelt out only where the states' labels would mislead.
  [[nodiscard]] std::string act_of(const Arc& arc, const std::vector<std::string>& variables) const {
    std::string text = arc.performative ? arc.text : deadline_of(arc);
    const auto agrees = [](Term argument, const std::string& name) {
      return argument == Term::anonymous() || to_string(argument) == name;
    };
    if (arc.source != Term::anonymous() && !std::ranges::equal(arguments_of(arc.source), variables, agrees))
      text = fmt::format("in {}: {}", to_string(arc.source), text);
    if (const std::string target = to_string(arc.target); target != states_[places_.at(arc.next)].label())
      text += " → " + target;
    return safe(text);
  }

  [[nodiscard]] std::vector<Chart::Link> links(const Arcs& arcs, const std::vector<std::string>& variables) const {
    std::vector<Chart::Link> made;
    for (auto arc = arcs.begin(); arc != arcs.end(); ++arc) {
      const std::size_t to = places_.at((*arc)->next);
      const Turn by = mover_of(**arc);
      auto link = std::ranges::find_if(made, [&](const Chart::Link& each) { return each.to == to && each.by == by; });
      // The first arc that fits is taken, so one may not be listed ahead of an earlier rival.
      const bool has_rival = std::any_of(arcs.begin(), arc, [&](const Arc* earlier) {
        return earlier->performative == (*arc)->performative && mover_of(*earlier) == by &&
               earlier->next != (*arc)->next;
      });
      if (link == made.end() || has_rival) link = made.insert(made.end(), {to, by, {}});
      link->acts.push_back(act_of(**arc, variables));
    }
    return made;
  }

  const Protocol& protocol_;
  std::vector<Entry> states_;
  std::map<const State*, std::size_t> places_;
  Arcs any_;
};

}  // namespace

std::string_view name_of(Turn turn) {
  constexpr std::array<std::string_view, 5> names{"initiator", "participant", "either", "timeout", "nobody"};
  return names.at(static_cast<std::size_t>(turn));
}

Chart chart_of(const Acls::Definition& protocol) {
  Chart chart = Charter(protocol).chart();
  for (const ProtocolDraft::Line& line : protocol.draft->lines) {
    add_parameters(*line.act, chart.parameters);
    if (line.arc->test) add_parameters(*line.arc->test, chart.parameters);
  }
  return chart;
}

}  // namespace tropism

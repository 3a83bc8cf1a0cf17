#include "language/compile/protocols.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/errors.hpp"
#include "language/term/arithmetic.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

using ast::Expr;
using ast::Form;
using ast::Mover;
using Line = ProtocolDraft::Line;

bool same_place(const Line& left, const Line& right) {
  return left.source->text == right.source->text && left.arc->mover == right.arc->mover &&
         (left.arc->mover == Mover::timeout || left.act->text == right.act->text);
}

Protocol& new_protocol(Program& program, std::string_view name) {
  Protocol& protocol = program.protocols.emplace_back();
  protocol.name = program.terms.atom(name);
  protocol.states.resize(2);
  protocol.states[0].name = program.terms.atom("start");
  protocol.states[1].name = program.terms.atom("broken");
  protocol.states[1].outcome = Outcome::failure;
  protocol.states[1].ended = true;
  return protocol;
}

class ProtocolBuilder {
 public:
  ProtocolBuilder(const Compilation& compilation, Parameters& parameters, const ast::Name& name)
      : compilation_(compilation), parameters_(parameters), protocol_(new_protocol(compilation.program, name.text)) {
    source_.protocol = &protocol_;
    source_.name = name.span;
    states_["start"] = {&protocol_.states.front(), name.span};
    states_["broken"] = {&protocol_.states[1], name.span};
  }

  const Protocol& build(const ProtocolDraft& draft, const std::vector<std::string>& performatives) {
    protocol_.exclusive = draft.exclusive;
    for (const Line& line : draft.lines) {
      if (line.source->text != "any") declare(*line.source);
      declare(line.arc->target);
    }
    for (const ast::Name* name : draft.successes) conclude(*name, Outcome::success);
    for (const ast::Name* name : draft.failures) conclude(*name, Outcome::failure);
    for (const bool any : {false, true}) {
      for (const Line& line : draft.lines) {
        if ((line.source->text == "any") == any) place(line, compile(line, performatives));
      }
    }
    for (const auto& [name, known] : states_) finish(name, *known.state, known.span);
    compilation_.program.protocol_sources.push_back(std::move(source_));
    return protocol_;
  }

 private:
  struct Known {
    State* state = nullptr;
    Span span;
  };

  void declare(const Expr& state) {
    if (states_.contains(state.text)) return;
    State& made = protocol_.states.emplace_back();
    made.name = compilation_.program.terms.atom(state.text);
    states_[state.text] = {&made, state.span};
  }

  void conclude(const ast::Name& name, Outcome outcome) {
    const auto found = states_.find(name.text);
    if (found == states_.end() || name.text == "start") {
      std::vector<std::string> known;
      for (const State& state : protocol_.states | std::views::drop(2)) known.emplace_back(state.name.text());
      if (const auto meant = nearest(name.text, known)) meant_ends_.insert(*meant);
      compilation_.error(name.span,
                         fmt::format("protocol `{}` has no end state `{}`", protocol_.name.text(), name.text),
                         suggest(name.text, known, "its states are " + listing(known)));
    } else if (State& state = *found->second.state; state.outcome != Outcome::none && state.outcome != outcome) {
      compilation_.error(name.span, fmt::format("the state `{}` both succeeds and fails", name.text),
                         "name it in one of `succeeds at` and `fails at`");
    } else {
      state.outcome = outcome;
    }
  }

  void check_ends(const Line& line) const {
    const Expr& target = line.arc->target;
    if (line.source->text == "start" && line.arc->mover != Mover::initiator) {
      compilation_.error(line.source->span, "only the initiator can leave `start`",
                         "begin with `start -> STATE : initiator PERFORMATIVE.`");
    }
    if (line.source->text == "broken") {
      compilation_.error(line.source->span, "no arc can leave `broken`",
                         "it is the built-in end state of a thread whose peer is gone");
    }
    if (target.text == "start" || target.text == "any") {
      compilation_.error(target.span, fmt::format("no arc can lead to `{}`", target.text),
                         "give the state a name of its own");
    }
  }

  Arc compile(const Line& line, const std::vector<std::string>& performatives) {
    check_ends(line);
    std::vector<Slot> slots;
    Patterns patterns(compilation_, parameters_, slots);
    patterns.selfless = "a protocol, which both sides and any observer must read alike";
    const auto matched = [&](const Expr& expr) {
      const Term term = patterns.pattern(expr);
      patterns.bind(expr);
      return term;
    };
    Arc arc;
    arc.role = line.arc->mover == Mover::participant ? Role::participant : Role::initiator;
    arc.source = line.source->args.empty() ? Term::anonymous() : matched(*line.source);
    if (line.arc->mover == Mover::timeout) {
      arc.content = delay(patterns, *line.act);
      arc.text = "after " + to_string(arc.content);
    } else {
      const Expr& act = *line.act;
      check_performative(compilation_, {act.text, act.span}, performatives);
      if (act.args.size() > 1) {
        compilation_.error(act.span, "an arc names only the content of a message",
                           fmt::format("write `{}(Content)`", act.text));
      }
      arc.performative = compilation_.program.terms.atom(act.text);
      arc.content = act.args.empty() ? Term::anonymous() : matched(act.args[0]);
      arc.text = act.args.empty() ? act.text : fmt::format("{}({})", act.text, to_string(arc.content));
    }
    if (line.arc->test) {
      check_test(patterns, *line.arc->test);
      arc.test = patterns.pattern(*line.arc->test);
      arc.text += arc.test.sense() == Sense::disjunction ? fmt::format(" if ({})", to_string(arc.test))
                                                         : " if " + to_string(arc.test);
    }
    arc.target = patterns.value(line.arc->target);
    arc.next = states_.at(line.arc->target.text).state;
    arc.slots = patterns.slot_count();
    return arc;
  }

  Term delay(Patterns& patterns, const Expr& expr) const {
    const Term term = patterns.value(expr);
    try {
      if (term.is_ground()) milliseconds(term);
    } catch (const RuleError& error) {
      compilation_.error(expr.span, error.what(), "write a duration, as in `after 30s`");
    }
    return term;
  }

  void check_test(Patterns& patterns, const Expr& test) const {
    if (is_connective(test)) {
      for (const Expr& part : test.args) check_test(patterns, part);
    } else if (test.form == Form::equal) {
      patterns.pattern(test);
      patterns.bind(test, Bound::maybe);
    } else if (test.form == Form::unequal) {
      patterns.require_named_bound(test);
    } else if (is_comparison(test)) {
      patterns.value(test);
    } else if (test.form != Form::atom || test.text != "true") {
      compilation_.error(test.span, "an arc's test can only compare terms",
                         "it sees the state and the content but no beliefs, so that any observer can check it");
    }
  }

  void place(const Line& line, Arc arc) {
    arc.line = static_cast<std::uint32_t>(source_.lines.size());
    source_.lines.push_back(
        {line.source->span, line.act->span, line.arc->target.span, line.source->text == "any", line.inherited});
    const auto add = [&](State& state) { (arc.performative ? state.arcs : state.timeouts).push_back(arc); };
    if (line.source->text != "any") return add(*states_.at(line.source->text).state);
    for (State& state : protocol_.states | std::views::drop(2)) {
      if (state.outcome == Outcome::none) add(state);
    }
  }

  void finish(const std::string& name, State& state, Span span) const {
    const auto from_any = [&](const Arc& arc) { return source_.lines[arc.line].from_any; };
    for (Arc& arc : state.arcs) arc.is_way_out = from_any(arc) && !from_any(state.arcs.front());
    state.ended = state.arcs.empty() && state.timeouts.empty();
    if (!state.ended || state.outcome != Outcome::none || name == "any" || meant_ends_.contains(name)) return;
    if (name == "start") {
      return compilation_.error(span, fmt::format("protocol `{}` has no arc out of `start`", protocol_.name.text()),
                                "begin with `start -> STATE : initiator PERFORMATIVE.`");
    }
    compilation_.error(span, fmt::format("the state `{}` has no way out, and is not an end state", name),
                       "name it in `succeeds at` or `fails at`, or add an arc that leaves it");
  }

  const Compilation& compilation_;
  Parameters& parameters_;
  Protocol& protocol_;
  ProtocolSource source_;
  std::map<std::string, Known> states_;
  /// Those that a misspelt name in `succeeds at` or `fails at` was meant for.
  std::set<std::string> meant_ends_;
};

}  // namespace

void ProtocolDraft::amend(const ast::Protocol& amendment) {
  exclusive = exclusive || amendment.exclusive;
  std::vector<Line> added;
  for (const ast::Arc& arc : amendment.arcs) {
    for (const Expr& source : arc.sources) {
      for (const Expr& act : arc.acts) added.push_back({&arc, &source, &act});
    }
  }
  for (Line& old : lines) old.inherited = true;
  std::vector<Line> amended;
  std::vector<bool> placed(added.size());
  for (const Line& old : lines) {
    bool replaced = false;
    for (std::size_t index = 0; index < added.size(); ++index) {
      if (!same_place(old, added[index])) continue;
      if (!placed[index]) amended.push_back(added[index]);
      placed[index] = replaced = true;
    }
    if (!replaced) amended.push_back(old);
  }
  for (std::size_t index = 0; index < added.size(); ++index) {
    if (!placed[index]) amended.push_back(added[index]);
  }
  lines = std::move(amended);
  // An amendment can remove the only arc into an inherited end state, which it has no way to take off the lists.
  const auto is_gone = [&](const ast::Name* end) {
    return std::ranges::none_of(
        lines, [&](const Line& line) { return line.arc->target.text == end->text || line.source->text == end->text; });
  };
  std::erase_if(successes, is_gone);
  std::erase_if(failures, is_gone);
  for (const ast::Name& name : amendment.successes) successes.push_back(&name);
  for (const ast::Name& name : amendment.failures) failures.push_back(&name);
}

const Protocol& build_protocol(const Compilation& compilation, Parameters& parameters, const ast::Name& name,
                               const ProtocolDraft& draft, const std::vector<std::string>& performatives) {
  return ProtocolBuilder(compilation, parameters, name).build(draft, performatives);
}

const Protocol& build_no_protocol(Program& program, const std::vector<Performative>& performatives,
                                  const Answers& answers) {
  Protocol& protocol = new_protocol(program, "no_protocol");
  protocol.is_no_protocol = true;
  std::map<std::pair<std::string_view, Role>, State*> states;
  for (const Performative& performative : performatives) {
    for (const Role speaker : {Role::initiator, Role::participant}) {
      State& state = protocol.states.emplace_back();
      state.name = performative.name;
      state.speaker = speaker;
      states[{performative.name.text(), speaker}] = &state;
    }
  }
  const auto allow = [&](State& from, Role speaker, std::string_view performative) {
    const State* next = states.at({performative, speaker});
    from.arcs.push_back({speaker,
                         next->name,
                         Term::anonymous(),
                         Term::anonymous(),
                         {},
                         next->name,
                         next,
                         0,
                         std::string(performative)});
  };
  static const std::vector<std::string> only_null{"null"};
  for (State& state : protocol.states | std::views::drop(2)) {
    if (state.speaker == Role::initiator) allow(protocol.states.front(), Role::initiator, state.name.text());
    const auto line = answers.find(state.name.text());
    for (const std::string& answer : line == answers.end() ? only_null : line->second) {
      if (answer == "null") {
        state.outcome = Outcome::success;
      } else {
        allow(state, other(state.speaker), answer);
      }
    }
    state.ended = state.arcs.empty();
  }
  return protocol;
}

std::string canonical_text(const Protocol& protocol) {
  std::set<std::string> states;
  for (const State& state : protocol.states) {
    std::string text = fmt::format("{} {}", state.name.text(), static_cast<int>(state.outcome));
    for (const auto* arcs : {&state.arcs, &state.timeouts}) {
      for (const Arc& arc : *arcs)
        text += fmt::format(";{} {} {} {}", to_string(arc.source), name_of(arc.role), arc.text, to_string(arc.target));
    }
    states.insert(std::move(text));
  }
  return fmt::format("{} {}", protocol.exclusive, fmt::join(states, "\n"));
}

std::vector<std::string> performative_names(const Language& language) {
  std::vector<std::string> names;
  names.reserve(language.performatives.size());
  for (const Performative& performative : language.performatives) names.emplace_back(performative.name.text());
  return names;
}

bool check_performative(const Compilation& compilation, const ast::Name& name, const std::vector<std::string>& known) {
  if (std::ranges::find(known, name.text) != known.end()) return true;
  compilation.error(name.span, fmt::format("unknown performative `{}`", name.text),
                    suggest(name.text, known, "the performatives here are " + listing(known)));
  return false;
}

void misshapen_act(const Compilation& compilation, const ast::Name& name) {
  compilation.error(name.span, fmt::format("`{}` takes a receiver and a content", name.text),
                    fmt::format("write `{0}(Receiver, Content)` or `{0}(Receiver, Content, Protocol)`", name.text));
}

void unknown_protocol(const Compilation& compilation, const ast::Name& name, const std::vector<std::string>& known) {
  compilation.error(name.span, fmt::format("unknown protocol `{}`", name.text),
                    suggest(name.text, known, "the protocols here are " + listing(known)));
}

}  // namespace tropism

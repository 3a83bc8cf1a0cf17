#include "tools/verify/outsiders.hpp"

#include "language/compile/walk.hpp"
#include "language/protocol/reply.hpp"
#include "language/term/print.hpp"

namespace tropism::verify {

Outsiders::Outsiders(Sandbox& sandbox, Liberties its_liberties)
    : liberties(its_liberties), sandbox_(sandbox), suggestions_(sandbox.program()) {}

std::vector<Hearing> Outsiders::hearings(const Line& line, Term performative) {
  const auto [all, is_new] = hearings_.try_emplace(&line.hearer.rules);
  if (is_new) all->second = hearings_in(line.hearer.rules, line.world.terms);
  Bindings& bindings = line.world.bindings;
  bindings.become(line.hearer.name, line.hearer.number);
  std::vector<Hearing> found;
  std::ranges::copy_if(all->second, std::back_inserter(found), [&](const Hearing& hearing) {
    const Bindings::Scope scope(bindings);
    Term* frame = bindings.frame(hearing.rule->outline->slots.size());
    return hearing.performative == performative && (line.conversation || hearing.rule->kind != RuleKind::nested) &&
           bindings.match(hearing.sender, frame, line.party.name) &&
           bindings.match(hearing.protocol, frame, line.protocol.name);
  });
  return found;
}

/// An arc's own pattern and test suggest contents too, with the values that the thread's state has now.
void Outsiders::add_for_arc(const Line& line, const Arc& arc, std::vector<Term>& contents) const {
  if (arc.content == Term::anonymous()) return;
  Bindings& bindings = line.world.bindings;
  const Bindings::Scope scope(bindings);
  Term* frame = bindings.frame(arc.slots);
  if (!bindings.match(arc.source, frame, line.standing.term)) return;
  const auto value_of = [&](Term pattern) {
    try {
      bindings.reset_work();
      return bindings.try_build(pattern, frame);
    } catch (const RuleError&) {
      return Term{};
    }
  };
  std::vector<Term> values;
  for_each_part(arc.test, [&](Term test) {
    if (test.sense() < Sense::equal || test.sense() > Sense::at_least) return;
    for (const Term side : test.args()) {
      if (const Term value = value_of(side))
        std::ranges::copy(around(line.world.terms, value), std::back_inserter(values));
    }
  });
  const auto fits = [&](Term content) {
    const Bindings::Scope attempt(bindings);
    return reply(bindings, line.standing, line.role, arc.performative, content).state == arc.next &&
           bindings.match(arc.content, frame, content);
  };
  if (values.empty() && std::ranges::any_of(contents, fits)) return;
  if (values.empty() || !std::ranges::all_of(values, &Term::is_number)) values.push_back(suggestions_.other);
  const std::function<Term(Term, Term)> fill = [&](Term pattern, Term value) {
    if (const Term known = value_of(pattern)) return known;
    if (!pattern.is_open()) return pattern == Term::anonymous() ? suggestions_.other : value;
    std::vector<Term> args;
    for (const Term arg : pattern.args()) args.push_back(fill(arg, value));
    return line.world.terms.intern(pattern.functor(), args.data(), false);
  };
  for (const Term value : values) contents.push_back(fill(arc.content, value));
}

std::vector<Term> Outsiders::suggested(const Line& line, Term performative, const std::vector<Hearing>& heard) {
  std::vector<Term> contents;
  const auto add = [&](const auto& pattern) {
    std::ranges::copy(suggestions_.of(pattern, line.hearer.name), std::back_inserter(contents));
  };
  std::ranges::for_each(heard, add);
  if (heard.empty()) contents.push_back(suggestions_.other);
  for (const State& state : line.protocol.states) {
    for (const Arc& arc : state.arcs) {
      if (arc.role == line.role && arc.performative == performative && arc.target.is_open()) add(arc);
    }
  }
  return contents;
}

std::vector<Term> Outsiders::contents_for(const Line& line, Term performative) {
  const std::vector<Hearing> heard = hearings(line, performative);
  if (heard.empty() && !line.conversation) return {};
  const auto [known, is_new] = suggested_.try_emplace(
      {line.party.index, (2 * line.hearer.index) + (line.conversation ? 1 : 0), &line.protocol, performative.hash()});
  if (is_new)
    known->second = liberties.contents ? elements_of(liberties.contents) : suggested(line, performative, heard);
  std::vector<Term> contents = known->second;
  for (const Arc& arc : line.standing.state->arcs) {
    if (arc.role == line.role && arc.performative == performative) add_for_arc(line, arc, contents);
  }
  return contents;
}

void Outsiders::add_sayings(const Line& line, std::vector<const Saying*>& sayings) {
  for (const std::string& act : acts_of(*line.standing.state, line.role)) {
    const Term performative = line.world.terms.atom(act);
    TermSet seen;
    for (const Term content : contents_for(line, performative)) {
      if (!seen.insert(content) ||
          reply(line.world.bindings, line.standing, line.role, performative, content).state == nullptr)
        continue;
      const input::Say input{.agent = line.party.label,
                             .performative = act,
                             .receiver = line.hearer.label,
                             .content = to_string(content),
                             .protocol = line.conversation ? "" : std::string(line.protocol.name.text())};
      tried_[act].insert(input.content);
      sayings.push_back(&sayings_.emplace_back(
          Saying{static_cast<Id>(sayings_.size()), input, line.conversation, line.hearer.index}));
    }
  }
}

const std::vector<const Saying*>& Outsiders::sayings(Id scene, Id local) {
  const auto [found, is_new] = by_state_.try_emplace({scene, local});
  if (!is_new) return found->second;
  const Agent& party = sandbox_.bench.load(scene, local);
  World& world = sandbox_.bench.system().world();
  const std::vector<Conversation*> live = party.live_conversations();
  for (std::size_t place = 0; place < live.size(); ++place) {
    const Conversation& conversation = *live[place];
    for (const Thread& thread : conversation.threads) {
      const Agent* hearer = world.find(thread.peer);
      if (hearer == nullptr || thread.has_ended() || thread.standing.state == conversation.protocol->start().state)
        continue;
      add_sayings({world, party, *hearer, *conversation.protocol, thread.standing, conversation.role, place},
                  found->second);
    }
  }
  for (const auto& hearer : world.agents) {
    for (const Protocol* protocol : party.rules.language->protocols) {
      if (hearer->rules.language->protocol(protocol->name) != nullptr)
        add_sayings({world, party, *hearer, *protocol, protocol->start(), Role::initiator, std::nullopt},
                    found->second);
    }
  }
  return found->second;
}

}  // namespace tropism::verify

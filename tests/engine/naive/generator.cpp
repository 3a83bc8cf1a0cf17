// A whole random program: one ACL, one plan that all agents share, and for each agent facts, rules and timed changes.
#include "generator.hpp"

#include "writer.hpp"

namespace naive {
namespace {

std::string line(const std::string& item) { return "  " + item + ".\n"; }

const std::vector<Move>& all_moves() {
  static const std::vector<Move> moves = {
      {"no_protocol", "inform", true, {}},
      {"no_protocol", "query", true, {"inform"}},
      {"no_protocol", "propose", true, {"propose", "propose", "inform"}},
      {"job", "request", true, {"agree", "agree", "result", "refuse"}},
      {"job", "agree", false, {"cancel"}},
      {"job", "result", false, {}},
      {"feed", "update", true, {"update", "ack", "ack", "close"}},
      {"feed", "ack", false, {"update", "close"}},
      {"bargain", "bid", true, {"bid", "bid", "bid", "accept"}},
  };
  return moves;
}

}  // namespace

void Writer::choose_vocabulary() {
  talk_ = chance(65) ? 1 : 0;
  desires_ = chance(80) ? 1 : 0;
  models_ = chance(35) ? 1 : 0;
  drops_ = chance(35) ? 1 : 0;
  mishaps_ = chance(20) ? 1 : 0;
  recovery_ = chance(50) ? 1 : 0;
  inhabits_ = chance(30) ? 1 : 0;
  introspective_ = chance(30);
  large_ = {"e(#, #)"};
  if (chance(40)) large_.push_back(pick<std::string>({"h(box(#), #)", "t(#, #, #)"}));
  records_ = chance(30) ? 1 : 0;
  if (records_ != 0) large_.emplace_back("r({b: #, a: #})");
  relations_ = {"p", "u(#)"};
  for (const char* shape : {"q", "v(#)", "w(#, #)"}) {
    if (chance(40)) relations_.emplace_back(shape);
  }
  relations_.insert(relations_.end(), large_.begin(), large_.end());
  derived_ = {"d1(#)", pick<std::string>({"d0", "d2(#, #)", "reach(#, #)"}), pick<std::string>({"d3(#)", "~u(#)"})};
  actions_ = {"a0(#)", "a1(#)", "a2(#)"};
  agents_ = {"ann"};
  if (talk_ != 0) agents_.emplace_back("bob");
  if (talk_ != 0 && chance(35)) agents_.emplace_back("kid(1)");
  const Words protocols = {"no_protocol", "job", "feed", "bargain"};
  const Words spoken = {pick(protocols), pick(protocols)};
  for (const Move& move : all_moves()) {
    if (move.protocol == spoken[0] || move.protocol == spoken[1]) moves_.push_back(move);
  }
}

Scope Writer::rule_scope() const {
  Scope scope;
  scope.actions = actions_.size();
  scope.derived = derived_.size();
  return scope;
}

std::string Writer::acl() {
  const auto after = [&] { return " : after " + std::to_string(roll(1, 4) * 5); };
  return cat({"acl talk {\n",
              line("performative inform, result, update, ack: assertive"),
              line("performative query, request: directive"),
              line("performative propose, agree, bid: commissive"),
              line("performative refuse, cancel, close, accept: declarative"),
              line("reply query -> inform"),
              line("reply propose -> propose | inform | null"),
              "  protocol job { start -> asked(P) : initiator request(P). asked(P) -> agreed(P) : participant agree.",
              " asked(_), agreed(_) -> done : participant result. asked(_) -> refused : participant refuse.",
              " asked(_), agreed(_) -> expired",
              after(),
              ". any -> cancelled : initiator cancel.",
              " succeeds at done. fails at refused, expired, cancelled. }\n",
              "  protocol feed { start, open, quiet -> open : initiator update. open -> open : initiator ack.",
              " open, quiet -> open : participant update | ack. open -> quiet",
              after(),
              ". quiet -> faded",
              after(),
              ". any -> closed : initiator close. any -> closed : participant close.",
              " succeeds at closed. fails at faded. }\n",
              "  protocol bargain { start -> asking(N) : initiator bid(u(N)).",
              " asking(N) -> bidding(M) : participant bid(u(M)) if M < N.",
              " bidding(N) -> asking(M) : initiator bid(u(M)) if M != N. asking(N) -> sold(N) : participant accept.",
              " bidding(N) -> sold(N) : initiator accept. any -> stalled",
              after(),
              ".",
              " succeeds at sold. fails at stalled. }\n}\n"});
}

std::string Writer::knowledge_rule(std::size_t index) {
  const std::string& shape = derived_[index];
  if (shape.starts_with("reach")) {
    // Arithmetic keeps the first from being tabled. The second is tabled, which merges and may reorder its answers, so
    // it is only asked yes or no.
    return pick<std::string>({"reach(X, Y) :- e(X, Z) & X < Z & Z < 5 & W = Z + 0 & (Y = W | reach(W, Y))",
                              "reach(X, Y) :- between(0, 2, X) & between(1, 3, Y) & not not path(X, Y)"});
  }
  Scope scope;
  scope.derived = index;
  scope.in_knowledge_rule = true;
  // A rule that reads intentions or conversations makes triggers and desires depend on them.
  scope.beliefs_only = !introspective_ || index != 1;
  // A body could test `~u` and so recurse, unless it keeps to a shape of its own.
  if (shape.starts_with('~')) {
    return cat({"~u(X) :- e(X, ", number(scope, Use::loose), ") & not ", fill("e(#, X)", scope, Use::ground)});
  }
  const std::string body = condition(scope, 1);
  std::string head;
  for (const char c : shape) head += c == '#' ? number(scope, Use::ground) : std::string(1, c);
  return head + " :- " + body;
}

std::string Writer::trigger() {
  Scope scope = rule_scope();
  Words goals;
  if (chance(8 * desires_))
    return cat(
        {"trigger t", std::to_string(++triggers_), ": D(DONE(A)) & ", condition(scope, 0), " -> ", fuelled("I(A)")});
  if (chance(30 * talk_)) goals.push_back("DONE(" + message_pattern(scope, pick(moves_)) + ")");
  if (chance(15)) goals.push_back(belief_goal(scope, Use::binding));
  if (chance(45 * desires_)) goals.push_back(desire_goal(scope));
  if (chance(8 * talk_)) goals.push_back("DONE(" + message_pattern(scope, pick(moves_)) + ")");
  if (goals.empty() || chance(50)) goals.push_back(condition(scope, chance(25) ? 2 : 1));
  // A firing that forms no intention starts no pursuit, so some leave only a mark, for the ticks to print.
  const std::string mark = cat({"(trace(T) -> set trace((T * 31 + ", std::to_string(triggers_), " + ",
                                number(scope, Use::ground), ") mod 9973))"});
  return cat({"trigger t", std::to_string(++triggers_), ": ", join(goals, " & "), " -> ",
              chance(60) ? report(scope) : mark, chance(75) ? " & " + fuelled(effects(scope, 2)) : ""});
}

/// Triggers that open a conversation for a desire, and others that react to its answers. Chance alone seldom pairs
/// them.
std::string Writer::pursuit() {
  const auto name = [&] { return "trigger t" + std::to_string(++triggers_) + ": "; };
  Scope scope = rule_scope();
  std::string text = line(fill("D(goal(#)). D(goal(#))", scope, Use::ground));
  const std::string wanted = "D(goal(" + fresh(scope, Type::number) + "))";
  text +=
      line(cat({name(), wanted, " & between(0, 1, ", fresh(scope, Type::number), ") -> ", fuelled(opening(scope, 0))}));
  for (const Move& move : moves_) {
    if (chance(40)) continue;
    scope = rule_scope();
    const std::string heard = cat({"DONE(", message_pattern(scope, move), ")", chance(50) ? " & D(goal(_))" : ""});
    text += line(cat({name(), heard, " -> ", report(scope), " & ", fuelled(own_action(scope, 1))}));
  }
  return text;
}

std::string Writer::responder(const Move& move) {
  Scope scope = rule_scope();
  const std::string head = message_pattern(scope, move);
  Words body;
  if (chance(30)) body.push_back(report(scope));
  if (!move.answers.empty() && chance(70)) body.push_back(answer(scope));
  if (body.empty() || chance(60)) body.push_back(effects(scope, 1));
  return cat({"tropism r", std::to_string(++names_), ": [", head, "] ", fuelled(join(body, " & "))});
}

std::string Writer::tropism() {
  Scope scope = rule_scope();
  const auto anyone = [&] { return fresh(scope, Type::agent); };
  const auto anything = [&] { return fresh(scope, Type::other); };
  const auto said = [&] {
    return cat({pick(moves_).performative, "(", anyone(), ", ", fresh(scope, Type::literal), ")"});
  };
  const bool on_action = chance(talk_ != 0 ? 30 : 70);
  const std::string head =
      on_action
          ? "self, " + action(scope, Use::binding)
          : choose({{2, [&] { return fill("self, wait(_, nap(#))", scope, Use::binding); }},
                    {1, [&] { return "self, " + anything(); }},
                    {2 * talk_, [&] { return "self, " + said(); }},
                    {talk_, [&] { return cat({anyone(), ", ", said()}); }},
                    {2 * talk_, [&] { return cat({anyone(), ", timeout(self, ", anything(), ")"}); }},
                    {3 * talk_, [&] { return cat({anyone(), ", ended(self, ", anything(), ") @ ", anything()}); }}});
  const std::string failure = on_action && chance(40) ? "(failed(_) -> " + report(scope) + ") & " : "";
  return cat({"tropism r", std::to_string(++names_), ": [", head, "] ",
              fuelled(cat({failure, report(scope), " & ", effects(scope, 1)}))});
}

std::string Writer::facts() {
  std::string text;
  for (const std::string& shape : large_) {
    Words all;
    for (int left = chance(15) ? roll(6, 11) : roll(12, 45); left > 0; --left) {
      std::string& fact = all.emplace_back();
      for (const char c : shape) fact += c == '#' ? std::to_string(roll(0, 6)) : std::string(1, c);
    }
    text += line(join(all, ". "));
  }
  if (chance(20) && !sheet_.empty()) text += line("import \"" + sheet_ + "\" as e");
  Scope scope = rule_scope();
  for (int left = roll(3, 8); left > 0; --left)
    text += line(chance(25 * models_) ? model(scope, Use::ground) : literal(scope, Use::ground));
  for (int left = (chance(15) ? roll(10, 20) : roll(1, 4)) * desires_; left > 0; --left) text += line(desire(scope));
  for (const std::string& other : others_) text += line("friend(" + other + ")");
  return text;
}

/// Changes that come at set times, and so mostly once the last ones have settled.
std::string Writer::ticks() {
  std::string text;
  for (int tick = talk_ != 0 ? roll(2, 4) : roll(4, 7); tick > 0; --tick) {
    const std::string label = std::to_string(tick);
    Scope scope = rule_scope();
    const std::string turn = fresh(scope, Type::number);
    const std::string delay = std::to_string(roll(1, 6) * 5);
    const std::string extra = choose({{60, [&] { return change(scope); }},
                                      {40 * desires_, [&] { return desire(scope); }},
                                      {60 * talk_, [&] { return opening(scope, 1); }},
                                      {5, [] { return "I(show)"; }},
                                      {4 * mishaps_ * talk_, [] { return "I(stop)"; }},
                                      {4 * mishaps_, [] { return "I(spawn(nobody, common))"; }}});
    const auto wait = [&](const std::string& which) {
      return cat({"I(wait(", delay, ", tick(", label, ", ", which, ")))"});
    };
    text += line(cat({wait("0"),
                      ". tropism tick",
                      label,
                      ": [self, wait(_, tick(",
                      label,
                      ", ",
                      turn,
                      "))] (",
                      turn,
                      " < ",
                      talk_ != 0 ? "2" : "4",
                      " -> ",
                      wait(turn + " + 1"),
                      ") & set fuel(",
                      std::to_string(roll(3, 8)),
                      ") & ",
                      extra,
                      " & ",
                      toggle(scope),
                      " & ",
                      effects(scope, 1)}));
  }
  return text;
}

std::string Writer::common_plan() {
  std::string text = line("fuel(8). trace(0). I(wait(1s, last)). tropism last: [self, wait(_, last)] I(show)");
  text += line(
      "action show: findall(P, B(P), Beliefs) & findall(G, D(G), Desires) & findall(A, I(A), Intentions)"
      " & findall(s(C, R, S), state(C, R, S), Threads) & now(T) -> I(print(Beliefs, Desires, Intentions, Threads, T))");
  text += line("path(X, Y) :- e(X, Z) & X < Z & Z < 5 & (Y = Z | path(Z, Y))");
  for (std::size_t index = 0; index < derived_.size(); ++index) {
    for (int left = roll(1, 2); left > 0; --left) text += line(knowledge_rule(index));
  }
  for (std::size_t index = 0; index < actions_.size(); ++index) {
    Scope scope = rule_scope();
    scope.actions = index;
    scope.in_action = true;
    for (int left = roll(-1, 2) * recovery_; left > 0; --left) text += line(clause(index));
    const std::string argument = chance(10) ? "1" : fresh(scope, Type::number);
    text += line(cat({"action a", std::to_string(index), "(", argument, "): ", effects(scope, 2),
                      chance(40) ? " & " + own_action(scope, 0) + " & " : " & ", change(scope)}));
  }
  for (const std::string& action : recovery_ != 0 ? actions_with_results() : Words{}) text += line(action);
  for (int left = roll(1, 3); left > 0; --left) text += line(trigger());
  for (const Move& move : moves_) {
    if (chance(80 * talk_)) text += line(responder(move));
  }
  for (int left = roll(0, 2); left > 0; --left) text += line(tropism());
  // This desire is met when the conversation that the action was done for is forgotten.
  if (chance(30 * talk_ * desires_)) text += line("tropism undo: [self, a0(X)] D(not DONE(a0(X)))");
  return cat({"plan common speaks talk", inhabits_ != 0 ? " inhabits hall" : "", " {\n", text, "}\n"});
}

std::string Writer::agent_body() {
  std::string text = facts();
  for (int left = talk_ != 0 ? roll(1, 3) : roll(3, 6); left > 0; --left) text += line(trigger());
  if (chance(30 * talk_ * desires_)) text += pursuit();
  if (chance(30 * talk_)) text += line(responder(pick(moves_)));
  if (chance(50)) text += line(tropism());
  return text + ticks();
}

std::string Writer::program() {
  choose_vocabulary();
  std::string text = cat({acl(), common_plan()});
  const int inherited = triggers_;
  // Each gives only `kid(1)`.
  const Words ranges = {"Id in 1..1, Rank in [2]", "Rank in [3, 1, 2], Id in Rank..1",
                        "Id in [1], Rank in Id..max(Id, 0)"};
  for (const std::string& name : agents_) {
    others_ = agents_;
    std::erase(others_, name);
    // Taking the last inherited name specialises that trigger.
    triggers_ = chance(20) ? inherited - 1 : inherited;
    const bool is_family = name == "kid(1)";
    const std::string heading = is_family ? "kid(Id) for " + pick(ranges) : name;
    text += cat({"agent ", heading, " extends common {\n", is_family ? line("u(Id + Rank)") : "", agent_body(), "}\n"});
  }
  return inhabits_ != 0 ? text + environment() : text;
}

std::string generate_program(std::uint64_t seed, const std::string& sheet) { return Writer(seed, sheet).program(); }

}  // namespace naive

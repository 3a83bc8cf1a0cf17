// The generator's working parts. Variables are typed and tracked, so a program passes the static checks and fails at
// run time only where it is meant to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace naive {

using Words = std::vector<std::string>;

/// Unlike the operands of `+`, the parts are evaluated left to right by every compiler.
std::string cat(std::initializer_list<std::string> parts);
std::string join(const Words& words, const std::string& separator);

/// A message of the generated ACL, and what its receiver may go on to say.
struct Move {
  std::string protocol;
  std::string performative;
  bool opens = false;
  Words answers;
};

enum class Type : std::uint8_t { number, literal, agent, other };

struct Scope {
  std::map<Type, Words> bound;
  std::size_t actions = 0;  // how many it may intend; each calls only earlier ones, so none recurses
  std::size_t derived = 0;  // likewise for knowledge rules
  bool beliefs_only = false;
  bool in_knowledge_rule = false;
  bool in_action = false;
  const Move* heard = nullptr;  // from `peer`
  std::string peer;
  std::string conversation;
};

/// Whether a term must be ground, may have `_`, or may also bind variables.
enum class Use : std::uint8_t { ground, loose, binding };

class Writer {
 public:
  Writer(std::uint64_t seed, std::string sheet) : random_(seed), sheet_(std::move(sheet)) {}

  std::string program();

 private:
  /// A way to write something, and how likely it is.
  struct Option {
    int weight;
    std::function<std::string()> write;
  };

  // writer.cpp
  int roll(int low, int high);
  bool chance(int percent) { return roll(1, 100) <= percent; }
  template <typename Item>
  const Item& pick(const std::vector<Item>& items) {
    return items[random_() % items.size()];
  }
  std::string choose(std::initializer_list<Option> options);
  std::string fresh(Scope& scope, Type type);
  std::string number(Scope& scope, Use use);
  std::string sum(Scope& scope);
  std::string operand(Scope& scope);
  std::string fill(const std::string& shape, Scope& scope, Use use);
  std::string literal(Scope& scope, Use use);
  std::string agent(Scope& scope, Use use);
  std::string model(Scope& scope, Use use);
  std::string action(Scope& scope, Use use);
  std::string content(Scope& scope, Use use);
  std::string aim(Scope& scope, Use use);

  // write_conditions.cpp
  std::string condition(Scope& scope, int depth);
  std::string goal(Scope& scope, int depth);
  std::string belief_goal(Scope& scope, Use use);
  std::string alternatives(Scope& scope, int depth);
  std::string aggregate(Scope& scope, int depth);
  std::string record_goal(Scope& scope);
  std::string desire_goal(Scope& scope);
  std::string intention_pattern(Scope& scope, Use use);
  std::string thread_goal(Scope& scope);
  std::string message_pattern(Scope& scope, const Move& move);

  // write_effects.cpp
  std::string effects(Scope scope, int depth);
  std::string effect(Scope& scope, int depth);
  std::string change(Scope& scope);
  std::string toggle(Scope& scope);
  std::string desire(Scope& scope);
  std::string branches(const Scope& scope, int depth);
  std::string own_action(Scope& scope, int depth);
  std::string answer(Scope& scope);
  std::string opening(Scope& scope, int depth);
  std::string listener(Scope scope, const Move& opened, int depth);
  std::string report(const Scope& scope);
  std::string fuelled(const std::string& body);

  // write_actions.cpp
  std::string tell_reason();
  std::string step(Scope& scope, int depth);
  std::string attempt(const Scope& scope, int depth);
  std::string loop(Scope scope, int depth);
  std::string await(Scope& scope);
  std::string clause(std::size_t index);
  Words actions_with_results();
  std::string environment();

  // generator.cpp
  void choose_vocabulary();
  [[nodiscard]] Scope rule_scope() const;
  std::string acl();
  std::string knowledge_rule(std::size_t index);
  std::string trigger();
  std::string pursuit();
  std::string responder(const Move& move);
  std::string tropism();
  std::string facts();
  std::string ticks();
  std::string common_plan();
  std::string agent_body();

  std::mt19937_64 random_;
  std::string sheet_;
  int names_ = 0;
  int triggers_ = 0;
  Words relations_;  // shapes such as `e(#, #)`, with `#` for a number
  Words large_;
  Words derived_;
  Words actions_;
  Words agents_;
  Words others_;  // empty while writing the plan that all agents share
  std::vector<Move> moves_;
  // Each is 0 or 1, and scales weights: a program that leaves features out goes deeper into the rest.
  int talk_ = 0;
  int desires_ = 0;
  int models_ = 0;
  int records_ = 0;
  int drops_ = 0;
  int mishaps_ = 0;
  int recovery_ = 0;
  int inhabits_ = 0;
  bool introspective_ = false;
};

}  // namespace naive

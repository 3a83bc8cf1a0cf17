// All that each agent might ever believe, want, do and say. The rules are run on sketches until nothing is new. Nothing
// is ever retracted, and a test that cannot be followed passes, so what is not found here happens in no run.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "language/compile/program.hpp"
#include "tools/check/sketch_index.hpp"

namespace tropism::check {

/// The agents of one declaration, or all that are spawned from one plan.
struct Cast {
  const RuleSet* rules = nullptr;
  Term name;
  bool is_one = false;
  Table beliefs;
  Table desires;
  Table acts;
  /// For each speech act in its rules that it may intend, the contents and receivers.
  std::map<const Intent*, Rows> sends;
};

class Flow {
 public:
  /// Throws TooMuchWork, as may any use of the sketches.
  explicit Flow(Program& program, std::uint64_t steps = most_steps);

  [[nodiscard]] const std::vector<Cast>& casts() const { return casts_; }
  [[nodiscard]] const std::map<std::uint64_t, Table>& messages() const { return messages_; }
  bool may_hold(const Table& table, Term sketch);
  bool may_believe(const Cast& cast, Term sketch) { return may_hold(cast.beliefs, sketch); }
  /// Whether a cast that the name may stand for passes the test.
  template <class Test>
  bool any_named(Term name, const Test& test) {
    return names_.any_near(sketches, name,
                           [&](const Cast* cast) { return sketches.meet(cast->name, name) && test(*cast); });
  }
  bool has_agent(Term name) {
    return any_named(name, [](const Cast& /*cast*/) { return true; });
  }

  Sketches sketches;

 private:
  using Frames = std::vector<Row>;

  void run_until_settled();
  void enter(Cast& cast);
  void run(const Rule& rule, const Row& frame);
  Frames heads(const Rule& rule, const Row& frame);
  Frames hear(const Head& head, const Row& frame);
  Frames look_up(const Table& table, Term pattern, const Row& frame);
  Frames desired(Term pattern, const Row& frame);
  Frames step(const Goal& goal, Row frame);
  Frames solve(const Goal* condition, Frames frames);
  void perform(const Rule& rule, Frames frames);
  void intend(const Intent& intent, const Row& frame);
  void post(Term performative, const Row& message);
  std::vector<Row> mail(Term performative, Term content);
  void perceive();
  void ask_environment(Term act);
  void believe(Term sketch);
  void adopt(Term sketch);
  std::vector<Row> read(const Table& table, Term first);
  void note(Table& table, Row row);

  Terms& terms_;
  std::vector<Cast> casts_;
  std::map<const RuleSet*, Cast*> environments_;
  /// By the hash of the performative: content, sender, receiver and protocol.
  std::map<std::uint64_t, Table> messages_;
  /// The same again under the group of each party, so that no agent goes through the mail of all.
  std::map<std::pair<std::uint64_t, std::uint64_t>, Table> mailboxes_;
  SketchIndex<const Cast*> names_;
  Cast* cast_ = nullptr;
  /// A job is one rule of one cast, or its perceiving, known by its number.
  std::size_t job_ = 0;
  std::set<std::size_t> due_;
  /// The jobs that have read each group of a table since it last changed.
  std::map<const Table*, std::map<std::uint64_t, std::set<std::size_t>>> readers_;
};

}  // namespace tropism::check

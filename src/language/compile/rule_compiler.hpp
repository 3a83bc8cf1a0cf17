// Compiles one item of a plan, for agents that speak one language. Its parts are in rules.cpp (heads and acts),
// conditions.cpp, effects.cpp, actions.cpp, percepts.cpp, common_rules.cpp and preconditions.cpp.
#pragma once

#include <set>
#include <span>
#include <utility>
#include <vector>

#include "language/compile/patterns.hpp"

namespace tropism {

class RuleCompiler {
 public:
  /// `ranges` are those of the family, if the item stands in one.
  RuleCompiler(const Compilation& compilation, Parameters& parameters, const Language& language,
               const std::vector<ast::Range>* ranges);

  Rule& item(const ast::Item& item);
  /// A common rule, in its form for the models of others.
  const Rule& in_models(const ast::Item& item);
  /// A condition to be asked of the agents that match `agent`, or of any agent.
  const Rule& query(std::string name, Span span, const ast::Expr* agent, const ast::Expr& asked);
  /// One of an environment's `percepts`, from a rule or, with none, for the stored ones.
  const Rule& percept(const ast::Item* item, const RuleSet& rules);
  Precondition precondition(const ast::Precondition& declared);

  static bool is_builtin(const ast::Expr& expr);
  static bool defines_builtin(const ast::Item& item);

  /// For a plan that speaks no ACL and that no agent uses: its speech acts cannot be judged.
  bool language_unknown = false;

 private:
  using Expr = ast::Expr;
  using Holes = std::vector<const Goal**>;

  // rules.cpp
  Rule& new_rule(RuleKind kind, std::string name, Span span);
  void finish(Rule& rule);
  [[nodiscard]] std::string outermost_title() const {
    return rule_->kind == RuleKind::nested ? rule_->name : rule_->title();
  }
  void knowledge(Rule& rule, const Expr& head, const Expr* body);
  void trigger(Rule& rule, const Expr& whole);
  void action(Rule& rule, const Expr& head, const Expr& body);
  void tropism(Rule& rule, const Expr& agent, const Expr& written, const Expr& body);
  void head_arithmetic(Rule& rule);
  void note_named(Rule& rule);
  [[nodiscard]] bool is_speech(const Expr& act) const;
  static bool is_thread_event(const Expr& act);
  ActKind own_action(const Expr& act);
  Term protocol_pattern(const Expr& act);
  void check_protocol(const Expr& written, Term protocol);
  Term act_pattern(const Expr& act);
  Term intention_pattern(const Expr& intended, Term& conversation);

  // conditions.cpp
  template <class Compile>
  const Goal* goals(Goal::Op last, Compile compile) {
    const Goal* first = nullptr;
    Holes outer = std::exchange(holes_, {&first});
    compile();
    emit(last, {});
    holes_ = std::move(outer);
    return first;
  }
  Goal& emit(Goal::Op op, Span span, Term a = {}, Term b = {});
  void condition(const Expr& expr);
  static void flatten(std::span<const Expr> parts, std::vector<const Expr*>& flat);
  void conjunction(std::vector<const Expr*> queue);
  template <class Compile>
  void alternatives(std::size_t count, Span span, Compile compile);
  template <class Compile>
  void negated(Span span, Compile compile);
  template <class Emit>
  void matching(const Expr& expr, Emit emit_goal);
  void compute_hoisted();
  void comparison(const Expr& expr);
  void belief(const Expr& expr);
  void literal(const Expr& expr);
  void modality(const Expr& expr);
  void own_modality(const Expr& modal, bool certain);
  void done(const Expr& expr);
  [[nodiscard]] bool is_outcome(const Expr& expr) const;
  void outcome(const Expr& expr);
  void builtin(const Expr& expr);
  void entails(const Expr& expr);
  void library_call(const Expr& expr);
  void each_field(const Expr& expr);
  void aggregate(const Expr& expr);

  // common_rules.cpp
  void check_common(const Expr& expr, bool is_head);

  // preconditions.cpp
  [[nodiscard]] bool is_knows(const Expr& expr) const;
  [[nodiscard]] bool is_lately(const Expr& expr) const;

  // effects.cpp
  Effect& add(Effect::Op op, Span span, Term term = {});
  [[nodiscard]] std::uint32_t here() const;
  void effects(const Expr& expr);
  void effect(const Expr& expr);
  void branches(const Expr& expr);
  void shadow(const Expr& expr, bool results_too);
  std::uint32_t guard(Effect::Op op, const Expr& branch, bool repeats);
  void each(const Expr& expr);
  void change(const Expr& expr, bool adding, bool in_belief);
  void change_own(const Expr& modal, bool adding, bool certain);
  void check_desirable(const Expr& formula);
  void change_belief(const Expr& expr, bool adding);
  template <class Compile>
  void removal(Effect::Op op, Span span, Compile compile);
  void change_model(const Expr& modal, bool adding);
  Intent& intend(const Expr& intended, bool certain);
  void nest(Intent& intent, const Expr& after);
  bool refuse_builtin(const Expr& expr);

  // actions.cpp
  [[nodiscard]] bool has_results() const;
  [[nodiscard]] bool may_be_result(Term slot) const;
  /// Whether the program's own use of a name with one argument hides the built-in one.
  [[nodiscard]] bool yields(const Expr& expr, std::string_view signature) const;
  void action_body(Rule& rule, const Expr& body);
  bool require_action(Span span, std::string_view what);
  void attempt(const Expr& expr);
  [[nodiscard]] bool is_loop(const Expr& expr) const;
  void loop(const Expr& expr);
  void offer_reason(Rule& rule, const Expr& body);
  [[nodiscard]] bool is_reason(const Expr& expr) const;
  void reason(const Expr& expr);
  Term own_act(Intent& intent, const Expr& act);
  Term step_with_results(Intent& intent, const Expr& act);
  [[nodiscard]] std::string result_hint(const Expr& variable) const;
  Expr shown(Intent& intent, Expr expr);
  Term await(Intent& intent, const Expr& act);

  // measured_lists.cpp
  void find_measured_lists(const Rule& rule);

  // percepts.cpp
  void start_at_perceiver(const Expr& who, std::vector<const Expr*>& goals, const RuleSet& rules);

  struct Reason {
    Term slot;
    /// In a rule on an action, the slot that says whether there is one.
    Term outcome;
  };
  struct TakenResult {
    Term slot;
    const Expr* written;
    /// For the error, if it is never used.
    std::string hint;
  };

  const Compilation& compilation_;
  RuleStore& store_;
  Terms& terms_;
  const Language& language_;
  Outline& outline_;
  Patterns patterns_;
  Holes holes_;
  /// Those in conditions that are watched, and in knowledge rules.
  std::vector<Goal*> findalls_;
  Rule* rule_ = nullptr;
  /// The innermost rule on an own action, in which `success` and `failed` are built in.
  Rule* on_action_ = nullptr;
  /// What `reason(R)` reads here, if anything.
  Reason reason_;
  /// The variables of an action's head, and their copies. A caller may leave them unbound.
  std::set<std::uint32_t> result_slots_;
  std::vector<TakenResult> taken_results_;
  /// The intention that a nested rule may follow here.
  Intent* last_intent_ = nullptr;
  /// The slot of the world, while a rule is compiled for models.
  Term world_;
  /// How many of `not`, `|`, `count` and `findall` stand around the goal being compiled.
  int enclosures_ = 0;
  bool in_precondition_ = false;
};

}  // namespace tropism

// Solves conditions against a mind, left to right with backtracking.
//
// Calls and choices are kept in memory of its own, so recursive knowledge rules do not use the C++ stack. While a
// reader is set, it is subscribed to everything that the solver looks up. The built-ins are in builtins.cpp.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>
#include <functional>
#include <vector>

#include "engine/mind/mind.hpp"
#include "engine/mind/tables.hpp"

namespace tropism {

/// Knowledge rules that call one another.
constexpr std::uint32_t max_call_depth = 1'000'000;
/// `not`, `count`, `findall` and `forall` inside one another, also through rules. These do use the C++ stack.
constexpr std::uint32_t max_nested_searches = 500;

/// A search that stopped before going through the facts that match `pattern`. It can go on with any one of them.
struct Suspension {
  const Goal* goal;
  Term* frame;
  Term pattern;
  std::uint32_t depth;
};

class KeptTables;

/// Hears what a trigger's condition comes to, in the order that the condition finds it.
class Explorer {
 public:
  /// Returns who is to hear of each matching fact, now and later. The scratch memory is still as the search left it.
  virtual Reader& suspended(const Suspension& suspension) = 0;
  /// With the first desire and the first message that it matched, if any.
  virtual void solved(Term* frame, const Fact* desire, const Fact* message) = 0;
  virtual void failed(const RuleError& error, bool at_limit) = 0;
  /// Who is to hear of what happens too seldom to be worth following branch by branch.
  virtual Reader& whole() = 0;

  /// The result of a `not` (its solutions, up to 1), a `count` or a `findall`, if it is kept.
  virtual Term recall(const Goal& /*goal*/, Term* /*frame*/) { return {}; }
  virtual void was_costly(const Goal& /*goal*/, Term* /*frame*/, std::int64_t /*steps*/, bool /*cut_short*/) {}

  /// With kept tables: the search needs the answers of this task.
  virtual void needs_task(Term /*table*/, Term /*task*/) {}

  /// Null unless tabled calls are to read it.
  KeptTables* tables = nullptr;
  /// What they have taken otherwise.
  std::int64_t table_steps = 0;
  bool may_suspend = true;
  bool keeps_aggregates = false;

 protected:
  ~Explorer() = default;
};

/// Answers the predicates that are bound to callbacks.
class Oracle {
 public:
  /// A list of ground terms. Throws RuleError.
  virtual Term answers(const Mind& mind, Term question) = 0;

 protected:
  ~Oracle() = default;
};

/// Decides what `random` gives, in place of the seed.
class Chance {
 public:
  /// An integer from `low` to `high`, or a real if there are none. No term leaves it to the seed.
  virtual Term draw(const Mind& mind, Term low, Term high) = 0;

 protected:
  ~Chance() = default;
};

/// The agents that exist, in order of creation.
struct AgentList {
  std::function<std::size_t()> size;
  /// None for one that has stopped, and for an environment.
  std::function<Term(std::size_t)> name_at;
};

class ModelLogic;

class Solver {
 public:
  explicit Solver(Bindings& bindings);

  void enter(Mind& mind) {
    mind_ = &mind;
    bindings_.become(mind.name, mind.number);
  }
  [[nodiscard]] Mind& mind() const { return *mind_; }
  [[nodiscard]] Bindings& bindings() const { return bindings_; }

  /// Leaves the first solution's bindings in place. After a failure, the caller undoes what is left.
  bool first(const Goal* goal, Term* frame) {
    const Search search(*this);
    return run(goal, frame, search.base);
  }

  /// Calls `visit` at each solution, while it returns true, and undoes all bindings afterwards.
  template <class Visit>
  void all(const Goal* goal, Term* frame, Visit visit) {
    const Search search(*this);
    const Bindings::Scope scope(bindings_);
    while (run(std::exchange(goal, nullptr), frame, search.base) && visit()) {
    }
  }

  /// Whether a ground desire, or a part of one, holds.
  bool holds(Term formula);
  /// As `holds`, and subscribes the desire to what decided it.
  bool test(Desire& desire);

  /// A chain that has all the stored facts that the pattern can match, oldest first.
  const Link* candidates(Space space, Term pattern, Term* frame, bool any_order = false);

  /// Starts with the first cells of the frame as `given`.
  void explore(const Goal* condition, std::size_t frame_size, std::span<const Term> given, Reader& reader,
               Explorer& explorer);
  void resume(const Suspension& suspension, std::span<const Term> scratch, const Fact& fact, Reader& reader,
              Explorer& explorer);

  /// Whether the formula follows in one world of the model of `owner`; see models.cpp.
  bool entails(Term owner, Term world, Term formula);
  Term world_of(Term formula);
  /// Each as `D(Owner, Goal)`. One may come several times.
  std::vector<Term> goals_entailing(Term owner, Term formula);

  /// Whether an instantiated term is `B(allother, …)` or the like.
  [[nodiscard]] bool is_of_all_others(Term term) const {
    return is_modality(term.sense()) && term.arg(0) == allother_ && mind_->rules.is_classical;
  }
  /// Such a term, of each of them.
  std::vector<Term> for_each_other(Term modality);
  /// Tells the mind's readers that an agent has come or gone.
  void note_roster();

  /// The term with a variable for each of its blanks.
  Term open_blanks(Term term);

  /// Whether the goal is a `findall` that may give a summary in place of its list.
  [[nodiscard]] bool summarises(const Goal& goal) const {
    return goal.list_use != Goal::ListUse::whole && !keeps_lists_whole;
  }

  /// A model checker renames what is in them.
  bool keeps_lists_whole = false;
  TableParts table_parts;
  AgentList roster;
  std::shared_ptr<ModelLogic> model_logic;
  Oracle* oracle = nullptr;
  Chance* chance = nullptr;
  /// Whether an agent of the first name exists, and is of the class of the second.
  std::function<bool(Term, Term)> is_instance;
  /// Hears of the errors that `safely` catches in the rule whose effects are being carried out.
  Faults* faults = nullptr;
  const Rule* acting = nullptr;
  std::int64_t now = 0;
  std::uint64_t seed = 0;
  /// A model checker leaves the time and the order of unlike beliefs out of a state, until some rule asks for them.
  bool has_read_time = false;
  bool has_listed_beliefs = false;
  /// Counts the answers that can change with no word to a reader, such as the time.
  std::uint64_t unwatched_reads = 0;
  /// For explanations: the knowledge rule last entered, and the fact last matched.
  const Rule* last_rule = nullptr;
  std::vector<const Fact*>* matched = nullptr;
  /// While `matched` is set, these facts are passed over.
  using FactSet = boost::unordered_flat_set<const Fact*>;
  const FactSet* hidden = nullptr;
  /// Of the facts in Space::goal: owner, conjunct and goal.
  const Symbol* goal_part;

 private:
  friend class ModelLogic;

  struct Choice {
    enum class Kind : std::uint8_t { goal, fact, rule, element, number, answer, table };
    Kind kind;
    std::uint32_t depth;
    const Goal* goal;
    Term* frame;
    Bindings::Mark mark;
    Term term;  // the pattern, the rest of the list, or the last number
    std::uint64_t position;
  };

  /// The extent of one search inside another.
  struct Search {
    explicit Search(Solver& its_solver)
        : solver(its_solver), base(its_solver.choices_.size()), depth(its_solver.depth_) {
      if (solver.searches_ > max_nested_searches) too_nested();
      ++solver.searches_;
    }
    Search(const Search&) = delete;
    Search& operator=(const Search&) = delete;
    ~Search() {
      solver.choices_.erase(solver.choices_.begin() + static_cast<std::ptrdiff_t>(base), solver.choices_.end());
      solver.depth_ = depth;
      --solver.searches_;
    }
    [[noreturn]] static void too_nested();

    Solver& solver;
    std::size_t base;
    std::uint32_t depth;
  };

  Goal* stock(Goal::Op op, std::uint32_t slot, const Goal* next, const Goal* inner = nullptr,
              const Goal* other = nullptr);

  // Each step returns the next goal, or null to backtrack. A call changes `frame`.
  bool run(const Goal* goal, Term* frame, std::size_t base);
  bool equal(const Goal& goal, Term* frame);
  const Goal* retry(Term*& frame);
  void push(Choice::Kind kind, const Goal* goal, Term* frame, Bindings::Mark mark, Term term = {},
            std::uint64_t position = 0) {
    choices_.push_back({kind, depth_, goal, frame, mark, term, position});
  }
  const Goal* literal(const Goal* goal, Term*& frame, Term pattern);
  const Goal* formula(const Goal* goal, Term*& frame, Term term);
  const Goal* desire(const Goal* goal, Term* frame);
  const Link* facts_for(const Goal* goal, Term* frame, Term pattern);
  /// Whether a goal that is reached now may be left to the explorer.
  [[nodiscard]] bool may_suspend(const Term* frame) const;
  /// That of the condition that is being explored.
  [[nodiscard]] Term* explored_frame() const;
  const Link* read_facts(const Goal* goal, Term* frame, Term pattern);
  const Goal* scan(const Goal* goal, Term* frame, Term pattern, const Link* link);
  bool accept(const Goal* goal, Term* frame, Term pattern, const Fact& fact);
  bool admit(const Goal* goal, const Fact& fact);
  const Goal* call(const Goal* goal, Term*& frame, Term pattern, const RuleList& rules, std::size_t index);
  bool unify_argument(Term arg, Term* frame, Term parameter, Term* callee, bool& is_fresh);
  bool unify_arguments(Term goal, Term* frame, Term head, Term* callee, bool& is_fresh);
  bool unify_head(Term goal, Term* frame, Term head, Term* callee);
  const Goal* invoke(const Goal* goal, Term*& frame, const Goal* body, std::initializer_list<Term> args);
  Term* callee_frame(const Goal* goal, Term* frame, std::size_t size);
  void descend();
  bool provable(const Goal* goal, Term* frame);
  bool believes(Term term);
  void exhaust(const Goal* goal, Term* frame, Reader& reader, Explorer& explorer, const Suspension* suspension,
               const Fact* fact);

  // tables.cpp
  const Goal* tabled(const Goal* goal, Term*& frame, Term pattern);
  void stock_table_parts(const Goal* proceed);
  const Goal* from_kept_table(const Goal* goal, Term*& frame, Term pattern);
  bool thaw_task(const Goal& goal, Term* frame);
  [[nodiscard]] bool is_last_call(const Goal* goal, const Term* frame) const;
  Term complete(Term call);
  const Goal* answer_from(const Goal* goal, Term* frame, Term answers);
  const Goal* answer_at(const Goal* goal, Term* frame, const Table& table, std::size_t index);
  const Goal* take_answer(const Goal* goal, Term* frame, Term answer);

  // models.cpp
  void stock_model_bodies(const Goal* solved, const Goal* proceed);
  Goal* stock_in_model(Goal::Op op, std::uint32_t formula, std::uint32_t world, const Goal* next);
  const Goal* plain_in_model(const Goal* goal, Term*& frame, Term owner, Term world, Term formula);
  const Goal* model_belief(const Goal* goal, Term*& frame, Term belief);
  const Goal* model_desire(const Goal* goal, Term*& frame, Term desire);
  const Goal* model_step(const Goal* goal, Term*& frame);
  const Goal* in_model(const Goal* goal, Term*& frame, Term owner, Term world, Term formula);
  const Goal* entailing_goal(const Goal* goal, Term*& frame, Term owner, Term wanted, Term found);
  Term modelled_agents();

  // all_others.cpp
  const Goal* of_all_others(const Goal* goal, Term*& frame, Term modality);
  std::size_t read_roster();
  [[nodiscard]] Term other_agent(std::size_t index) const;

  // consequence.cpp
  bool is_consequence(Term conclusion);
  bool follows_from(Premises& kept, Term conclusion);
  std::vector<Term> stored_formulas();
  bool is_premise(Term literal);

  // builtins.cpp
  Term ask(const Goal& goal, Term* frame);
  bool has_class(Term agent, Term name);
  Term random(const Goal& goal, Term* frame);
  const Goal* builtin(const Goal* goal, Term*& frame);
  const Goal* member(const Goal* goal, Term* frame, Term list);
  const Goal* between(const Goal* goal, Term* frame, std::int64_t low, Term high);
  Term aggregate(const Goal& goal, Term* frame);
  bool safely(const Goal* inner, Term* frame);
  Term count(const Goal* inner, Term* frame);
  Term findall(const Goal& goal, Term* frame);
  Term over_list(Goal::Op op, Term list);
  bool consistent(Term supposed);
  bool is_contradictory();

  Bindings& bindings_;
  Terms& terms_;
  Mind* mind_ = nullptr;
  std::vector<Choice> choices_;
  std::uint32_t depth_ = 0;
  std::uint32_t searches_ = 0;
  Reader* reader_ = nullptr;
  Explorer* explorer_ = nullptr;
  /// Ready-made bodies over slots 0, 1 and 2, for formulas whose shape is only known now.
  std::deque<Goal> stock_;
  const Goal* one_ = nullptr;
  const Goal* both_ = nullptr;
  const Goal* knows_ = nullptr;
  const Goal* doubts_ = nullptr;
  Term allother_;
  /// A tabled call by its facts and rules, and the same as a goal of its own.
  const Goal* untabled_ = nullptr;
  const Goal* one_literal_ = nullptr;
  struct {
    const Goal* whole;
    const Goal* both;
    const Goal* either;
    const Goal* stored;
    const Goal* derived;
    const Goal* desires;
    const Goal* each_goal;
    const Goal* any_goal;
    const Goal* goal_by_conjunct;
  } model_{};
  Freezer freezer_;
  Tables* tables_ = nullptr;
  /// The literals that `entails` is looking up, innermost first.
  struct Inquiry {
    Term literal;
    const Inquiry* outer;
  };
  const Inquiry* inquiry_ = nullptr;
  /// The mind has facts that its readers have not heard of.
  bool is_supposing_ = false;
};

}  // namespace tropism

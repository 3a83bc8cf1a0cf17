#include "tools/history/why_term.hpp"

#include <fmt/core.h>

#include "language/term/print.hpp"
#include "tools/history/grounds.hpp"
#include "tools/history/near_misses.hpp"
#include "tools/history/why_failed.hpp"

namespace tropism {
namespace {

/// What is asked about, as a pattern of the query.
struct Subject {
  explicit Subject(const Rule& its_query) : query(&its_query), pattern(its_query.condition->a) {
    const Goal& goal = *its_query.condition;
    const bool is_lookup = goal.op == Goal::Op::literal || goal.op == Goal::Op::formula ||
                           goal.op == Goal::Op::desire ||
                           (goal.op == Goal::Op::mirror && goal.space == Space::intention);
    if (!is_lookup || goal.next->op != Goal::Op::solved)
      throw InputError("name one belief, D(…) or I(…); `tropism mind AGENT --query` takes any condition");
    space = goal.space;
    if (space == Space::intention) pattern = pattern.arg(0);
    is_failure = space == Space::belief && pattern.arity() == 1 && pattern.functor()->name() == "failed";
  }

  [[nodiscard]] bool matches(WorldView world, Space its_space, Term term) const {
    if (space != Space::belief && space != its_space) return false;
    if (pattern.sense() == Sense::plain && pattern.has_node() && pattern.functor()->name() != term.functor()->name())
      return false;
    // A speech act may be written without its protocol.
    if (its_space == Space::intention && pattern.arity() == 2 && term.arity() == 3 &&
        pattern.functor()->name() == term.functor()->name())
      term = world.bindings().terms().compound(pattern.functor(), term.args().data());
    return is_instance(world, *query, pattern, term);
  }

  const Rule* query;
  Term pattern;
  Space space = Space::belief;
  /// It is `failed(A)`.
  bool is_failure = false;
};

/// The first links of the answer, and where its chain goes on.
struct Opening {
  std::vector<Cause> links;
  std::optional<Stamp> stamp;
  /// For the link of the stamp.
  Cause::Kind kind = Cause::Kind::holds;
  std::vector<std::string> notes;
};

std::optional<Opening> find_now(WorldView world, const Agent& agent, const Subject& subject) {
  const auto at = [&](std::uint64_t age) { return Opening{{}, Stamp{agent.index, age}, Cause::Kind::holds, {}}; };
  if (auto grounds = subject.space == Space::belief ? grounds_of(world, agent, *subject.query) : std::nullopt) {
    Opening opening = grounds->newest == 0 ? Opening{} : at(grounds->newest);
    opening.links = std::move(grounds->derived);
    return opening;
  }
  world.enter(agent);
  for (const Link* link = agent.facts.all(Space::desire); link != nullptr; link = link->next) {
    if (subject.matches(world, Space::desire, link->fact->term))
      return at(static_cast<const Desire*>(link->fact->owner)->age);
  }
  for (const Intention* intention : agent.intentions()) {
    if (subject.matches(world, Space::intention, world.act_of(*intention))) return at(intention->id);
  }
  return std::nullopt;
}

/// Looks in the mind as it is at the moment, and then for the last time that the term left it.
class Search final : public Moment {
 public:
  Search(Archive& archive, When when, const std::string& agent, const std::string& term)
      : Moment(archive, when),
        text_(archive.text()),
        is_pruned_(archive.horizon().events > 0),
        agent_(agent),
        term_(term) {}

  Opening find() {
    pass(false);
    if (is_past_) pass(true);
    return std::move(opening_);
  }

 private:
  void pass(bool from_start) {
    std::unique_ptr<Program> program = compile_program(text_, term_);
    subject_.emplace(*program->query);
    is_watching_ = from_start;
    reach([&](System& there) { look(there.view()); }, std::move(program), from_start);
  }

  void look(WorldView world) {
    const Agent& agent = find_agent(world, agent_);
    if (auto found = find_now(world, agent, *subject_)) {
      opening_ = std::move(*found);
      return;
    }
    is_past_ = true;
    if (opening_.stamp || !is_watching_) return;
    Cause& never = opening_.links.emplace_back();
    never.kind = Cause::Kind::never;
    never.agent = agent_;
    never.term = brief(subject_->pattern);
    const Symbol* functor = subject_->pattern.functor();
    never.space =
        agent.rules.action(functor) != nullptr && subject_->space == Space::belief ? Space::intention : subject_->space;
    if (never.space == Space::belief && agent.rules.knowledge(functor) != nullptr) {
      never.kind = Cause::Kind::underived;
      if (subject_->pattern.is_ground()) never.notes = missing_grounds(world, agent, subject_->pattern);
    } else if (is_pruned_) {
      never.notes.emplace_back("as far as is known: the first part of the run was pruned");
    }
  }

  [[nodiscard]] bool is_watched(const Mind& mind) const {
    return is_watching_ && static_cast<const Agent&>(mind).label == agent_;
  }

  [[nodiscard]] std::string until() const { return "until " + date_text({world_->round(), world_->now()}); }

  void began(WorldView world) override { world_ = world; }

  void cycle_began(const Agent& /*agent*/) override { rule_ = nullptr; }

  void running(const Agent& /*agent*/, const Rule& rule, const Term* /*frame*/, const Intention* /*action*/) override {
    rule_ = &rule;
  }

  void changed(const Mind& mind, Space space, Term term, bool added) override {
    if (!is_watched(mind) || !subject_->matches(*world_, space, term)) return;
    const bool has_concluded = space == Space::intention && std::exchange(has_concluded_, false);
    const Stamp stamp{static_cast<const Agent&>(mind).index, mind.clock};
    const std::pair key{space, key_of(term)};
    if (added) {
      held_.emplace(key, stamp);
      return;
    }
    const auto held = held_.lower_bound(key);
    if (held == held_.end() || held->first != key) return;
    const Stamp gone = held_.extract(held).mapped();
    if (has_concluded) return;
    std::string end = space == Space::desire ? ", when it was met or dropped" : ", when it was dropped";
    if (space == Space::percept) end = ", when it was no longer perceived";
    if (space == Space::belief && rule_ != nullptr && term.sense() != Sense::done)
      end = fmt::format(", when {} ({}) removed it", rule_->title(), world_->program().sources.place(rule_->span));
    opening_ = {{}, gone, Cause::Kind::gone, {until() + end}};
  }

  void concluded(const Agent& agent, const Intention& intention, bool succeeded) override {
    if (!is_watched(agent)) return;
    const Term act = world_->act_of(intention);
    has_concluded_ = subject_->matches(*world_, Space::intention, act);
    const bool is_asked =
        subject_->is_failure && !succeeded && is_instance(*world_, *subject_->query, subject_->pattern.arg(0), act);
    if (!has_concluded_ && !is_asked) return;
    opening_ = {{},
                Stamp{agent.index, intention.id},
                succeeded ? Cause::Kind::gone : Cause::Kind::failed,
                {until() + ", when it succeeded"}};
  }

  const ProgramText& text_;
  bool is_pruned_;
  const std::string& agent_;
  const std::string& term_;
  std::optional<Subject> subject_;
  std::optional<WorldView> world_;
  bool is_past_ = false;
  bool is_watching_ = false;
  /// The next intention to leave the mind is not dropped.
  bool has_concluded_ = false;
  const Rule* rule_ = nullptr;
  /// What matches and is in the mind, oldest first.
  std::multimap<std::pair<Space, std::uint64_t>, Stamp> held_;
  Opening opening_;
};

}  // namespace

Chain why_term(Archive& archive, const std::string& agent, const std::string& term, When when, std::uint64_t depth) {
  Opening opening = Search(archive, when, agent, term).find();
  if (opening.kind == Cause::Kind::failed) return why_failed(archive, *opening.stamp, depth);
  Chain chain = opening.stamp ? causes_of(archive, *opening.stamp, depth) : Chain{};
  if (!chain.links.empty()) {
    chain.links.front().kind = opening.kind;
    chain.links.front().notes = std::move(opening.notes);
  }
  chain.links.insert(chain.links.begin(), opening.links.begin(), opening.links.end());
  return chain;
}

}  // namespace tropism

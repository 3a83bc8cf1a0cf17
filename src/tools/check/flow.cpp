#include "tools/check/flow.hpp"

#include <algorithm>
#include <utility>

#include "language/compile/environments.hpp"

namespace tropism::check {
namespace {

/// Visits each place with each frame that the place's earlier frames do not cover.
template <class Place>
class Agenda {
 public:
  explicit Agenda(Sketches& sketches) : sketches_(sketches) {}

  void add(Place place, Row frame) {
    if (auto added = seen_[place].add(sketches_, std::move(frame))) pending_.emplace_back(place, std::move(*added));
  }
  void add(Place place, std::vector<Row> frames) {
    for (Row& frame : frames) add(place, std::move(frame));
  }
  [[nodiscard]] bool empty() const { return pending_.empty(); }
  std::pair<Place, Row> take() {
    sketches_.spend();
    auto last = std::move(pending_.back());
    pending_.pop_back();
    return last;
  }

 private:
  Sketches& sketches_;
  std::map<Place, Rows> seen_;
  std::vector<std::pair<Place, Row>> pending_;
};

/// Whether the mind may hold the formula in another shape, as it does `B(r, p & q)` and `K(r, ~p)`.
bool has_other_forms(Term formula) {
  if (!is_modality(formula.sense())) return formula.sense() == Sense::conjunction;
  const Sense inner = formula.arg(1).sense();
  return !is_literal(inner) || (formula.sense() == Sense::knowledge && inner == Sense::complement);
}

}  // namespace

Flow::Flow(Program& program, std::uint64_t steps) : sketches(program.terms, steps), terms_(program.terms) {
  const auto add_cast = [&](const RuleSet* rules, Term name, bool is_one) {
    casts_.push_back({rules, name, is_one, {}, {}, {}, {}});
  };
  for (const Family& family : program.families) {
    if (family.names.empty()) continue;
    Term name = sketches.of(family.names.front());
    // Sketches leave numbers out, so names that differ only in those need no look.
    if (!std::ranges::all_of(family.members, &Term::is_number)) {
      for (const Term other : family.names) name = sketches.join(name, sketches.of(other));
    }
    add_cast(family.rules, name, family.names.size() == 1);
  }
  for (const auto& [plan, rules] : program.spawnable) add_cast(rules, sketches.anything(), false);
  for (Cast& cast : casts_) {
    names_.add(cast.name, &cast);
    if (cast.rules->environment) environments_[cast.rules] = &cast;
    if (!cast.rules->is_external) continue;
    const Term any = sketches.anything();
    for (const Performative& each : cast.rules->language->performatives) post(each.name, {any, cast.name, any, any});
  }
  run_until_settled();
  sketches.self = sketches.anything();
}

/// It goes round the rules, and passes over those for which nothing that they read has changed.
void Flow::run_until_settled() {
  std::vector<std::pair<Cast*, const Rule*>> jobs;
  for (Cast& cast : casts_) {
    enter(cast);
    for (const Initial& initial : cast.rules->initial) {
      if (initial.fact) believe(sketches.of(initial.fact));
    }
    for (const Rule* rule : cast.rules->all) {
      due_.insert(jobs.size());
      jobs.emplace_back(&cast, rule);
    }
    if (cast.rules->habitat == nullptr) continue;
    due_.insert(jobs.size());
    jobs.emplace_back(&cast, nullptr);
  }
  for (auto next = due_.begin(); !due_.empty(); next = due_.upper_bound(job_)) {
    job_ = due_.extract(next == due_.end() ? due_.begin() : next).value();
    const auto [cast, rule] = jobs[job_];
    enter(*cast);
    rule == nullptr ? perceive() : run(*rule, Row(rule->outline->slots.size(), sketches.anything()));
  }
}

void Flow::enter(Cast& cast) {
  cast_ = &cast;
  sketches.self = cast.name;
}

bool Flow::may_hold(const Table& table, Term sketch) {
  Row none;
  return !look_up(table, sketch, none).empty();
}

std::vector<Row> Flow::read(const Table& table, Term first) {
  readers_[&table][group_of(first)].insert(job_);
  return table.near(sketches, first);
}

void Flow::note(Table& table, Row row) {
  const Term first = row.front();
  if (!table.add(sketches, std::move(row))) return;
  auto& groups = readers_[&table];
  if (first == sketches.anything()) {
    for (auto& [group, jobs] : std::exchange(groups, {})) due_.merge(jobs);
    return;
  }
  for (const Term sketch : {first, sketches.anything()}) due_.merge(std::exchange(groups[group_of(sketch)], {}));
}

void Flow::post(Term performative, const Row& message) {
  note(messages_[performative.hash()], message);
  for (const Term party : {message[1], message[2]}) note(mailboxes_[{performative.hash(), group_of(party)}], message);
}

/// Those that the present cast may send or receive.
std::vector<Row> Flow::mail(Term performative, Term content) {
  if (cast_->name == sketches.anything()) return read(messages_[performative.hash()], content);
  std::vector<Row> rows;
  for (const Term party : {cast_->name, sketches.anything()})
    std::ranges::move(read(mailboxes_[{performative.hash(), group_of(party)}], content), std::back_inserter(rows));
  return rows;
}

void Flow::run(const Rule& rule, const Row& frame) {
  Frames frames = solve(rule.condition, heads(rule, frame));
  for (const Row& found : frames) {
    if (rule.kind == RuleKind::knowledge) believe(sketches.of(rule.head.act, found));
    if (rule.kind == RuleKind::action) believe(sketches.done(sketches.of(rule.head.act, found)));
  }
  perform(rule, std::move(frames));
}

Flow::Frames Flow::heads(const Rule& rule, const Row& frame) {
  if (rule.kind != RuleKind::tropism && rule.kind != RuleKind::nested && rule.kind != RuleKind::action) return {frame};
  if (!rule.head.is_message) return look_up(cast_->acts, rule.head.act, frame);
  return cast_->rules->language->has_performative(rule.head.act.text()) ? hear(rule.head, frame) : Frames{frame};
}

Flow::Frames Flow::hear(const Head& head, const Row& frame) {
  Frames frames;
  for (const Row& message : mail(head.act, sketches.of(head.content, frame))) {
    for (const bool is_sender : {true, false}) {
      const Term sender = is_sender ? sketches.meet(message[1], cast_->name) : message[1];
      const Term receiver = is_sender ? message[2] : sketches.meet(message[2], cast_->name);
      if (!sender || !receiver || (is_sender ? head.receiver : head.agent) == Term::self()) continue;
      Row next = frame;
      if (sketches.match(head.content, message[0], next) && sketches.match(head.agent, sender, next) &&
          sketches.match(head.receiver, receiver, next) && sketches.match(head.protocol, message[3], next)) {
        frames.push_back(std::move(next));
      }
    }
  }
  return frames;
}

Flow::Frames Flow::look_up(const Table& table, Term pattern, const Row& frame) {
  Frames frames;
  for (const Row& row : read(table, sketches.of(pattern, frame))) {
    if (Row next = frame; sketches.match(pattern, row[0], next)) frames.push_back(std::move(next));
  }
  return frames;
}

Flow::Frames Flow::desired(Term pattern, const Row& frame) {
  while (pattern.sense() == Sense::belief && pattern.arg(0) == Term::self()) pattern = pattern.arg(1);
  Frames frames = look_up(cast_->desires, pattern, frame);
  const Term wanted = sketches.of(pattern, frame);
  if (is_literal(wanted.sense())) return frames;
  for (const Row& desire : read(cast_->desires, sketches.anything())) {
    if (has_other_forms(wanted) || (is_modality(desire[0].sense()) && has_other_forms(desire[0]))) return {frame};
  }
  return frames;
}

Flow::Frames Flow::step(const Goal& goal, Row frame) {
  switch (goal.op) {
    case Goal::Op::literal:
    case Goal::Op::formula: {
      // What is believed of other minds is not followed.
      const Sense sense = sketches.of(goal.a, frame).sense();
      const bool is_plain = sense == Sense::plain || sense == Sense::complement || sense == Sense::done;
      return is_plain ? look_up(cast_->beliefs, goal.a, frame) : Frames{frame};
    }
    case Goal::Op::desire:
      return desired(goal.a, frame);
    case Goal::Op::mirror: {
      if (goal.space != Space::done || goal.a.arg(1).arity() != 3) return {frame};
      const Term act = goal.a.arg(1);
      for (const Performative& performative : cast_->rules->language->performatives) {
        if (performative.name.text() != act.functor()->name()) continue;
        return hear({true, goal.a.arg(0), performative.name, act.arg(0), act.arg(1), act.arg(2), {}, {}, {}}, frame);
      }
      return {frame};
    }
    case Goal::Op::safely:
      return solve(goal.inner, {frame});
    case Goal::Op::equal:
      if (!sketches.match(goal.a, sketches.of(goal.b, frame), frame)) return {};
      return sketches.match(goal.b, sketches.of(goal.a, frame), frame) ? Frames{frame} : Frames{};
    default:
      return {frame};
  }
}

Flow::Frames Flow::solve(const Goal* condition, Frames frames) {
  Frames solutions;
  Agenda<const Goal*> agenda(sketches);
  agenda.add(condition, std::move(frames));
  while (!agenda.empty()) {
    auto [goal, frame] = agenda.take();
    if (goal == nullptr || goal->op == Goal::Op::solved || goal->op == Goal::Op::proceed) {
      solutions.push_back(std::move(frame));
    } else if (goal->op == Goal::Op::either || goal->op == Goal::Op::if_bound) {
      agenda.add(goal->inner, frame);
      agenda.add(goal->other, std::move(frame));
    } else {
      agenda.add(goal->next, step(*goal, std::move(frame)));
    }
  }
  return solutions;
}

void Flow::perform(const Rule& rule, Frames frames) {
  using Op = Effect::Op;
  Agenda<std::size_t> agenda(sketches);
  agenda.add(0, std::move(frames));
  while (!agenda.empty()) {
    auto [index, frame] = agenda.take();
    if (index >= rule.effects.size()) continue;
    const Effect& effect = rule.effects[index];
    if (effect.op == Op::believe || effect.op == Op::set) believe(sketches.of(effect.term, frame));
    if (effect.op == Op::adopt) adopt(sketches.of(effect.term, frame));
    if (effect.op == Op::intend) intend(*effect.intent, frame);
    if (effect.op == Op::copy) frame[effect.first] = sketches.of(effect.term, frame);
    if (effect.op == Op::branch) agenda.add(index + 1, solve(effect.condition, {frame}));
    if (effect.op == Op::each) agenda.add(index + 2, solve(effect.condition, {frame}));
    if (effect.op == Op::attempt) agenda.add(effect.target, frame);
    const bool jumps = effect.op == Op::branch || effect.op == Op::jump || effect.op == Op::next_solution;
    if (effect.op != Op::no_branch) agenda.add(jumps ? effect.target : index + 1, std::move(frame));
  }
}

void Flow::intend(const Intent& intent, const Row& frame) {
  if (intent.kind == ActKind::speech) {
    const Term content = sketches.of(intent.content, frame);
    const auto send = [&](Term receiver) {
      cast_->sends[&intent].add(sketches, {content, receiver});
      post(intent.act, {content, cast_->name, receiver, sketches.of(intent.protocol, frame)});
    };
    Term receivers = sketches.of(intent.receivers, frame);
    if (receivers.kind() == Kind::atom && receivers.text() == "allother") receivers = sketches.anything();
    for (; receivers.sense() == Sense::cons; receivers = receivers.arg(1)) send(receivers.arg(0));
    if (receivers.sense() != Sense::nil) send(receivers);
  } else {
    const Term act = sketches.of(intent.act, frame);
    note(cast_->acts, {act});
    if (cast_->rules->habitat != nullptr) ask_environment(act);
  }
  for (const Rule* nested : intent.nested) run(*nested, frame);
}

void Flow::perceive() {
  const Term wanted = terms_.wrap(terms_.symbol("percept", 2), {cast_->name, sketches.anything()});
  for (const Row& row : read(environments_.at(cast_->rules->habitat)->beliefs, wanted)) {
    if (const Term percept = sketches.meet(row[0], wanted)) believe(percept.arg(1));
  }
}

void Flow::ask_environment(Term act) {
  Term errand = act;
  if (act != sketches.anything()) {
    const Symbol* functor = action_of_habitat(terms_, *cast_->rules, act.functor());
    if (functor == nullptr || cast_->rules->action(act.functor()) != nullptr) return;
    Row args{cast_->name};
    args.insert(args.end(), act.args().begin(), act.args().end());
    errand = terms_.intern(functor, args.data(), false);
  }
  note(environments_.at(cast_->rules->habitat)->acts, {errand});
  believe(sketches.done(act));
}

void Flow::believe(Term sketch) {
  if (sketch.sense() == Sense::conjunction) {
    for (const Term part : sketch.args()) believe(part);
    return;
  }
  note(cast_->beliefs, {sketch});
  if (sketch.sense() == Sense::belief && sketches.meet(sketch.arg(0), cast_->name)) believe(sketch.arg(1));
}

void Flow::adopt(Term sketch) {
  note(cast_->desires, {sketch});
  if (sketch.sense() == Sense::conjunction) {
    for (const Term part : sketch.args()) adopt(part);
  }
  if (sketch.sense() == Sense::belief && sketches.meet(sketch.arg(0), cast_->name)) adopt(sketch.arg(1));
}

}  // namespace tropism::check

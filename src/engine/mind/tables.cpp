#include "engine/mind/tables.hpp"

#include <algorithm>
#include <ranges>

#include "base/setting.hpp"
#include "engine/mind/kept_tables.hpp"
#include "engine/mind/remake.hpp"
#include "engine/mind/solver.hpp"
#include "language/term/records.hpp"

namespace tropism {

Freezer::Freezer(Bindings& bindings)
    : bindings_(bindings),
      variable_(bindings.terms().symbol("\xFF"
                                        "variable",
                                        1)),
      unground_(bindings.terms().symbol("\xFF"
                                        "unground",
                                        1)) {}

Term Freezer::freeze(Term term, Term* frame) {
  variables_.clear();
  const Term frozen = number_variables(term, frame, 0);
  return variables_.empty() ? frozen : bindings_.terms().wrap(unground_, {frozen});
}

Term Freezer::number_variables(Term term, Term* frame, std::uint32_t depth) {
  term = bindings_.resolve(term, frame);
  if (term.is_ground()) return term;
  if (term.is_variable()) {
    auto known = term == Term::anonymous() ? variables_.end() : std::ranges::find(variables_, term);
    if (known == variables_.end()) known = variables_.insert(known, term);
    return bindings_.terms().wrap(variable_, {Term::small(known - variables_.begin())});
  }
  if (depth > max_term_depth) throw LimitError("a term with variables is nested too deep");
  bindings_.spend();
  boost::container::small_vector<Term, 4> args;
  for (const Term arg : term.args()) args.push_back(number_variables(arg, frame, depth + 1));
  if (term.sense() == Sense::open_record && is_record(args[1]))
    return joined_records(bindings_.terms(), args[0], args[1]);
  return bindings_.terms().compound(term.functor(), args.data());
}

Term Freezer::thaw(Term frozen) {
  variables_.clear();
  return frozen.functor() == unground_ ? renew_variables(frozen.arg(0)) : frozen;
}

Term Freezer::renew_variables(Term term) {
  if (term.functor() == variable_) {
    const auto number = static_cast<std::size_t>(term.arg(0).small_value());
    if (number == variables_.size()) variables_.push_back(bindings_.fresh_variable());
    return variables_[number];
  }
  if (term.kind() != Kind::compound) return term;
  return remake(bindings_, term, [this](Term part) { return renew_variables(part); });
}

Table& Tables::table_for(Term asked) {
  if (Table* const* known = by_call.find(key_of(asked), [&](const Table* table) { return table->call == asked; }))
    return **known;
  Table& made = *by_call.insert(key_of(asked), &all.emplace_back());
  made.call = asked;
  schedule(made);
  return made;
}

void Solver::stock_table_parts(const Goal* proceed) {
  const auto slot = [&](std::uint32_t index) { return Term::slot(index, terms_.symbol(Sense::nil)); };
  table_parts.task = terms_.symbol("task", 4);
  table_parts.answer = terms_.symbol("answer", 4);
  Goal* thaw = stock(Goal::Op::thaw, TableParts::frozen_task, untabled_);
  thaw->b = slot(TableParts::call);
  thaw->c = slot(TableParts::answer_slot);
  Goal* tasks = stock(Goal::Op::mirror, 0, thaw);
  tasks->a = terms_.pattern(table_parts.task,
                            std::array{slot(TableParts::name), slot(TableParts::table), thaw->a, Term::anonymous()});
  // As for a percept, the pattern is only known now.
  Goal* answers = stock(Goal::Op::percept, 0, proceed);
  tasks->space = answers->space = Space::formula;
  table_parts.answers = answers;
  table_parts.rule.condition = tasks;
  table_parts.rule.frame_size = TableParts::name + 1;
  table_parts.rule.named = {TableParts::table, TableParts::answer_slot};
}

bool Solver::thaw_task(const Goal& goal, Term* frame) {
  const Term task = freezer_.thaw(bindings_.build(goal.a, frame));
  return bindings_.unify(goal.b, frame, task.arg(0), nullptr) && bindings_.unify(goal.c, frame, task.arg(1), nullptr);
}

const Goal* Solver::from_kept_table(const Goal* goal, Term*& frame, Term pattern) {
  const Term call = bindings_.instantiate(pattern, frame);
  const auto task_for = [&](Term answer) {
    return freezer_.freeze(bindings_.make(Sense::conjunction, {call, answer}), nullptr);
  };
  if (is_last_call(goal, frame)) {
    const Term* task = explored_frame();
    explorer_->needs_task(task[TableParts::table], task_for(task[TableParts::answer_slot]));
    return nullptr;
  }
  const Term table = freezer_.freeze(call, nullptr);
  explorer_->needs_task(table, task_for(call));
  const std::array parts{explorer_->tables->name(), table, call, bindings_.fresh_variable()};
  const Goal* body = invoke(goal, frame, table_parts.answers, {bindings_.make(table_parts.answer, parts)});
  // What rests on an answer must be seen to.
  if (!may_suspend(frame)) explorer_->tables->give_up();
  return body;
}

const Goal* Solver::tabled(const Goal* goal, Term*& frame, Term pattern) {
  if (tables_ == nullptr || tables_->search != searches_) {
    const bool is_explored = explorer_ != nullptr && searches_ == 1;
    if (is_explored && explorer_->tables != nullptr) return from_kept_table(goal, frame, pattern);
    const std::int64_t work = bindings_.work_left();
    const Term answers = complete(freezer_.freeze(pattern, frame));
    if (is_explored) explorer_->table_steps += work - bindings_.work_left();
    return answer_from(goal, frame, answers);
  }
  if (is_last_call(goal, frame)) {
    const Term call = bindings_.instantiate(pattern, frame);
    if (!tables_->last_calls.insert(
            freezer_.freeze(bindings_.make(Sense::conjunction, {call, tables_->call}), nullptr)))
      return nullptr;
    frame = bindings_.frame(1);
    frame[0] = call;
    return untabled_;
  }
  Table& table = tables_->table_for(freezer_.freeze(pattern, frame));
  if (table.readers.empty() || table.readers.back() != tables_->current) table.readers.push_back(tables_->current);
  return answer_at(goal, frame, table, 0);
}

/// All the answers to a call, as a list.
Term Solver::complete(Term call) {
  Tables tables;
  const Setting<Tables*> tabling(tables_, &tables);
  tables.search = searches_ + 1;
  const Table& asked = tables.table_for(call);
  // A ground call has at most one answer, and needs no more work once it has that.
  const auto is_settled = [](const Table& table) {
    return !table.answers.empty() && table.answers.front() == table.call;
  };
  while (!tables.pending.empty() && !is_settled(asked)) {
    Table& table = *(tables.current = tables.pending.back());
    tables.pending.pop_back();
    table.pending = false;
    tables.last_calls.clear();
    const Bindings::Scope scope(bindings_);
    Term* frame = bindings_.frame(1);
    frame[0] = tables.call = freezer_.thaw(table.call);
    tables.last_calls.insert(freezer_.freeze(bindings_.make(Sense::conjunction, {tables.call, tables.call}), nullptr));
    const std::size_t before = table.answers.size();
    all(untabled_, frame, [&] {
      if (const Term answer = freezer_.freeze(tables.call, nullptr); table.known.insert(answer))
        table.answers.push_back(answer);
      return !is_settled(table);
    });
    if (table.answers.size() == before) continue;
    for (Table* reader : std::exchange(table.readers, {})) tables.schedule(*reader);
  }
  Term list = terms_.nil();
  for (const Term answer : std::views::reverse(asked.answers))
    list = terms_.wrap(terms_.symbol(Sense::cons), {answer, list});
  return list;
}

const Goal* Solver::answer_from(const Goal* goal, Term* frame, Term answers) {
  if (answers == terms_.nil()) return nullptr;
  if (answers.arg(1) != terms_.nil()) push(Choice::Kind::answer, goal, frame, bindings_.mark(), answers.arg(1));
  return take_answer(goal, frame, answers.arg(0));
}

/// The table may grow meanwhile, so there is always a choice left to look again.
const Goal* Solver::answer_at(const Goal* goal, Term* frame, const Table& table, std::size_t index) {
  if (index == table.answers.size()) return nullptr;
  push(Choice::Kind::table, goal, frame, bindings_.mark(), Term::address(&table), index + 1);
  return take_answer(goal, frame, table.answers[index]);
}

const Goal* Solver::take_answer(const Goal* goal, Term* frame, Term answer) {
  bindings_.spend();
  return bindings_.unify(freezer_.thaw(answer), nullptr, goal->a, frame) ? goal->next : nullptr;
}

}  // namespace tropism

// What the content of a move says, and what it answers.
#pragma once

#include "engine/logic/commitment.hpp"
#include "language/term/terms.hpp"

namespace tropism {

/// The conclusion of `argument([Support, …], Conclusion)`; of any other content, itself.
Term subject_of(Term content);
Term conclusion_of(Terms& terms, const Commitment& commitment);
/// All that a claim commits to: an argument's support too.
Term premise_of(Terms& terms, const Commitment& claim);
bool is_consistent(Terms& terms, const Commitment& claim);

/// The formula with each task in place of what names it: `DONE(Task)`, `result(Task, _)` and `reply_to(_, Task)`.
Term tasks_of(Terms& terms, Term formula);

/// Whether the claim settles the debt by what it says.
bool settles(Terms& terms, const Commitment& claim, const Commitment& debt);
/// The same, with a report that a task is done taken for the task.
bool reports_on(Terms& terms, const Commitment& claim, const Commitment& debt);
/// Whether the claim says yes or no to the question.
bool says_whether(Terms& terms, const Commitment& claim, const Commitment& question);
/// Whether the content names the topic, reports on it, or gives it its blanks or its arguments.
bool is_about(Terms& terms, Term content, Term topic);
/// Whether the directive is `reply_to(Agent, Task)`, whose answer its sender does not get.
bool is_for_another(Term content);
/// Whether it leaves all to the act, as `""` and `yes` do.
bool is_bare(Term content);

/// The last part of `when(Task, Condition)` or `[Task, Condition]`. No term if it has another form.
Term condition_of(Term content);

}  // namespace tropism

// The commitment stores after each move, as `audit --turns` works them out.
#include <fmt/core.h>

#include <cmath>

#include "base/errors.hpp"
#include "language/term/arithmetic.hpp"
#include "tools/audit/log_reader.hpp"
#include "tools/audit/moves.hpp"
#include "tools/audit/report.hpp"
#include "tools/page/parts.hpp"

namespace tropism::page {
namespace {

bool deals_in_commitments(const Program& program) {
  const auto argues = [](const Family& family) {
    return family.rules->language->has_performative("argue") && family.rules->language->has_performative("challenge");
  };
  return program.reads_commitments || std::ranges::any_of(program.families, argues);
}

json::value amount(double penalty) { return std::isinf(penalty) ? json::value(infinite_name) : json::value(penalty); }

}  // namespace

void add_penalties(Draft& draft, const Program& program) {
  json::array& changes = draft.data["commitments"].emplace_array();
  const Excerpt& excerpt = draft.excerpt;
  if (excerpt.rows.empty() || !draft.request.with_penalties.value_or(deals_in_commitments(program))) return;

  wire::LogReader reader(draft.runs);
  audit::Rulebook rules({}, {}, &draft.runs.first().text());
  audit::Auditor auditor(rules, "");
  audit::Bookkeeper books(rules, auditor);
  Commitments& commitments = books.commitments;
  std::uint64_t seq = 0;
  auditor.on_finding = [](const audit::Finding& /*shown as events*/) {};
  books.on_change = [&](const DialogueMove* /*move*/) {
    commitments.judge();
    for (const CommitmentChange& change : commitments.take_changes()) {
      const Term holder = change.commitment.holder();
      const auto agent = excerpt.agents.find(holder.text());
      if (!agent) continue;
      const auto [honesty, cooperation] = commitments.store_of(holder).penalties();
      changes.push_back({seq, *agent, amount(honesty), amount(cooperation), change_text(change)});
    }
  };
  try {
    while (const wire::LogEntry* entry = reader.next()) {
      if (std::cmp_greater(entry->seq, excerpt.rows.back().seq)) break;
      seq = entry->seq;
      auditor.take(*entry);
      audit::sweep_if_due(rules, auditor, &books);
    }
  } catch (const LimitError& error) {
    draft.notes.push_back(fmt::format("Penalties are left out from message {} on: {}.", seq, error.what()));
  }
}

}  // namespace tropism::page

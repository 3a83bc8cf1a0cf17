#include <fmt/core.h>

#include "cli/terminal.hpp"
#include "report/audit_report.hpp"
#include "report/pruning.hpp"
#include "term/rule_error.hpp"
#include "verify/audit_moves.hpp"
#include "wire/log_reader.hpp"

namespace tropism::cli {
namespace {

class Session {
 public:
  explicit Session(const Options& options)
      : reader_(database_of(options).string(), wire::log_form(options.from_form)),
        rules_(options.acls, options.settings, reader_.archive() != nullptr ? &reader_.archive()->text() : nullptr),
        auditor_(rules_, options.protocol),
        commitments_(rules_.terms()),
        report_(results_.text(), options.format),
        by_turns_(options.turns) {
    if (const Archive* archive = reader_.archive()) write_diagnostics(pruning_note(*archive));
    auditor_.on_finding = [this](const audit::Finding& found) { report_.finding(found, reader_.place(*found.entry)); };
    if (options.commitments || options.turns) auditor_.on_message = [this](const audit::Said& said) { play(said); };
  }

  Exit run() try {
    while (const wire::LogEntry* entry = reader_.next()) take(*entry);
    const std::vector<audit::Debt> debts = auditor_.debts();
    for (const audit::Debt& debt : debts) {
      report_.debt(debt);
      results_.flush_if_full();
    }
    commitments_.judge();
    for (const CommitmentStore& store : commitments_.stores()) report_.store(store);
    report_.summary(auditor_, debts.size());
    results_.flush();
    return verdict();
  } catch (const ReaderGone&) {
    return verdict();
  } catch (const InputError&) {
    results_.flush();
    throw;
  } catch (const LimitError& error) {
    results_.flush();
    throw InputError(fmt::format("the commitments cannot be worked out: {}", error.what()));
  }

 private:
  [[nodiscard]] Exit verdict() const { return auditor_.tally.has_faults() ? found_fault : all_well; }

  void take(const wire::LogEntry& entry) {
    try {
      auditor_.take(entry);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", reader_.place(entry), error.what()));
    }
    audit::sweep_if_due(rules_, auditor_, commitments_);
    results_.flush_if_full();
  }

  void play(const audit::Said& said) {
    const std::optional<DialogueMove> move = audit::move_of(rules_, said);
    if (!move) return;
    commitments_.play(*move);
    if (by_turns_) commitments_.judge();
    const std::vector<CommitmentChange> changes = commitments_.take_changes();
    if (by_turns_) report_.turn(*move, changes, commitments_);
  }

  wire::LogReader reader_;
  audit::Rulebook rules_;
  audit::Auditor auditor_;
  Commitments commitments_;
  Results results_;
  AuditReport report_;
  bool by_turns_;
};

}  // namespace

Exit audit(const Options& options) { return Session(options).run(); }

}  // namespace tropism::cli

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "cli/terminal.hpp"
#include "tools/audit/gaps.hpp"
#include "tools/audit/log_notes.hpp"
#include "tools/audit/log_reader.hpp"
#include "tools/audit/moves.hpp"
#include "tools/audit/report.hpp"

namespace tropism::cli {
namespace {

struct AuditOptions {
  Parser& parser;
  LogOptions log{parser};
  Texts& acls = parser.texts("--acl", "An ACL, or a file of ACLs or a system; a stored run has its own", {"NAME|FILE"});
  Texts& settings = settings_option(parser);
  std::string& protocol = parser.text("--protocol", "For conversations that name none", {"NAME"});
  bool& commitments = parser.flag("--commitments", "Also give each agent's commitments and penalties");
  bool& turns = parser.flag("--turns", "Give those turn by turn too");
  Format& format = format_option(parser);
};

class Session {
 public:
  explicit Session(const AuditOptions& options)
      : reader_(databases_of(options.log.file, options.log.more), wire::log_form(options.log.form),
                wire::TimeFormat(options.log.times)),
        rules_(options.acls, options.settings, reader_.runs() != nullptr ? &reader_.runs()->first().text() : nullptr),
        auditor_(rules_, options.protocol, wire::TimeFormat(options.log.times)),
        report_(results_.text(), options.format),
        by_turns_(options.turns) {
    if (NodeRuns* runs = reader_.runs()) {
      write_diagnostics(gaps_note(*runs));
      if (runs->is_cluster()) links_ = std::make_unique<audit::LinkAuditor>(*runs);
      const auto has_gaps = [](const NodeRun& node) { return node.archive == nullptr || node.is_pruned(); };
      auditor_.checks_exclusion = !links_ || std::ranges::none_of(runs->nodes(), has_gaps);
    }
    auditor_.on_finding = [this](const audit::Finding& found) { report(found); };
    if (!options.commitments && !options.turns) return;
    books_ = std::make_unique<audit::Bookkeeper>(rules_, auditor_);
    books_->on_change = [this](const DialogueMove* move) { report_turn(move); };
  }

  Exit run() try {
    while (const wire::LogEntry* entry = reader_.next()) take(*entry);
    std::vector<audit::Debt> debts = auditor_.finish();
    // A missing node may have seen the thread end, by a timeout, a break or a message that is still under way.
    std::erase_if(debts, [&](const audit::Debt& debt) { return is_missing(debt.agent) || is_missing(debt.peer); });
    for (const audit::Debt& debt : debts) {
      report_.debt(debt);
      results_.flush_if_full();
    }
    if (books_) {
      books_->commitments.judge();
      for (const CommitmentStore& store : books_->commitments.stores()) report_.store(store);
    }
    if (links_) report_links();
    // A stored run that sent nothing is known to have kept the rules.
    if (auditor_.tally.events() == 0 && reader_.runs() == nullptr)
      throw InputError(fmt::format("{} has no messages, so nothing was judged", reader_.name()));
    report_.summary(auditor_, debts.size(), reader_.passed_over().lines);
    results_.flush();
    write_diagnostics(passed_over_note(reader_) + unjudged_note(reader_, auditor_));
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
  [[nodiscard]] Exit verdict() const {
    if (auditor_.tally.has_faults() || has_faulty_link_) return found_fault;
    return auditor_.unjudged.count > 0 ? bad_input : all_well;
  }

  bool is_missing(std::string_view agent) {
    return links_ && reader_.runs()->nodes()[reader_.runs()->home_of(agent)].archive == nullptr;
  }

  void report(const audit::Finding& found) {
    const Origin origin = links_ ? reader_.origin() : Origin{};
    report_.finding(found, reader_.place(*found.entry), links_ ? reader_.runs()->nodes()[origin.node].name : "",
                    origin.seq);
  }

  void report_links() {
    const std::vector<audit::LinkTally> tallies = links_->finish();
    has_faulty_link_ = std::ranges::any_of(tallies, [](const auto& link) { return link.first_fault != 0; });
    report_.links(*reader_.runs(), tallies);
  }

  void take_merged(const wire::LogEntry& entry) {
    const audit::Beginning beginning = links_->take(event_of(entry), reader_.origin());
    auditor_.node = reader_.origin().node;
    if (reader_.origin().is_hearsay()) auditor_.checks_exclusion = false;
    if (!reader_.origin().is_hearsay() || !reader_.runs()->has_real_clocks()) return auditor_.take(entry, beginning);
    // An inbox says when a message came, which on a real clock may be long after it was sent.
    wire::LogEntry untimed = entry;
    untimed.time.reset();
    auditor_.take(untimed, beginning);
  }

  void take(const wire::LogEntry& entry) {
    try {
      links_ ? take_merged(entry) : auditor_.take(entry);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", reader_.place(entry), error.what()));
    }
    audit::sweep_if_due(rules_, auditor_, books_.get());
    results_.flush_if_full();
  }

  void report_turn(const DialogueMove* move) {
    Commitments& commitments = books_->commitments;
    if (by_turns_) commitments.judge();
    const std::vector<CommitmentChange> changes = commitments.take_changes();
    if (by_turns_ && (move != nullptr || !changes.empty())) report_.turn(move, changes, commitments);
  }

  wire::LogReader reader_;
  audit::Rulebook rules_;
  audit::Auditor auditor_;
  /// Null unless commitments are asked for.
  std::unique_ptr<audit::Bookkeeper> books_;
  Results results_;
  AuditReport report_;
  bool by_turns_;
  /// Null unless the log is a cluster's.
  std::unique_ptr<audit::LinkAuditor> links_;
  bool has_faulty_link_ = false;
};

Exit audit(const AuditOptions& options) { return Session(options).run(); }

}  // namespace

const Command audit_command{"audit", "Judge a run or a log from its messages alone",
                            "  tropism audit sniffed.acl --acl fipa\n"
                            "  tropism audit runs/shop-1.db --commitments\n"
                            "  tropism audit a.db b.db c.db",
                            with_options<AuditOptions, audit>};

}  // namespace tropism::cli

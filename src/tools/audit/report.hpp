// What `audit` prints, as text or JSON Lines.
#pragma once

#include "engine/logic/commitments.hpp"
#include "record/json_lines.hpp"
#include "tools/audit/auditor.hpp"

namespace tropism {

/// As `O(shop) added: #1 buyer -> shop question(genuine)`.
std::string change_text(const CommitmentChange& change);

class AuditReport {
 public:
  AuditReport(std::string& out, Format format) : out_(out), is_json_(format == Format::jsonl) {}

  /// `node` is empty unless the log is a cluster's, whose nodes have seqs of their own.
  void finding(const audit::Finding& found, std::string_view place, std::string_view node, std::uint64_t node_seq);
  /// Each link that has a fault, and the totals of all.
  void links(const NodeRuns& runs, std::span<const audit::LinkTally> tallies);
  void debt(const audit::Debt& owed);
  /// A move, what it changed, and the penalties of its two parties after it.
  /// With no move, the changes are those of a thread that broke.
  void turn(const DialogueMove* move, std::span<const CommitmentChange> changes, Commitments& commitments);
  void store(const CommitmentStore& store);
  void summary(const audit::Auditor& auditor, std::size_t debts, std::uint64_t lines_passed_over);

 private:
  std::string& out_;
  bool is_json_;
};

}  // namespace tropism

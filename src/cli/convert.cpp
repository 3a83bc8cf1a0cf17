#include <unistd.h>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "outside/wire/string_encoding.hpp"
#include "tools/audit/gaps.hpp"
#include "tools/audit/log_notes.hpp"
#include "tools/audit/log_reader.hpp"

namespace tropism::cli {
namespace {

struct ConvertOptions {
  Parser& parser;
  LogOptions log{parser};
  std::string& to_form =
      parser.text("--to", "The form to write; by default jsonl", {.choices = {"jsonl", "fipa", "kqml"}});
};

using wire::LogEntry;
using wire::LogForm;

class Converter {
 public:
  explicit Converter(LogForm form) : form_(form) {}

  void add(const LogEntry& entry) {
    if (form_ == LogForm::jsonl) return write(entry);
    if (entry.kind != EventKind::sent || joins(entry)) return;
    if (held_) write(*held_);
    held_ = entry;
  }

  void finish() {
    if (held_) write(*held_);
    results_.flush();
  }

 private:
  /// JSON Lines has a line for each receiver of a message.
  bool joins(const LogEntry& entry) {
    if (!held_ || held_->seq != entry.seq || entry.message.syntax == wire::Syntax::tropism) return false;
    auto receivers = std::exchange(held_->message.receivers, entry.message.receivers);
    const bool is_same = held_->message == entry.message && !entry.message.receivers.empty();
    if (is_same) receivers.insert(receivers.end(), entry.message.receivers.begin(), entry.message.receivers.end());
    held_->message.receivers = std::move(receivers);
    return is_same;
  }

  void write(const LogEntry& entry) {
    std::string& out = results_.text();
    const std::size_t begin = out.size();
    if (form_ == LogForm::jsonl) {
      wire::append_json_lines(out, terms_, entry);
    } else if (form_ == LogForm::fipa) {
      wire::append_fipa(out, wire::on_the_wire(terms_, entry, wire::Syntax::fipa));
    } else {
      wire::append_kqml(out, wire::on_the_wire(terms_, entry, wire::Syntax::kqml));
    }
    // These encodings have no escape for a control character.
    if (at_terminal_) out = out.substr(0, begin) + safe_lines(std::string_view(out).substr(begin));
    if (terms_.wants_sweep()) terms_.sweep();
    results_.flush_if_full();
  }

  LogForm form_;
  bool at_terminal_ = isatty(STDOUT_FILENO) != 0;
  Terms terms_;
  Results results_;
  std::optional<LogEntry> held_;
};

Exit convert(const ConvertOptions& options) {
  wire::LogReader reader(databases_of(options.log.file, options.log.more), wire::log_form(options.log.form),
                         wire::TimeFormat(options.log.times));
  if (const NodeRuns* runs = reader.runs()) write_diagnostics(gaps_note(*runs));
  Converter converter(options.to_form.empty() ? LogForm::jsonl : wire::log_form(options.to_form));
  try {
    while (const LogEntry* entry = reader.next()) converter.add(*entry);
  } catch (const InputError&) {
    converter.finish();
    throw;
  }
  converter.finish();
  write_diagnostics(passed_over_note(reader));
  return all_well;
}

}  // namespace

const Command convert_command{"convert", "Rewrite a run, a transcript or a file of messages",
                              "  tropism convert runs/shop-1.db --to fipa\n"
                              "  tropism convert sniffed.acl --to jsonl",
                              with_options<ConvertOptions, convert>};

}  // namespace tropism::cli

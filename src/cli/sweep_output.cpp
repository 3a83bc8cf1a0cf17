#include "cli/sweep_output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "base/text.hpp"
#include "cli/saving.hpp"
#include "cli/terminal.hpp"

namespace tropism::cli {

SweepOutput::SweepOutput(std::filesystem::path file, const std::string& format) : file_(std::move(file)) {
  const std::string ending = boost::to_lower_copy(file_.extension().string());
  const bool is_jsonl = format.empty() ? ending == ".jsonl" : format == "jsonl";
  form_ = is_jsonl ? sweep::Table::Form::jsonl : sweep::Table::Form::csv;
  wants_page_ = ending == ".html" || ending == ".htm";
  if (file_.empty()) return;
  if (!wants_page_ && ending != ".csv" && ending != ".jsonl")
    throw InputError(
        fmt::format("-o {}: end the name in .html for a plot, or in .csv or .jsonl for the rows", file_.string()));
  require_writable(file_);
}

void SweepOutput::begin() {
  if (!file_.empty() && !wants_page_) {
    const std::string failure = "cannot write " + file_.string();
    dup2(Descriptor(creat(file_.c_str(), DEFFILEMODE), failure.c_str()).get(), STDOUT_FILENO);
  }
  is_terminal_ = isatty(STDOUT_FILENO) != 0;
}

void SweepOutput::write_rows(std::string_view rows) const {
  if (rows.empty()) return;
  if (!(is_terminal_ ? write_results(safe_lines(rows)) : write_results(rows)) && !wants_page_) throw ReaderGone{};
}

void SweepOutput::write_page(std::string_view html) const { save_file(file_, html); }

std::string SweepOutput::receipt() const {
  return file_.empty() ? "" : fmt::format("Wrote {}.\n", safe(file_.string()));
}

}  // namespace tropism::cli

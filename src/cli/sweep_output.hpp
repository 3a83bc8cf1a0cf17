// Where the rows and the page of a sweep go.
#pragma once

#include <filesystem>
#include <string>

#include "tools/sweep/table.hpp"

namespace tropism::cli {

class SweepOutput {
 public:
  /// Either may be empty. Throws InputError, so that a long sweep does not end in a file that cannot be written.
  SweepOutput(std::filesystem::path file, const std::string& format);

  [[nodiscard]] sweep::Table::Form form() const { return form_; }
  [[nodiscard]] bool wants_page() const { return wants_page_; }

  /// Only now is an older file of rows emptied.
  void begin();
  /// Throws ReaderGone, unless there is still a page to make.
  void write_rows(std::string_view rows) const;
  void write_page(std::string_view html) const;
  /// A sentence, if there is a file.
  [[nodiscard]] std::string receipt() const;

 private:
  std::filesystem::path file_;
  sweep::Table::Form form_;
  bool wants_page_;
  bool is_terminal_ = false;
};

}  // namespace tropism::cli

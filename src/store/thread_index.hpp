// Where each thread of the outside parties stands, worked out from their letters. It is no part of the run: it is
// built when someone asks, in a temporary file, so a run that nobody asks about pays nothing for it.
#pragma once

#include "store/correspondence.hpp"

namespace tropism {

class ThreadIndex {
 public:
  struct Row {
    /// Rises with the party, and then with the thread's first letter.
    std::uint64_t position = 0;
    /// One JSON object.
    std::string json;
  };

  ThreadIndex();

  /// The letters are the next ones of the party that has this name.
  void add(const std::vector<LetterRow>& rows, std::string_view name);
  std::vector<Row> after(std::uint32_t party, std::uint64_t position, bool only_open, std::size_t most);

 private:
  Database database_;
  Statement add_;
  Statement all_;
  Statement open_;
};

}  // namespace tropism

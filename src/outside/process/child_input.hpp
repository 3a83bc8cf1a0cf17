// What is written to a child: its letters, from those that it may have missed on, and its receipts.
#pragma once

#include "outside/process/resending.hpp"

namespace tropism {

class ChildInput {
 public:
  /// The pipe does not block.
  ChildInput(Exchange& exchange, std::uint32_t party, const Resending& resending, Descriptor pipe);

  /// Returns whether there is anything to write. It takes the receipts if all else is written.
  bool refill(std::string& receipts);
  /// Returns whether the pipe took anything.
  bool write();
  /// Takes back the lines that the child has not begun to read. Only the rest of one that it has is still written.
  void retract();
  void close() { pipe_.close(); }

  /// Negative once either side has closed it.
  [[nodiscard]] int descriptor() const { return pipe_.get(); }
  /// How many bytes are in the pipe.
  [[nodiscard]] std::size_t unread() const;
  /// The last letter that is written, or about to be.
  [[nodiscard]] std::uint64_t cursor() const { return cursor_; }
  /// How many of those are errands.
  [[nodiscard]] std::uint64_t errands() const { return errands_; }

 private:
  /// How things stood before the line that begins so far into all that is written.
  struct Mark {
    std::uint64_t offset;
    std::uint64_t cursor;
    std::uint64_t errands;
  };

  void add(const LetterRow& letter);

  Exchange& exchange_;
  std::uint32_t party_;
  const Resending& resending_;
  Descriptor pipe_;
  std::uint64_t cursor_;
  std::uint64_t errands_ = 0;
  std::string text_;
  /// Of the text, in all that is written, and how much of it is.
  std::uint64_t offset_ = 0;
  std::size_t written_ = 0;
  /// For the letters that may be unread.
  std::deque<Mark> marks_;
  bool has_retracted_ = false;
};

}  // namespace tropism

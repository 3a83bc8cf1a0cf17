// What is written to a child: its letters, from those that it may have missed on, and its receipts.
#pragma once

#include "outside/process/resending.hpp"

namespace tropism {

class ChildInput {
 public:
  /// The pipe does not block.
  explicit ChildInput(Descriptor pipe) : pipe_(std::move(pipe)) {}

  /// `cursor` is where delivery stands without it.
  void add(const LetterRow& letter, std::uint64_t cursor);
  void add_receipts(std::string_view lines);
  /// Returns whether the pipe took anything.
  bool write();
  /// Takes back the lines that the child has not begun to read. Only the rest of one that it has is still written.
  /// Gives where delivery then stands, if that has changed.
  std::optional<std::uint64_t> retract();
  void close() { pipe_.close(); }

  /// Negative once either side has closed it.
  [[nodiscard]] int descriptor() const { return pipe_.get(); }
  /// How many bytes are in the pipe.
  [[nodiscard]] std::size_t unread() const;
  [[nodiscard]] bool is_written() const { return written_ == text_.size(); }
  /// Nothing more may be added.
  [[nodiscard]] bool is_deaf() const { return pipe_.get() < 0 || has_retracted_; }
  /// How many of its letters are errands.
  [[nodiscard]] std::uint64_t errands() const { return errands_; }

 private:
  /// How things stood before the line that begins so far into all that is written.
  struct Mark {
    std::uint64_t offset;
    std::uint64_t cursor;
    std::uint64_t errands;
  };

  void drop_written();

  Descriptor pipe_;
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

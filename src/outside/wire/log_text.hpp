// A window on a file or a pipe that knows its line and column.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tropism::wire {

/// Of one message or line. It bounds the memory that a log of any length needs.
constexpr std::size_t max_entry_size = std::size_t{64} << 20U;

class LogText {
 public:
  /// `-` is the standard input. Throws InputError.
  explicit LogText(const std::string& path);
  LogText(const LogText&) = delete;
  LogText& operator=(const LogText&) = delete;
  ~LogText();

  /// What has been read and not taken. It lasts until `read_more`.
  [[nodiscard]] std::string_view ahead() const { return {buffer_.data() + begin_, end_ - begin_}; }
  /// The same, after reading until there is so much, or the file ends.
  std::string_view ahead(std::size_t length) {
    while (end_ - begin_ < length && read_more()) continue;
    return ahead();
  }
  /// Reads until it has the rest of the line ahead.
  std::size_t length_of_line();
  [[nodiscard]] bool is_all() const { return is_all_; }
  /// False at the end of the file.
  bool read_more();
  /// Reads until it has the text ahead, and gives its offset; or npos.
  std::size_t find(std::string_view text);
  void take(std::size_t length);
  /// Up to its end.
  void skip_line();
  /// Throws InputError, placed at the offset into what is ahead.
  [[noreturn]] void fail(std::size_t offset, std::string_view why);

  std::string name;
  std::uint64_t line = 1;
  std::uint64_t column = 1;

 private:
  int descriptor_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  char last_taken_ = 0;
  bool is_all_ = false;
};

}  // namespace tropism::wire

// Lines from a pipe or a terminal, as they come.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace tropism {

class LineReader {
 public:
  enum class Result : std::uint8_t { read, nothing_yet, ended };

  /// Reads once, and visits each whole line that is not blank. A line past the limit on a message is cut just past it.
  Result read(int descriptor, const std::function<void(std::string_view)>& visit);
  /// Reads what has been written by now, but little more: the writer may never stop.
  void read_waiting(int descriptor, const std::function<void(std::string_view)>& visit);
  /// The last line may lack its end.
  void finish(const std::function<void(std::string_view)>& visit);

 private:
  std::string line_;
};

}  // namespace tropism

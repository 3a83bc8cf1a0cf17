// File descriptors behind a destructor, and lines read from them.
#pragma once

#include <sys/eventfd.h>
#include <unistd.h>

#include <functional>
#include <string>
#include <utility>

namespace tropism {

class Descriptor {
 public:
  Descriptor() = default;
  /// Throws std::system_error, with `what`, if the call that made it failed.
  Descriptor(int number, const char* what);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  void close() {
    if (number_ >= 0) ::close(std::exchange(number_, -1));
  }

 private:
  int number_ = -1;
};

/// Wakes a thread that polls it.
class Bell {
 public:
  /// Safe in a signal handler.
  void ring() const { eventfd_write(event_.get(), 1); }
  void silence() const {
    eventfd_t rung = 0;
    eventfd_read(event_.get(), &rung);
  }
  [[nodiscard]] int get() const { return event_.get(); }

 private:
  Descriptor event_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot wait for input"};
};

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

// File descriptors behind a destructor.
#pragma once

#include <sys/eventfd.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>

namespace tropism {

class Descriptor {
 public:
  Descriptor() = default;
  /// Throws std::system_error, with `what`, if the call that made it failed.
  Descriptor(int number, const char* what) : number_(number) {
    if (number < 0) throw std::system_error(errno, std::generic_category(), what);
  }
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

/// Returns 0, or why it failed.
inline int write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
  return 0;
}

inline void write_diagnostics(std::string_view text) { write_all(STDERR_FILENO, text); }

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

}  // namespace tropism

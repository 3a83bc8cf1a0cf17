// Appends many short pieces to a string. It makes room once, where `+=` would check and copy for each.
#pragma once

#include <charconv>
#include <concepts>
#include <cstring>
#include <string>
#include <string_view>

namespace tropism {

/// The string must be left alone for as long as this lives.
class Appender {
 public:
  explicit Appender(std::string& out) : out_(out) { grow(out.size(), 0); }
  Appender(const Appender&) = delete;
  Appender& operator=(const Appender&) = delete;
  ~Appender() { out_.erase(used()); }

  Appender& operator<<(char character) {
    *take(1) = character;
    return *this;
  }
  [[gnu::always_inline]] Appender& operator<<(std::string_view text) {
    if (!text.empty()) std::memcpy(take(text.size()), text.data(), text.size());
    return *this;
  }
  Appender& number(std::integral auto value) {
    constexpr std::size_t most_digits = 20;
    char* const first = take(most_digits);
    next_ = std::to_chars(first, first + most_digits, value).ptr;
    return *this;
  }
  Appender& spaces(std::size_t count) {
    std::memset(take(count), ' ', count);
    return *this;
  }

  /// Room that the caller fills, or gives back.
  char* take(std::size_t count) {
    if (count > static_cast<std::size_t>(end_ - next_)) [[unlikely]] {
      grow(used(), count);
    }
    next_ += count;
    return next_ - count;
  }
  void give_back(std::size_t count) { next_ -= count; }

 private:
  [[nodiscard]] std::size_t used() const { return static_cast<std::size_t>(next_ - out_.data()); }
  [[gnu::noinline]] void grow(std::size_t kept, std::size_t count) {
    constexpr std::size_t usual_line = 224;
    out_.resize(kept + count + usual_line);
    next_ = out_.data() + kept;
    end_ = out_.data() + out_.size();
  }

  std::string& out_;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace tropism

// A vector that is one pointer wide. The runtime's records hold several each, and most stay empty.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include "base/pool.hpp"

namespace tropism {

template <class T>
class ThinVector {
 public:
  ThinVector() = default;
  explicit ThinVector(std::size_t size) {
    reserve(size);
    while (this->size() < size) emplace_back();
  }
  ThinVector(const T* first, const T* last) { assign(first, last); }
  ThinVector(const ThinVector&) = delete;
  ThinVector& operator=(const ThinVector&) = delete;
  ThinVector(ThinVector&& other) noexcept : header_(std::exchange(other.header_, nullptr)) {}
  ThinVector& operator=(ThinVector&& other) noexcept {
    std::swap(header_, other.header_);
    return *this;
  }
  ~ThinVector() {
    if (header_ != nullptr) free();
  }

  [[nodiscard]] std::size_t size() const { return header_ == nullptr ? 0 : header_->size; }
  [[nodiscard]] bool empty() const { return header_ == nullptr || header_->size == 0; }
  [[nodiscard]] T* begin() const { return header_ == nullptr ? nullptr : elements(header_); }
  [[nodiscard]] T* end() const { return header_ == nullptr ? nullptr : elements(header_) + header_->size; }
  T& operator[](std::size_t index) const { return elements(header_)[index]; }
  [[nodiscard]] T& back() const { return (*this)[header_->size - 1]; }

  template <class... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    if (header_ == nullptr) {
      header_ = allocate(1);
    } else if (header_->size == header_->capacity) [[unlikely]] {
      regrow(std::size_t{2} * header_->capacity);
    }
    T* made = std::construct_at(elements(header_) + header_->size, std::forward<Arguments>(arguments)...);
    ++header_->size;
    return *made;
  }
  void push_back(T value) { emplace_back(std::move(value)); }
  void pop_back() { std::destroy_at(elements(header_) + --header_->size); }
  void clear() {
    if (header_ != nullptr) std::destroy_n(elements(header_), std::exchange(header_->size, 0));
  }

  void reserve(std::size_t capacity) {
    if (header_ == nullptr) {
      header_ = allocate(std::max<std::size_t>(capacity, 1));
    } else if (capacity > header_->capacity) {
      regrow(capacity);
    }
  }
  void assign(const T* first, const T* last) {
    clear();
    reserve(static_cast<std::size_t>(last - first));
    header_->size = static_cast<std::uint32_t>(last - first);
    std::uninitialized_copy(first, last, elements(header_));
  }
  template <class Predicate>
  void erase_if(Predicate predicate) {
    for (const T* kept_end = std::remove_if(begin(), end(), predicate); end() != kept_end;) pop_back();
  }

 private:
  struct alignas(8) Header {
    std::uint32_t size;
    std::uint32_t capacity;
  };

  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
  static std::size_t bytes(std::size_t capacity) { return sizeof(Header) + (capacity * sizeof(T)); }
  static T* elements(Header* header) { return reinterpret_cast<T*>(header + 1); }
  static Header* allocate(std::size_t capacity) {
    if (capacity > UINT32_MAX) throw std::bad_alloc();
    return new (pool::allocate(bytes(capacity))) Header{0, static_cast<std::uint32_t>(capacity)};
  }
  void free() {
    clear();
    pool::release(header_, bytes(header_->capacity));
  }
  [[gnu::noinline]] void regrow(std::size_t capacity) {
    Header* larger = allocate(capacity);
    larger->size = header_->size;
    std::uninitialized_move(begin(), end(), elements(larger));
    free();
    header_ = larger;
  }

  Header* header_ = nullptr;
};

}  // namespace tropism

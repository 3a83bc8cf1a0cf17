// Memory for one parsed JSON value after another.
#pragma once

#include <array>
#include <boost/json/monotonic_resource.hpp>
#include <memory>
#include <optional>

namespace tropism {

/// A value that fits in `size` bytes allocates nothing.
template <std::size_t size>
class JsonArena {
 public:
  /// Frees all that was given out. The resource is made anew, as after `release` it would go on doubling its blocks.
  boost::json::memory_resource* renew() { return &memory_.emplace(room_->data(), room_->size()); }

 private:
  using Room = std::array<unsigned char, size>;
  std::unique_ptr<Room> room_ = std::make_unique_for_overwrite<Room>();
  std::optional<boost::json::monotonic_resource> memory_;
};

}  // namespace tropism

#pragma once

#include "store/archive.hpp"

namespace tropism {

/// The sides of a stored run that have ended, in the order they did.
class EndedSideCursor {
 public:
  explicit EndedSideCursor(Archive& archive)
      : archive_(archive),
        blocks_(archive.database(), "SELECT checksum, sides FROM ended_sides ORDER BY id"),
        decoder_(archive.words()) {}

  /// Null at the end. The side lasts until the next call.
  const Side* next() {
    while (index_ == size_) {
      done_ = done_ || !blocks_.step();
      if (done_) return nullptr;
      if (blocks_.count(0) != hash_text(blocks_.bytes(1)))
        archive_.database().damaged("a block of conversations fails its checksum");
      size_ = archive_.decoding([&] { return decoder_.open(blocks_.bytes(1)); });
      index_ = 0;
    }
    return &archive_.decoding([&]() -> const Side& { return decoder_.side(index_++); });
  }

 private:
  Archive& archive_;
  Statement blocks_;
  Decoder decoder_;
  std::size_t size_ = 0;
  std::size_t index_ = 0;
  bool done_ = false;
};

}  // namespace tropism

// Reads what the encoder wrote. Throws std::invalid_argument, or one of its kin, on anything else.
#pragma once

#include <memory>
#include <string>

#include "record/event.hpp"
#include "store/format.hpp"

namespace tropism {

class Decoder {
 public:
  explicit Decoder(const Words& words);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  /// Parses a JSON array, and returns its length.
  std::size_t open(std::string_view json);
  /// Each of these lasts until the next call.
  const Event& event(std::size_t index, std::uint64_t first_seq);
  const Side& side(std::size_t index);
  /// The array that was opened is itself a side.
  const Side& only_side();

 private:
  struct Parsed;

  std::unique_ptr<Parsed> parsed_;
};

}  // namespace tropism

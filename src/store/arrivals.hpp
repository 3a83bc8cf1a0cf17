// The journal of inputs: one row for each round that began with any.
#pragma once

#include <optional>

#include "record/input.hpp"
#include "store/archive.hpp"

namespace tropism {

InputRow encode(const Arrivals& arrivals);

class ArrivalCursor {
 public:
  ArrivalCursor(Archive& archive, std::uint64_t after_round);

  /// Null at the end.
  [[nodiscard]] const Arrivals* peek() const { return next_ ? &*next_ : nullptr; }
  void advance();

 private:
  Archive& archive_;
  std::optional<Statement> rows_;
  std::optional<Statement> parcels_;
  std::optional<Arrivals> next_;
};

}  // namespace tropism

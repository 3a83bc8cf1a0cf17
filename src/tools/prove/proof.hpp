// The conditions of a whole program, each with its verdict.
#pragma once

#include "tools/prove/discharge.hpp"

namespace tropism::prove {

struct Proof {
  Conditions conditions;
  /// One to a condition.
  std::vector<Judgement> judgements{};
};

/// `patience` is for each question to Z3. Throws InputError.
Proof proof_of(const Program& program, std::chrono::milliseconds patience);

}  // namespace tropism::prove

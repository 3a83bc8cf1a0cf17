// Conditions are put to Z3.
#pragma once

#include <chrono>
#include <memory>

#include "tools/prove/conditions.hpp"

namespace tropism::prove {

enum class Verdict : std::uint8_t { proved, unknown, refuted };

constexpr std::string_view name_of(Verdict verdict) {
  return std::array{"proved", "unknown", "refuted"}.at(static_cast<std::size_t>(verdict));
}

struct Judgement {
  Verdict verdict = Verdict::unknown;
  /// If refuted: a state before the step, as facts such as `self.x = 3`.
  std::vector<std::string> counterexample{};
  /// The conjuncts of the goal that fail there, or the first that is unknown.
  std::string failing{};
};

class Prover {
 public:
  Prover(const classes::Model& model, std::chrono::milliseconds patience);
  Prover(const Prover&) = delete;
  Prover& operator=(const Prover&) = delete;
  ~Prover();

  Judgement judge(const Condition& condition);

 private:
  struct Context;
  std::unique_ptr<Context> context_;
};

}  // namespace tropism::prove

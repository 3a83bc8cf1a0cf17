#include "tools/prove/proof.hpp"

namespace tropism::prove {
namespace {

Proof attempt(const Program& program, std::chrono::milliseconds patience, Overflow overflow) {
  Proof proof{conditions_of(program, overflow)};
  Prover prover(program.classes, patience);
  for (const Condition& condition : proof.conditions.all) proof.judgements.push_back(prover.judge(condition));
  return proof;
}

/// The assertion and the occasion of each condition that is not proved.
std::set<std::pair<std::uint32_t, std::string>> gaps_in(const Proof& proof) {
  std::set<std::pair<std::uint32_t, std::string>> gaps;
  for (std::size_t index = 0; index < proof.judgements.size(); ++index) {
    const Condition& condition = proof.conditions.all[index];
    if (proof.judgements[index].verdict != Verdict::proved) gaps.emplace(condition.span.begin, condition.occasion);
  }
  return gaps;
}

bool may_overflow(const classes::Routine* routine) {
  return std::ranges::any_of(routine->statements, [](const classes::Statement& statement) {
    return !is_true(survival(statement, Overflow::halts));
  });
}

}  // namespace

/// Both attempts are sound, and neither proves all that the other does. The first has the conditions that are easier to
/// read.
Proof proof_of(const Program& program, std::chrono::milliseconds patience) {
  Proof plain = attempt(program, patience, Overflow::ignored);
  if (gaps_in(plain).empty() || std::ranges::none_of(program.classes.routines(), may_overflow)) return plain;
  try {
    Proof bounded = attempt(program, patience, Overflow::halts);
    if (!std::ranges::includes(gaps_in(bounded), gaps_in(plain))) return bounded;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): only the second's assertions have grown too large
  }
  return plain;
}

}  // namespace tropism::prove

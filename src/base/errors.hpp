// The kinds of failure that every layer can report.
#pragma once

#include <stdexcept>
#include <string>

namespace tropism {

/// The user's input is wrong.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The store failed. What was committed before is unharmed.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A mistake of the running program. It costs one rule, never the run.
class RuleError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A rule error that backtracking must not retry, as it would only meet the limit again.
class LimitError : public RuleError {
 public:
  using RuleError::RuleError;
};

}  // namespace tropism

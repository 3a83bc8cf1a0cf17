// Which runs a sweep makes: each combination of the parameters' values, with each seed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/sweep/table.hpp"

namespace tropism::sweep {

/// A parameter that is varied, or the seed.
struct Factor {
  struct Value {
    /// As it prints.
    std::string term;
    Cell cell;
  };

  std::string name;
  std::vector<Value> values;
};

class Design {
 public:
  static constexpr std::uint64_t most_runs = 1'000'000;

  /// Each of `varied` is `name=VALUES`. Values are a list or `LOW..HIGH`. Throws InputError.
  Design(const std::vector<std::string>& varied, const std::string& seeds);

  [[nodiscard]] const std::vector<Factor>& parameters() const { return parameters_; }
  [[nodiscard]] const Factor& seeds() const { return seeds_; }
  /// They are numbered so that the seed varies fastest, and then the last parameter.
  [[nodiscard]] std::size_t runs() const { return combinations() * seeds_.values.size(); }
  [[nodiscard]] std::size_t combinations() const { return strides_.front(); }
  /// How far apart two combinations are that differ by one step of this parameter.
  [[nodiscard]] std::size_t stride(std::size_t parameter) const { return strides_[parameter + 1]; }
  /// Which of its values the parameter has.
  [[nodiscard]] std::size_t level(std::size_t combination, std::size_t parameter) const {
    return combination / stride(parameter) % parameters_[parameter].values.size();
  }

  [[nodiscard]] std::vector<std::string> columns() const;
  [[nodiscard]] Row row_of(std::size_t run) const;
  [[nodiscard]] std::vector<std::string> settings_of(std::size_t run) const;
  /// The options with which `tropism run` repeats it.
  [[nodiscard]] std::string options_of(std::size_t run) const;

 private:
  [[nodiscard]] const Factor::Value& value_of(std::size_t run, std::size_t parameter) const {
    return parameters_[parameter].values[level(run / seeds_.values.size(), parameter)];
  }
  [[nodiscard]] const Factor::Value& seed_in(std::size_t run) const {
    return seeds_.values[run % seeds_.values.size()];
  }

  std::vector<Factor> parameters_;
  Factor seeds_;
  std::vector<std::size_t> strides_;
};

}  // namespace tropism::sweep

// A sweep as one page, which needs no other file and has no script.
#pragma once

#include <string>
#include <vector>

#include "tools/sweep/design.hpp"
#include "tools/sweep/measures.hpp"
#include "tools/sweep/spread.hpp"

namespace tropism::sweep {

class Plot {
 public:
  static constexpr std::uint64_t most_combinations = 10'000;

  /// Throws InputError if the design has more than a page can show.
  Plot(const Design& design, const std::vector<Measure>& measures);

  void add(std::size_t run, const std::vector<Reading>& readings);
  /// `notes` are the lines below the title.
  [[nodiscard]] std::string page(const std::string& title, const std::vector<std::string>& notes) const;

 private:
  /// For each combination, over its seeds.
  using Quantity = std::vector<Spread>;
  struct Section {
    const Measure* measure;
    Quantity solutions;
    std::vector<Quantity> variables;
  };

  [[nodiscard]] std::string section_of(const Section& section) const;
  [[nodiscard]] std::string charts_of(const std::string& name, const Quantity& quantity) const;
  [[nodiscard]] std::string charts_against(std::size_t parameter, const std::string& name,
                                           const Quantity& quantity) const;
  [[nodiscard]] std::string table_of(const Quantity& quantity) const;

  const Design& design_;
  std::vector<Section> sections_;
};

}  // namespace tropism::sweep

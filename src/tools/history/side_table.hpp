// The table that `conversations` prints.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "record/event.hpp"

namespace tropism {

/// The first rows set the widths, so that a table of millions needs no more memory than one of a thousand.
class SideTable {
 public:
  explicit SideTable(std::string& out) : out_(out) {}

  void add(const Side& side);
  void finish();

 private:
  static constexpr std::size_t columns = 8;
  using Row = std::array<std::string_view, columns>;

  void hold(const Row& row);
  void write(const Row& row);

  std::string& out_;
  std::array<std::size_t, columns> widths_{};
  std::vector<std::array<std::string, columns>> held_;
  bool settled_ = false;
};

}  // namespace tropism

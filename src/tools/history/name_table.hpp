#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

namespace tropism {

/// Numbers texts from 0, in order of first mention.
class NameTable {
 public:
  NameTable() = default;
  NameTable(const NameTable&) = delete;
  NameTable& operator=(const NameTable&) = delete;
  ~NameTable() = default;

  std::uint32_t number(std::string_view name) {
    if (const auto known = find(name)) return *known;
    const auto next = static_cast<std::uint32_t>(names_.size());
    numbers_.emplace(names_.emplace_back(name), next);
    return next;
  }
  void clear() {
    numbers_.clear();
    names_.clear();
  }
  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const {
    const auto found = numbers_.find(name);
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
  }
  [[nodiscard]] const std::deque<std::string>& names() const { return names_; }

 private:
  std::deque<std::string> names_;
  boost::unordered_flat_map<std::string_view, std::uint32_t, std::hash<std::string_view>> numbers_;
};

}  // namespace tropism

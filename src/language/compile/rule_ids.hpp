// The names by which a snapshot knows rules and variables. They depend on no layout, comment or choice of the compiler.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "language/compile/rule.hpp"

namespace tropism {

/// As `trigger bid`, `action deliver/1` or `statement 2`, which counts only statements that have nested rules. A rule's
/// second nested rule or `await` adds ` > 2`, and an action's second clause ` #2`.
class RuleIds {
 public:
  explicit RuleIds(const std::vector<const Rule*>& rules);

  [[nodiscard]] const std::string& id_of(const Rule& rule) const { return *ids_.at(&rule); }
  /// Null if there is none.
  [[nodiscard]] const Rule* find(std::string_view id) const;
  [[nodiscard]] const auto& all() const { return rules_; }

 private:
  void add(const Rule& rule, const std::string& id);

  std::map<std::string, const Rule*, std::less<>> rules_;
  std::unordered_map<const Rule*, const std::string*> ids_;
};

}  // namespace tropism

// The measures of a list whose elements come and go anywhere in it.
#pragma once

#include "base/treap.hpp"
#include "engine/mind/tree.hpp"
#include "language/term/summary.hpp"

namespace tropism {

class RunningList {
 public:
  struct Element : treap::Node<Element>, Pooled {
    void sum_up();

    /// Its place is that of this solution.
    const Twig* twig = nullptr;
    Term value;
    // Of all from here down. Only integers can be added in any order, and only while they are far from overflow.
    Measures measures;
    std::int64_t sum = 0;
    std::int64_t magnitude = 0;
  };

  explicit RunningList(bool wants_sum) : wants_sum_(wants_sum) {}

  std::unique_ptr<Element> insert(Terms& terms, const Twig& twig, Term value);
  void erase(Element& element);
  /// As `summary_of` would give.
  Term summary(Terms& terms);
  void mark(Terms& terms) const { terms.mark(total_); }

 private:
  bool wants_sum_;
  Element* root_ = nullptr;
  std::uint64_t count_ = 0;
  /// The sum from first to last, while elements have only come at the end.
  Term total_;
};

}  // namespace tropism

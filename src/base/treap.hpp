// A balanced tree whose nodes each keep a summary of all below them, which Boost's trees cannot.
#pragma once

#include <cstdint>

namespace tropism::treap {

/// `Derived::sum_up()` works out its summary from its own data and its children's summaries.
template <class Derived>
struct Node {
  Derived* left = nullptr;
  Derived* right = nullptr;
  Derived* above = nullptr;
  /// Should look random.
  std::uint64_t priority = 0;

 private:
  friend Derived;
  Node() = default;
};

template <class Derived>
Derived*& link_to(Derived*& root, const Derived& node) {
  if (node.above == nullptr) return root;
  return node.above->left == &node ? node.above->left : node.above->right;
}

/// Puts a node in the place of the one above it.
template <class Derived>
void lift(Derived*& root, Derived& node) {
  Derived& upper = *node.above;
  const bool is_left = upper.left == &node;
  Derived*& inner = is_left ? node.right : node.left;
  link_to(root, upper) = &node;
  (is_left ? upper.left : upper.right) = inner;
  if (inner != nullptr) inner->above = &upper;
  inner = &upper;
  node.above = upper.above;
  upper.above = &node;
  upper.sum_up();
}

template <class Derived>
void sum_upwards(Derived* node) {
  for (; node != nullptr; node = node->above) node->sum_up();
}

/// `goes_before(other)` says on which side of another it belongs.
template <class Derived, class GoesBefore>
void insert(Derived*& root, Derived& node, GoesBefore goes_before) {
  Derived** link = &root;
  while (*link != nullptr) {
    node.above = *link;
    link = goes_before(**link) ? &node.above->left : &node.above->right;
  }
  *link = &node;
  while (node.above != nullptr && node.priority > node.above->priority) lift(root, node);
  sum_upwards(&node);
}

template <class Derived>
void erase(Derived*& root, Derived& node) {
  while (node.left != nullptr && node.right != nullptr)
    lift(root, node.left->priority > node.right->priority ? *node.left : *node.right);
  Derived* child = node.left != nullptr ? node.left : node.right;
  link_to(root, node) = child;
  if (child != nullptr) child->above = node.above;
  sum_upwards(node.above);
}

template <class Derived, class Visit>
void for_each(const Derived* node, const Visit& visit) {
  for (; node != nullptr; node = node->right) {
    for_each(node->left, visit);
    visit(*node);
  }
}

}  // namespace tropism::treap

#include "engine/mind/tree.hpp"

namespace tropism {
namespace {

struct Scan final : Branch {
  Scan(Match& match, std::uint64_t its_order, const Suspension& its_suspension, std::span<const Term> its_scratch)
      : Branch(&match, its_order),
        suspension(its_suspension),
        scratch(its_scratch.data(), its_scratch.data() + its_scratch.size()) {}

  void changed(Fact& fact, bool added) override {
    // The match joins the tree, which owns it.
    if (added) (new Match(static_cast<Match*>(parent)->tree, this, &fact))->spoil();
  }

  void mark(Terms& terms) const override {
    terms.mark(suspension.pattern);
    for (const Term cell : scratch) terms.mark(cell);
    Branch::mark(terms);
  }

  Suspension suspension;
  ThinVector<Term> scratch;
};

std::size_t depth_of(const Twig* branch) {
  std::size_t depth = 0;
  for (; branch != nullptr; branch = branch->parent) ++depth;
  return depth;
}

}  // namespace

Twig::Twig(Branch* its_parent, std::uint64_t its_order) : parent(its_parent), order(its_order) {
  if (parent != nullptr) parent->children.push_back(*this);
}

void Branch::mark(Terms& terms) const {
  for (const Twig& child : children) child.mark(terms);
}

bool precedes(const Twig& first, const Twig& second) {
  const Twig* left = &first;
  const Twig* right = &second;
  std::size_t left_depth = depth_of(left);
  std::size_t right_depth = depth_of(right);
  for (; left_depth > right_depth; --left_depth) left = left->parent;
  for (; right_depth > left_depth; --right_depth) right = right->parent;
  while (left->parent != right->parent) {
    left = left->parent;
    right = right->parent;
  }
  return left->order < right->order;
}

Match::Match(Tree& its_tree, Branch* scan, Fact* its_fact)
    : Branch(scan, its_fact == nullptr ? 0 : its_fact->rank), tree(its_tree), fact(its_fact) {
  ++tree.grown;
  if (fact != nullptr) fact->dependents.push_back(*this);
}

Reader& Grower::suspended(const Suspension& suspension) {
  return *new Scan(match, found++, suspension, bindings.scratch());
}

Reader& Grower::whole() { return match.tree.root; }

void Tree::regrow(Solver& solver, Match& match, Grower& grower) {
  const auto& scan = static_cast<const Scan&>(*match.parent);
  solver.resume(scan.suspension, scan.scratch, *match.fact, match, grower);
  if (match.children.empty() && !match.is_watching()) delete &match;
}

}  // namespace tropism

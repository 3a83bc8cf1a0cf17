// A condition's search tree, kept between cycles and mended where facts change.
//
// A Scan is a goal that goes through facts, with the search's state saved. Under it is a Match for each fact: the
// stretch of search from that fact to the next scans and solutions. A new fact adds one Match; a lost fact takes its
// Matches with it; and a Match whose other lookups change is run again. Nothing else is redone.
#pragma once

#include "engine/mind/solver.hpp"

namespace tropism {

struct Branch;
class Tree;

/// A place in the tree.
struct Twig : Hook<Twig>, Pooled {
  Twig(Branch* its_parent, std::uint64_t its_order);
  Twig(const Twig&) = delete;
  Twig& operator=(const Twig&) = delete;
  virtual ~Twig() = default;
  virtual void mark(Terms& /*terms*/) const {}

  Branch* parent;
  /// Among its siblings, in the order that a search would come to them.
  std::uint64_t order;
};

/// Whether a search would come to one before the other.
bool precedes(const Twig& first, const Twig& second);

struct Branch : Twig, Reader {
  using Twig::Twig;
  ~Branch() override { prune(); }
  void prune() {
    while (!children.empty()) delete &children.front();
  }
  void mark(Terms& terms) const override;

  List<Twig, Twig> children;
};

struct Match final : Branch, Dependent, Hook<Match> {
  Match(Tree& its_tree, Branch* scan, Fact* its_fact);
  void changed(Fact& /*fact*/, bool /*added*/) override { spoil(); }
  void spoil();

  Tree& tree;
  Fact* fact;
};

/// Grows the children of one match. What a solution becomes is for each kind of tree to say.
class Grower : public Explorer {
 public:
  Grower(Bindings& its_bindings, Match& its_match) : bindings(its_bindings), match(its_match) {}

  Reader& suspended(const Suspension& suspension) override;
  Reader& whole() override;

 protected:
  ~Grower() = default;

  Bindings& bindings;
  Match& match;
  /// How many children it has made.
  std::uint64_t found = 0;
};

class Tree : public Pooled {
 public:
  /// A join that needs more than this would fill the memory as a tree.
  static constexpr std::uint64_t most_matches_at_once = 5'000'000;

  Tree() : root(*this, nullptr, nullptr) {}
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  virtual ~Tree() = default;

  /// Tells its owner, once, that it needs mending.
  void wake() {
    if (!std::exchange(listed, true)) enlist();
  }

  bool listed = false;
  /// Matches made since the last mending began.
  std::uint64_t grown = 0;
  List<Match, Match> spoilt;
  Match root;

 protected:
  virtual void enlist() = 0;
  /// All pruning comes first, so that no match runs under a stale ancestor.
  void begin_mending() {
    for (Match& match : spoilt) match.prune();
    grown = 0;
  }
  Match& take_spoilt() {
    Match& match = spoilt.front();
    spoilt.pop_front();
    match.unwatch();
    return match;
  }
  /// Runs a match other than the root, and deletes it if nothing came of it.
  static void regrow(Solver& solver, Match& match, Grower& grower);
};

inline void Match::spoil() {
  if (Hook<Match>::is_linked()) return;
  tree.spoilt.push_back(*this);
  tree.wake();
}

}  // namespace tropism

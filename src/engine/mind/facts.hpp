// One agent's facts, and who has read them.
//
// Facts with one functor form a relation. A small relation is searched from end to end. A larger one gets an index for
// each shape of pattern that is asked of it, the first time it is asked. A reader subscribes under the same keys, so a
// change reaches only those whose patterns it could match.
#pragma once

#include <algorithm>
#include <array>
#include <boost/intrusive/list.hpp>
#include <vector>

#include "base/key_map.hpp"
#include "base/thin_vector.hpp"
#include "language/compile/rule.hpp"
#include "language/term/shape.hpp"

namespace tropism {

/// Membership of one list, which ends with the member's life.
template <class Tag>
using Hook = boost::intrusive::list_base_hook<boost::intrusive::tag<Tag>,
                                              boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
template <class T, class Tag>
using List =
    boost::intrusive::list<T, boost::intrusive::base_hook<Hook<Tag>>, boost::intrusive::constant_time_size<false>>;

struct Fact;
struct Relation;
class Reader;

struct Link {
  Link* next = nullptr;
  Link* previous = nullptr;  // the first link's is the last
  Fact* fact = nullptr;
};

struct Bucket {
  Link* first = nullptr;
  std::uint32_t size = 0;
  bool in_order = true;

  void append(Link& link);
  void remove(Link& link);
  /// Puts the facts in order of rank first, unless any order will do.
  const Link* links(bool any_order) {
    if (!in_order && !any_order) sort();
    return first;
  }

 private:
  void sort();
};

struct IndexEntry : Link, Pooled {
  std::uint64_t key = 0;
  IndexEntry* sibling = nullptr;
};

/// Something that is destroyed with a fact.
struct Dependent : Hook<Fact> {
  Dependent() = default;
  Dependent(const Dependent&) = delete;
  Dependent& operator=(const Dependent&) = delete;
  virtual ~Dependent() = default;
};

struct Fact : Pooled {
  Fact(Term its_term, std::uint64_t its_rank, Relation& its_relation)
      : term(its_term), rank(its_rank), relation(&its_relation) {}

  Link in_relation;
  Term term;
  /// Facts are found in order of rank: for most, their age.
  std::uint64_t rank;
  Relation* relation;
  Link in_space;
  IndexEntry* entries = nullptr;
  List<Dependent, Fact> dependents;
  /// The desire or intention that it stands for.
  void* owner = nullptr;
  /// Of a message, its conversation's key. Of a belief, how many conversations keep it, or 0 if it is for good.
  std::uint64_t detail = 0;
};

struct Watch : Pooled {
  Watch* next = nullptr;
  Watch** back = nullptr;  // null while it is first under its key
  Relation* relation = nullptr;
  std::uint64_t key = 0;
  Reader* reader = nullptr;
  Watch* sibling = nullptr;
};

class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() { unwatch(); }

  /// A fact that it might have found has come or is going. It must not subscribe or unsubscribe anything here.
  virtual void changed(Fact& fact, bool added) = 0;

  [[nodiscard]] bool is_watching() const { return watches_ != nullptr; }
  void unwatch() {
    if (watches_ != nullptr) drop_watches();
  }

 private:
  friend class Facts;
  void drop_watches();

  Watch* watches_ = nullptr;
};

struct Relation : Pooled {
  static constexpr std::uint32_t small = 8;

  Relation(Space its_space, const Symbol* its_functor) : functor(its_functor), space(its_space) {}

  const Symbol* functor;
  Space space;
  /// Most relations that rules define never have a fact, and their readers need no keys until one comes.
  bool has_had_facts = false;
  Bucket facts;
  Watch* awaiting_first = nullptr;
  KeyMap<Watch*> watchers;
  ThinVector<Shape> watched_shapes;
  KeyMap<Bucket> index;
  ThinVector<Shape> indexed_shapes;
};

class Facts {
 public:
  Facts() = default;
  Facts(const Facts&) = delete;
  Facts& operator=(const Facts&) = delete;
  /// All readers must be gone by now.
  ~Facts();

  [[nodiscard]] Relation* find_relation(Space space, const Symbol* functor) const {
    Relation* const* found = relations_.find(functor->hash + static_cast<unsigned>(space));
    return found == nullptr ? nullptr : *found;
  }
  Relation& relation(Space space, const Symbol* functor) {
    Relation* found = find_relation(space, functor);
    return found != nullptr ? *found : new_relation(space, functor);
  }

  /// Does not look for an equal fact. Readers hear of it unless it is only `supposed`.
  Fact& add(Relation& relation, Term term, std::uint64_t rank, bool supposed = false);
  Fact& add(Space space, Term term, std::uint64_t rank) { return add(relation(space, term.functor()), term, rank); }
  void remove(Fact& fact, bool supposed = false);

  /// The facts with a probe's key. Null if there are none.
  static Bucket* bucket(Relation& relation, Shape shape, std::uint64_t key);
  /// A chain that holds the term, if it is there.
  static const Link* around(Relation& relation, Term term) {
    if (relation.facts.size <= Relation::small) return relation.facts.first;
    const Bucket* found = bucket(relation, Shape::whole, key_of(Shape::whole, term));
    return found == nullptr ? nullptr : found->first;
  }
  static Fact* find(Relation& relation, Term term) {
    for (const Link* link = around(relation, term); link != nullptr; link = link->next) {
      if (link->fact->term == term) return link->fact;
    }
    return nullptr;
  }
  [[nodiscard]] Fact* find(Space space, Term term) const {
    Relation* found = find_relation(space, term.functor());
    return found == nullptr ? nullptr : find(*found, term);
  }
  [[nodiscard]] bool has_denials() const { return denials_ != nullptr && denials_->facts.size > 0; }
  /// All beliefs, all percepts, or all desires with their conjuncts, oldest first.
  [[nodiscard]] const Link* all(Space space) const { return spaces_[place_of(space)].facts.first; }

  /// Adds the reader to a list of them. Null if it was the last to join it.
  static Watch* join(Reader& reader, Watch*& first);
  static void tell(const Watch* first, Fact& fact, bool added) {
    for (const Watch* watch = first; watch != nullptr; watch = watch->next) watch->reader->changed(fact, added);
  }
  /// The same as `all`, with their number.
  [[nodiscard]] const Bucket& whole(Space space) const { return spaces_[place_of(space)].facts; }
  template <class Visit>
  void for_each_relation(Visit visit) const {
    relations_.for_each([&](Relation* relation) { visit(*relation); });
  }

  static void watch(Reader& reader, Relation& relation, const Probe& probe);
  static void await_first(Reader& reader, Relation& relation) {
    // To join twice does no harm, and to look through all that it watches would.
    int looks = 8;
    for (const Watch* watch = reader.watches_; watch != nullptr && looks > 0; watch = watch->sibling, --looks) {
      if (watch->relation == &relation) return;
    }
    if (Watch* watch = join(reader, relation.awaiting_first)) watch->relation = &relation;
  }
  void watch_all(Reader& reader, Space space) { join(reader, spaces_[place_of(space)].watchers); }

  /// Also frees the relations that nothing uses.
  void mark(Terms& terms);

 private:
  struct Whole {
    Bucket facts;
    Watch* watchers = nullptr;
  };

  Relation& new_relation(Space space, const Symbol* functor);
  Whole* whole(const Relation& relation) {
    return relation.space <= Space::desire || relation.space == Space::percept ? &spaces_[place_of(relation.space)]
                                                                               : nullptr;
  }
  static std::size_t place_of(Space space) { return std::min(static_cast<std::size_t>(space), std::size_t{2}); }
  static void index(Fact& fact, Shape shape);
  static void announce(Fact& fact, bool added);

  KeyMap<Relation*> relations_;
  /// The beliefs `~p`. Every new belief must look there.
  const Relation* denials_ = nullptr;
  /// Beliefs, desires and percepts.
  std::array<Whole, 3> spaces_;
};

}  // namespace tropism

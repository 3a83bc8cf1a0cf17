#include "engine/mind/facts.hpp"

#include <algorithm>

namespace tropism {

void Bucket::append(Link& link) {
  link.next = nullptr;
  if (size++ == 0) {
    first = link.previous = &link;
    in_order = true;
    return;
  }
  Link* last = first->previous;
  in_order = in_order && last->fact->rank <= link.fact->rank;
  link.previous = last;
  last->next = first->previous = &link;
}

void Bucket::remove(Link& link) {
  --size;
  (link.next != nullptr ? link.next : first)->previous = link.previous;
  (&link == first ? first : link.previous->next) = link.next;
}

void Bucket::sort() {
  std::vector<Link*> all;
  for (Link* link = first; link != nullptr; link = link->next) all.push_back(link);
  std::ranges::stable_sort(all, {}, [](const Link* link) { return link->fact->rank; });
  size = 0;
  for (Link* link : all) append(*link);
}

void Reader::drop_watches() {
  while (Watch* watch = watches_) {
    watches_ = watch->sibling;
    if (watch->next != nullptr) watch->next->back = watch->back;
    if (watch->back != nullptr) {
      *watch->back = watch->next;
    } else if (Watch** first = watch->relation->watchers.find(watch->key); watch->next != nullptr) {
      *first = watch->next;
    } else {
      watch->relation->watchers.erase(first);
    }
    delete watch;
  }
}

Facts::~Facts() {
  relations_.for_each([&](Relation* relation) {
    while (relation->facts.first != nullptr) remove(*relation->facts.first->fact, true);
    delete relation;
  });
}

Relation& Facts::new_relation(Space space, const Symbol* functor) {
  auto* made = new Relation(space, functor);
  if (space == Space::belief && functor->sense == Sense::complement) denials_ = made;
  return *relations_.insert(functor->hash + static_cast<unsigned>(space), made);
}

Fact& Facts::add(Relation& relation, Term term, std::uint64_t rank, bool supposed) {
  Fact& fact = *new Fact(term, rank, relation);
  fact.in_relation.fact = fact.in_space.fact = &fact;
  relation.facts.append(fact.in_relation);
  Whole* const space = whole(relation);
  if (space != nullptr) space->facts.append(fact.in_space);
  for (const Shape shape : relation.indexed_shapes) index(fact, shape);
  if (supposed) return fact;
  if (!relation.has_had_facts) {
    relation.has_had_facts = true;
    tell(relation.awaiting_first, fact, true);
  }
  if (space != nullptr) tell(space->watchers, fact, true);
  if (!relation.watchers.empty()) announce(fact, true);
  return fact;
}

void Facts::remove(Fact& fact, bool supposed) {
  Relation& relation = *fact.relation;
  while (!fact.dependents.empty()) delete &fact.dependents.front();
  if (!supposed && !relation.watchers.empty()) announce(fact, false);
  relation.facts.remove(fact.in_relation);
  if (Whole* space = whole(relation)) {
    if (!supposed) tell(space->watchers, fact, false);
    space->facts.remove(fact.in_space);
  }
  while (IndexEntry* entry = fact.entries) {
    fact.entries = entry->sibling;
    Bucket* bucket = relation.index.find(entry->key);
    bucket->remove(*entry);
    if (bucket->size == 0) relation.index.erase(bucket);
    delete entry;
  }
  if (relation.facts.size == 0) relation.indexed_shapes.clear();
  delete &fact;
}

void Facts::announce(Fact& fact, bool added) {
  const Relation& relation = *fact.relation;
  for (const Shape shape : relation.watched_shapes) {
    if (Watch* const* first = relation.watchers.find(key_of(shape, fact.term))) tell(*first, fact, added);
  }
}

void Facts::index(Fact& fact, Shape shape) {
  const std::uint64_t key = key_of(shape, fact.term);
  if (key == 0) return;
  auto* entry = new IndexEntry;
  entry->fact = &fact;
  entry->key = key;
  entry->sibling = std::exchange(fact.entries, entry);
  Bucket* bucket = fact.relation->index.find(key);
  (bucket != nullptr ? *bucket : fact.relation->index.insert(key, {})).append(*entry);
}

Bucket* Facts::bucket(Relation& relation, Shape shape, std::uint64_t key) {
  if (std::ranges::find(relation.indexed_shapes, shape) == relation.indexed_shapes.end()) [[unlikely]] {
    relation.indexed_shapes.push_back(shape);
    for (const Link* link = relation.facts.first; link != nullptr; link = link->next) index(*link->fact, shape);
  }
  return relation.index.find(key);
}

Watch* Facts::join(Reader& reader, Watch*& first) {
  if (first != nullptr && first->reader == &reader) return nullptr;
  auto* watch = new Watch;
  watch->reader = &reader;
  watch->sibling = std::exchange(reader.watches_, watch);
  watch->next = std::exchange(first, watch);
  watch->back = &first;
  if (watch->next != nullptr) watch->next->back = &watch->next;
  return watch;
}

void Facts::watch(Reader& reader, Relation& relation, const Probe& probe) {
  if (std::ranges::find(relation.watched_shapes, probe.shape) == relation.watched_shapes.end()) {
    relation.watched_shapes.push_back(probe.shape);
  }
  Watch** first = relation.watchers.find(probe.key);
  if (Watch* watch = join(reader, first != nullptr ? *first : relation.watchers.insert(probe.key, nullptr))) {
    watch->back = nullptr;  // The table moves its values.
    watch->relation = &relation;
    watch->key = probe.key;
  }
}

void Facts::mark(Terms& terms) {
  std::vector<Relation*> unused;
  relations_.for_each([&](Relation* relation) {
    // A pinned functor is one of the program's few; only those that arrive as data could pile up.
    if (!relation->functor->marked && relation->facts.size == 0 && relation->watchers.empty() &&
        relation->awaiting_first == nullptr) {
      return unused.push_back(relation);
    }
    terms.mark(Term(relation->functor));
    for (const Link* link = relation->facts.first; link != nullptr; link = link->next) terms.mark(link->fact->term);
  });
  for (const Relation* relation : unused) {
    relations_.erase(relations_.find(relation->functor->hash + static_cast<unsigned>(relation->space)));
    delete relation;
  }
}

}  // namespace tropism

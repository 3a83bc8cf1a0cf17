#include "engine/mind/segment.hpp"

#include <algorithm>
#include <bit>

#include "language/term/arithmetic.hpp"

namespace tropism {
namespace {

std::uint64_t hash_of_key(std::uint64_t key, Term value) { return mix(mix(key + 1, 0), value.hash()); }

}  // namespace

void RowEntry::sum_up() {
  least = greatest = value;
  newest = row->since;
  size = 1;
  for (const RowEntry* child : {left, right}) {
    if (child == nullptr) continue;
    newest = std::max(newest, child->newest);
    size += child->size;
    if (!value) continue;
    if (in_order(Sense::less, child->least, least)) least = child->least;
    if (in_order(Sense::greater, child->greatest, greatest)) greatest = child->greatest;
  }
}

bool passes(const Keys& keys, const std::vector<KeyTest>& tests) {
  return std::ranges::all_of(tests, [&](const KeyTest& test) {
    if (!keys.has(test.keys())) return true;
    const Term left = keys.values[test.left];
    const Term right = keys.values[test.right];
    return test.sense == Sense::unequal ? left != right : in_order(test.sense, left, right);
  });
}

std::uint64_t hash_of(const Keys& keys, KeySet wanted) {
  std::uint64_t hash = 0;
  for (; wanted != 0; wanted &= wanted - 1) {
    const auto key = static_cast<std::uint32_t>(std::countr_zero(wanted));
    hash += hash_of_key(key, keys.values[key]);
  }
  return hash;
}

void RowFilter::narrow(std::uint32_t key, Sense sense, Term value) {
  if (sense == Sense::unequal || ranged.value_or(key) != key) return;
  ranged = key;
  limits.emplace_back(sense, value);
}

bool RowFilter::overlaps(Term least, Term greatest) const {
  const auto may_hold = [&](const SumTest& test) {
    return !ranged || test.may_hold(*keys, *ranged, {least.real(), greatest.real()}, sums->limit);
  };
  if (sums != nullptr && !std::ranges::all_of(sums->sum_tests, may_hold)) return false;
  return std::ranges::all_of(limits, [&](const auto& limit) {
    const auto& [sense, value] = limit;
    return in_order(sense, sense == Sense::less || sense == Sense::at_most ? least : greatest, value);
  });
}

Row* first_row(const RowEntry* bucket, const RowFilter& filter, const Row* from, bool included) {
  for (const RowEntry* entry = bucket; entry != nullptr; entry = entry->right) {
    if (entry->newest < filter.since || !filter.overlaps(entry->least, entry->greatest)) break;
    if (from != nullptr && (entry->row == from ? !included : *entry->row < *from)) continue;
    if (Row* found = first_row(entry->left, filter, from, included)) return found;
    if (entry->row->since >= filter.since && filter.overlaps(entry->value, entry->value)) return entry->row;
    from = nullptr;
  }
  return nullptr;
}

Segment::Segment(const SegmentPlan& its_plan, Tree& owner, std::uint32_t trigger)
    : plan(its_plan), owner_(owner), derivation_(*this, plan.rule, trigger) {
  derivation_.may_keep_tables = false;
}

Segment::~Segment() {
  derivation_.cut_down();
  rows_.for_each([](Row* row) {
    while (const RowEntry* entry = row->entries) {
      row->entries = entry->sibling;
      delete entry;
    }
    delete row;
  });
}

bool Segment::mend(Solver& solver, std::int64_t allowance) {
  if (!derivation_.listed) return true;
  const bool is_done = derivation_.mend(solver, *this, allowance);
  derivation_.listed = !is_done;
  return is_done;
}

Row* Segment::find(std::span<const Term> identity, const Desire* desire, std::uint64_t conversation) const {
  Row* const* found = rows_.find(instance_key(0, identity, desire, conversation), [&](const Row* row) {
    return row->desire == desire && row->conversation == conversation &&
           std::ranges::equal(identity, span_of(row->values).first(plan.identity));
  });
  return found == nullptr ? nullptr : *found;
}

Instance& Segment::instance(std::uint32_t trigger, const Instance::Values& values, Desire* desire,
                            std::uint64_t conversation) {
  const std::span identity = span_of(values).first(plan.identity);
  if (Row* known = find(identity, desire, conversation)) return *known;
  auto* row = new Row(*this, trigger, values, desire, conversation);
  row->key = instance_key(0, identity, desire, conversation);
  row->serial = ++serials_;
  return *rows_.insert(row->key, row);
}

void Segment::touch(Instance& row) {
  Row& own = static_cast<Row&>(row);
  if (std::exchange(own.is_holding, own.holds()) != own.holds()) own.holds() ? ++holding_ : --holding_;
  own.Hook<Row>::unlink();
  touched_.push_back(own);
  owner_.wake();
}

void Segment::begin_pass(std::uint64_t pass, std::vector<Row*>& come, std::vector<Row*>& gone) {
  followed_.splice(followed_.end(), touched_);
  followed_.clear_and_dispose([&](Row* row) {
    const bool was_present = std::exchange(row->is_present, row->holds() && !row->Hook<Agenda>::is_linked());
    row->is_present ? update(*row, pass) : unlist(*row);
    if (!row->holds()) gone.push_back(row);
    if (row->is_present && !was_present) come.push_back(row);
  });
  new_rows_ = std::exchange(newly_listed_, 0);
}

void Segment::update(Row& row, std::uint64_t pass) {
  const bool is_new = !row.is_listed() || (plan.is_carrier && row.listed_for != row.newest_message);
  decltype(row.place) place;
  if (!plan.is_negation && (plan.is_carrier || !row.values.empty())) {
    for (const Twig* twig = &row.first_solution(); twig->parent != nullptr; twig = twig->parent)
      place.push_back(twig->order);
    if (plan.is_carrier) place.push_back(row.desire ? row.desire->age : 0);
    std::ranges::reverse(place);
  }
  if (!is_new && place == row.place) return;
  unlist(row);
  row.place = place;
  row.listed_for = row.newest_message;
  list(row, is_new ? pass : row.since);
}

void Segment::forget(Row& row) {
  rows_.erase(rows_.find(row.key, [&](const Row* other) { return other == &row; }));
  delete &row;
}

bool Segment::follow(std::uint64_t pass) {
  bool has_revived = false;
  for (Row& row : touched_) {
    const bool is_wanted = plan.is_negation ? row.is_present || row.holds() : row.is_present && row.holds();
    if (is_wanted == row.is_listed()) continue;
    is_wanted ? list(row, pass + 1) : unlist(row);
    has_revived = has_revived || is_wanted != plan.is_negation;
  }
  followed_.splice(followed_.end(), touched_);
  return has_revived;
}

void Segment::withhold(Row& row) {
  row.is_present = false;
  unlist(row);
}

void Segment::list(Row& row, std::uint64_t since) {
  row.since = since;
  row.was_listed = true;
  ++newly_listed_;
  for (RowIndex& index : indexes_) enter(row, index);
}

void Segment::enter(Row& row, RowIndex& index) const {
  auto& entry = *new RowEntry;
  entry.priority = mix(mix(1, row.serial), row.serial);
  entry.row = &row;
  entry.index = &index;
  entry.sibling = std::exchange(row.entries, &entry);
  for (const auto& [place, key] : plan.columns) {
    if ((index.keys & key_bit(key)) != 0) entry.bucket += hash_of_key(key, row.values[place]);
    if (index.ranged == key) entry.value = row.values[place];
  }
  RowEntry** root = index.buckets.find(entry.bucket);
  treap::insert(root != nullptr ? *root : index.buckets.insert(entry.bucket, nullptr), entry,
                [&](const RowEntry& other) { return row < *other.row; });
}

void Segment::unlist(Row& row) {
  while (RowEntry* entry = row.entries) {
    row.entries = entry->sibling;
    RowEntry** root = entry->index->buckets.find(entry->bucket);
    treap::erase(*root, *entry);
    if (*root == nullptr) entry->index->buckets.erase(root);
    delete entry;
  }
}

const RowEntry* Segment::bucket(const Keys& keys, KeySet known, std::optional<std::uint32_t> ranged) {
  auto index = std::ranges::find_if(
      indexes_, [&](const RowIndex& each) { return each.keys == known && (!ranged || each.ranged == ranged); });
  if (index == indexes_.end()) {
    RowIndex& made = indexes_.emplace_back();
    made.keys = known;
    made.ranged = ranged;
    if (RowEntry* const* all = indexes_.front().buckets.find(0))
      treap::for_each<RowEntry>(*all, [&](const RowEntry& entry) { enter(*entry.row, made); });
    index = std::prev(indexes_.end());
  }
  RowEntry* const* root = index->buckets.find(hash_of(keys, known));
  return root == nullptr ? nullptr : *root;
}

bool Segment::bind(const Row& row, Keys& keys, KeySet wanted) const {
  return std::ranges::all_of(plan.columns, [&](const SegmentPlan::Column& column) {
    return (wanted & key_bit(column.key)) == 0 || keys.bind(column.key, row.values[column.place]);
  });
}

void Segment::mark(Terms& terms) const {
  derivation_.mark(terms);
  rows_.for_each([&](const Row* row) {
    for (const Term value : row->values) terms.mark(value);
  });
}

}  // namespace tropism

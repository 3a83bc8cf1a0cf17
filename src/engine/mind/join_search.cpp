#include "engine/mind/join_search.hpp"

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/mind/firing.hpp"
#include "engine/mind/halt.hpp"
#include "language/term/arithmetic.hpp"

namespace tropism {
namespace {

bool comes_before(const decltype(JoinLead::rows)& left, const decltype(JoinLead::rows)& right) {
  return std::ranges::lexicographical_compare(
      left, right, [](const Row* first, const Row* second) { return first != second && *first < *second; });
}

bool is_later(const JoinLead& left, const JoinLead& right) { return comes_before(right.rows, left.rows); }

/// By each test that compares one of the `open` keys with a bound one.
void narrow_by(const std::vector<KeyTest>& tests, const Keys& keys, KeySet open, RowFilter& filter) {
  for (const auto& [left, sense, right] : tests) {
    if ((open & key_bit(left)) != 0 && keys.has(key_bit(right))) filter.narrow(left, sense, keys.values[right]);
    if ((open & key_bit(right)) != 0 && keys.has(key_bit(left)))
      filter.narrow(right, converse(sense), keys.values[left]);
  }
}

}  // namespace

JoinLead JoinSearch::seed() const {
  JoinLead lead;
  lead.keys.values.resize(plan_.key_count);
  return lead;
}

void JoinSearch::begin(std::uint64_t pass, std::vector<JoinLead> seeds) {
  pass_ = pass;
  seeds_ = std::move(seeds);
  last_.clear();
  restart();
}

void JoinSearch::restart() {
  heap_.clear();
  for (const JoinLead& seed : seeds_) descend(seed);
}

void JoinSearch::push(JoinLead lead) {
  heap_.push_back(std::move(lead));
  std::ranges::push_heap(heap_, is_later);
}

void JoinSearch::put_back(JoinLead combination) {
  combination.is_last = true;
  push(std::move(combination));
}

JoinSearch::Choices JoinSearch::choices(const JoinLead& lead, std::size_t depth) {
  Segment& segment = segments_[depth];
  RowFilter filter;
  if (lead.new_in == depth) filter.since = pass_;
  if (const KeySet open = segment.plan.keys & ~lead.keys.bound; open != 0) {
    narrow_by(plan_.tests, lead.keys, open, filter);
    narrow_by_negations(lead.keys, open, filter);
    narrow_by_sums(lead.keys, open, filter);
  }
  return {segment.bucket(lead.keys, segment.plan.keys & lead.keys.bound, filter.ranged), filter};
}

void JoinSearch::narrow_by_sums(const Keys& keys, KeySet open, RowFilter& filter) const {
  for (const SumTest& test : plan_.sum_tests) {
    const KeySet own = test.keys & open & (filter.ranged ? key_bit(*filter.ranged) : open);
    if (own == 0 || (test.keys & keys.bound) == 0) continue;
    filter.ranged = std::countr_zero(own);
    filter.sums = &plan_;
    filter.keys = &keys;
  }
}

bool JoinSearch::may_pass(const Keys& keys) const {
  return passes(keys, plan_.tests) && std::ranges::all_of(plan_.sum_tests, [&](const SumTest& test) {
           return !keys.has(test.keys) || test.holds(terms_, keys);
         });
}

/// `not (job(_, Q) & Q > P)` leaves only a P that is at least the greatest Q.
void JoinSearch::narrow_by_negations(const Keys& keys, KeySet open, RowFilter& filter) {
  for (Segment& negation : negations_) {
    if (negation.plan.tests.size() != 1 || !keys.has(negation.plan.joined)) continue;
    const auto [own, sense, outer] = negation.plan.tests.front();
    if (sense == Sense::unequal || (open & key_bit(outer)) == 0) continue;
    const RowEntry* rivals = negation.bucket(keys, negation.plan.joined, own);
    if (rivals == nullptr) continue;
    const bool is_above = sense == Sense::greater || sense == Sense::at_least;
    filter.narrow(outer, converse(opposite(sense)), is_above ? rivals->greatest : rivals->least);
  }
}

/// Gives the lead's last place the first row from there on.
void JoinSearch::advance(JoinLead lead, const Row* from, bool included) {
  const auto [bucket, filter] = choices(lead, lead.rows.size() - 1);
  lead.rows.back() = first_row(bucket, filter, from, included);
  if (lead.rows.back() != nullptr) push(std::move(lead));
}

void JoinSearch::descend(JoinLead lead) {
  const std::size_t depth = lead.rows.size();
  const bool is_at_last = !last_.empty() && std::equal(lead.rows.begin(), lead.rows.end(), last_.begin());
  lead.rows.push_back(nullptr);
  lead.tried = 0;
  advance(std::move(lead), is_at_last ? last_[depth] : nullptr, true);
}

KeySet JoinSearch::compared_with(KeySet keys) const {
  KeySet others = 0;
  for (const KeyTest& test : plan_.tests) {
    if (test.sense != Sense::unequal && (test.keys() & keys) != 0) others |= test.keys();
  }
  for (const SumTest& test : plan_.sum_tests) {
    if (test.sense != Sense::unequal && (test.keys & keys) != 0) others |= test.keys;
  }
  return others;
}

/// The unbound keys whose values could narrow the choice for the last place, in one step or in several.
KeySet JoinSearch::linked_to(const JoinLead& lead) const {
  const std::size_t depth = lead.rows.size() - 1;
  KeySet linked = segments_[depth].plan.keys & ~lead.keys.bound;
  for (KeySet before = 0; std::exchange(before, linked) != linked;) {
    linked |= compared_with(linked) & ~lead.keys.bound;
    for (std::size_t later = depth + 1; later < segments_.size(); ++later) {
      if (const KeySet keys = segments_[later].plan.keys; (keys & linked) != 0) linked |= keys & ~lead.keys.bound;
    }
  }
  return linked;
}

/// False if the lead can come to nothing, or has been split. That is done once it has tried as many rows as a split
/// would cost, so it costs at most twice what the better way would have.
bool JoinSearch::look_ahead(const JoinLead& lead) {
  const KeySet linked = lead.tried > 0 ? linked_to(lead) : 0;
  std::size_t narrowest = JoinLead::none;
  std::uint64_t fewest = lead.tried + 1;
  for (std::size_t later = lead.rows.size(); later < segments_.size(); ++later) {
    const auto [bucket, filter] = choices(lead, later);
    if (bucket == nullptr || bucket->newest < filter.since || !filter.overlaps(bucket->least, bucket->greatest))
      return false;
    const std::uint64_t size =
        lead.new_in == later ? std::min(bucket->size, segments_[later].new_rows()) : bucket->size;
    if (size >= fewest || (segments_[later].plan.keys & linked) == 0) continue;
    fewest = size;
    narrowest = later;
  }
  if (narrowest != JoinLead::none) split(lead, narrowest);
  return narrowest == JoinLead::none;
}

/// Only by the keys that bear on the last place if there are any, so that the parts do not go through the same rows.
void JoinSearch::split(const JoinLead& lead, std::size_t later) {
  const KeySet own = segments_[lead.rows.size() - 1].plan.keys & ~lead.keys.bound;
  const KeySet open = segments_[later].plan.keys & ~lead.keys.bound;
  const KeySet near = (open & own) != 0 ? open & own : open & compared_with(own);
  const KeySet by = near != 0 ? near : open;
  boost::unordered_flat_set<std::uint64_t> seen;
  const auto [bucket, filter] = choices(lead, later);
  for (const Row* row = first_row(bucket, filter); row != nullptr; row = first_row(bucket, filter, row)) {
    JoinLead part = lead;
    part.tried = 0;
    if (segments_[later].bind(*row, part.keys, by) && may_pass(part.keys) && seen.insert(hash_of(part.keys, by)).second)
      advance(std::move(part), lead.rows.back(), true);
  }
}

bool JoinSearch::rules_out(const Segment& negation, const Row& row, Keys keys) {
  return negation.bind(row, keys) && passes(keys, negation.plan.tests);
}

bool JoinSearch::is_ruled_out(const Keys& keys, bool only_holding) {
  return std::ranges::any_of(negations_, [&](Segment& negation) {
    if (!keys.has(negation.plan.needs)) return false;
    RowFilter filter;
    narrow_by(negation.plan.tests, keys, negation.plan.keys & ~keys.bound, filter);
    const RowEntry* bucket = negation.bucket(keys, negation.plan.joined, filter.ranged);
    for (const Row* row = first_row(bucket, filter); row != nullptr; row = first_row(bucket, filter, row)) {
      if ((!only_holding || row->holds()) && rules_out(negation, *row, keys)) return true;
    }
    return false;
  });
}

/// Whether all its rows but the last are still to be had. The last is only taken off the lists if it must wait.
bool JoinSearch::may_stand(const JoinLead& lead, Firing& firing) {
  for (std::size_t depth = 0; depth < lead.rows.size(); ++depth) {
    Row& row = *lead.rows[depth];
    if (row.desire && row.is_listed() && firing.holds_back(row)) Segment::withhold(row);
    if (!row.is_listed() && depth + 1 < lead.rows.size()) return false;
  }
  return !is_ruled_out(lead.keys);
}

std::optional<JoinLead> JoinSearch::find(Firing& firing) {
  while (!heap_.empty()) {
    heed_halt();
    std::ranges::pop_heap(heap_, is_later);
    JoinLead lead = std::move(heap_.back());
    heap_.pop_back();
    if (!may_stand(lead, firing)) continue;
    const Row& row = *lead.rows.back();
    if (!lead.is_last) {
      if (!look_ahead(lead)) continue;
      JoinLead rest = lead;
      ++rest.tried;
      advance(std::move(rest), &row, false);
    }
    if (!row.is_listed() || !segments_[lead.rows.size() - 1].bind(row, lead.keys) || !may_pass(lead.keys)) continue;
    if (lead.rows.size() < segments_.size()) {
      descend(std::move(lead));
    } else if (comes_before(last_, lead.rows) && !is_ruled_out(lead.keys)) {
      return lead;
    }
  }
  return std::nullopt;
}

}  // namespace tropism

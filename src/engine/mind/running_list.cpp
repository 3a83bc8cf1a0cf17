#include "engine/mind/running_list.hpp"

#include <cstdlib>

#include "language/term/arithmetic.hpp"

namespace tropism {
namespace {

constexpr std::int64_t too_great = std::int64_t{1} << 61U;

}  // namespace

void RunningList::Element::sum_up() {
  sum = value.is_small() ? value.small_value() : too_great;
  magnitude = std::abs(sum);
  measures = left != nullptr ? left->measures : Measures{};
  measures.append(Measures::of(value));
  if (right != nullptr) measures.append(right->measures);
  for (const Element* child : {left, right}) {
    sum += child != nullptr ? child->sum : 0;
    magnitude += child != nullptr ? child->magnitude : 0;
  }
  if (magnitude >= too_great) sum = magnitude = too_great;
}

std::unique_ptr<RunningList::Element> RunningList::insert(Terms& terms, const Twig& twig, Term value) {
  auto element = std::make_unique<Element>();
  element->priority = mix(mix(1, ++count_), 0);
  element->twig = &twig;
  element->value = value;
  const Element* last = root_;
  while (last != nullptr && last->right != nullptr) last = last->right;
  const bool is_last = last == nullptr || precedes(*last->twig, twig);
  total_ = is_last && total_ && value.is_number() ? calculate(terms, Sense::add, total_, value) : Term{};
  treap::insert(root_, *element, [&](const Element& other) { return !is_last && precedes(twig, *other.twig); });
  return element;
}

void RunningList::erase(Element& element) {
  treap::erase(root_, element);
  total_ = {};
}

Term RunningList::summary(Terms& terms) {
  if (root_ != nullptr && root_->measures.length > longest_whole_list) {
    if (wants_sum_ && root_->magnitude < too_great) total_ = terms.integer(root_->sum);
    if (total_ || !wants_sum_) return root_->measures.summary(terms, total_);
  }
  std::vector<Term> values;
  treap::for_each(root_, [&](const Element& element) { values.push_back(element.value); });
  const Term summary = summary_of(terms, values, wants_sum_);
  if (wants_sum_ && is_summary(summary)) total_ = measure_in(summary, Measure::sum);
  return summary;
}

}  // namespace tropism

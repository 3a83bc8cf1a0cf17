#include "engine/mind/aggregates.hpp"

#include <algorithm>

#include "engine/mind/conjuncts.hpp"
#include "engine/mind/running_list.hpp"

namespace tropism {
namespace {

/// The solutions that one trigger's aggregates may keep between them.
constexpr std::uint64_t most_leaves = 2'000'000;
/// A `not` that stops at its first solution may have far more, as in `item(X) & not (item(Y) & Y > X)`.
constexpr std::size_t most_cut_short = 8;

/// Those that decide the result, in rising order.
std::vector<std::uint32_t> slots_of(const Goal& aggregate) {
  SlotSet slots = slots_in(aggregate.inner);
  slots.merge(slots_in(aggregate.b));
  return {slots.begin(), slots.end()};
}

}  // namespace

class Aggregate final : public Tree {
 public:
  Aggregate(Aggregates& owner, const Goal& its_goal, std::uint64_t its_key)
      : goal(its_goal), given(owner.given_), key(its_key), owner_(owner) {}
  ~Aggregate() override { cut_down(); }

  /// A tree that takes far more than the plain way has is not worth having. It is tried again when that has doubled.
  void note_cost(std::int64_t steps) {
    cost_ += static_cast<std::uint64_t>(steps);
    if (is_kept || 2 * cost_ < allowance_) return;
    is_kept = true;
    allowance_ = std::min(4 * cost_, most_matches_at_once);
    listed = false;
    root.spoil();
  }

  void mend(Solver& solver) {
    const Term before = result;
    try {
      if (!running_ && solver.summarises(goal)) running_.emplace(goal.list_use == Goal::ListUse::summed);
      grow(solver);
      if (std::exchange(changed_, false) || !result) result = sum_up(solver.bindings().terms());
      allowance_ = most_matches_at_once;
      listed = false;
    } catch (const RuleError&) {
      is_kept = false;
      allowance_ = 4 * cost_;
      result = {};
      cut_down();
    }
    if (result == before) return;
    for (const Watch* watch = readers; watch != nullptr; watch = watch->next)
      static_cast<Match*>(watch->reader)->spoil();
  }

  void mark(Terms& terms) const {
    root.mark(terms);
    terms.mark(result);
    for (const Term value : given) terms.mark(value);
    if (running_) running_->mark(terms);
  }

  const Goal& goal;
  std::vector<Term> given;
  std::uint64_t key;
  bool is_kept = false;
  Term result;
  Watch* readers = nullptr;

 private:
  struct Leaf final : Twig, Hook<Leaf> {
    Leaf(Match& match, std::uint64_t its_order, Term its_value) : Twig(&match, its_order), value(its_value) {
      owner.leaves_.push_back(*this);
      owner.count(1);
    }
    ~Leaf() override {
      if (element) owner.running_->erase(*element);
      owner.count(-1);
    }
    void mark(Terms& terms) const override { terms.mark(value); }

    Term value;
    std::unique_ptr<RunningList::Element> element;
    Aggregate& owner = static_cast<Aggregate&>(static_cast<Match*>(parent)->tree);
  };

  class LeafGrower final : public Grower {
   public:
    using Grower::Grower;

    void solved(Term* frame, const Fact* /*desire*/, const Fact* /*message*/) override {
      auto& aggregate = static_cast<Aggregate&>(match.tree);
      if (++match.tree.grown > aggregate.allowance_ || aggregate.owner_.leaves_ >= most_leaves)
        throw LimitError("too many solutions to keep");
      Leaf& leaf = *new Leaf(match, found++, aggregate.goal.b ? bindings.build(aggregate.goal.b, frame) : Term{});
      if (aggregate.running_) leaf.element = aggregate.running_->insert(bindings.terms(), leaf, leaf.value);
    }
    void failed(const RuleError& error, bool /*at_limit*/) override { throw error; }
  };

  void enlist() override {
    owner_.spoilt_.push_back(this);
    owner_.owner_.wake();
  }

  void count(std::int64_t more) {
    size_ += more;
    owner_.leaves_ += static_cast<std::uint64_t>(more);
    changed_ = true;
    wake();
  }

  void grow(Solver& solver) {
    begin_mending();
    while (!spoilt.empty()) {
      Match& match = take_spoilt();
      LeafGrower grower(solver.bindings(), match);
      if (&match == &root) {
        solver.explore(goal.inner, given.size(), given, match, grower);
      } else {
        regrow(solver, match, grower);
      }
      if (grown > allowance_) throw LimitError("too many matches to keep");
    }
  }

  Term sum_up(Terms& terms) {
    if (goal.op != Goal::Op::findall)
      return Term::small(goal.op == Goal::Op::count ? size_ : std::min(size_, std::int64_t{1}));
    if (running_) return running_->summary(terms);
    if (!std::ranges::is_sorted(leaves_, precedes)) leaves_.sort(precedes);
    std::vector<Term> values;
    for (const Leaf& leaf : leaves_) values.push_back(leaf.value);
    return terms.list(values);
  }

  void cut_down() {
    listed = true;  // so that it wakes nobody
    root.prune();
    root.unwatch();
    spoilt.clear();
  }

  Aggregates& owner_;
  List<Leaf, Leaf> leaves_;
  std::optional<RunningList> running_;
  std::int64_t size_ = 0;
  /// The steps of the plain way.
  std::uint64_t cost_ = 0;
  std::uint64_t allowance_ = 0;
  bool changed_ = false;
};

Aggregates::Aggregates(Tree& owner) : owner_(owner) {}

Aggregates::~Aggregates() {
  all_.for_each([](const Aggregate* aggregate) { delete aggregate; });
}

bool Aggregates::take_given(Bindings& bindings, const std::vector<std::uint32_t>& slots, const Term* frame) {
  given_.assign(slots.empty() ? 0 : slots.back() + 1, Term{});
  return std::ranges::all_of(slots, [&](std::uint32_t slot) {
    return !frame[slot] || (given_[slot] = bindings.settled(frame[slot])).is_ground();
  });
}

std::uint64_t Aggregates::key(const Goal& goal) const {
  std::uint64_t key = mix(1, goal.span.begin);
  for (const Term value : given_) key = mix(key, value ? value.hash() : 0);
  return key;
}

Aggregate* Aggregates::find(const Goal& goal) const {
  Aggregate* const* found =
      all_.find(key(goal), [&](const Aggregate* each) { return &each->goal == &goal && each->given == given_; });
  return found == nullptr ? nullptr : *found;
}

Term Aggregates::recall(Bindings& bindings, const Goal& goal, Term* frame, Match& reader) {
  const auto slots = slots_.find(&goal);
  Aggregate* aggregate = slots != slots_.end() && take_given(bindings, slots->second, frame) ? find(goal) : nullptr;
  if (aggregate == nullptr || !aggregate->result) return {};
  Facts::join(reader, aggregate->readers);
  return aggregate->result;
}

void Aggregates::note(Bindings& bindings, const Goal& goal, Term* frame, Match& reader, std::int64_t steps,
                      bool cut_short) {
  const auto [slots, is_new] = slots_.try_emplace(&goal);
  if (is_new) slots->second = slots_of(goal);
  if (!take_given(bindings, slots->second, frame)) return;
  Aggregate* aggregate = find(goal);
  if (aggregate == nullptr) {
    if (cut_short && all_.size() >= most_cut_short) return;
    aggregate = all_.insert(key(goal), new Aggregate(*this, goal, key(goal)));
  } else {
    aggregate->note_cost(steps);
  }
  Facts::join(reader, aggregate->readers);
}

void Aggregates::mend(Solver& solver) {
  for (Aggregate* aggregate : spoilt_) aggregate->mend(solver);
  mended_.swap(spoilt_);
  spoilt_.clear();
  if (owner_.spoilt.empty()) drop_unread();
}

void Aggregates::drop(Aggregate& aggregate) {
  all_.erase(all_.find(aggregate.key, [&](const Aggregate* each) { return each == &aggregate; }));
  delete &aggregate;
}

/// One that nobody reads goes when it next costs something, or with the others of its kind.
void Aggregates::drop_unread() {
  const bool is_thorough = all_.size() > tidy_at_;
  if (is_thorough) {
    mended_.clear();
    all_.for_each([&](Aggregate* aggregate) { mended_.push_back(aggregate); });
  }
  for (Aggregate* aggregate : mended_) {
    const bool awaits_mending = aggregate->listed && aggregate->is_kept;
    if (aggregate->readers == nullptr && !awaits_mending) drop(*aggregate);
  }
  mended_.clear();
  if (is_thorough) tidy_at_ = (std::size_t{2} * all_.size()) + 4;
}

void Aggregates::mark(Terms& terms) const {
  all_.for_each([&](const Aggregate* aggregate) { aggregate->mark(terms); });
}

}  // namespace tropism

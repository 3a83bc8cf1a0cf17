#include "language/term/bindings.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <ranges>

#include "base/errors.hpp"
#include "language/term/arithmetic.hpp"
#include "language/term/maths.hpp"
#include "language/term/records.hpp"

namespace tropism {
namespace {

// Address space only: pages are used as they are touched.
constexpr std::size_t scratch_bytes = std::size_t{192} << 20U;
// In a header's first two words, this tag keeps a sweep of copied scratch memory from taking them for terms.
constexpr auto scratch_tag = static_cast<std::uint32_t>(Term::Tag::address);
constexpr std::size_t header_cells = sizeof(Node) / sizeof(Term);

void* reserve() {
  void* memory =
      mmap(nullptr, scratch_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return memory;
}

std::string name_of(Term variable) {
  return variable.tag() == Term::Tag::slot ? fmt::format("the variable {}", variable.slot_name()->name())
                                           : "a variable";
}

bool is_scratch(Term open) { return open.node()->hash == scratch_tag; }

}  // namespace

/// Bounds recursion into open terms: unlike ground ones, they grow deeper as their variables are bound.
class Bindings::Descent {
 public:
  explicit Descent(Bindings& bindings) : depth_(bindings.depth_) {
    if (depth_ > max_term_depth) [[unlikely]] {
      too_deep();
    }
    ++depth_;
  }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent() { --depth_; }

 private:
  [[noreturn, gnu::noinline]] static void too_deep() {
    throw LimitError(fmt::format("a term is nested more than {} deep", max_term_depth));
  }
  std::uint32_t& depth_;
};

void Bindings::Unmap::operator()(void* memory) const { munmap(memory, scratch_bytes); }

Bindings::Bindings(Terms& terms)
    : terms_(terms),
      memory_(static_cast<Term*>(reserve())),
      trail_(static_cast<Term**>(reserve())),
      top_(memory_.get()),
      end_(top_ + (scratch_bytes / sizeof(Term)) - 4),
      trail_top_(trail_.get()) {}

void Bindings::out_of_work() {
  throw LimitError(fmt::format("the rule took more than {} steps, the limit on work", max_work));
}

void Bindings::out_of_memory() {
  throw LimitError(fmt::format("the rule needs more than {} MB to solve, the limit on depth", scratch_bytes >> 20U));
}

void Bindings::restore(std::span<const Term> copy) {
  top_ = std::ranges::copy(copy, memory_.get()).out;
  trail_top_ = trail_.get();
}

Bindings::Interlude::Interlude(Bindings& bindings)
    : bindings_(bindings),
      scratch_(bindings.memory_.get(), bindings.top_),
      trail_(bindings.trail_.get(), bindings.trail_top_),
      work_(bindings.work_) {
  bindings.restore({});
}

Bindings::Interlude::~Interlude() {
  bindings_.restore(scratch_);
  bindings_.trail_top_ = std::ranges::copy(trail_, bindings_.trail_.get()).out;
  bindings_.work_ = work_;
}

Term Bindings::chase(Term term, Term* frame) {
  for (;;) {
    switch (term.tag()) {
      case Term::Tag::slot:
      case Term::Tag::reference: {
        Term* cell = term.tag() == Term::Tag::slot ? &frame[term.slot_index()] : term.cell();
        if (!*cell) return Term::reference(cell);
        if (*cell == Term::partial()) throw RuleError(name_of(term) + " is only partly bound");
        term = *cell;
        break;
      }
      case Term::Tag::open: {
        if (term.sense() != Sense::complement) return term;
        const Descent descent(*this);
        const Term inner = resolve(term.arg(0), frame);
        if (inner.sense() != Sense::complement) return term;
        term = inner.arg(0);
        break;
      }
      case Term::Tag::computed:
        return evaluate(term, frame);
      case Term::Tag::special:
        if (term == Term::self()) return self_;
        if (!term.is_member()) return term;
        if (const Term value = term.value_in(member_)) return value;
        throw RuleError("a variable of the family has no value");
      default:
        return term;
    }
  }
}

bool Bindings::match_structure(Term pattern, Term* frame, Term ground) {
  // The depth of `ground` bounds this recursion.
  if (!pattern.is_open() || pattern.node()->functor->sense < Sense::plain) {
    return match_resolved(pattern, frame, ground);
  }
  if (ground.is_small() || ground.node()->functor != pattern.node()->functor) return false;
  const Term* value = ground.args().data();
  for (const Term arg : pattern.args()) {
    if (!match(arg, frame, *value++)) return false;
  }
  return true;
}

bool Bindings::match_resolved(Term pattern, Term* frame, Term ground) {
  for (;;) {
    pattern = resolve(pattern, frame);
    if (!pattern.is_open()) {
      if (pattern.is_ground()) return pattern == ground;
      if (pattern != Term::anonymous()) bind(*pattern.cell(), ground);
      return true;
    }
    if (pattern.sense() >= Sense::plain) return match_structure(pattern, frame, ground);
    if (ground.functor() != pattern.functor())
      return pattern.sense() == Sense::open_record && match_open_record(pattern, frame, ground);
    if (pattern.sense() == Sense::cons && !match(pattern.arg(0), frame, ground.arg(0))) return false;
    pattern = pattern.args().back();
    ground = ground.args().back();
  }
}

bool Bindings::unify(Term left, Term* left_frame, Term right, Term* right_frame) {
  for (;;) {
    left = resolve(glance(left, left_frame), left_frame);
    if (left.is_ground()) return match(right, right_frame, left);
    right = resolve(glance(right, right_frame), right_frame);
    if (right.is_ground()) return match(left, left_frame, right);
    if (right.is_variable()) return bind_variable(right, left, left_frame);
    if (left.is_variable()) return bind_variable(left, right, right_frame);
    if (left.sense() == Sense::open_record || right.sense() == Sense::open_record) [[unlikely]] {
      const Descent descent(*this);
      return unify_records(instantiate(left, left_frame), instantiate(right, right_frame));
    }
    if (left.functor() != right.functor()) return false;
    spend();
    const Descent descent(*this);
    const std::uint32_t last = left.arity() - 1;
    for (std::uint32_t index = 0; index < last; ++index) {
      const Term known = glance(left.arg(index), left_frame);
      if (!(known.is_ground() ? match(right.arg(index), right_frame, known)
                              : unify(known, left_frame, right.arg(index), right_frame)))
        return false;
    }
    left = left.arg(last);
    right = right.arg(last);
  }
}

bool Bindings::bind_variable(Term variable, Term value, Term* frame) {
  if (variable == Term::anonymous() || value == Term::anonymous() || value == variable) return true;
  if (value.tag() == Term::Tag::reference) {
    // The younger cell points to the older, so that recursion builds no long chains.
    const auto [older, younger] = std::minmax({variable.cell(), value.cell()});
    bind(*younger, Term::reference(older));
    return true;
  }
  value = instantiate(value, frame);
  if (occurs(variable, value)) return false;
  bind(*variable.cell(), value);
  return true;
}

bool Bindings::occurs(Term variable, Term term) {
  const Descent descent(*this);
  for (term = resolve(term, nullptr); term.is_open(); term = resolve(term.args().back(), nullptr)) {
    spend();
    for (const Term arg : term.args().first(term.arity() - 1)) {
      if (occurs(variable, arg)) return true;
    }
  }
  return term == variable;
}

Term Bindings::evaluate(Term expression, Term* frame) {
  const Sense operation = expression.node()->functor->sense;
  const Term left = build(expression.arg(0), frame);
  const Term right = expression.node()->arity == 1 ? left : build(expression.arg(1), frame);
  if (left.is_small() && right.is_small()) {
    const std::int64_t first = left.small_value();
    const std::int64_t second = right.small_value();
    std::int64_t product = 0;
    if (operation == Sense::add) return terms_.integer(first + second);
    if (operation == Sense::subtract) return terms_.integer(first - second);
    if (operation == Sense::multiply && !__builtin_mul_overflow(first, second, &product))
      return terms_.integer(product);
    if (operation == Sense::remainder && first >= 0 && second > 0) return Term::small(first % second);
  }
  if (operation == Sense::plain) return call_function(*expression.node()->functor, left, right);
  return calculate(terms_, operation, left, right);
}

[[gnu::noinline]] Term Bindings::call_function(const Symbol& functor, Term first, Term second) {
  for (Term list = first; list.sense() == Sense::cons; list = list.arg(1)) spend();
  return apply_function(terms_, functor, first, second);
}

Term Bindings::build_compound(Term pattern, Term* frame) {
  if (pattern.tag() == Term::Tag::computed) return evaluate(pattern, frame);
  if (pattern == Term::member()) return member_;
  // A rule's own compounds need none of the care that those in scratch memory do: their depth is bounded.
  std::array<Term, 4> args;
  if (!pattern.is_open() || is_scratch(pattern) || pattern.node()->arity > args.size() ||
      pattern.node()->functor->sense < Sense::plain) {
    return construct(pattern, frame, true);
  }
  Term* next = args.data();
  for (const Term arg : pattern.args()) *next++ = build(arg, frame);
  return terms_.compound(pattern.node()->functor, args.data());
}

[[gnu::noinline]] Term Bindings::construct(Term pattern, Term* frame, bool insist) {
  const Term term = resolve(pattern, frame);
  if (term.is_ground()) return term;
  if (!term.is_open()) {
    if (insist) throw RuleError(name_of(pattern) + " is unbound");
    return {};
  }
  spend();
  const Descent descent(*this);
  if (term.sense() == Sense::cons) return construct_list(term, frame, insist);
  const std::uint32_t arity = term.node()->arity;
  Term* const args = allocate(arity);
  for (std::uint32_t index = 0; index < arity; ++index) {
    args[index] = insist ? build(term.arg(index), frame) : try_build(term.arg(index), frame);
    if (!args[index]) {
      top_ = args;
      return {};
    }
  }
  top_ = args;
  if (term.sense() == Sense::open_record) return joined_records(terms_, args[0], args[1]);
  return terms_.compound(term.node()->functor, args);
}

Term Bindings::construct_list(Term list, Term* frame, bool insist) {
  std::vector<Term> parts;
  for (;;) {
    spend();
    parts.push_back(construct(list.arg(0), frame, insist));
    const Term rest = resolve(list.arg(1), frame);
    if (!rest.is_open() || rest.sense() != Sense::cons) break;
    list = rest;
  }
  Term built = construct(list.arg(1), frame, insist);
  for (const Term element : std::views::reverse(parts)) {
    if (!element || !built) return {};
    built = terms_.compound(Sense::cons, {element, built});
  }
  return built;
}

Term Bindings::instantiate(Term pattern, Term* frame) {
  const Term term = resolve(pattern, frame);
  if (term.is_ground()) return term;
  if (term == Term::anonymous()) return fresh_variable();
  if (!term.is_open() || is_scratch(term)) return term;
  boost::container::small_vector<Term, 8> args;
  for (const Term arg : term.args()) args.push_back(instantiate(arg, frame));
  return make(term.functor(), {args.data(), args.size()});
}

Term Bindings::make(const Symbol* functor, std::span<const Term> args) {
  if (functor->sense == Sense::complement && args[0].sense() == Sense::complement) return args[0].arg(0);
  if (std::ranges::all_of(args, &Term::is_ground)) {
    return functor->sense == Sense::open_record ? joined_records(terms_, args[0], args[1])
                                                : terms_.compound(functor, args.data());
  }
  Term* cells = allocate(header_cells + args.size());
  Node* node = new (cells) Node(scratch_tag, Kind::compound, functor->arity, functor);
  node->cells = scratch_tag;
  std::ranges::copy(args, cells + header_cells);
  return Term(node, Term::Tag::open);
}

Term Bindings::settle(Term cell) {
  if (cell == Term::partial()) return cell;
  const Term term = resolve(cell, nullptr);
  if (term.is_variable()) return {};
  const Term value = try_build(term, nullptr);
  return value ? value : Term::partial();
}

}  // namespace tropism

#include "language/term/shape.hpp"

#include <array>

namespace tropism {
namespace {

enum Step : std::uint8_t { end, skip, value, descend };

constexpr unsigned max_levels = 5;
// Leaves room to close every level.
constexpr unsigned max_bits = 64 - (2 * (max_levels + 2));

template <class Resolve>
class Prober {
 public:
  explicit Prober(Resolve resolve) : resolve_(resolve) {}

  Probe run(Term pattern) {
    std::uint64_t hash = 0;
    if (walk(pattern, 0, hash)) return {Shape::whole, combine(0, hash), true};
    return {static_cast<Shape>(state_.codes), combine(state_.codes, state_.key), state_.exact};
  }

 private:
  struct State {
    std::uint64_t codes = 0;
    std::uint64_t key = 0;
    unsigned bits = 0;
    bool exact = true;
  };

  bool emit(Step code) {
    if (code != end && state_.bits >= max_bits) return state_.exact = false;
    state_.codes |= std::uint64_t{code} << state_.bits;
    state_.bits += 2;
    return true;
  }

  /// Whether the term is ground; if so, `hash` is the one it has or would have in the table.
  bool walk(Term pattern, unsigned level, std::uint64_t& hash) {
    const Term term = resolve_(pattern);
    if (term.is_ground()) {
      hash = term.hash();
    } else if (!term.is_open() || term.sense() == Sense::open_record || level == max_levels ||
               state_.bits >= max_bits) {
      if (term != Term::anonymous()) note_variable(term);
      emit(skip);
      return false;
    } else if (!walk_compound(term, level, hash)) {
      return false;
    }
    if (emit(value)) state_.key = combine(state_.key, hash);
    return true;
  }

  bool walk_compound(Term term, unsigned level, std::uint64_t& hash) {
    const State before = state_;
    hash = term.node()->functor->hash;
    emit(descend);
    state_.key = combine(state_.key, hash);
    bool ground = true;
    for (const Term arg : term.args()) {
      std::uint64_t arg_hash = 0;
      ground = walk(arg, level + 1, arg_hash) && ground;
      hash = combine(hash, arg_hash);
    }
    if (ground) {
      state_ = before;
    } else {
      // Trailing skips say nothing.
      while ((state_.codes >> (state_.bits - 2) & 3U) == skip)
        state_.codes &= ~(std::uint64_t{3} << (state_.bits -= 2));
      emit(end);
    }
    return ground;
  }

  /// A key cannot say that two positions are equal, nor what lies below a skipped compound.
  void note_variable(Term term) {
    const std::uint64_t bit = std::uint64_t{1} << (std::bit_cast<std::uint64_t>(term) >> 3U & 63U);
    if (term.is_open() || (variables_ & bit) != 0) state_.exact = false;
    variables_ |= bit;
  }

  Resolve resolve_;
  State state_;
  std::uint64_t variables_ = 0;
};

}  // namespace

Probe probe(Bindings& bindings, Term pattern, Term* frame) {
  return Prober([&](Term term) { return bindings.resolve(term, frame); }).run(pattern);
}

Probe probe(Term pattern) {
  // What `~P` matches depends on what P comes to be.
  return Prober([](Term term) { return term.is_open() && term.sense() == Sense::complement ? Term{} : term; })
      .run(pattern);
}

std::uint64_t key_of_part(Shape shape, Term ground) {
  struct Level {
    const Term* next;
    const Term* end;
  };
  std::array<Level, max_levels + 1> outer;  // NOLINT(*-member-init): written before it is read
  Level* above = outer.data();
  Level level{&ground, &ground + 1};
  std::uint64_t key = 0;
  // The ends of the last levels are zeros, and need no walking.
  for (auto codes = static_cast<std::uint64_t>(shape); codes != 0; codes >>= 2U) {
    const auto code = static_cast<Step>(codes & 3U);
    if (code == end) {
      level = *--above;
      continue;
    }
    if (level.next == level.end) return 0;
    const Term term = *level.next++;
    if (code == value) {
      key = combine(key, term.hash());
    } else if (code == descend) {
      if (term.is_small()) return 0;
      key = combine(key, term.node()->functor->hash);
      *above++ = level;
      level = {term.args().data(), term.args().data() + term.args().size()};
    }
  }
  return combine(static_cast<std::uint64_t>(shape), key);
}

}  // namespace tropism

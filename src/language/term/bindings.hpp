// Unification. A rule's variables are the cells of a frame; frames and open compounds live in scratch memory, which
// is given back, and whose bindings are undone, by returning to a mark.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "language/term/terms.hpp"

namespace tropism {

/// Steps that one run of a rule may take, so that no rule holds up a round for ever.
constexpr std::int64_t max_work = 50'000'000;

class Bindings {
 public:
  struct Mark {
    Term* top;
    Term** trail;
  };

  /// Undoes all that happened in its lifetime.
  class Scope {
   public:
    explicit Scope(Bindings& bindings) : bindings_(bindings), mark_(bindings.mark()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { bindings_.undo(mark_); }

   private:
    Bindings& bindings_;
    Mark mark_;
  };

  /// Puts away all that is in use for its lifetime, so that a search can begin from nothing.
  class Interlude {
   public:
    explicit Interlude(Bindings& bindings);
    Interlude(const Interlude&) = delete;
    Interlude& operator=(const Interlude&) = delete;
    ~Interlude();

   private:
    Bindings& bindings_;
    std::vector<Term> scratch_;
    std::vector<Term*> trail_;
    std::int64_t work_;
  };

  explicit Bindings(Terms& terms);

  [[nodiscard]] Terms& terms() const { return terms_; }
  /// Gives `self`, and the variables of a family's ranges, their values.
  void become(Term name, Term member) {
    self_ = name;
    member_ = member;
  }
  [[nodiscard]] Term self() const { return self_; }

  Term* frame(std::size_t size) {
    Term* cells = allocate(size);
    // Four at a time, past the end if need be: most frames then take one step.
    std::size_t index = 0;
    do {
      std::fill_n(cells + index, 4, Term{});
    } while ((index += 4) < size);
    return cells;
  }
  [[nodiscard]] Mark mark() const { return {top_, trail_top_}; }
  void undo(Mark mark) {
    while (trail_top_ != mark.trail) **--trail_top_ = Term{};
    top_ = mark.top;
  }
  /// Gives the memory back but keeps the bindings, which must have been settled.
  void commit(Mark mark) {
    trail_top_ = mark.trail;
    top_ = mark.top;
  }
  void bind(Term& cell, Term value) {
    cell = value;
    *trail_top_++ = &cell;
  }

  /// All the scratch memory in use. It always starts at one address, so a copy of it can be put back as it is.
  [[nodiscard]] std::span<Term> scratch() const { return {memory_.get(), top_}; }
  void restore(std::span<const Term> copy);

  /// The ground term that a pattern is or is bound to, if that is known at a glance; else the pattern itself.
  [[gnu::always_inline]] Term glance(Term term, const Term* frame) const {
    if (term.tag() == Term::Tag::slot) return frame[term.slot_index()].is_ground() ? frame[term.slot_index()] : term;
    if (term == Term::self()) return self_;
    return term;
  }

  /// Follows bindings, giving a ground term, an open compound, or a variable. `~~p` gives `p`.
  [[gnu::always_inline]] Term resolve(Term term, Term* frame) {
    if (term.tag() == Term::Tag::slot) {
      Term& cell = frame[term.slot_index()];
      if (cell.is_ground()) return cell;
      if (!cell) return Term::reference(&cell);
    } else if (term.is_ground() || is_plain_compound(term)) {
      return term;
    }
    return chase(term, frame);
  }

  /// Unification where one side is known to be ground. A failure may leave bindings for the caller to undo.
  [[gnu::always_inline]] bool match(Term pattern, Term* frame, Term ground) {
    if (pattern.tag() == Term::Tag::slot) {
      Term& cell = frame[pattern.slot_index()];
      if (!cell) {
        bind(cell, ground);
        return true;
      }
      if (cell.is_ground()) return cell == ground;
    } else if (pattern.is_ground()) {
      return pattern == ground;
    } else if (pattern == Term::anonymous()) {
      return true;
    } else if (pattern == Term::self()) {
      return ground == self_;
    }
    return match_structure(pattern, frame, ground);
  }
  bool unify(Term left, Term* left_frame, Term right, Term* right_frame);

  /// The ground term that a pattern stands for, with its arithmetic worked out. Throws RuleError if there is none.
  [[gnu::always_inline]] Term build(Term pattern, Term* frame) {
    const Term known = glance(pattern, frame);
    return known.is_ground() ? known : build_compound(pattern, frame);
  }
  /// As `build`, but gives no term where a variable is unbound.
  Term try_build(Term pattern, Term* frame) { return pattern.is_ground() ? pattern : construct(pattern, frame, false); }
  /// A term that no longer needs its frame. It may hold variables.
  Term instantiate(Term pattern, Term* frame);
  /// A compound of such terms.
  Term make(const Symbol* functor, std::span<const Term> args);
  Term make(Sense sense, std::initializer_list<Term> args) { return make(terms_.symbol(sense), args); }
  Term fresh_variable() { return Term::reference(frame(1)); }
  /// A cell's value in a form that outlives the scratch memory: ground, unbound or `Term::partial()`.
  Term settled(Term cell) { return cell.is_ground() || !cell ? cell : settle(cell); }

  void reset_work() { work_ = max_work; }
  void spend(std::int64_t steps = 1) {
    work_ -= steps;
    if (work_ < 0) [[unlikely]] {
      out_of_work();
    }
  }
  [[nodiscard]] std::int64_t work_left() const { return work_; }
  /// Sets the work left, and returns what was left before.
  std::int64_t exchange_work(std::int64_t work) { return std::exchange(work_, work); }

 private:
  class Descent;
  struct Unmap {
    void operator()(void* memory) const;
  };

  Term* allocate(std::size_t size) {
    if (size > static_cast<std::size_t>(end_ - top_)) [[unlikely]] {
      out_of_memory();
    }
    return std::exchange(top_, top_ + size);
  }
  /// Open, and with no `~` that could cancel another.
  static bool is_plain_compound(Term term) {
    return term.is_open() && term.node()->functor->sense != Sense::complement;
  }
  Term chase(Term term, Term* frame);
  Term build_compound(Term pattern, Term* frame);
  bool match_resolved(Term pattern, Term* frame, Term ground);
  bool match_structure(Term pattern, Term* frame, Term ground);
  // In open_records.cpp. The second takes instantiated terms.
  bool match_open_record(Term pattern, Term* frame, Term ground);
  bool unify_records(Term left, Term right);
  bool bind_variable(Term variable, Term value, Term* frame);
  bool occurs(Term variable, Term term);
  Term construct(Term pattern, Term* frame, bool insist);
  Term evaluate(Term expression, Term* frame);
  Term call_function(const Symbol& functor, Term first, Term second);
  Term construct_list(Term list, Term* frame, bool insist);
  Term settle(Term cell);
  [[noreturn]] static void out_of_work();
  [[noreturn]] static void out_of_memory();

  Terms& terms_;
  std::unique_ptr<Term, Unmap> memory_;
  // A cell is bound at most once between undoings, so a trail as long as the memory cannot overflow.
  std::unique_ptr<Term*, Unmap> trail_;
  Term* top_;
  Term* end_;
  Term** trail_top_;
  Term self_;
  Term member_;
  std::int64_t work_ = max_work;
  std::uint32_t depth_ = 0;
};

}  // namespace tropism

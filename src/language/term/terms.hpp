// The table that makes and shares ground terms, and frees those that nothing holds.
#pragma once

#include <array>
#include <initializer_list>
#include <memory_resource>
#include <span>
#include <vector>

#include "base/pool.hpp"
#include "language/term/term.hpp"

namespace tropism {

/// Functions recurse on a term's depth. The length of a list does not count.
constexpr std::uint32_t max_term_depth = 1000;
/// A term that doubles stays small in memory, but not when it is printed or stored.
constexpr std::uint32_t max_term_cells = 16'000'000;
constexpr std::uint32_t max_arity = 1000;

class Terms {
 public:
  Terms();
  Terms(const Terms&) = delete;
  Terms& operator=(const Terms&) = delete;
  ~Terms();

  const Symbol* symbol(std::string_view name, std::uint32_t arity);
  [[nodiscard]] const Symbol* symbol(Sense sense) const { return known_[static_cast<std::size_t>(sense)]; }
  /// Makes `U`, the functions and the name of records names like any other. It comes before any term is made.
  void keep_first_edition();
  Term atom(std::string_view name) { return Term(symbol(name, 0)); }
  Term string(std::string_view text);
  Term integer(std::int64_t value) {
    return Term::fits_small(value) ? Term::small(value) : number(Kind::integer, std::bit_cast<std::uint64_t>(value));
  }
  /// A whole value becomes an integer. Throws RuleError unless it is finite.
  Term real(double value);

  Term intern(const Symbol* functor, const Term* args, bool limited);
  /// Takes the functor's arity of ground arguments. Throws LimitError past the limits on size.
  Term compound(const Symbol* functor, const Term* args) { return intern(functor, args, true); }
  Term compound(const Symbol* functor, std::initializer_list<Term> args) { return compound(functor, args.begin()); }
  Term compound(Sense sense, std::initializer_list<Term> args) { return compound(symbol(sense), args.begin()); }
  /// For the runtime's own wrappers, such as `DONE(…)`: they add a level or two, and cannot fail.
  Term wrap(const Symbol* functor, std::initializer_list<Term> args) { return intern(functor, args.begin(), false); }
  Term complement(Term term) {
    return term.sense() == Sense::complement ? term.arg(0) : wrap(symbol(Sense::complement), {term});
  }
  [[nodiscard]] Term nil() const { return Term(symbol(Sense::nil)); }
  [[nodiscard]] Term truth() const { return Term(symbol(Sense::truth)); }
  Term list(std::span<const Term> elements);

  /// A compound of a rule, which lasts as long as the table. It is ground if its arguments are, unless `computed`.
  Term pattern(const Symbol* functor, std::span<const Term> args, bool computed = false);

  /// Exempts all that exists now from sweeps.
  void pin_all();
  [[nodiscard]] bool wants_sweep() const { return loose_.size() >= sweep_at_; }
  /// Keeps the term through the next sweep. Takes any word, and ignores what is not a ground term.
  void mark(Term term);
  void sweep();
  /// How many words the last sweep was shown: a measure of the state's size.
  [[nodiscard]] std::size_t weight() const { return weight_; }

 private:
  /// Sweeping this early keeps a small system's table in the processor's cache.
  static constexpr std::size_t least_sweep = 1024;

  Term number(Kind kind, std::uint64_t bits);
  Symbol& own_symbol(std::string_view name, std::uint32_t arity);
  const Symbol* text_node(Kind kind, std::string_view text, std::uint32_t arity);
  template <std::uint32_t fixed_arity>
  Term intern_with(const Symbol* functor, const Term* args, bool limited);
  template <class Same>
  std::uint64_t& find(std::uint64_t hash, Same same);
  void add(std::uint64_t& slot, Node* node);
  void rebuild_table(std::size_t capacity);

  std::vector<std::uint64_t, pool::Allocator<std::uint64_t>>
      table_;  // a node's address, under the top 16 bits of its hash
  std::vector<Node*> pinned_;
  std::vector<Node*> loose_;
  /// Sizes of `loose_`.
  std::size_t sweep_at_ = least_sweep;
  std::size_t grow_at_;
  std::size_t marks_ = 0;
  std::size_t weight_ = 0;
  bool has_records_ = true;
  std::array<const Symbol*, static_cast<std::size_t>(Sense::knowledge) + 1> known_{};
  std::pmr::monotonic_buffer_resource patterns_;
};

}  // namespace tropism

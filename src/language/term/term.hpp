// A term is one tagged word.
//
// Ground terms are shared by hashing (see Terms), so two are equal exactly when their words are. A rule's patterns
// use the same word with more tags: a variable is a slot in a frame, and a compound that holds one is "open".
// While solving, open compounds live in scratch memory and their variables are references to cells (see Bindings).
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/hash.hpp"

namespace tropism {

/// What the language makes of a symbol. It is known on the symbol, so that no hot path compares names.
enum class Sense : std::uint8_t {
  // Matching and building treat these three apart.
  cons,
  complement,
  open_record,  // the pattern `{Fields | Rest}`

  plain,
  nil,
  blank,
  done,  // DONE/1
  disjunction,
  implication,
  negation,
  each,
  set,
  after,
  equal,
  unequal,
  less,
  at_most,
  greater,
  at_least,
  in_conversation,
  add,
  subtract,
  multiply,
  divide,
  quotient,
  remainder,
  minus,
  // From here on, a term is not simply a belief to be stored as it stands.
  truth,
  conjunction,
  belief,
  desire,
  intention,
  uncertainty,
  knowledge,
};

constexpr bool is_modality(Sense sense) { return sense >= Sense::belief; }
constexpr bool is_literal(Sense sense) { return sense < Sense::truth; }

enum class Kind : std::uint8_t { integer, real, atom, string, compound };

struct Symbol;
class Term;

/// The header of all that a word can point to. Arguments, digits or text follow it.
struct Node {
  constexpr Node(std::uint64_t its_hash, Kind its_kind, std::uint32_t its_arity, const Symbol* its_functor)
      : hash(its_hash), arity(static_cast<std::uint16_t>(its_arity)), kind(its_kind), functor(its_functor) {}

  std::uint64_t hash;
  std::uint32_t cells = 1;  // its size when written out as a tree
  std::uint16_t arity;
  std::uint16_t depth : 12 = 0;
  Kind kind : 3;
  mutable bool marked : 1 = false;  // for good, if it is pinned
  const Symbol* functor;            // an atom's is itself
};

/// A name with an arity. An atom is a symbol of arity 0; a string has this layout too.
struct Symbol : Node {
  std::uint32_t length;
  Sense sense;
  bool needs_quotes;
  bool names_record = false;
  /// Its place among `value_functions`, from 1; or 0.
  std::uint8_t function = 0;

  [[nodiscard]] std::string_view name() const { return {reinterpret_cast<const char*>(this + 1), length}; }
};

/// The functor of numbers and strings.
extern const Symbol no_functor;

class Term {
 public:
  enum class Tag : std::uint8_t { node, small, slot, reference, open, computed, special, address };

  /// No term: also an unbound cell.
  constexpr Term() = default;
  explicit Term(const Node* node, Tag tag = Tag::node)
      : word_(reinterpret_cast<std::uint64_t>(node) | static_cast<std::uint64_t>(tag)) {}

  static constexpr bool fits_small(std::int64_t value) { return value >= -(1LL << 60U) && value < (1LL << 60U); }
  static constexpr Term small(std::int64_t value) { return {static_cast<std::uint64_t>(value) << 3U, Tag::small}; }

  static constexpr std::uint32_t max_slots = 1U << 13U;
  /// The name rides along for error messages.
  static Term slot(std::uint32_t index, const Symbol* name) {
    return {(reinterpret_cast<std::uint64_t>(name) << 16U) | (index << 3U), Tag::slot};
  }
  static Term reference(Term* cell) { return {reinterpret_cast<std::uint64_t>(cell), Tag::reference}; }
  /// Any aligned pointer, kept in a cell where a sweep will not take it for a term.
  static Term address(const void* pointer) { return {reinterpret_cast<std::uint64_t>(pointer), Tag::address}; }
  static constexpr Term self() { return special(1); }
  /// The N of `agent … for N in …`. With several ranges, it is a compound of all their values.
  static constexpr Term member() { return special(2); }
  /// The variable of one of several ranges.
  static constexpr Term member_part(std::uint32_t index) { return special(first_part + index); }
  static constexpr Term anonymous() { return special(3); }
  /// What a condition left bound to a term with variables in it.
  static constexpr Term partial() { return special(4); }

  [[nodiscard]] constexpr Tag tag() const { return static_cast<Tag>(word_ & 7U); }
  constexpr explicit operator bool() const { return *this != Term{}; }
  constexpr bool operator==(const Term&) const = default;

  [[nodiscard]] constexpr bool is_ground() const { return (word_ & 6U) == 0; }
  [[nodiscard]] constexpr bool is_small() const { return tag() == Tag::small; }
  [[nodiscard]] constexpr bool is_open() const { return tag() == Tag::open; }
  [[nodiscard]] constexpr bool has_node() const { return (word_ & 3U) == 0; }
  [[nodiscard]] constexpr bool is_variable() const { return tag() == Tag::reference || *this == anonymous(); }
  [[nodiscard]] constexpr bool is_member() const {
    return *this == member() || (tag() == Tag::special && word_ >> 3U >= first_part);
  }
  /// What such a variable is in the agent that has these values; no term if they lack it.
  [[nodiscard]] Term value_in(Term values) const {
    if (*this == member()) return values;
    const std::uint64_t index = (word_ >> 3U) - first_part;
    return index < values.arity() ? values.arg(index) : Term{};
  }

  [[nodiscard]] const Node* node() const { return pointer<const Node>(); }
  [[nodiscard]] Term* cell() const { return pointer<Term>(); }
  template <class T>
  [[nodiscard]] T* pointer() const {
    return std::bit_cast<T*>(word_ & ~std::uint64_t{7});
  }
  [[nodiscard]] constexpr std::uint32_t slot_index() const { return (word_ & 0xFFFFU) >> 3U; }
  [[nodiscard]] const Symbol* slot_name() const { return std::bit_cast<const Symbol*>(word_ >> 16U); }

  // These take a ground or an open term.
  [[nodiscard]] Kind kind() const { return is_small() ? Kind::integer : node()->kind; }
  [[nodiscard]] bool is_number() const { return kind() <= Kind::real; }
  [[nodiscard]] const Symbol* functor() const { return has_node() ? node()->functor : &no_functor; }
  [[nodiscard]] Sense sense() const { return has_node() ? node()->functor->sense : Sense::plain; }
  /// Whether all that it matches has its functor. That is not so of `~P`, or of `{… | Rest}`.
  [[nodiscard]] bool has_fixed_functor() const {
    return is_ground() || (is_open() && sense() != Sense::complement && sense() != Sense::open_record);
  }
  [[nodiscard]] std::uint32_t arity() const { return has_node() ? node()->arity : 0; }
  [[nodiscard]] std::span<const Term> args() const { return {first_arg(), node()->arity}; }
  [[nodiscard]] Term arg(std::size_t index) const { return first_arg()[index]; }
  [[nodiscard]] std::uint64_t hash() const { return is_small() ? std::rotr(word_, 3) : node()->hash; }

  [[nodiscard]] constexpr std::int64_t small_value() const { return static_cast<std::int64_t>(word_) >> 3U; }
  [[nodiscard]] std::int64_t integer() const {
    return is_small() ? small_value() : std::bit_cast<std::int64_t>(arg(0));
  }
  [[nodiscard]] double real() const {
    return kind() == Kind::integer ? static_cast<double>(integer()) : std::bit_cast<double>(arg(0));
  }
  /// Of an atom or a string.
  [[nodiscard]] std::string_view text() const { return static_cast<const Symbol*>(node())->name(); }

 private:
  static constexpr std::uint64_t first_part = 8;

  constexpr Term(std::uint64_t bits, Tag tag) : word_(bits | static_cast<std::uint64_t>(tag)) {}
  static constexpr Term special(std::uint64_t number) { return {number << 3U, Tag::special}; }
  [[nodiscard]] const Term* first_arg() const { return reinterpret_cast<const Term*>(node() + 1); }

  std::uint64_t word_ = static_cast<std::uint64_t>(Tag::special);
};

/// A ground term as the key of a KeyMap.
inline std::uint64_t key_of(Term term) { return term.is_small() ? combine(0, term.hash()) : term.hash(); }

/// The standard order of ground terms: negative, zero or positive.
int compare(Term left, Term right);

}  // namespace tropism

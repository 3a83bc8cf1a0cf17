#include "language/term/terms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <ranges>
#include <utility>

#include "base/errors.hpp"
#include "base/pool.hpp"
#include "language/term/characters.hpp"
#include "language/term/maths.hpp"
#include "language/term/records.hpp"

namespace tropism {
namespace {

constexpr std::uint64_t address_bits = (std::uint64_t{1} << 48U) - 1;

struct Known {
  Sense sense;
  std::string_view name;
  std::uint32_t arity;
};

constexpr auto known_symbols = std::to_array<Known>({
    {Sense::nil, "[]", 0},         {Sense::cons, "[|]", 2},     {Sense::complement, "~", 1},
    {Sense::blank, "?", 1},        {Sense::done, "DONE", 1},    {Sense::disjunction, "|", 2},
    {Sense::implication, "->", 2}, {Sense::negation, "not", 1}, {Sense::each, "each", 1},
    {Sense::set, "set", 1},        {Sense::after, "[,]", 3},    {Sense::equal, "=", 2},
    {Sense::unequal, "!=", 2},     {Sense::less, "<", 2},       {Sense::at_most, "<=", 2},
    {Sense::greater, ">", 2},      {Sense::at_least, ">=", 2},  {Sense::in_conversation, "@", 2},
    {Sense::add, "+", 2},          {Sense::subtract, "-", 2},   {Sense::multiply, "*", 2},
    {Sense::divide, "/", 2},       {Sense::quotient, "div", 2}, {Sense::remainder, "mod", 2},
    {Sense::minus, "-", 1},        {Sense::truth, "true", 0},   {Sense::conjunction, "&", 2},
    {Sense::belief, "B", 2},       {Sense::desire, "D", 2},     {Sense::intention, "I", 2},
    {Sense::uncertainty, "U", 2},  {Sense::knowledge, "K", 2},  {Sense::open_record, "\xFF|", 2},  // no text spells it
});

std::size_t bytes_of(const Node* node) {
  if (node->kind == Kind::atom || node->kind == Kind::string) {
    return sizeof(Symbol) + static_cast<const Symbol*>(node)->length;
  }
  return sizeof(Node) + (sizeof(Term) * std::max<std::size_t>(node->arity, 1));
}

const Node* node_in(std::uint64_t slot) { return std::bit_cast<const Node*>(slot & address_bits); }
std::uint64_t slot_for(const Node* node) {
  return (node->hash & ~address_bits) | reinterpret_cast<std::uint64_t>(node);
}

[[noreturn, gnu::noinline]] void too_large(std::uint32_t depth) {
  throw LimitError(depth > max_term_depth ? fmt::format("a term is nested more than {} deep", max_term_depth)
                                          : fmt::format("a term is larger than {} cells", max_term_cells));
}

bool needs_quotes(std::string_view name, std::uint32_t arity) {
  if (arity == 0) return !is_plain_name(name) && name != "[]" && name != "true";
  if (arity == 2 && name == "U") return false;
  return !is_plain_name(name) && name != "B" && name != "D" && name != "I" && name != "K" && name != "DONE";
}

}  // namespace

Terms::Terms() : table_(8 * least_sweep), grow_at_(table_.size() / 2) {
  for (const auto& [sense, name, arity] : known_symbols) {
    known_[static_cast<std::size_t>(sense)] = symbol(name, arity);
    own_symbol(name, arity).sense = sense;
  }
  for (std::uint8_t place = 0; const Function& function : value_functions())
    own_symbol(function.name, function.inputs).function = ++place;
  pin_all();
}

Terms::~Terms() {
  for (Node* node : pinned_) pool::release(node, bytes_of(node));
  for (Node* node : loose_) pool::release(node, bytes_of(node));
}

/// The slot of the node, or else the free slot where it belongs.
template <class Same>
[[gnu::always_inline]] inline std::uint64_t& Terms::find(std::uint64_t hash, Same same) {
  const std::size_t mask = table_.size() - 1;
  std::size_t at = hash & mask;
  while (table_[at] != 0 && ((table_[at] ^ hash) > address_bits || !same(*node_in(table_[at])))) at = (at + 1) & mask;
  return table_[at];
}

void Terms::rebuild_table(std::size_t capacity) {
  table_.assign(capacity, 0);
  for (const auto* nodes : {&pinned_, &loose_}) {
    for (const Node* node : *nodes) find(node->hash, [](const Node& /*other*/) { return false; }) = slot_for(node);
  }
  grow_at_ = (capacity / 2) - pinned_.size();
}

inline void Terms::add(std::uint64_t& slot, Node* node) {
  slot = slot_for(node);
  loose_.push_back(node);
  if (loose_.size() >= grow_at_) [[unlikely]] {
    rebuild_table(2 * table_.size());
  }
}

const Symbol* Terms::text_node(Kind kind, std::string_view text, std::uint32_t arity) {
  const std::uint64_t hash = mix(hash_text(text), (std::uint64_t{arity} << 8U) | static_cast<std::uint64_t>(kind));
  std::uint64_t& slot = find(hash, [&](const Node& node) {
    return node.kind == kind && node.arity == arity && static_cast<const Symbol&>(node).name() == text;
  });
  if (slot != 0) return static_cast<const Symbol*>(node_in(slot));
  auto* made = new (pool::allocate(sizeof(Symbol) + text.size()))
      Symbol{Node(hash, kind, arity, &no_functor), static_cast<std::uint32_t>(text.size()), Sense::plain,
             kind == Kind::atom && needs_quotes(text, arity)};
  std::ranges::copy(text, reinterpret_cast<char*>(made + 1));
  made->cells += made->length / sizeof(Term);
  if (kind == Kind::atom) made->functor = made;
  if (kind == Kind::atom && text == record_name && has_records_) {
    made->names_record = true;
    made->needs_quotes = arity > 0;
  }
  add(slot, made);
  return made;
}

const Symbol* Terms::symbol(std::string_view name, std::uint32_t arity) { return text_node(Kind::atom, name, arity); }

Term Terms::string(std::string_view text) { return Term(text_node(Kind::string, text, 0)); }

Term Terms::number(Kind kind, std::uint64_t bits) {
  const std::uint64_t hash = mix(mix(static_cast<std::uint64_t>(kind) + 1, 0), bits);
  std::uint64_t& slot = find(
      hash, [&](const Node& node) { return node.kind == kind && std::memcmp(&node + 1, &bits, sizeof bits) == 0; });
  if (slot != 0) return Term(node_in(slot));
  auto* made = new (pool::allocate(sizeof(Node) + sizeof bits)) Node(hash, kind, 0, &no_functor);
  new (made + 1) Term(std::bit_cast<Term>(bits));
  add(slot, made);
  return Term(made);
}

Term Terms::real(double value) {
  if (!std::isfinite(value)) throw RuleError("the result is too large for a number");
  if (value == std::trunc(value) && value >= -0x1p63 && value < 0x1p63)
    return integer(static_cast<std::int64_t>(value));
  return number(Kind::real, std::bit_cast<std::uint64_t>(value));
}

template <std::uint32_t fixed_arity>
[[gnu::always_inline]] inline Term Terms::intern_with(const Symbol* functor, const Term* args, bool limited) {
  const std::uint32_t arity = fixed_arity != 0 ? fixed_arity : functor->arity;
  std::uint64_t hash = functor->hash;
  for (std::uint32_t index = 0; index < arity; ++index) hash = combine(hash, args[index].hash());
  std::uint64_t& slot = find(hash, [&](const Node& node) {
    return node.functor == functor && &node != functor && std::equal(args, args + arity, Term(&node).args().begin());
  });
  if (slot != 0) return Term(node_in(slot));

  std::uint64_t cells = functor->cells;
  std::uint32_t depth = 1;
  for (std::uint32_t index = 0; index < arity; ++index) {
    const Node* arg = args[index].is_small() ? &no_functor : args[index].node();
    const bool is_tail = index == 1 && functor->sense == Sense::cons;
    cells += arg->cells;
    depth = std::max(depth, arg->depth + (is_tail ? 0U : 1U));
  }
  if (limited && (depth > max_term_depth || cells > max_term_cells)) too_large(depth);
  auto* made = new (pool::allocate(sizeof(Node) + (arity * sizeof(Term)))) Node(hash, Kind::compound, arity, functor);
  made->cells = static_cast<std::uint32_t>(cells);
  made->depth = depth & 0x7FFU;
  for (std::uint32_t index = 0; index < arity; ++index)
    new (reinterpret_cast<Term*>(made + 1) + index) Term(args[index]);
  add(slot, made);
  return Term(made);
}

Term Terms::intern(const Symbol* functor, const Term* args, bool limited) {
  switch (functor->arity) {
    case 1:
      return intern_with<1>(functor, args, limited);
    case 2:
      return intern_with<2>(functor, args, limited);
    case 3:
      return intern_with<3>(functor, args, limited);
    default:
      return intern_with<0>(functor, args, limited);
  }
}

Term Terms::list(std::span<const Term> elements) {
  Term rest = nil();
  for (const Term element : std::views::reverse(elements)) rest = compound(Sense::cons, {element, rest});
  return rest;
}

Term Terms::pattern(const Symbol* functor, std::span<const Term> args, bool computed) {
  if (args.empty()) return Term(functor);
  if (functor->sense == Sense::complement && args[0].sense() == Sense::complement) return args[0].arg(0);
  if (!computed && std::ranges::all_of(args, &Term::is_ground)) return compound(functor, args.data());
  auto* made = new (patterns_.allocate(sizeof(Node) + args.size_bytes(), alignof(Node)))
      Node(0, Kind::compound, functor->arity, functor);
  std::ranges::uninitialized_copy(args, std::span(reinterpret_cast<Term*>(made + 1), args.size()));
  return Term(made, computed ? Term::Tag::computed : Term::Tag::open);
}

Symbol& Terms::own_symbol(std::string_view name, std::uint32_t arity) {
  return *const_cast<Symbol*>(symbol(name, arity));  // NOLINT(*-const-cast): the table has made it
}

void Terms::keep_first_edition() {
  Symbol& uncertainty = own_symbol("U", 2);
  uncertainty.sense = Sense::plain;
  uncertainty.needs_quotes = true;
  for (const Function& function : value_functions()) own_symbol(function.name, function.inputs).function = 0;
  has_records_ = false;
}

void Terms::pin_all() {
  for (Node* node : loose_) node->marked = true;
  pinned_.insert(pinned_.end(), loose_.begin(), loose_.end());
  grow_at_ -= loose_.size();
  loose_.clear();
  sweep_at_ = std::max(least_sweep, pinned_.size());
  weight_ = pinned_.size();
}

void Terms::mark(Term term) {
  ++marks_;
  while (term.tag() == Term::Tag::node && !term.node()->marked) {
    term.node()->marked = true;
    if (term.kind() != Kind::compound) return;
    term.functor()->marked = true;
    for (const Term arg : term.args().first(term.arity() - 1)) mark(arg);
    term = term.args().back();
  }
}

void Terms::sweep() {
  std::erase_if(loose_, [](Node* node) {
    const bool held = node->marked;
    node->marked = false;
    if (!held) pool::release(node, bytes_of(node));
    return !held;
  });
  // The next sweep waits for as many new terms as this one had work, so sweeping stays a fixed share of the time.
  const std::size_t live = pinned_.size() + loose_.size();
  weight_ = std::max(std::exchange(marks_, 0), live);
  const std::size_t room = std::max({least_sweep, live, weight_ / 2});
  sweep_at_ = loose_.size() + room;
  rebuild_table(std::bit_ceil(std::max(8 * least_sweep, 3 * live)));
}

}  // namespace tropism

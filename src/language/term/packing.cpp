#include "language/term/packing.hpp"

#include <cmath>
#include <ranges>

namespace tropism {
namespace {

/// Stored runs hold these values. From `earlier` on, a code is the number of a term already written.
enum Code : std::uint8_t { none, partial, integer, real, symbol, string, compound, elements, earlier };

bool is_functor(Term term) { return term.kind() == Kind::atom && term.arity() > 0; }

/// A few bytes can double a term again and again. The runtime's own wrappers go a little past the limits.
Term within_limits(Term term) {
  Unpacker::require(term.node()->depth < 2 * max_term_depth && term.node()->cells < 8 * max_term_cells);
  return term;
}

}  // namespace

const Packer::Seen* Packer::find(Term term) const {
  return seen_.find(term.hash(), [&](const Seen& seen) { return seen.term == term; });
}

std::vector<Term> Packer::texts() const {
  std::vector<Term> all;
  seen_.for_each([&](const Seen& seen) {
    if (seen.term.kind() != Kind::compound) all.push_back(seen.term);
  });
  return all;
}

void Packer::text(std::string_view text) {
  number(text.size());
  bytes_ += text;
}

void Packer::term(Term term) {
  if (!term.is_ground()) return number(term ? partial : none);
  if (term.kind() == Kind::integer) {
    number(integer);
    return number((static_cast<std::uint64_t>(term.integer()) << 1U) ^
                  static_cast<std::uint64_t>(term.integer() >> 63U));
  }
  if (term.kind() == Kind::real) {
    number(real);
    return number(std::bit_cast<std::uint64_t>(term.real()));
  }
  if (const Seen* seen = find(term)) return number(earlier + seen->number);
  if (term.sense() == Sense::cons && term.kind() == Kind::compound) return list(term);
  if (term.kind() == Kind::compound) {
    number(compound);
    this->term(Term(term.functor()));
    for (const Term arg : term.args()) this->term(arg);
  } else {
    number(term.kind() == Kind::atom ? symbol : string);
    if (term.kind() == Kind::atom) number(term.arity());
    text(term.text());
  }
  remember(term);
}

/// The tail, then the new elements from last to first, so that no recursion runs along the list.
void Packer::list(Term list) {
  std::vector<Term> cells;
  for (; list.sense() == Sense::cons && find(list) == nullptr; list = list.arg(1)) cells.push_back(list);
  number(elements);
  number(cells.size());
  term(list);
  for (const Term cell : std::views::reverse(cells)) {
    term(cell.arg(0));
    remember(cell);
  }
}

std::uint64_t Unpacker::number() {
  std::uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    require(!bytes_.empty() && shift < 64);
    const auto byte = static_cast<unsigned char>(bytes_.front());
    bytes_.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
}

std::uint32_t Unpacker::below(std::uint64_t limit) {
  const std::uint64_t value = number();
  require(value < limit && value <= UINT32_MAX);
  return static_cast<std::uint32_t>(value);
}

std::string_view Unpacker::text() {
  const std::uint64_t length = number();
  require(length <= bytes_.size());
  const std::string_view text = bytes_.substr(0, length);
  bytes_.remove_prefix(length);
  return text;
}

Term Unpacker::ground() { return part(0); }

Term Unpacker::part(std::uint32_t depth) {
  const Term value = term(depth + 1);
  require(value.is_ground() && !is_functor(value));
  return value;
}

Term Unpacker::term(std::uint32_t depth) {
  require(depth < 2 * max_term_depth);
  const std::uint64_t code = number();
  // A functor is no term by itself. Further in, `part` sees to that.
  const auto in_place = [&](Term value) {
    require(depth > 0 || !is_functor(value));
    return value;
  };
  switch (code) {
    case none:
      return {};
    case partial:
      return Term::partial();
    case integer: {
      const std::uint64_t folded = number();
      return terms_.integer(static_cast<std::int64_t>((folded >> 1U) ^ (0 - (folded & 1U))));
    }
    case real: {
      const auto value = std::bit_cast<double>(number());
      require(std::isfinite(value));
      return terms_.real(value);
    }
    case symbol: {
      const std::uint32_t arity = below(max_arity + 1);
      return in_place(seen_.emplace_back(terms_.symbol(text(), arity)));
    }
    case string:
      return seen_.emplace_back(terms_.string(text()));
    case compound: {
      const Term functor = term(depth + 1);
      require(functor.is_ground() && is_functor(functor));
      std::vector<Term> args(functor.arity());
      for (Term& arg : args) arg = part(depth);
      return seen_.emplace_back(within_limits(terms_.intern(functor.functor(), args.data(), false)));
    }
    case elements: {
      std::uint32_t left = count();
      Term list = part(depth);
      for (; left > 0; --left)
        list = seen_.emplace_back(within_limits(terms_.wrap(terms_.symbol(Sense::cons), {part(depth), list})));
      return list;
    }
    default:
      require(code - earlier < seen_.size());
      return in_place(seen_[code - earlier]);
  }
}

}  // namespace tropism

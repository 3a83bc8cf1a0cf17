#include "language/compile/ranges.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

constexpr std::size_t max_ranges = 100;

}  // namespace

Ranges::Ranges(const Compilation& compilation, Parameters& parameters, Bindings& bindings,
               const std::vector<ast::Range>& ranges, std::string_view place)
    : compilation_(compilation), bindings_(bindings), values_(ranges.size()) {
  if (ranges.size() > max_ranges) {
    refuse(ranges[max_ranges].variable.span, fmt::format("there are more than {} ranges", max_ranges),
           "range over one list of compounds");
    return;
  }
  std::vector<Slot> slots;
  Patterns patterns(compilation, parameters, slots);
  patterns.selfless = place;
  const std::size_t errors = compilation.diagnostics->all().size();
  for (const ast::Range& range : ranges) {
    const auto compile = [&](const ast::Expr& expr) {
      for (Level& earlier : levels_)
        earlier.is_used_later = earlier.is_used_later || mentions(expr, earlier.written->variable.text);
      return patterns.value(expr);
    };
    const Level level{&range, compile(range.low), range.high ? compile(*range.high) : Term{}};
    levels_.push_back(level);
    const auto& [name, span] = range.variable;
    if (name != "_" && patterns.scope.contains(name) && patterns.scope[name].bound == Bound::yes)
      refuse(span, fmt::format("the variable {} has two ranges", name), "give each range a variable of its own");
    patterns.scope[name] = {patterns.new_slot(name, span), Bound::yes};
  }
  // A repeated error is not reported again, but an unbound variable still takes a slot.
  is_faulty_ = is_faulty_ || errors != compilation.diagnostics->all().size() || compilation.diagnostics->full() ||
               slots.size() != ranges.size();
}

void Ranges::refuse(Span span, std::string message, std::string hint) {
  if (!std::exchange(is_faulty_, true)) compilation_.error(span, std::move(message), std::move(hint));
}

Term Ranges::value(Term pattern, const ast::Expr& expr) try {
  bindings_.reset_work();
  return bindings_.build(pattern, values_.data());
} catch (const RuleError& error) {
  refuse(expr.span, error.what(), "this value is needed before the run starts");
  return Term::small(0);
}

std::int64_t Ranges::limit(Term pattern, const ast::Expr& expr) {
  const Term found = value(pattern, expr);
  if (found.kind() == Kind::integer) return found.integer();
  refuse(expr.span, fmt::format("the limit of a range must be an integer, not {}", brief(found)),
         "write it as `for N in 1..10`");
  return 0;
}

Ranges::Extent Ranges::extent(const Level& level) {
  const ast::Range& range = *level.written;
  Extent found;
  if (range.high) {
    found.first = limit(level.low, range.low);
    const std::int64_t last = limit(level.high, *range.high);
    const std::uint64_t span = static_cast<std::uint64_t>(last) - static_cast<std::uint64_t>(found.first);
    found.size = last < found.first ? 0 : std::max(span, span + 1);
  } else if (const Term list = value(level.low, range.low); is_whole_list(list)) {
    found.elements = elements_of(list);
    found.size = found.elements.size();
  } else {
    refuse(range.low.span, fmt::format("a range is a list or `LOW..HIGH`, not {}", brief(list)),
           "write it as `for N in 1..10` or `for Name in [ann, bob]`");
  }
  return is_faulty_ ? Extent{} : found;
}

void Ranges::choose(std::size_t level, const Extent& values, std::uint64_t index) {
  values_[level] = values.elements.empty() ? bindings_.terms().integer(values.first + static_cast<std::int64_t>(index))
                                           : values.elements[index];
}

std::optional<std::uint64_t> Ranges::count(std::uint64_t most) {
  const std::uint64_t total = is_faulty_ ? 0 : count_from(0, most);
  return is_faulty_ ? std::nullopt : std::optional(total);
}

std::uint64_t Ranges::count_from(std::size_t level, std::uint64_t most) {
  if (level == levels_.size()) return 1;
  const Extent values = extent(levels_[level]);
  if (values.size == 0) return level == 0 ? 0 : 1;
  if (values.size > most) return most + 1;
  if (!levels_[level].is_used_later) return std::min(values.size * count_from(level + 1, most), most + 1);
  std::uint64_t total = 0;
  for (std::uint64_t index = 0; index < values.size && total <= most && !is_faulty_; ++index) {
    choose(level, values, index);
    total += count_from(level + 1, most);
  }
  return total;
}

void Ranges::for_each(std::uint64_t most, const Visit& visit) {
  if (!is_faulty_ && most > 0) visit_from(0, most, visit);
}

bool Ranges::visit_from(std::size_t level, std::uint64_t& left, const Visit& visit) {
  if (level == levels_.size()) return visit(values_) && --left > 0;
  const Extent values = extent(levels_[level]);
  if (values.size == 0) return !is_faulty_ && --left > 0;
  for (std::uint64_t index = 0; index < values.size; ++index) {
    choose(level, values, index);
    if (!visit_from(level + 1, left, visit)) return false;
  }
  return true;
}

void bind_members(Scope& scope, const std::vector<ast::Range>& ranges) {
  for (std::uint32_t index = 0; const ast::Range& range : ranges)
    scope[range.variable.text] = {ranges.size() == 1 ? Term::member() : Term::member_part(index++), Bound::yes};
}

}  // namespace tropism

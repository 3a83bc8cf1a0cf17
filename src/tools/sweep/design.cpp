#include "tools/sweep/design.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "language/compile/read_term.hpp"
#include "language/compile/settings.hpp"
#include "language/term/functions.hpp"
#include "language/term/print.hpp"
#include "language/term/terms.hpp"

namespace tropism::sweep {
namespace {

[[noreturn]] void refuse_size() {
  throw InputError(fmt::format("a sweep may have at most {}", counted(Design::most_runs, "run")));
}

std::vector<Term> read_range(Terms& terms, const std::string& text, std::size_t dots) {
  const Term low = read_term(terms, text.substr(0, dots));
  const Term high = read_term(terms, text.substr(dots + 2));
  if (low.kind() != Kind::integer || high.kind() != Kind::integer)
    throw InputError("a range is of whole numbers; list other values, as in [0.1, 0.2]");
  if (low.integer() > high.integer()) throw InputError("the range is empty; write the lower bound first");
  const std::uint64_t steps = static_cast<std::uint64_t>(high.integer()) - static_cast<std::uint64_t>(low.integer());
  if (steps >= Design::most_runs) refuse_size();
  std::vector<Term> values;
  for (std::uint64_t step = 0; step <= steps; ++step)
    values.push_back(terms.integer(low.integer() + static_cast<std::int64_t>(step)));
  return values;
}

std::vector<Term> read_values(Terms& terms, const std::string& typed) {
  const std::string text = boost::trim_copy(typed);
  const bool is_list = text.starts_with('[');
  if (const std::size_t dots = text.find(".."); !is_list && dots != std::string::npos)
    return read_range(terms, text, dots);
  if (!is_list && text.find(',') < text.find_first_of("(\"'{"))
    throw InputError(fmt::format("write a list in brackets, as in '[{}]'", text));
  const Term term = read_term(terms, text);
  if (!is_list) return {term};
  if (!is_whole_list(term) || term.sense() == Sense::nil) throw InputError("give a list of one value or more");
  return elements_of(term);
}

/// `option` is how the user gave it.
Factor read_factor(std::string name, const std::string& text, const std::string& option) try {
  Terms terms;
  Factor factor{std::move(name), {}};
  std::set<std::string> seen;
  for (const Term value : read_values(terms, text)) {
    factor.values.push_back({to_string(value), Cell::of(value)});
    if (!seen.insert(factor.values.back().term).second)
      throw InputError(fmt::format("{} is given twice", brief(value)));
  }
  return factor;
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", option, error.what()));
}

}  // namespace

Design::Design(const std::vector<std::string>& varied, const std::string& seeds)
    : seeds_(read_factor("seed", seeds, "--seeds")), strides_{1} {
  for (const Factor::Value& seed : seeds_.values) {
    if (seed.term.find_first_not_of("0123456789") != std::string::npos)
      throw InputError(fmt::format("--seeds: {} is not a whole number, 0 or more", seed.term));
  }
  for (const std::string& setting : varied) {
    const std::string name(setting_name(setting));
    if (name == setting) throw InputError(fmt::format("--vary {0}: write it as '{0}=[1, 2]' or {0}=1..5", name));
    if (std::ranges::count(parameters_, name, &Factor::name) > 0)
      throw InputError(fmt::format("--vary {}: it is given twice", name));
    const Factor& factor =
        parameters_.emplace_back(read_factor(name, std::string(setting_value(setting)), "--vary " + name));
    for (std::size_t& stride : strides_) stride *= factor.values.size();
    strides_.push_back(1);
    if (runs() > most_runs) refuse_size();
  }
}

std::vector<std::string> Design::columns() const {
  std::vector<std::string> names;
  // No parameter has a name with a dot.
  for (const Factor& factor : parameters_)
    names.push_back(factor.name == "seed" || factor.name == "measure" ? "param." + factor.name : factor.name);
  names.push_back(seeds_.name);
  return names;
}

Row Design::row_of(std::size_t run) const {
  Row row;
  for (std::size_t parameter = 0; parameter < parameters_.size(); ++parameter)
    row.emplace_back(value_of(run, parameter).cell);
  row.emplace_back(seed_in(run).cell);
  return row;
}

std::vector<std::string> Design::settings_of(std::size_t run) const {
  std::vector<std::string> settings;
  for (std::size_t parameter = 0; parameter < parameters_.size(); ++parameter)
    settings.push_back(parameters_[parameter].name + '=' + value_of(run, parameter).term);
  settings.push_back(fmt::format("{}={}", seed_setting, seed_in(run).term));
  return settings;
}

std::string Design::options_of(std::size_t run) const {
  const std::vector<std::string> settings = settings_of(run);
  std::string options;
  for (const std::string& setting : std::span(settings).first(parameters_.size()))
    options += fmt::format("--set {} ", shell_word(setting));
  return options + "--seed " + seed_in(run).term;
}

}  // namespace tropism::sweep

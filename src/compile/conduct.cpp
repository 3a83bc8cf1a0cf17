// What an ACL says about commitments: its penalties, and how its acts are read.
#include <fmt/format.h>

#include <algorithm>

#include "compile/acls.hpp"
#include "term/print.hpp"

namespace tropism {
namespace {

/// For an act of which its ACL says nothing.
Reading usual_reading(std::string_view name) {
  using enum Reading;
  static const std::map<std::string_view, Reading> usual{{"retract", retraction},    {"withdraw", retraction},
                                                         {"cancel", retraction},     {"untell", retraction},
                                                         {"unachieve", retraction},  {"unadvertise", retraction},
                                                         {"unregister", retraction}, {"uninsert", retraction},
                                                         {"undelete", retraction},   {"discard", retraction},
                                                         {"challenge", challenge},   {"why", challenge},
                                                         {"refuse", refusal},        {"reject", refusal},
                                                         {"decline", refusal},       {"reject_proposal", refusal},
                                                         {"sorry", refusal},         {"error", refusal},
                                                         {"fail", refusal},          {"not_understood", refusal},
                                                         {"failure", refusal},       {"deny", denial},
                                                         {"disconfirm", denial}};
  const auto found = usual.find(name);
  return found == usual.end() ? plain : found->second;
}

/// Its place among the choices, or else an error.
std::optional<std::size_t> choice(const Compilation& compilation, std::string_view kind, const ast::Name& name,
                                  std::span<const std::string_view> choices) {
  if (const auto found = std::ranges::find(choices, name.text); found != choices.end()) return found - choices.begin();
  const std::vector<std::string> known(choices.begin(), choices.end());
  compilation.error(name.span, fmt::format("`{}` is no {}", name.text, kind),
                    suggest(name.text, known, "choose from " + listing(known)));
  return std::nullopt;
}

}  // namespace

void Acls::declare_penalties(const ast::Acl& acl, Definitions& definitions) const {
  std::map<std::size_t, Span> seen;
  for (const auto& [category, expression] : acl.penalties) {
    const auto index = choice(compilation_, "category with a penalty", category, charged_categories);
    if (!index) continue;
    if (const auto [first, added] = seen.emplace(*index, category.span); !added)
      compilation_.declared_twice("the penalty for", category, first->second);
    const std::size_t errors = compilation_.diagnostics->all().size();
    const Term amount = parameters_.constant(expression, "a penalty");
    if (errors != compilation_.diagnostics->all().size()) continue;
    if (amount.is_number() && amount.real() >= 0 && amount.real() <= 1e15) {
      definitions[{penalty, category.text}] = {
          {.owner = &acl, .meaning = to_string(amount), .answers = {}, .amount = amount.real()}};
    } else {
      compilation_.error(expression.span, fmt::format("a penalty is a number from 0 to 1e15, not {}", brief(amount)),
                         "write it as `penalty assertive = 2.`");
    }
  }
}

void Acls::declare_treatments(const ast::Acl& acl, Definitions& definitions) const {
  const std::vector<std::string> known = names_of(performative, definitions);
  std::map<std::string, Span> seen;
  for (const auto& [name, reading] : acl.treatments) {
    if (const auto [first, added] = seen.emplace(name.text, name.span); !added)
      compilation_.declared_twice("the treatment of", name, first->second);
    if (check_performative(compilation_, name, known) &&
        choice(compilation_, "way to treat an act", reading, reading_names))
      definitions[{treatment, name.text}] = {{.owner = &acl, .meaning = reading.text, .answers = {}}};
  }
}

void Acls::set_conduct(Language& language, const Definitions& definitions) {
  for (std::size_t index = 0; index < charged_categories.size(); ++index) {
    const auto found = definitions.find({penalty, std::string(charged_categories.at(index))});
    if (found != definitions.end()) language.penalties.at(index) = found->second.front().amount;
  }
  for (Performative& act : language.performatives) {
    const auto found = definitions.find({treatment, std::string(act.name.text())});
    act.reading = found == definitions.end()
                      ? usual_reading(act.name.text())
                      : static_cast<Reading>(std::ranges::find(reading_names, found->second.front().meaning) -
                                             reading_names.begin());
  }
}

}  // namespace tropism

// What an ACL says about commitments: its penalties, and how its acts are read.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "language/compile/acls.hpp"
#include "language/term/arithmetic.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

constexpr std::string_view repetition = "repetition";
constexpr std::array<std::string_view, 5> general_penalties{"assertive", "directive", "commissive", "declarative",
                                                            repetition};

/// For an act of which its ACL says nothing.
Reading usual_reading(std::string_view name) {
  using enum Reading;
  static const std::map<std::string_view, Reading> usual{{"retract", retraction},
                                                         {"withdraw", retraction},
                                                         {"cancel", retraction},
                                                         {"untell", retraction},
                                                         {"unachieve", retraction},
                                                         {"unadvertise", retraction},
                                                         {"unregister", retraction},
                                                         {"uninsert", retraction},
                                                         {"undelete", retraction},
                                                         {"discard", retraction},
                                                         {"challenge", challenge},
                                                         {"why", challenge},
                                                         {"refuse", refusal},
                                                         {"reject", refusal},
                                                         {"decline", refusal},
                                                         {"reject_proposal", refusal},
                                                         {"sorry", refusal},
                                                         {"error", refusal},
                                                         {"fail", refusal},
                                                         {"not_understood", refusal},
                                                         {"failure", refusal},
                                                         {"deny", denial},
                                                         {"disconfirm", denial},
                                                         {"query_if", question},
                                                         {"ask_if", question},
                                                         {"request_when", conditional},
                                                         {"request_whenever", conditional},
                                                         {"assert", strict},
                                                         {"argue", strict}};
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

const Acls::Definition* defined(const Acls::Definitions& definitions, Acls::Part part, std::string_view name) {
  const auto found = definitions.find({part, std::string(name)});
  return found == definitions.end() ? nullptr : &found->second.front();
}

Reading reading_of(const Acls::Definitions& definitions, std::string_view act) {
  const Acls::Definition* line = defined(definitions, Acls::treatment, act);
  if (line == nullptr) return usual_reading(act);
  return static_cast<Reading>(std::ranges::find(reading_names, line->meaning) - reading_names.begin());
}

bool is_general(std::string_view name) { return std::ranges::find(general_penalties, name) != general_penalties.end(); }

/// Reports an act that no penalty could ever apply to.
bool check_chargeable(const Compilation& compilation, const ast::Name& act, const Acls::Definitions& definitions) {
  const Reading reading = reading_of(definitions, act.text);
  const bool is_expressive = defined(definitions, Acls::performative, act.text)->meaning == "expressive";
  if (!is_expressive && reading != Reading::retraction && reading != Reading::refusal) return true;
  const std::string_view kind = reading_names.at(static_cast<std::size_t>(reading));
  compilation.error(act.span,
                    fmt::format("`{}` is {} {}, and so is never charged", act.text, is_expressive ? "an" : "a",
                                is_expressive ? "expressive" : kind),
                    "a penalty is paid for a claim that is contradicted, or a directive or a promise that is unmet");
  return false;
}

/// Reports a treatment that could do nothing for an act of that category.
bool check_fit(const Compilation& compilation, const ast::Name& act, const ast::Name& reading,
               const Acls::Definitions& definitions) {
  const std::string& category = defined(definitions, Acls::performative, act.text)->meaning;
  const bool needs_directive = reading.text == "question" || reading.text == "conditional";
  if (needs_directive ? category == "directive"
                      : reading.text != "news" || category == "assertive" || category == "declarative")
    return true;
  compilation.error(reading.span,
                    fmt::format("`{}` is {}, and cannot be treated as {}", act.text, category, reading.text),
                    needs_directive ? "that is for a directive" : "that is for an assertive or a declarative");
  return false;
}

}  // namespace

void Acls::declare_penalties(const ast::Acl& acl, Definitions& definitions) const {
  const std::vector<std::string> acts = names_of(performative, definitions);
  std::vector<std::string_view> choices(general_penalties.begin(), general_penalties.end());
  choices.insert(choices.end(), acts.begin(), acts.end());
  std::map<std::string, Span> seen;
  for (const auto& [name, expression] : acl.penalties) {
    if (!choice(compilation_, "category or act with a penalty", name, choices) ||
        (!is_general(name.text) && !check_chargeable(compilation_, name, definitions)))
      continue;
    if (const auto [first, added] = seen.emplace(name.text, name.span); !added)
      compilation_.declared_twice("the penalty for", name, first->second);
    const std::size_t errors = compilation_.diagnostics->all().size();
    const Term amount = parameters_.constant(expression, "a penalty");
    if (errors != compilation_.diagnostics->all().size()) continue;
    if (is_infinite(amount) || (amount.is_number() && amount.real() >= 0 && amount.real() <= 1e15)) {
      const double value = is_infinite(amount) ? std::numeric_limits<double>::infinity() : amount.real();
      definitions[{penalty, name.text}] = {
          {.owner = &acl, .meaning = to_string(amount), .answers = {}, .amount = value}};
    } else {
      compilation_.error(expression.span,
                         fmt::format("a penalty is a number from 0 to 1e15, or `infinite`, not {}", brief(amount)),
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
        choice(compilation_, "way to treat an act", reading, reading_names) &&
        check_fit(compilation_, name, reading, definitions))
      definitions[{treatment, name.text}] = {{.owner = &acl, .meaning = reading.text, .answers = {}}};
  }
}

void Acls::set_conduct(Language& language, const Definitions& definitions) {
  if (const Definition* line = defined(definitions, penalty, repetition)) language.repetition_penalty = line->amount;
  for (Performative& act : language.performatives) {
    const std::string_view name = act.name.text();
    act.reading = reading_of(definitions, name);
    const Definition* line = is_general(name) ? nullptr : defined(definitions, penalty, name);
    if (line == nullptr) line = defined(definitions, penalty, act.category);
    act.penalty = line != nullptr ? line->amount : act.reading == Reading::optional ? 0 : 1;
  }
}

}  // namespace tropism

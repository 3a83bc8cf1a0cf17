#include "language/syntax/outline.hpp"

#include <fmt/core.h>

#include <array>

namespace tropism::syntax {
namespace {

constexpr auto constructs = std::to_array<Construct>({
    {"import", Place::file, "import \"relative/path\"."},
    {"param", Place::file, "param name = term."},
    {"acl", Place::file, "acl name extends other { ... }"},
    {"plan", Place::file, "plan name extends other speaks acl { ... }"},
    {"agent", Place::file, "agent name(N) for N in 1..3 extends plan speaks acl inhabits environment { ... }"},
    {"environment", Place::file, "environment name extends plan { ... }"},
    {"external", Place::file, "external name speaks acl."},
    {"expect", Place::file, "expect agent: condition."},
    {"property", Place::file, "property name for N in 1..3: AG(holds(agent, condition))."},
    {"fairness", Place::file, "fairness name: holds(agent, condition)."},
    {"class", Place::file, "class Name { var x: int; method m(p: Belief): bool { ... } activity { ... } }"},
    {"interface", Place::file, "interface Name { method m(p: Belief): bool; }"},
    {"performative", Place::acl, "performative inform, failure: assertive."},
    {"use", Place::file, "use commitments."},
    {"penalty", Place::acl, "penalty assertive = 2."},
    {"treat", Place::acl, "treat withdraw as retraction."},
    {"reply", Place::acl, "reply command -> inform | null."},
    {"feasible", Place::acl, "feasible inform(Receiver, Content): condition."},
    {"protocol", Place::acl, "protocol name extends other { ... }"},
    {"succeeds", Place::protocol, "succeeds at state, other."},
    {"fails", Place::protocol, "fails at state, other."},
    {"trigger", Place::body, "trigger name: condition -> effects."},
    {"tropism", Place::body, "tropism name: [Agent, Act] effects."},
    {"common", Place::body, "common head :- condition."},
    {"action", Place::body, "action name(Argument): effects."},
});

bool opens(const Token& token, Place place) {
  const auto* construct = introduces(token) ? construct_of(token) : nullptr;
  return construct != nullptr && construct->place == place;
}

}  // namespace

const Construct* construct_of(const Token& token) {
  for (const auto& construct : constructs) {
    if (token.is_word(construct.keyword)) return &construct;
  }
  return nullptr;
}

std::vector<std::string> keywords_in(Place place) {
  std::vector<std::string> keywords;
  for (const auto& construct : constructs) {
    if (construct.place == place) keywords.emplace_back(construct.keyword);
  }
  return keywords;
}

std::string_view where(Place place) {
  if (place == Place::file) return "at the top level of a file, outside all braces";
  if (place == Place::acl) return "directly inside an `acl`";
  return place == Place::protocol ? "inside a `protocol`" : "inside a `plan` or an `agent`";
}

std::string shape(Place place, const Token& start) {
  const auto* construct = construct_of(start);
  const bool is_keyword = place != Place::body || introduces(start);
  if (construct != nullptr && construct->place == place && is_keyword) {
    return fmt::format("the form is `{}`", construct->shape);
  }
  switch (place) {
    case Place::file:
      return "a file holds `import`, `param`, `acl`, `plan`, `agent`, `environment`, `external`, `expect`, "
             "`property`, `fairness`, `class`, `interface` and `main`; facts and rules go inside a plan or an agent";
    case Place::acl:
      return "an ACL holds `performative`, `reply`, `feasible` and `protocol`";
    case Place::protocol:
      return "an arc is `from -> to : initiator act.`, or has `participant act` or `after 30s` after the colon";
    case Place::body:
      return "a plan or an agent holds facts such as `stock(book, 2).`, rules `head :- condition.`, and `trigger`, "
             "`tropism` and `action`";
    case Place::expression:
      break;
  }
  return "give one term, such as `42`, `book`, `\"some text\"` or `[a, b]`";
}

bool opens_declaration(const Token& token) { return opens(token, Place::file); }

bool opens_acl_item(const Token& token) { return opens(token, Place::acl); }

bool ends_item(const Token& token) { return token.is(Kind::stop) && !(token.next().glued() && is_leaf(token.next())); }

}  // namespace tropism::syntax

#include "language/compile/acls.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "language/compile/rule_compiler.hpp"

namespace tropism {
namespace {

constexpr auto part_names = std::to_array<std::string_view>(
    {"performative", "the reply to", "protocol", "the precondition of", "the penalty for", "the treatment of"});

template <class Declaration>
void report_repeats(const Compilation& compilation, std::string_view kind, const std::vector<Declaration>& declarations,
                    ast::Name Declaration::* name) {
  std::map<std::string, Span> seen;
  for (const Declaration& declaration : declarations) {
    const auto [first, added] = seen.emplace((declaration.*name).text, (declaration.*name).span);
    if (!added) compilation.declared_twice(kind, declaration.*name, first->second);
  }
}

}  // namespace

Acls::Acls(const Compilation& compilation, const Parsed& parsed, Parameters& parameters)
    : compilation_(compilation),
      parameters_(parameters),
      names_(compilation, "ACL", parsed, &ast::File::acls),
      ancestry_(compilation) {}

void Acls::check_all() {
  for (const ast::Acl* acl : names_.all()) {
    if (compilation_.is_shipped(acl->name.span)) continue;
    resolve(*acl, acl->name.span);
    if (!acl->preconditions.empty()) language({&acl->name}, acl->name.span);
  }
}

bool Acls::are_sound(const std::vector<const ast::Name*>& names) {
  return !compilation_.diagnostics->failed() || std::ranges::all_of(names, [&](const ast::Name* name) {
    const auto resolved = resolved_.find(names_.find(*name));
    return resolved != resolved_.end() && !resolved->second.is_faulty;
  });
}

std::vector<std::string> Acls::names_of(Part part, const Definitions& definitions) {
  std::vector<std::string> names;
  for (const auto& [key, ignored] : definitions) {
    if (key.first == part) names.push_back(key.second);
  }
  return names;
}

const Acls::Resolved* Acls::resolve(const ast::Acl& acl, Span reference) {
  if (const auto known = resolved_.find(&acl); known != resolved_.end()) return &known->second;
  const Resolved* result = nullptr;
  ancestry_.enter(acl.name, reference, [&] {
    Resolved own{.ancestors = {&acl}, .definitions = {}};
    for (const ast::Name& name : acl.parents) {
      const ast::Acl* parent = names_.find(name);
      const Resolved* inherited = parent == nullptr ? nullptr : resolve(*parent, name.span);
      own.is_faulty = own.is_faulty || inherited == nullptr || inherited->is_faulty;
      if (inherited == nullptr) continue;
      own.ancestors.insert(inherited->ancestors.begin(), inherited->ancestors.end());
      merge(own.definitions, inherited->definitions);
    }
    declare_performatives(acl, own.definitions);
    if (own.is_faulty) {
      result = &resolved_.emplace(&acl, std::move(own)).first->second;
      return;
    }
    const std::size_t errors = compilation_.diagnostics->all().size();
    declare_replies(acl, own.definitions);
    declare_preconditions(acl, own.definitions);
    declare_treatments(acl, own.definitions);
    declare_penalties(acl, own.definitions);
    report_clashes(own.definitions, acl.name.span);
    report_repeats(compilation_, "protocol", acl.protocols, &ast::Protocol::name);
    for (const ast::Protocol& declared : acl.protocols)
      declare_protocol(acl, declared, declared.name.span, own.definitions);
    own.is_faulty = errors != compilation_.diagnostics->all().size();
    result = &resolved_.emplace(&acl, std::move(own)).first->second;
  });
  return result;
}

void Acls::merge(Definitions& into, const Definitions& from) const {
  const auto supersedes = [&](const Definition& newer, const Definition& older) {
    return resolved_.at(newer.owner).ancestors.contains(older.owner);
  };
  for (const auto& [key, incoming] : from) {
    std::vector<Definition>& rivals = into[key];
    for (const Definition& definition : incoming) {
      if (std::ranges::any_of(rivals, [&](const Definition& rival) { return supersedes(rival, definition); })) continue;
      std::erase_if(rivals, [&](const Definition& rival) { return supersedes(definition, rival); });
      rivals.push_back(definition);
    }
  }
}

void Acls::report_clashes(Definitions& definitions, Span place) const {
  for (auto& [key, rivals] : definitions) {
    const Definition& first = rivals.front();
    const auto other =
        std::ranges::find_if(rivals, [&](const Definition& rival) { return rival.meaning != first.meaning; });
    if (other == rivals.end()) continue;
    compilation_.error(place,
                       fmt::format("the ACLs `{}` and `{}` define {} `{}` differently", first.owner->name.text,
                                   other->owner->name.text, part_names.at(key.first), key.second),
                       "let one extend the other, or rename one of the two definitions");
    rivals.resize(1);
  }
}

void Acls::declare_performatives(const ast::Acl& acl, Definitions& definitions) const {
  static const std::vector<std::string> categories{"assertive", "directive", "commissive", "declarative", "expressive"};
  static const std::set<std::string> taken{"null", "timeout", "ended", "print", "wait", "spawn"};
  report_repeats(compilation_, "performative", acl.performatives, &ast::Performative::name);
  for (const auto& [name, category] : acl.performatives) {
    if (std::ranges::find(categories, category.text) == categories.end()) {
      compilation_.error(category.span, fmt::format("unknown category `{}`", category.text),
                         suggest(category.text, categories, "the categories are " + listing(categories)));
    }
    if (taken.contains(name.text)) {
      compilation_.error(name.span, fmt::format("`{}` is built in, and cannot be a performative", name.text),
                         "choose another name");
    }
    definitions[{performative, name.text}] = {{.owner = &acl, .meaning = category.text, .answers = {}}};
  }
}

void Acls::declare_replies(const ast::Acl& acl, Definitions& definitions) const {
  const std::vector<std::string> known = names_of(performative, definitions);
  report_repeats(compilation_, "the reply to", acl.replies, &ast::Reply::performative);
  for (const auto& [name, answers] : acl.replies) {
    check_performative(compilation_, name, known);
    std::vector<std::string> texts;
    for (const ast::Name& answer : answers) {
      if (answer.text == "null" || check_performative(compilation_, answer, known)) texts.push_back(answer.text);
    }
    const std::set<std::string> unordered(texts.begin(), texts.end());
    definitions[{reply, name.text}] = {
        {.owner = &acl, .meaning = fmt::to_string(fmt::join(unordered, "|")), .answers = texts}};
  }
}

void Acls::declare_preconditions(const ast::Acl& acl, Definitions& definitions) const {
  const std::vector<std::string> known = names_of(performative, definitions);
  std::map<std::string, Definition> own;
  for (const ast::Precondition& declared : acl.preconditions) {
    const ast::Expr& act = declared.act();
    if (!is_callable(act) || act.args.size() == 1 || act.args.size() > 3) {
      compilation_.error(act.span, "a precondition belongs to a speech act",
                         "write `feasible inform(Receiver, Content): condition.`");
    } else if (check_performative(compilation_, {act.text, act.span}, known)) {
      own[act.text].clauses.emplace_back(&acl, &declared);
    }
  }
  for (auto& [name, definition] : own) {
    std::vector<Definition>& inherited = definitions[{precondition, name}];
    for (const Definition& older : inherited) std::ranges::copy(older.clauses, std::back_inserter(definition.clauses));
    definition.owner = &acl;
    for (const auto& [owner, clause] : definition.clauses)
      definition.meaning += on_one_line(compilation_.program.sources.text(clause->span));
    inherited = {std::move(definition)};
  }
}

void Acls::compile_preconditions(const Language& spoken, const Definitions& definitions) {
  std::vector<Precondition>& made = compilation_.program.preconditions.emplace_back();
  for (const auto& [key, rivals] : definitions) {
    for (const auto& [owner, clause] : rivals.front().clauses) {
      made.push_back(RuleCompiler(compilation_, parameters_, spoken, nullptr).precondition(*clause));
      made.back().demand = fmt::format("{} requires {}", owner->name.text,
                                       on_one_line(compilation_.program.sources.text(clause->condition.span)));
    }
  }
  preconditions_[&spoken] = made;
}

void Acls::declare_protocol(const ast::Acl& acl, const ast::Protocol& declared, Span reference,
                            Definitions& definitions) {
  if (drafts_.contains(&declared)) return;
  if (declared.name.text == "no_protocol") {
    return compilation_.error(declared.name.span, "`no_protocol` is built in", "say what it allows with `reply` lines");
  }
  ancestry_.enter(declared.name, reference, [&] {
    ProtocolDraft draft;
    const auto inherited = definitions.find({protocol, declared.name.text});
    if (declared.parent && declared.parent->text != declared.name.text) {
      const auto sibling = std::ranges::find_if(
          acl.protocols, [&](const ast::Protocol& other) { return other.name.text == declared.parent->text; });
      if (sibling != acl.protocols.end()) declare_protocol(acl, *sibling, declared.parent->span, definitions);
      if (const auto parent = definitions.find({protocol, declared.parent->text}); parent != definitions.end()) {
        draft = *parent->second.front().draft;
      } else {
        if (sibling == acl.protocols.end())
          unknown_protocol(compilation_, *declared.parent, names_of(protocol, definitions));
        drafts_[&declared];  // Its mistake is reported once.
        return;
      }
    } else if (inherited != definitions.end()) {
      draft = *inherited->second.front().draft;
    } else if (declared.parent) {
      return declare_protocol(acl, declared, declared.parent->span, definitions);  // Reports the cycle.
    }
    draft.amend(declared);
    const Protocol& built =
        build_protocol(compilation_, parameters_, declared.name, draft, names_of(performative, definitions));
    definitions[{protocol, declared.name.text}] = {{.owner = &acl,
                                                    .meaning = canonical_text(built),
                                                    .answers = {},
                                                    .draft = &(drafts_[&declared] = std::move(draft)),
                                                    .protocol = &built}};
  });
}

const Language& Acls::language(const std::vector<const ast::Name*>& names, Span place) {
  std::set<const ast::Acl*> members;
  std::vector<const Resolved*> spoken;
  for (const ast::Name* name : names) {
    const ast::Acl* acl = names_.find(*name);
    if (const Resolved* resolved = acl == nullptr ? nullptr : resolve(*acl, name->span)) {
      members.insert(resolved->ancestors.begin(), resolved->ancestors.end());
      spoken.push_back(resolved);
    }
  }
  if (const auto known = languages_.find(members); known != languages_.end()) return *known->second;

  Definitions definitions;
  for (const Resolved* resolved : spoken) merge(definitions, resolved->definitions);
  const std::size_t errors = compilation_.diagnostics->all().size();
  report_clashes(definitions, place);

  Language& made = compilation_.program.languages.emplace_back();
  Answers answers;
  for (const auto& [key, rivals] : definitions) {
    if (key.first == performative)
      made.performatives.push_back({compilation_.program.terms.atom(key.second), rivals.front().meaning});
    if (key.first == reply) answers[key.second] = rivals.front().answers;
    if (key.first == protocol) made.protocols.push_back(rivals.front().protocol);
  }
  set_conduct(made, definitions);
  made.protocols.insert(made.protocols.begin(), &build_no_protocol(compilation_.program, made.performatives, answers));
  if (errors == compilation_.diagnostics->all().size()) languages_[members] = &made;
  compile_preconditions(made, definitions);
  return made;
}

}  // namespace tropism

#include "language/compile/catalogue.hpp"

#include <algorithm>
#include <numeric>

#include "language/compile/shipped.hpp"
#include "language/syntax/parse.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

const Acls::Definition* look_up(const Acls::Definitions& definitions, const Acls::Key& key) {
  const auto found = definitions.find(key);
  return found == definitions.end() ? nullptr : &found->second.front();
}

}  // namespace

bool names_a_file(const std::filesystem::path& word) {
  std::error_code ignored;
  return word.has_parent_path() || word.extension() == ".mas" || word.extension() == ".acl" ||
         word.extension() == ".plan" || std::filesystem::is_regular_file(word, ignored);
}

Catalogue::Catalogue(std::unique_ptr<Program> program)
    : program_(std::move(program)),
      parsed_(parse_again(*program_, diagnostics_)),
      compilation_{*program_, &diagnostics_},
      parameters_(compilation_, parsed_),
      acls_(compilation_, parsed_, parameters_),
      plans_(compilation_, parsed_, parameters_, acls_),
      acl_names_(compilation_, "ACL", parsed_, &ast::File::acls) {}

std::unique_ptr<Program> Catalogue::shipped_program(const std::vector<std::string>& settings) {
  ProgramText text;
  text.files = shipped_files();
  text.order.resize(text.files.size());
  std::iota(text.order.begin(), text.order.end(), 0U);
  text.settings = settings;
  text.settings.emplace_back(edition_setting);
  return compile_program(text);
}

const Acls::Resolved& Catalogue::resolved(const ast::Acl& acl) {
  const std::size_t errors = diagnostics_.all().size();
  const Acls::Resolved* result = acls_.resolve(acl, acl.name.span);
  if (diagnostics_.all().size() > errors) throw CompileError(sources(), diagnostics_);
  return *result;
}

std::vector<const ast::File*> Catalogue::files(bool shipped) const {
  std::vector<const ast::File*> chosen;
  for (std::size_t index = 0; index < parsed_.files.size(); ++index) {
    // The rules of the classes come after all that was read.
    const bool is_shipped = index < program_->text.order.size() && sources()[program_->text.order[index]].shipped;
    if (is_shipped == shipped) chosen.push_back(&parsed_.files[index]);
  }
  return chosen;
}

std::string Catalogue::title(const ast::Agent& agent) const {
  const std::string_view name = sources().text(agent.name.span);
  if (agent.ranges.empty()) return std::string(name);
  Span ranges = agent.ranges.front().span;
  ranges.end = agent.ranges.back().span.end;
  return fmt::format("{} for {}", name, on_one_line(sources().text(ranges)));
}

Meanings Catalogue::find(const std::string& name) {
  for (const bool shipped : {false, true}) {
    if (Meanings meanings = find_among(name, shipped); !meanings.empty()) return meanings;
  }
  // A quoted name may have dots of its own.
  for (std::size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    for (const ast::Acl* acl : acl_names_.all()) {
      if (acl->name.text != name.substr(0, dot)) continue;
      if (const auto* protocol = look_up(definitions(*acl), {Acls::protocol, name.substr(dot + 1)}))
        return {.acls = {}, .protocols = {protocol}, .plans = {}};
    }
  }
  return {};
}

Meanings Catalogue::find_among(const std::string& name, bool shipped) {
  Meanings meanings;
  meanings.protocols = protocols_named(name, shipped);
  for (const ast::File* file : files(shipped)) {
    for (const ast::Acl& acl : file->acls) {
      if (acl.name.text == name) meanings.acls.push_back(&acl);
    }
    for (const ast::Plan& plan : file->plans) {
      if (plan.name.text == name)
        meanings.plans.push_back(describe(name, plan.name.span, plan.body, plans_.of_plan(plan, true)));
    }
  }
  if (!shipped) find_agents(name, meanings);
  return meanings;
}

void Catalogue::find_agents(const std::string& name, Meanings& meanings) {
  auto family = program_->families.begin();
  for (const ast::File& file : parsed_.files) {
    for (const ast::Agent& agent : file.agents) {
      if (agent.name.text == name || sources().text(agent.name.span) == name ||
          std::ranges::any_of(family->names, [&](Term member) { return to_string(member) == name; })) {
        meanings.plans.push_back(describe(title(agent), agent.name.span, agent.body, *family->rules));
        meanings.plans.back().is_agent = true;
        const auto named = std::ranges::find(family->names, name, [](Term member) { return to_string(member); });
        if (named != family->names.end()) meanings.plans.back().self = *named;
      }
      ++family;
    }
  }
}

/// Of a protocol and its amendment, the user means their own amendment, but the library's original.
std::vector<const Acls::Definition*> Catalogue::protocols_named(const std::string& name, bool shipped) {
  std::vector<const Acls::Definition*> all;
  for (const ast::File* file : files(shipped)) {
    for (const ast::Acl& acl : file->acls) {
      if (const auto* protocol = look_up(definitions(acl), {Acls::protocol, name})) all.push_back(protocol);
    }
  }
  const auto amends = [&](const Acls::Definition* newer, const Acls::Definition* older) {
    return newer->owner != older->owner && resolved(*newer->owner).ancestors.contains(older->owner);
  };
  std::vector<const Acls::Definition*> kept;
  for (const Acls::Definition* protocol : all) {
    const auto wins = [&](const auto* rival) { return shipped ? amends(protocol, rival) : amends(rival, protocol); };
    const auto agrees = [&](const auto* rival) { return rival->meaning == protocol->meaning; };
    if (std::ranges::none_of(all, wins) && std::ranges::none_of(kept, agrees)) kept.push_back(protocol);
  }
  return kept;
}

std::vector<const Language*> Catalogue::languages(const std::vector<const ast::Acl*>& acls) {
  std::vector<const ast::Name*> leaves;
  for (const ast::Acl* acl : acls) {
    resolved(*acl);
    const auto extends = [&](const ast::Acl* other) {
      return other != acl && resolved(*other).ancestors.contains(acl);
    };
    if (std::ranges::none_of(acls, extends)) leaves.push_back(&acl->name);
  }
  const std::size_t errors = diagnostics_.all().size();
  const Language& all = acls_.language(leaves, {});
  if (errors == diagnostics_.all().size()) return {&all};
  std::vector<const Language*> each(leaves.size());
  std::ranges::transform(leaves, each.begin(), [&](const ast::Name* name) { return &acls_.language({name}, {}); });
  return each;
}

std::vector<std::string> Catalogue::names() {
  std::vector<std::string> all;
  for (const ast::File& file : parsed_.files) {
    for (const ast::Agent& agent : file.agents) all.emplace_back(sources().text(agent.name.span));
    for (const ast::Plan& plan : file.plans) all.push_back(plan.name.text);
    for (const ast::Acl& acl : file.acls) {
      all.push_back(acl.name.text);
      for (const auto& [key, ignored] : definitions(acl)) {
        if (key.first == Acls::protocol) all.insert(all.end(), {key.second, acl.name.text + '.' + key.second});
      }
    }
  }
  return all;
}

const Acls::Definition* Catalogue::inherited(const ast::Acl& acl, const Acls::Key& key) {
  const Acls::Definition* latest = nullptr;
  for (const ast::Name& parent : acl.parents) {
    const Acls::Definition* found = look_up(definitions(*acl_names_.find(parent)), key);
    if (found != nullptr && (latest == nullptr || resolved(*found->owner).ancestors.contains(latest->owner)))
      latest = found;
  }
  return latest;
}

const ast::Protocol& Catalogue::declaration(const Acls::Definition& protocol) {
  return *std::ranges::find(protocol.owner->protocols, protocol.protocol->name.text(),
                            [](const ast::Protocol& declared) { return std::string_view(declared.name.text); });
}

PlanEntry Catalogue::describe(std::string name, Span span, const ast::Body& body, const RuleSet& rules) {
  Plans::Flat flat;
  plans_.flatten(body, flat);
  PlanEntry entry;
  entry.name = std::move(name);
  entry.span = span;
  entry.compiled = &rules;
  for (const ast::Name& parent : body.parents) entry.parents.push_back(parent.text);
  for (const ast::Name* acl : flat.speaks) {
    if (std::ranges::find(entry.speaks, acl->text) == entry.speaks.end()) entry.speaks.push_back(acl->text);
  }

  std::map<const ast::Item*, const ast::Plan*> owners;
  for (const ast::Plan* plan : flat.included) {
    for (const ast::Item& item : plan->body.items) owners[&item] = plan;
  }
  const auto origin = [&](const ast::Item* item) {
    const auto owner = owners.find(item);
    return RuleEntry::Origin{item->span, owner == owners.end() ? entry.name : owner->second->name.text};
  };
  // Only compiling tells a belief with variables from a fact. A plain fact has no rule.
  std::map<std::pair<std::uint32_t, std::uint32_t>, RuleKind> kinds;
  for (const Rule* rule : rules.all) kinds.emplace(std::pair(rule->span.file, rule->span.begin), rule->kind);
  for (std::size_t place = 0; place < flat.items.size(); ++place) {
    const ast::Item* item = flat.items[place];
    RuleEntry rule{kinds[{item->span.file, item->span.begin}], origin(item), {}};
    for (auto [older, end] = flat.replaced.equal_range(place); older != end; ++older)
      rule.replaced.insert(rule.replaced.begin(), origin(older->second));
    entry.rules.push_back(std::move(rule));
    for (auto [clause, end] = flat.later_clauses.equal_range(place); clause != end; ++clause)
      entry.rules.push_back({RuleKind::action, origin(clause->second), {}});
  }
  return entry;
}

}  // namespace tropism

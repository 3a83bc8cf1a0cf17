#include "tools/audit/rules.hpp"

#include <fmt/format.h>

#include "language/term/print.hpp"
#include "outside/wire/message.hpp"

namespace tropism::audit {
namespace {

std::string plain_spelling(std::string_view name) { return wire::underscored(wire::lower_case(name)); }

std::unique_ptr<Program> program_of(const std::vector<std::string>& acls, const std::vector<std::string>& settings,
                                    const ProgramText* own) {
  std::vector<std::string> files;
  std::ranges::copy_if(acls, std::back_inserter(files), names_a_file);
  if (files.size() == 1) return load_program(files.front(), settings);
  if (!files.empty()) {
    Terms terms;
    std::string imports;
    for (const std::string& file : files) imports += fmt::format("import {}.\n", to_string(terms.string(file)));
    return load_text("--acl", imports, settings);
  }
  if (own == nullptr) {
    if (acls.empty()) throw InputError("say what to judge the log by, as in `--acl fipa` or `--acl shop.mas`");
    return Catalogue::shipped_program(settings);
  }
  ProgramText text = *own;
  if (!settings.empty()) text.class_rules.clear();
  for (const std::string& setting : settings) {
    std::erase_if(text.settings,
                  [&](const std::string& old) { return old.starts_with(setting.substr(0, setting.find('=') + 1)); });
  }
  text.settings.insert(text.settings.end(), settings.begin(), settings.end());
  return compile_program(text);
}

}  // namespace

Rulebook::Rulebook(const std::vector<std::string>& acls, const std::vector<std::string>& settings,
                   const ProgramText* own)
    : catalogue_(program_of(acls, settings, own)) {
  std::vector<std::string> names;
  std::ranges::remove_copy_if(acls, std::back_inserter(names), names_a_file);
  const bool has_files = names.size() < acls.size();
  const bool is_system = !catalogue_.program().families.empty();
  if (is_system && names.empty()) {
    add_system();
  } else {
    add_acls(names, has_files && !is_system);
  }
  index_names();
  terms().pin_all();
}

void Rulebook::add_system() {
  const auto add = [&](const Language* language) {
    if (std::ranges::find(languages_, language) == languages_.end()) languages_.push_back(language);
  };
  const Program& program = catalogue_.program();
  for (const Family& family : program.families) add(family.rules->language);
  for (const auto& [name, rules] : program.spawnable) add(rules->language);
  for (const Family& family : program.families) {
    if (!family.rules->is_external) continue;
    for (const Term name : family.names) outside_.insert(to_string(name));
  }
  if (languages_.size() == 1) return;
  for (const Family& family : program.families) {
    for (const Term name : family.names) spoken_.emplace(to_string(name), family.rules->language);
  }
}

void Rulebook::add_acls(const std::vector<std::string>& names, bool with_files) {
  std::vector<const ast::Acl*> chosen;
  std::vector<std::string> known;
  for (const bool shipped : {false, true}) {
    for (const ast::File* file : catalogue_.files(shipped)) {
      for (const ast::Acl& acl : file->acls) {
        const bool is_hidden = std::ranges::find(known, acl.name.text) != known.end();
        const auto is_named = [&](const std::string& name) {
          return plain_spelling(name) == plain_spelling(acl.name.text);
        };
        if (!is_hidden && ((with_files && !shipped) || std::ranges::any_of(names, is_named))) chosen.push_back(&acl);
        known.push_back(acl.name.text);
      }
    }
  }
  for (const std::string& name : names) {
    if (std::ranges::find(known, plain_spelling(name), plain_spelling) == known.end()) {
      throw InputError(fmt::format("there is no ACL `{}`; {}", name,
                                   suggest(name, known, "give a file, or one of " + listing(known))));
    }
  }
  if (chosen.empty() && with_files) throw InputError("the file given to --acl declares no ACL and no agent");
  languages_ = catalogue_.languages(chosen);
}

void Rulebook::index_names() {
  const auto add = [](ByName<Term>& known, Term name) {
    known[std::string(name.text())] = name;
    known.emplace(plain_spelling(name.text()), name);
    known.emplace(wire::hyphenated(name.text()), name);
  };
  for (const Language* language : languages_) {
    for (const Performative& act : language->performatives) {
      add(performatives_, act.name);
      bits_.emplace(act.name.functor(), 1U << (bits_.size() % 32));
    }
    for (const Protocol* each : language->protocols) add(protocols_, each->name);
  }
}

std::span<const Language* const> Rulebook::languages_of(std::string_view agent) const {
  if (spoken_.empty()) return languages_;
  const auto found = spoken_.find(agent);
  return found == spoken_.end() ? languages() : std::span(&found->second, 1);
}

Term Rulebook::find(const ByName<Term>& known, std::string_view name) {
  auto found = known.find(name);
  if (found == known.end()) found = known.find(plain_spelling(name));
  return found == known.end() ? Term{} : found->second;
}

Term Rulebook::protocol(std::string_view name) const {
  // PADE's are `fipa-request protocol` and `fipa-subscribe-protocol`.
  constexpr std::string_view ending = "protocol";
  const Term found = find(protocols_, name);
  if (found || name.size() <= ending.size() || !name.ends_with(ending)) return found;
  return find(protocols_, name.substr(0, name.size() - ending.size() - 1));
}

std::vector<std::string> Rulebook::protocol_names() const {
  std::set<std::string> names;
  for (const auto& [spelling, name] : protocols_) names.emplace(name.text());
  return {names.begin(), names.end()};
}

}  // namespace tropism::audit

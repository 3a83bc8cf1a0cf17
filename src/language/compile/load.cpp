// Reading a program's files, and following their imports.
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <system_error>

#include "language/classes/rules.hpp"
#include "language/compile/checks.hpp"
#include "language/compile/compile.hpp"
#include "language/compile/imported_facts.hpp"
#include "language/compile/shipped.hpp"
#include "language/syntax/agentspeak.hpp"
#include "language/syntax/parse.hpp"
#include "language/syntax/text_file.hpp"

namespace tropism {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_source_bytes = std::size_t{256} << 20U;
constexpr int max_import_depth = 200;

std::string read_text(const fs::path& path) {
  const auto refuse = [&](std::string_view why) {
    return InputError(fmt::format("cannot read {}: {}", path.string(), why));
  };
  std::optional<std::string> text = read_first_bytes(path, max_source_bytes + 1);
  if (!text) throw refuse(std::generic_category().message(errno));
  if (text->starts_with(database_heading))
    throw refuse("it is a database, not a source file; a stored run is for `tropism resume` or `replay`");
  if (text->size() > max_source_bytes)
    throw refuse(fmt::format("a source file may have at most {} MB", max_source_bytes >> 20U));
  return std::move(*text);
}

class Loader {
 public:
  std::uint32_t add(SourceFile file) {
    program_->text.files.push_back(file);
    const std::uint32_t number = program_->sources.add(std::move(file));
    files_.push_back(parse_file(program_->sources, number, diagnostics_));
    return number;
  }

  /// The sheets that no earlier file imports. They follow this one among the files, which is all that marks them in a
  /// stored run.
  std::vector<ast::Name> new_sheets(std::uint32_t file) {
    std::vector<ast::Name> names;
    for (const ast::Item* import : imports_in(files_[file])) {
      if (std::string name = sheet_of(*program_, *import); sheets_.insert(name).second)
        names.push_back({std::move(name), import->parts[0].span});
    }
    return names;
  }

  void read_stored(const ProgramText& text) {
    program_->sources.is_first_edition = std::ranges::count(text.settings, edition_setting) == 0;
    std::size_t sheets_due = 0;
    for (SourceFile file : text.files) {
      file.is_sheet = sheets_due > 0;
      const std::uint32_t number = add(std::move(file));
      sheets_due = sheets_due > 0 ? sheets_due - 1 : new_sheets(number).size();
    }
    order() = text.order;
    program_->text.class_rules = text.class_rules;
  }

  void read(const fs::path& path, int depth, std::optional<std::string> text = {}) {
    std::error_code ignored;
    if (!seen_.insert(fs::weakly_canonical(path, ignored)).second) return;
    const std::uint32_t number = add({path.string(), text ? std::move(*text) : read_text(path), false});
    if (!diagnostics_.failed()) syntax::refuse_maths(program_->sources[number].text, number, diagnostics_);
    for (const auto& [name, span] : new_sheets(number)) {
      try {
        order().push_back(add({.name = name, .text = read_text(name), .is_sheet = true}));
      } catch (const InputError& error) {
        diagnostics_.error(span, error.what(), "the path is relative to this file");
      }
    }
    for (const ast::Name& import : std::vector(files_[number].imports)) {
      try {
        if (depth == max_import_depth) throw InputError(fmt::format("imports are nested more than {} deep", depth));
        read(path.parent_path() / import.text, depth + 1);
      } catch (const InputError& error) {
        diagnostics_.error(import.span, error.what(),
                           "the path is relative to this file; shipped ACLs and plans need no import");
      }
    }
    order().push_back(number);
  }

  void read_shipped() {
    for (SourceFile& shipped : shipped_files()) order().push_back(add(std::move(shipped)));
  }

  [[nodiscard]] bool declares(const std::string& parameter) const {
    return std::ranges::any_of(files_, [&](const ast::File& file) {
      return std::ranges::any_of(file.parameters,
                                 [&](const ast::Parameter& each) { return each.name.text == parameter; });
    });
  }

  std::vector<std::uint32_t>& order() { return program_->text.order; }

  std::unique_ptr<Program> finish_new(std::vector<std::string> settings) {
    std::erase(settings, edition_setting);
    settings.emplace_back(edition_setting);
    std::unique_ptr<Program> program = finish(settings, std::nullopt);
    check_new_program(*program, diagnostics_);
    if (diagnostics_.failed()) throw CompileError(program->sources, diagnostics_);
    return program;
  }

  std::unique_ptr<Program> finish(const std::vector<std::string>& settings, const std::optional<std::string>& query) {
    program_->text.settings = settings;
    program_->sources.add({"the rules of the classes", {}, false});
    Parsed parsed;
    for (const std::uint32_t number : order()) parsed.files.push_back(std::move(files_.at(number)));
    for (const std::string& setting : settings) {
      if (setting.find('=') == std::string::npos)
        throw InputError(fmt::format("--set {}: write it as name=term", setting));
      const std::string name(setting_name(setting));
      if (auto value = expression(is_run_setting(name) ? name : "--set " + name, std::string(setting_value(setting)))) {
        parsed.settings.push_back({{name, value->span}, std::move(*value)});
      }
    }
    if (query) parsed.query = expression("--query", *query);
    diagnostics_.begin_stage("compile");
    if (!diagnostics_.failed()) import_facts(parsed, *program_, diagnostics_);
    // What a syntax error hid would only come back as unknown names.
    if (!diagnostics_.failed()) compile(parsed, *program_, diagnostics_);
    if (diagnostics_.failed()) throw CompileError(program_->sources, diagnostics_);
    return std::move(program_);
  }

 private:
  std::optional<ast::Expr> expression(std::string name, std::string text) {
    return parse_expression(program_->sources, program_->sources.add({std::move(name), std::move(text), false}),
                            diagnostics_);
  }

  std::unique_ptr<Program> program_ = std::make_unique<Program>();
  Diagnostics diagnostics_;
  std::vector<ast::File> files_;
  std::set<fs::path> seen_;
  std::set<std::string> sheets_;
};

}  // namespace

std::unique_ptr<Program> load_program(const fs::path& file, const std::vector<std::string>& settings,
                                      std::size_t optional_settings) {
  Loader loader;
  loader.read(file, 0);
  loader.read_shipped();
  std::vector<std::string> kept;
  for (std::size_t index = 0; index < settings.size(); ++index) {
    const std::string name(setting_name(settings[index]));
    if (index >= optional_settings || is_run_setting(name) || loader.declares(name)) kept.push_back(settings[index]);
  }
  return loader.finish_new(kept);
}

std::unique_ptr<Program> load_text(const fs::path& name, std::string text, const std::vector<std::string>& settings) {
  Loader loader;
  loader.read(name, 0, std::move(text));
  loader.read_shipped();
  return loader.finish_new(settings);
}

Parsed parse_again(Program& program, Diagnostics& diagnostics) {
  Parsed parsed;
  for (const std::uint32_t file : program.text.order)
    parsed.files.push_back(parse_file(program.sources, file, diagnostics));
  if (!program.classes.classes.empty())
    parsed.files.push_back(classes::read_rules(program.sources, program.class_rules(), diagnostics));
  for (const std::string& setting : program.text.settings) {
    const std::uint32_t file = program.sources.add({"--set", std::string(setting_value(setting)), false});
    if (auto value = parse_expression(program.sources, file, diagnostics))
      parsed.settings.push_back({{std::string(setting_name(setting)), value->span}, std::move(*value)});
  }
  return parsed;
}

std::unique_ptr<Program> compile_program(const ProgramText& text, const std::optional<std::string>& query) {
  Loader loader;
  loader.read_stored(text);
  return loader.finish(text.settings, query);
}

}  // namespace tropism

#include "fuzz/scene.hpp"

#include <algorithm>

#include "language/compile/shipped.hpp"
#include "language/syntax/parse.hpp"
#include "record/json_lines.hpp"
#include "record/letter.hpp"
#include "support/folder.hpp"
#include "support/paths.hpp"

namespace tropism::fuzz {
namespace {

struct Shipped {
  SourceFile file;
  std::vector<std::string> declares{};
  std::vector<std::string> needs{};
};

void add_needs(std::vector<std::string>& needs, const std::vector<ast::Name>& names) {
  for (const ast::Name& name : names) needs.push_back(name.text);
}

std::vector<Shipped> read_library() {
  std::vector<Shipped> library;
  for (const SourceFile& file : shipped_files()) {
    Sources sources;
    Diagnostics diagnostics;
    const ast::File tree = parse_file(sources, sources.add(file), diagnostics);
    Shipped& shipped = library.emplace_back(Shipped{file});
    for (const ast::Acl& acl : tree.acls) {
      shipped.declares.push_back(acl.name.text);
      add_needs(shipped.needs, acl.parents);
    }
    for (const ast::Plan& plan : tree.plans) {
      shipped.declares.push_back(plan.name.text);
      add_needs(shipped.needs, plan.body.parents);
      add_needs(shipped.needs, plan.body.speaks);
    }
  }
  return library;
}

/// Those that declare a name in `words`, and those that they need.
void add_shipped(ProgramText& program, std::string_view words) {
  static const std::vector<Shipped> library = read_library();
  const auto is_named = [&](const std::string& name) { return words.find(name) != std::string_view::npos; };
  for (const auto& [file, declares, needs] : library) {
    if (std::ranges::none_of(declares, is_named) || std::ranges::count(program.files, file.name, &SourceFile::name) > 0)
      continue;
    program.files.push_back(file);
    for (const std::string& need : needs) add_shipped(program, need);
  }
}

}  // namespace

std::unique_ptr<Program> compile_quickly(const std::string& text, const std::vector<std::string>& settings) {
  ProgramText program{.files = {{"fuzz.mas", text}}, .order = {}, .settings = settings};
  program.settings.emplace_back(edition_setting);
  add_shipped(program, text);
  if (text.find("class") != std::string::npos || text.find("main") != std::string::npos)
    add_shipped(program, "rendezvous");
  for (std::uint32_t file = 0; file < program.files.size(); ++file) program.order.push_back(file);
  return compile_program(program);
}

Program& Scene::program() {
  if (uses_++ % 4096 == 0) program_ = compile_quickly(test::read_file(test::source_root() / path_), settings_);
  return *program_;
}

Scene node_scene(const std::string& node) {
  return Scene("tests/fuzz/cluster.mas", {"--cluster=c", "--node=" + node, "--place=boss = a", "--place=_ = b"});
}

Trial::Trial(Program& program) : system(program, *this) { wants_sides = true; }

void Trial::run(int rounds) {
  for (; rounds > 0 && system.has_work(); --rounds) system.round();
  system.world().recorder.report_open_sides();
}

void Trial::record(const Event& event) {
  std::string line;
  append_json_line(line, event);
}

void Trial::record(const Side& side) {
  std::string line;
  append_json_line(line, side);
}

void Trial::notify(Letter&& letter, const input::Say* /*cause*/) { letter_json(letter, {}); }

}  // namespace tropism::fuzz

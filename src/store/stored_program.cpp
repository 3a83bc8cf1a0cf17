#include "store/stored_program.hpp"

#include <set>

#include "language/compile/program.hpp"

namespace tropism {
namespace {

std::uint64_t checksum_of(const StoredProgram& program) {
  const ProgramText& text = program.text;
  std::uint64_t sum = 1;
  for (const SourceFile& file : text.files)
    sum = mix(mix(mix(sum, hash_text(file.name)), hash_text(file.text)), file.shipped ? 1 : 0);
  for (const std::uint32_t file : text.order) sum = mix(sum, file);
  for (const auto* texts : {&text.settings, &program.words}) {
    for (const std::string& each : *texts) sum = mix(sum, hash_text(each));
  }
  for (const auto& [origin, line] : text.class_rules)
    sum = mix(mix(mix(mix(sum, origin.file), origin.begin), origin.end), hash_text(line));
  return sum;
}

}  // namespace

Words words_of(const Program& program) {
  std::set<std::string_view> words;
  for (const Language& language : program.languages) {
    for (const Performative& performative : language.performatives) words.insert(performative.name.text());
    for (const Protocol* protocol : language.protocols) words.insert(protocol->name.text());
  }
  return {words.begin(), words.end()};
}

ProgramText whole_text_of(const Program& program) {
  ProgramText text = program.text;
  text.class_rules = program.class_lines;
  return text;
}

void write_program(Database& database, const StoredProgram& program) {
  const auto& [text, words, layout, format] = program;
  database.execute(
      "DELETE FROM programs; DELETE FROM sources; DELETE FROM class_rules; DELETE FROM settings; DELETE FROM words");
  Statement(database, "INSERT INTO programs VALUES (0, 0, ?, ?, ?, ?)")
      .with(format, checksum_of(program), layout.name, layout.performative)
      .run();
  Statement source(database, "INSERT INTO sources VALUES (0, ?, ?, ?, ?, ?)");
  for (std::size_t position = 0; position < text.order.size(); ++position) {
    const SourceFile& file = text.files[text.order[position]];
    source.with(text.order[position], position, file.shipped, file.name, file.text).run();
  }
  Statement rule(database, "INSERT INTO class_rules VALUES (0, ?, ?, ?, ?, ?)");
  for (std::size_t number = 0; const auto& [origin, line] : text.class_rules)
    rule.with(number++, origin.file, origin.begin, origin.end, line).run();
  Statement setting(database, "INSERT INTO settings(program, setting) VALUES (0, ?)");
  for (const std::string& each : text.settings) setting.with(each).run();
  Statement word(database, "INSERT INTO words VALUES (?, ?)");
  for (std::size_t position = 0; position < words.size(); ++position) word.with(position, words[position]).run();
}

StoredProgram read_program(Database& database) {
  StoredProgram program;
  auto& [text, words, layout, format] = program;
  const auto small = [](const Statement& row, int column) { return static_cast<std::uint32_t>(row.integer(column)); };
  for (Statement row(database, "SELECT name, text, shipped FROM sources ORDER BY id"); row.step();)
    text.files.push_back({std::string(row.bytes(0)), std::string(row.bytes(1)), row.integer(2) != 0});
  for (Statement row(database, "SELECT id FROM sources ORDER BY position"); row.step();)
    text.order.push_back(small(row, 0));
  for (Statement row(database, "SELECT source, first, last, text FROM class_rules ORDER BY line"); row.step();)
    text.class_rules.push_back({{small(row, 0), small(row, 1), small(row, 2)}, std::string(row.bytes(3))});
  for (Statement row(database, "SELECT setting FROM settings ORDER BY id"); row.step();)
    text.settings.emplace_back(row.bytes(0));
  for (Statement row(database, "SELECT word FROM words ORDER BY id"); row.step();) words.emplace_back(row.bytes(0));
  Statement row(database, "SELECT checksum, name_width, performative_width, format FROM programs");
  if (!row.step() || row.count(0) != checksum_of(program)) database.damaged("its program fails its checksum");
  layout = {static_cast<std::uint8_t>(row.integer(1)), static_cast<std::uint8_t>(row.integer(2))};
  format = static_cast<int>(row.integer(3));
  return program;
}

}  // namespace tropism

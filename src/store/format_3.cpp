#include "store/format_3.hpp"

#include <fmt/core.h>

#include "language/compile/program.hpp"
#include "store/mentions.hpp"
#include "store/seal.hpp"
#include "store/stored_program.hpp"

namespace tropism {

int format_of(Database& database, const std::filesystem::path& path) {
  const std::int64_t format = database.integer("PRAGMA user_version");
  if (format > format_version) {
    throw InputError(fmt::format("{} is in format {}, from a newer version of Tropism; this one reads up to format {}",
                                 path.string(), format, format_version));
  }
  if (format < oldest_format) {
    throw InputError(fmt::format("{} is in format {}, from before the first release; Tropism reads format {} and later",
                                 path.string(), format, oldest_format));
  }
  return static_cast<int>(format);
}

void disguise_format_3(Database& database) {
  database.execute(R"sql(
CREATE TEMP VIEW programs AS SELECT *, 3 AS format FROM main.program;
CREATE TEMP VIEW snapshots AS SELECT *, 3 AS format FROM main.snapshots;
CREATE TEMP VIEW class_rules(line, source, first, last, text) AS SELECT 0, 0, 0, 0, '' WHERE 0)sql");
}

void migrate_format_3(Database& database) {
  Transaction transaction(database);
  disguise_format_3(database);
  StoredProgram program = read_program(database);
  program.text = whole_text_of(*compile_program(program.text));
  database.execute(R"sql(
DROP VIEW temp.programs; DROP VIEW temp.snapshots; DROP VIEW temp.class_rules;
DROP VIEW messages; DROP VIEW conversations;
DROP TABLE program; DROP TABLE sources; DROP TABLE settings;
ALTER TABLE blocks RENAME TO old_blocks;
ALTER TABLE ended_sides RENAME TO old_ended_sides;
ALTER TABLE open_sides RENAME TO old_open_sides;
ALTER TABLE snapshots RENAME TO old_snapshots)sql");
  database.execute(schema);
  // Blocks of sides were numbered 1, 2, 3. They now have positions, so that few of them share a part of the index.
  database.execute(R"sql(
INSERT INTO blocks SELECT *, 0 FROM old_blocks;
INSERT INTO ended_sides SELECT position, checksum, sides
FROM (SELECT id, sum(1 + bytes / 256) OVER (ORDER BY id) AS position
      FROM (SELECT id, length(sides) AS bytes FROM old_ended_sides)) CROSS JOIN old_ended_sides USING (id);
INSERT INTO open_sides
SELECT agent_number, local_id, thread,
       json_extract(side, CASE WHEN json_extract(side, '$[0]') > 0 THEN '$[4]' ELSE '$[5]' END)
         || ':' || abs(json_extract(side, '$[0]')), side
FROM old_open_sides;
INSERT INTO snapshots SELECT round, time, events, messages, checksum, 3, state FROM old_snapshots;
DROP TABLE old_blocks; DROP TABLE old_ended_sides; DROP TABLE old_open_sides; DROP TABLE old_snapshots)sql");
  if (database.has_table("inputs")) database.execute(outside_schema);
  database.execute(views);
  write_program(database, program);
  index_anew(database, program.words);
  seal_anew(database);
  database.execute(fmt::format("PRAGMA user_version = {}", format_version).c_str());
  transaction.commit();
}

}  // namespace tropism

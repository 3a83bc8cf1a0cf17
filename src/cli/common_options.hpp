// The options that several commands have.
#pragma once

#include <chrono>
#include <filesystem>

#include "cli/parser.hpp"
#include "record/json_lines.hpp"

namespace tropism::cli {

using Duration = std::optional<std::chrono::milliseconds>;

/// Each use is `name=…`, with the name as a program would have it.
Texts& parameters_option(Parser& parser, const char* option, const std::string& purpose, Usage usage);
Texts& settings_option(Parser& parser, Texts needs = {});
/// The seed travels with the settings, so a stored run keeps it.
Texts& seed_option(Parser& parser, Texts& settings);
Texts& shuffle_option(Parser& parser, Texts& settings);
Duration& duration_option(Parser& parser, const char* name, const std::string& purpose);
Format& format_option(Parser& parser);
Number& max_memory_option(Parser& parser);
std::string& source_option(Parser& parser);
std::string& database_option(Parser& parser);
Texts& more_databases_option(Parser& parser);

/// The database that the user named, or else the newest.
std::filesystem::path database_of(const std::string& named);
/// That one, and those of other nodes.
std::vector<std::filesystem::path> databases_of(const std::string& named, const Texts& more);

struct StoreOptions {
  Parser& parser;
  std::string& database = parser.text("--db", "Store the run here, not in runs/NAME-N.db; never overwrites", {"PATH"});
  bool& no_database = parser.flag("--no-db", "Store nothing", {.excludes = {"--db"}});
};

struct LogOptions {
  Parser& parser;
  std::string& file = parser.text("LOG", "A file of messages, a stored run, or - for stdin");
  Texts& more = more_databases_option(parser);
  std::string& form = parser.text("--from", "Its form, where that is ambiguous", {"jsonl|fipa|fipa97|kqml|xml|run"});
  std::string& times =
      parser.text("--time-format", "The form of its times, where that is ambiguous", {"s|ms|us|ns|PATTERN"});
};

}  // namespace tropism::cli
